"""A token a line and a blank line between sentences: CoNLL-2000 to 2003, CRF++, Malt-TAB."""

import re
from collections import Counter
from functools import partial

import numpy as np

from slpy.base.arrays import Offsets
from slpy.data.checks import columns_phrase, first_true, is_whole_number
from slpy.data.column import Column, LazyColumns
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Naming
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.lines import block_lines, blocks_of, cut_at_blank_line, split_line, tidy
from slpy.io.options import ReadOptions
from slpy.io.sentences import check_cells
from slpy.io.slices import Slices, splice, weave

_DOCSTART = "-DOCSTART-"
_MALT_TAB = ("form", "xpos", "head", "deprel")
_SENTENCE_END = re.compile(r"[ \t][.!?。؟।։][\"'’” \t]*$")
# So many lines of one width are no accident.
_MANY_LINES = 8


class Columns(EditableFormat):
    name = "columns"

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.at_tabs, cells = _sample_cells(sample)
        self.width = _usual_width(cells)
        self.is_malt = options.malt_tab or (_may_be_malt(options) and _has_heads(cells))
        self.naming = Naming.LOOSE if self.is_malt else Naming.NUMBERS

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        at_tabs, cells = _sample_cells(sample)
        if not cells:
            return True
        width, widths = _usual_width(cells), list(map(len, cells))
        regular = widths.count(width)
        if 2 * regular < len(cells) or (len(cells) > _MANY_LINES and regular < 0.7 * len(cells)):
            return False
        if mostly(_SENTENCE_END.search, sample.filled):
            return False
        # Sentences of one length would fit too, but their second words do not look like tags.
        has_tags = mostly(str.isupper, [line[1] for line in cells if len(line) > 1])
        may_be_text = not options.labelled and options.preferred != cls.name
        if may_be_text and width > 1 and not has_tags and regular < 0.9 * len(cells):
            return False
        if _has_sentence_break(sample.lines):
            return options.unit is not None or not _are_documents(cells)
        if at_tabs and _are_documents(cells):
            return False
        if regular < len(cells) and widths[::2] == widths[1::2]:
            return False  # a line of words, then a line of tags
        if options.labelled:
            return width > 1
        if options.preferred == cls.name:
            reads_more = any(name != "1" for name in options.named_columns if name.isdigit())
            return reads_more or width <= 2 or regular > 1 or sample.lines[-1] == ""
        return regular > 1 and (width == 1 or has_tags)

    def cut(self, data: bytes, paused: bool) -> int:
        return cut_at_blank_line(data)

    def parse(self, chunk: Chunk) -> Corpus:
        rows = _token_rows(chunk.lines)
        cells, offsets = chunk.lines.take(rows).split(not self.at_tabs)
        widths = np.diff(offsets)
        if (row := first_true(widths != self.width)) is not None:
            raise chunk.error(
                rows[row],
                f"found {columns_phrase(widths[row])}, expected {self.width}, "
                f"separated by {'tabs' if self.at_tabs else 'spaces'}",
            )
        names = [str(number) for number in range(1, self.width + 1)]
        if self.is_malt and len(rows):
            self._check_malt_width(chunk, int(rows[0]))
        if self.is_malt:
            names = list(_MALT_TAB[: self.width])
        columns = LazyColumns(names, partial(_column, cells, names))
        return chunk.make_corpus(rows, blocks_of(rows), columns)

    def _check_malt_width(self, chunk: Chunk, line: int) -> None:
        if self.width > len(_MALT_TAB) or (self.options.labelled and self.width < 3):
            raise chunk.error(
                line,
                f"found {columns_phrase(self.width)}, expected the 3 or 4 of Malt-TAB "
                "(word, tag, head, relation) or the 10 of CoNLL-U",
            )

    def default_output(self) -> str:
        return "conllu" if self.is_malt else self.name

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        at_tabs = self.at_tabs or self.width == 1
        separator = b"\t" if at_tabs else b" "
        check_cells(chunk.verbatim, answers, "space-separated columns", "" if at_tabs else " ")
        data, tokens = tidy(chunk.lines, chunk.rows())
        if not answers:
            return data
        added = weave(*[part for new in answers.values() for part in (separator, Slices.of(new))])
        return splice(data, [(Slices(data, tokens.ends, tokens.ends), added)])

    def group_lines(self, chunk: Chunk) -> tuple[Offsets, Offsets]:
        return block_lines(chunk.lines, chunk.rows(), chunk.verbatim.offsets)

    def count_sentences(self, chunk: Chunk) -> int:
        return len(blocks_of(_token_rows(chunk.lines))) - 1


def _column(cells: Slices, names: list[str], name: str) -> Column:
    return cells.take(slice(names.index(name), None, len(names))).column()


def _token_rows(lines: Slices) -> Offsets:
    is_token = lines.lengths > 0
    dashed = np.flatnonzero(lines.starts_with(b"-"))
    for row in dashed[lines.take(dashed).starts_with(_DOCSTART.encode())].tolist():
        is_token[row] = not _is_docstart(lines.text(row))
    return np.flatnonzero(is_token)


def _is_docstart(line: str) -> bool:
    return _DOCSTART in line and split_line(line, at_tabs=False)[0] == _DOCSTART


def _sample_cells(sample: Sample) -> tuple[bool, list[list[str]]]:
    lines = [line.lstrip(" \t") for line in sample.filled if not _is_docstart(line)]
    at_tabs = mostly(lambda line: "\t" in line, lines)
    return at_tabs, [split_line(line, at_tabs) for line in lines]


def _usual_width(cells: list[list[str]]) -> int:
    return Counter(map(len, cells)).most_common(1)[0][0] if cells else 1


def _has_sentence_break(lines: list[str]) -> bool:
    """Whether a blank line follows two or more tokens. Text may be double-spaced."""
    return any(a and b and not c for a, b, c in zip(lines, lines[1:], lines[2:], strict=False))


def _are_documents(cells: list[list[str]]) -> bool:
    return mostly(lambda cell: " " in cell, [line[-1] for line in cells])


def _may_be_malt(options: ReadOptions) -> bool:
    by_number = options.checks_labels and any(name.isdigit() for name in options.named_columns)
    return options.malt_tab is None and not by_number


def _has_heads(cells: list[list[str]]) -> bool:
    heads = [line[2] if len(line) in (3, 4) else "" for line in cells]
    if "0" not in heads or not all(map(is_whole_number, heads)):
        return False
    # Numeric labels would look the same, but a word's tag is no number and few words are roots.
    return not mostly(is_whole_number, [line[1] for line in cells]) and (
        len(heads) < _MANY_LINES or len(set(heads)) > 2
    )
