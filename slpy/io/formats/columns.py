"""A token a line and a blank line between sentences: CoNLL-2000 to 2003, CRF++, Malt-TAB."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from slpy.base.arrays import Offsets, first_true
from slpy.base.wording import counted
from slpy.data.column import BLANK, Column, LazyColumns, is_whole_number
from slpy.data.confidence import are_probabilities
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Naming
from slpy.data.roles import Roles
from slpy.data.spans import is_span_label, mark_spans
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.lines import block_lines, cut_at_blank_line, split_line, tidy
from slpy.io.options import ReadOptions
from slpy.io.sentences import check_cells
from slpy.io.slices import Slices, splice, weave

# First cells of lines that are no tokens, and end a sentence. The second is conlleval's.
_BOUNDARIES = ("-DOCSTART-", "-X-")
# `# key = value` as in CoNLL-U, and MultiCoNER's `# id X`. No token's line looks like these.
_COMMENT = re.compile(r"# ?([\w.:-]+( id)? =( |$)|(newdoc|newpar)$)|# id \S+(\s+\w+=\S*)*$")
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
        self.malt_width = _width_before_confidences(cells, self.width)
        trees = [line[: self.malt_width] for line in cells]
        self.is_malt = options.malt_tab or (_may_be_malt(options) and _has_heads(trees))
        self.naming = Naming.LOOSE if self.is_malt else Naming.NUMBERS
        whole = [line for line in cells if len(line) == self.width]
        self.is_numbered = _count_up(cells)
        self.roles = Roles() if self.is_malt else _roles(whole, self.is_numbered)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        at_tabs, cells = _sample_cells(sample)
        if not cells:
            return True
        width, widths = _usual_width(cells), list(map(len, cells))
        regular = widths.count(width)
        if 2 * regular < len(cells) or (len(cells) > _MANY_LINES and regular < 0.7 * len(cells)):
            return False
        if _count_up(cells) and at_tabs and not _are_documents(cells):
            return True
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
        if end := cut_at_blank_line(data):
            return end
        start = data.rfind(b"\n-X-") + 1
        end = data.find(b"\n", start) + 1
        return end if start and _is_boundary(data[start : end - 1].decode()) else 0

    def parse(self, chunk: Chunk) -> Corpus:
        rows, offsets = self._tokens(chunk.lines)
        cells, firsts = chunk.lines.take(rows).split(not self.at_tabs)
        widths = np.diff(firsts)
        if len(blank := self._blank_words(chunk, rows, np.flatnonzero(widths == self.width - 1))):
            places = firsts[blank] + int(self.roles.first or 1) - 1
            starts, ends = (np.insert(side, places, 0) for side in (cells.starts, cells.ends))
            cells = Slices(cells.data, starts, ends)
            widths[blank] += 1
        if (row := first_true(widths != self.width)) is not None:
            raise chunk.error(
                rows[row],
                f"found {counted(widths[row], 'column')}, expected {self.width}, "
                f"separated by {'tabs' if self.at_tabs else 'spaces'}",
            )
        names = [str(number) for number in range(1, self.width + 1)]
        if self.is_malt and len(rows):
            self._check_malt_width(chunk, int(rows[0]))
        shown = list(_MALT_TAB[: self.malt_width]) if self.is_malt else names
        columns = LazyColumns(shown, partial(_column, cells, shown + names[len(shown) :]))
        return replace(chunk.make_corpus(rows, offsets, columns), roles=self.roles)

    def _tokens(self, lines: Slices) -> tuple[Offsets, Offsets]:
        """The indices of the tokens' lines, and the offsets of sentences among them."""
        ends = lines.lengths == 0
        dashed = np.flatnonzero(lines.starts_with(b"-"))
        maybe = [lines.take(dashed).starts_with(mark.encode()) for mark in _BOUNDARIES]
        for row in dashed[np.logical_or.reduce(maybe)].tolist():
            ends[row] = _is_boundary(lines.text(row))
        is_token = ~ends
        for row in np.flatnonzero(lines.starts_with(b"#")).tolist():
            is_token[row] = not self._is_comment(lines.text(row))
        rows = np.flatnonzero(is_token)
        firsts = np.searchsorted(rows, np.flatnonzero(ends))
        bounds = np.concatenate([[0], firsts, [len(rows)]])
        return rows, bounds[np.diff(bounds, prepend=-1) > 0]

    def _is_comment(self, line: str) -> bool:
        """`#` and `#tag` are tokens, unless token numbers come first."""
        is_prose = (self.at_tabs or self.width == 1) and line.startswith("# ") and "\t" not in line
        return self.is_numbered or is_prose or bool(_COMMENT.match(line))

    def _blank_words(self, chunk: Chunk, rows: Offsets, among: Offsets) -> Offsets:
        """Those of some tokens whose word is empty or a space, which only tabs can show."""
        lines = chunk.raw_lines.take(rows[among])
        is_blank = lines.field(int(self.roles.first or 1) - 1).strip().lengths == 0
        is_blank &= (lines.count("\t") >= self.width - 1) & self.at_tabs
        return among.compress(is_blank)

    def _check_malt_width(self, chunk: Chunk, line: int) -> None:
        if self.malt_width > len(_MALT_TAB) or (self.options.labelled and self.width < 3):
            raise chunk.error(
                line,
                f"found {counted(self.width, 'column')}, expected the 3 or 4 of Malt-TAB "
                "(word, tag, head, relation) or the 10 of CoNLL-U",
            )

    def default_output(self) -> str:
        return "conllu" if self.is_malt else self.name

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        at_tabs = self.at_tabs or self.width == 1
        separator = b"\t" if at_tabs else b" "
        check_cells(chunk.verbatim, answers, "space-separated columns", "" if at_tabs else " ")
        lines, raw, rows = chunk.lines, chunk.raw_lines, chunk.rows()
        # The tab beside a blank word must stay.
        trimmed = np.flatnonzero((raw.lengths != lines.lengths)[rows])
        kept = rows[self._blank_words(chunk, rows, trimmed)]
        if len(kept := kept[lines.take(kept).count("\t") < self.width - 1]):
            lines = Slices(lines.data, lines.starts.copy(), lines.ends.copy())
            lines.starts[kept] = raw.starts[kept]
            lines.ends[kept] = raw.take(kept).field(self.width - 1).ends
        data, tokens = tidy(lines, rows)
        if not answers:
            return data
        added = weave(*[part for new in answers.values() for part in (separator, Slices.of(new))])
        return splice(data, [(Slices(data, tokens.ends, tokens.ends), added)])

    def group_lines(self, chunk: Chunk) -> tuple[Offsets, Offsets]:
        return block_lines(chunk.lines, chunk.rows(), chunk.verbatim.offsets)

    def count_sentences(self, chunk: Chunk) -> int:
        return len(self._tokens(chunk.lines)[1]) - 1


