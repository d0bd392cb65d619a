"""`slpy convert`."""

from collections.abc import Sequence
from functools import partial

from slpy.api.files import check_read_once
from slpy.api.streaming import Piece, Writer, Written, pieces, write_all
from slpy.base.messages import note
from slpy.io.options import ReadOptions
from slpy.io.reading import stream_all
from slpy.io.writing import render
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size


def convert(files: Sequence[str], reading: ReadOptions, path: str, output_format: str) -> None:
    check_read_once(files)
    writer = Writer(partial(_rewrite, output_format), output_format)
    source = writer.checked(pieces(stream_all(files, reading), output_format), path, files)
    size = write_all(writer.write, source, path, Executor())
    note(f"converted {size.text(reading.task)} to {output_format}")


def _rewrite(output_format: str, piece: Piece) -> Written:
    data = render(piece.chunk, {}, output_format, piece.is_first)
    return Written(data, Size.of(piece.chunk.verbatim))
