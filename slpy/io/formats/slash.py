"""`word/TAG`, a sentence a line, as in the Brown corpus."""

import numpy as np

from slpy.base.arrays import Offsets, first_true
from slpy.base.printable import quote
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.lines import split_line
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices


class Slash(Format):
    name = "slash"

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        return are_tagged([word for line in sample.filled for word in split_line(line, False)])

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        tokens, offsets = lines.split(at_spaces=True)
        rows = np.repeat(rows, np.diff(offsets))
        return chunk.make_corpus(rows, offsets, words_and_tags(chunk, tokens, rows))

    def count_sentences(self, chunk: Chunk) -> int:
        return chunk.n_filled_lines


def are_tagged(tokens: list[str]) -> bool:
    return sum("/" in token[1:-1] for token in tokens) > 0.6 * len(tokens)


def words_and_tags(chunk: Chunk, tokens: Slices, rows: Offsets) -> dict[str, Column]:
    """Tokens split at their last slash. Of `VBG|NN` the first tag counts."""
    words, tags = tokens.partition("/", last=True)
    untagged = (words.lengths == 0) | (tags.lengths == 0)
    if (row := first_true(untagged)) is not None:
        if chunk.reader.options.checks_labels:
            cause = f"the token {quote(tokens.text(row))} has no tag; expected word/TAG"
            raise chunk.error(rows[row], cause)
        words = Slices(words.data, words.starts, np.where(untagged, tokens.ends, words.ends))
    xpos = tags.only(~untagged).column().map(lambda tag: tag.partition("|")[0] or tag or BLANK)
    return {"form": words.column(), "xpos": xpos}
