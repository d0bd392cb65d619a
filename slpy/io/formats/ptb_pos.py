"""The Penn Treebank's `.pos` files: `word/TAG` over several lines, with `[ ]` and `====`."""

import re

import numpy as np

from slpy.base.arrays import Mask, Offsets
from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.formats.slash import are_tagged, words_and_tags
from slpy.io.lines import group_offsets, split_line
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices
from slpy.io.source import suffix_of

# As the `.mrg` files spell them.
_BRACKETS = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}
_CLOSERS = (b"''", b")", b"-RRB-")
_RULE = re.compile(r"\s*====+")
_MARKUP = re.compile(r"\s*(====+|\[ .* \]|\*x\*.*)")


class PtbPos(Format):
    name = "ptb-pos"

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        lines = [line for line in sample.filled if not _RULE.fullmatch(line) and "*x*" not in line]
        tokens = [word for line in lines for word in split_line(line, False) if word not in "[]"]
        has_markup = any(map(_MARKUP.fullmatch, sample.filled))
        return (has_markup or suffix_of(sample.name) == ".pos") and are_tagged(tokens)

    def cut(self, data: bytes, paused: bool) -> int:
        """Closing quotes may yet follow a full stop, unless a blank line and a pause do."""
        lines = Slices.lines(data)
        _, rows, offsets, is_closed = _sentences(lines.strip(), paused and data.endswith(b"\n\n"))
        if is_closed:
            return len(data)
        firsts = offsets[1:-1]
        starts = rows[firsts][rows[firsts] > rows[firsts - 1]]
        return int(lines.starts[starts[-1]]) if len(starts) else 0

    def parse(self, chunk: Chunk) -> Corpus:
        tokens, rows, offsets, _ = _sentences(chunk.lines, False)
        columns = {
            name: column.map(lambda cell: _BRACKETS.get(cell, cell))
            for name, column in words_and_tags(chunk, tokens, rows).items()
        }
        return chunk.make_corpus(rows, offsets, columns)

    def default_output(self) -> str:
        return "conllu"

    def count_sentences(self, chunk: Chunk) -> int:
        return len(_sentences(chunk.lines, False)[2]) - 1


def _sentences(lines: Slices, stop_closes: bool) -> tuple[Slices, Offsets, Offsets, bool]:
    """The tokens, their lines, the sentences' offsets, and whether the last one is closed."""
    is_rule = lines.starts_with(b"====") & (lines.count("=") == lines.lengths)
    rows = np.flatnonzero(~is_rule & ~lines.starts_with(b"*x*"))
    tokens, offsets = lines.take(rows).split(at_spaces=True)
    is_word = ~(_equal(tokens, b"[") | _equal(tokens, b"]"))
    tokens, rows = tokens.take(is_word), np.repeat(rows, np.diff(offsets))[is_word]
    if not len(rows):
        return tokens, rows, np.zeros(1, np.int64), True
    tags = tokens.partition("/", last=True)[1]
    is_stop = _equal(tags, b".")
    is_closer = np.logical_or.reduce([_equal(tags, closer) for closer in _CLOSERS])
    last_other = np.maximum.accumulate(np.where(is_closer, 0, np.arange(len(rows))))
    may_end = is_stop[last_other]
    begins = np.append(False, may_end[:-1] & ~is_closer[1:] & ~is_stop[1:])
    sentences = np.cumsum(begins) + np.cumsum(is_rule)[rows]
    is_closed = is_rule[rows[-1] :].any() or (stop_closes and may_end[-1])
    return tokens, rows, group_offsets(sentences), bool(is_closed)


def _equal(slices: Slices, text: bytes) -> Mask:
    return slices.only(slices.lengths == len(text)).starts_with(text)
