"""A tokenised sentence a line or, for classification, a document a line."""

import numpy as np

from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions


class Text(Format):
    name = "text"

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        return not options.needs_labels

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        if self.options.task == "multiclass":
            return chunk.make_corpus(rows, None, {"text": lines.column()})
        words, offsets = lines.tokens()
        rows = np.repeat(rows, np.diff(offsets))
        return chunk.make_corpus(rows, offsets, {"form": words.column()})

    def default_output(self) -> str:
        return {"multiclass": "labels", "seq": "columns"}.get(self.options.task, "conllu")

    def count_sentences(self, chunk: Chunk) -> int:
        return int(np.count_nonzero(chunk.lines.lengths))
