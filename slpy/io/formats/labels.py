"""One label a line, as `predict` writes for vectors and documents."""

from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format


class LabelLines(Format):
    name = "labels"
    unit = Unit.EXAMPLE

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        return chunk.make_corpus(rows, None, {"label": lines.column()})
