"""`slpy.convert`: files in another format, in bounded memory."""

import os
from dataclasses import replace
from functools import partial

from slpy.api.corpora import Paths, listed, read_options
from slpy.api.streaming import Piece, Writer, Written, pieces, rendered, write_all
from slpy.base.messages import note
from slpy.base.paths import FilePath
from slpy.io.reading import stream_all
from slpy.parallel.executor import Executor
from slpy.tasks.base import tokenised


def convert(
    files: Paths,
    output: FilePath | None = None,
    *,
    output_format: str,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_header: bool = False,
) -> None:
    """Write files of any size in another format, as the command does.

    files: a file, a folder or a list of them. `-` is standard input.
    output: the file to write, by default standard output.
    output_format, format, encoding, delimiter, no_header: as the flags.
    """
    sources, name = listed(files), os.fspath(output or "-")
    reading = replace(
        read_options(
            None, format=format, encoding=encoding, delimiter=delimiter, no_header=no_header
        ),
        labelled=None,
    )
    writer = Writer(partial(_converted, output_format), lambda _: output_format, output_format)
    source = writer.checked(pieces(stream_all(sources, reading), writer.format_for), name, sources)
    note(f"converted {write_all(writer.write, source, name, Executor())} to {output_format}")


def _converted(output_format: str, piece: Piece) -> Written:
    return rendered(tokenised(piece.chunk.corpus), output_format, piece)