def _column(cells: Slices, names: list[str], name: str) -> Column:
    column = cells.take(slice(names.index(name), None, len(names))).column()
    return column.map(lambda cell: cell or BLANK) if "" in column.strings else column


def _is_boundary(line: str) -> bool:
    return line.startswith(_BOUNDARIES) and split_line(line, at_tabs=False)[0] in _BOUNDARIES


def _sample_cells(sample: Sample) -> tuple[bool, list[list[str]]]:
    """Without comments. Where spaces do not separate, any line with # first may be one."""
    lines = [line.lstrip(" \t") for line in sample.filled]
    lines = [line for line in lines if not _is_boundary(line) and not _COMMENT.match(line)]
    sure = [line for line in lines if not line.startswith("#")] or lines
    at_tabs = mostly(lambda line: "\t" in line, lines)
    if at_tabs or not any(" " in line for line in sure):
        lines = sure
    return at_tabs, [split_line(line, at_tabs) for line in lines]


def _count_up(cells: list[list[str]]) -> bool:
    """Whether the first cells number the tokens of each sentence, from 1 or from 0."""
    firsts = [line[0] for line in cells]
    if len(cells) < 3 or len(cells[0]) < 2 or firsts[0] not in ("0", "1"):
        return False
    if not all(is_whole_number(cell) and len(cell) < 9 for cell in firsts):
        return False
    start, *_ = numbers = list(map(int, firsts))
    return max(numbers) > start + 1 and all(b in (a + 1, start) for a, b in pairwise(numbers))


def _roles(cells: list[list[str]], is_numbered: bool) -> Roles:
    """Column 1 holds no words if it numbers the tokens, or if it alone holds span labels."""
    columns = [Column.verbatim(column) for column in zip(*cells, strict=True)]
    if len(columns) < 2:
        return Roles("1")
    spans = [str(k) for k, c in enumerate(columns, 1) if mark_spans(c.strings, c.ids)]
    if is_numbered:
        return Roles("2", next((name for name in spans if int(name) > 2), None))
    firsts = columns[0].strings
    is_outside = firsts == ["O"] and len(columns[1].strings) > _MANY_LINES
    if ("1" in spans and max(map(len, firsts)) > 1 and "2" not in spans) or is_outside:
        return Roles("2", "1")
    return Roles(None if all(s.isdigit() or is_span_label(s) for s in firsts) else "1")


def _usual_width(cells: list[list[str]]) -> int:
    return Counter(map(len, cells)).most_common(1)[0][0] if cells else 1


def _width_before_confidences(cells: list[list[str]], width: int) -> int:
    """Of Malt-TAB, after whose heads and relations a parser may have put their probabilities."""
    whole = [line for line in cells if len(line) == width]
    while width > 3 and are_probabilities(line[width - 1] for line in whole):
        width -= 1
    return width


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
