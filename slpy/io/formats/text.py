"""A tokenised sentence a line or, for classification, a document a line."""

import numpy as np

from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions


class Text(Format):
    name = "text"

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.unit = options.unit or Unit.SENTENCE

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        return not options.labelled

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        if self.unit is Unit.EXAMPLE:
            return chunk.make_corpus(rows, None, {"text": lines.column()})
        words, offsets = lines.tokens()
        rows = np.repeat(rows, np.diff(offsets))
        return chunk.make_corpus(rows, offsets, {"form": words.column()})

    def default_output(self) -> str:
        return "labels" if self.unit is Unit.EXAMPLE else "conllu"

    def count_sentences(self, chunk: Chunk) -> int:
        return chunk.n_filled_lines
