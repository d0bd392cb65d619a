"""`slpy convert`."""

from collections.abc import Sequence
from functools import partial

from slpy.commands.executor import Executor
from slpy.commands.files import check_read_once
from slpy.commands.messages import note
from slpy.commands.sizes import Size
from slpy.commands.streaming import Piece, Writer, Written, pieces, write_all
from slpy.formats import ReadOptions, render, stream_all


def convert(files: Sequence[str], reading: ReadOptions, path: str, output_format: str) -> None:
    check_read_once(files)
    writer = Writer(partial(_rewrite, output_format), output_format)
    source = writer.checked(pieces(stream_all(files, reading), output_format), path, files)
    size = write_all(writer.write, source, path, Executor())
    note(f"converted {size.text(reading.task)} to {output_format}")


def _rewrite(output_format: str, piece: Piece) -> Written:
    data = render(piece.chunk, {}, output_format, piece.is_first)
    return Written(data, Size.of(piece.chunk.verbatim))
