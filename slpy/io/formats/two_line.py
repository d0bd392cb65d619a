"""IllinoisSL's tutorial format: a line of words, then a line of their tags."""

import numpy as np

from slpy.base.arrays import first_true
from slpy.data.corpus import Answers, Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.lines import split_line
from slpy.io.options import ReadOptions
from slpy.io.sentences import as_lines, required_tags, words_of
from slpy.io.slices import Slices, weave


class TwoLine(EditableFormat):
    name = "two-line"

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        """Never a guess: only a model that was trained on this format tries it."""
        widths = [len(split_line(line)) for line in sample.filled]
        if options.preferred != cls.name or len(widths) < 2:
            return False
        if any(words != tags for words, tags in zip(widths[::2], widths[1::2], strict=False)):
            return False
        tags_stand_out = mostly(str.isupper, sample.filled[1::2]) and not mostly(
            str.isupper, sample.filled[::2]
        )
        return tags_stand_out or len(set(widths)) > 2

    def cut(self, data: bytes, paused: bool) -> int:
        lines = Slices.lines(data)
        rows = np.flatnonzero(lines.strip().lengths)
        return int(lines.starts[rows[-1]]) if len(rows) % 2 else len(data)

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        words, offsets = lines.take(slice(0, None, 2)).tokens()
        tags, tag_offsets = lines.take(slice(1, None, 2)).tokens()
        lengths, tag_counts = np.diff(offsets), np.diff(tag_offsets)
        if (pair := first_true(lengths[: len(tag_counts)] != tag_counts)) is not None:
            raise chunk.error(
                rows[2 * pair + 1],
                f"found {tag_counts[pair]} tags, expected {lengths[pair]}, "
                "one for each word of the line before",
            )
        if len(rows) % 2:
            raise chunk.error(rows[-1], "these words have no line of tags after them")
        columns = {"form": words.column(), "xpos": tags.column()}
        return chunk.make_corpus(np.repeat(rows[::2], lengths), offsets, columns)

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        corpus = chunk.verbatim
        at_tabs = chunk.lines.take(chunk.rows()[corpus.offsets[:-1]]).count("\t") > 0
        columns = words_of(corpus), required_tags(corpus, answers)
        return weave(*[as_lines(corpus, column, self.name, at_tabs) for column in columns]).data

    def count_sentences(self, chunk: Chunk) -> int:
        return chunk.n_filled_lines // 2
