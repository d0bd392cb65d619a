"""CoNLL-U, and CoNLL-X, which has the same ten columns."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from slpy.base.arrays import Mask, Offsets
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import flag
from slpy.data.checks import columns_phrase, first_true, places_in_groups, whole_numbers
from slpy.data.column import BLANK, Column, LazyColumns
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import CONLLU_COLUMNS, Naming
from slpy.data.surface import LazySurface
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.lines import block_lines, cut_at_blank_line, group_offsets, tidy
from slpy.io.options import ReadOptions
from slpy.io.sentences import check_cells, conllu_answers
from slpy.io.slices import Slices, splice
from slpy.io.spacing import read_surface

_WIDTH = 10
_FIELDS = {name: index for index, name in enumerate(CONLLU_COLUMNS, 1)}
_NUMBERED_LINE = re.compile(r"\d+([-.]\d+)?[\t ]")
_OTHER_ID = re.compile(r"[0-9]+[-.][0-9]+")
_OWN_COMMENT = re.compile(r"# ?(sent_id|text|newdoc|newpar|global\.columns)\b *(=|id|$)")


class Conllu(EditableFormat):
    name = "conllu"
    naming = Naming.CONLLU
    chunk_blocks = 4

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        lines = sample.uncommented
        if not lines:
            return any(map(_OWN_COMMENT.match, sample.filled))
        if not mostly(_NUMBERED_LINE.match, lines):
            return False
        if mostly(lambda line: line.count("\t") == _WIDTH - 1, lines):
            return True
        if options.preferred == "columns" and len(lines) == len(sample.filled):
            return False
        # Damaged CoNLL-U must get its own message, and not be read as columns or text.
        return lines[0].startswith(("1\t", "1 ", "1-")) and (
            any(map(_OWN_COMMENT.match, sample.filled))
            or mostly(lambda line: BLANK in line.split() and len(line.split()) > 7, lines)
        )

    def cut(self, data: bytes, paused: bool) -> int:
        return cut_at_blank_line(data)

    def parse(self, chunk: Chunk) -> Corpus:
        blank = chunk.lines.lengths == 0
        rows = np.flatnonzero(~blank & ~chunk.lines.starts_with(b"#"))
        lines = chunk.lines.take(rows)
        _check_width(chunk, lines, rows)
        ids = lines.field(0).strip().column()
        numbers = whole_numbers(ids)
        is_word = numbers >= 0
        if (row := first_true(~is_word & ~ids.matches(_is_other_id))) is not None:
            raise chunk.error(rows[row], f"the id {quote(ids.cell(row))} is not like 1, 2-3 or 8.1")
        rows, lines = rows[is_word], lines.take(is_word)
        offsets = group_offsets(np.cumsum(blank)[rows])
        _check_ids(chunk, numbers[is_word], rows, offsets)
        forms = lines.field(1).strip()
        chunk.refuse(forms.lengths == 0, rows, "the FORM column is empty")
        columns = LazyColumns(CONLLU_COLUMNS, partial(_column, lines, forms))
        spelling = LazySurface(
            read_surface, chunk.data, rows, offsets, chunk.name, chunk.first_line
        )
        return replace(chunk.make_corpus(rows, offsets, columns), spelling=spelling)

    def group_lines(self, chunk: Chunk) -> tuple[Offsets, Offsets]:
        return block_lines(chunk.lines, chunk.rows(), chunk.verbatim.offsets)

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        _note_losses(chunk, answers)
        answers = conllu_answers(answers)
        check_cells(chunk.verbatim, answers, self.name)
        new: dict[str, Slices | bytes] = {name: Slices.of(cells) for name, cells in answers.items()}
        lines, dropped = chunk.lines, None
        if "head" in answers:
            new["deps"], dropped = BLANK.encode(), _empty_nodes(lines)
            new.setdefault("deprel", BLANK.encode())
        # Spaces at the end of a comment are its own.
        ends = np.where(lines.starts_with(b"#"), chunk.raw_lines.ends, lines.ends)
        data, words = tidy(Slices(lines.data, lines.starts, ends), chunk.rows(), dropped)
        edits = [(words.field(index), new[name]) for name, index in _FIELDS.items() if name in new]
        return splice(data, edits) if edits else data


def _note_losses(chunk: Chunk, answers: Answers) -> None:
    corpus = chunk.verbatim
    if "head" in answers and (corpus.filled("deps") or _empty_nodes(chunk.lines).any()):
        note(
            f"{chunk.name}: DEPS is set to _ and empty nodes are removed, as they belong to"
            " the old analysis"
        )
    if not all(name in CONLLU_COLUMNS for name in answers) and corpus.filled("xpos"):
        apart = flag("output_format", "columns")
        note(f"{chunk.name}: the labels replace XPOS; {apart} writes them apart")


def _is_other_id(text: str) -> bool:
    return bool(_OTHER_ID.fullmatch(text))


def _column(words: Slices, forms: Slices, name: str) -> Column:
    if name == "form":
        return forms.column()
    column = words.field(_FIELDS[name]).strip().column()
    return column.map(lambda cell: cell or BLANK) if "" in column.strings else column


def _empty_nodes(lines: Slices) -> Mask:
    return (lines.field(0).count(".") > 0) & ~lines.starts_with(b"#")


def _check_width(chunk: Chunk, lines: Slices, rows: Offsets) -> None:
    widths = lines.count("\t") + 1
    if (row := first_true(widths != _WIDTH)) is not None:
        cause = f"found {columns_phrase(widths[row])}, expected the {_WIDTH} of CoNLL-U"
        if widths[row] == 1:
            cause += ", with tabs between them"
        elif (widths == widths[row]).all():
            cause += (
                f"; if it is another format, name it with {chunk.reader.options.flag('format')}"
            )
        raise chunk.error(rows[row], cause)


def _check_ids(chunk: Chunk, ids: Offsets, rows: Offsets, offsets: Offsets) -> None:
    expected = places_in_groups(offsets)
    if (row := first_true(ids != expected)) is not None:
        cause = f"found the id {ids[row]}, expected {expected[row]}"
        if ids[row] == 1:
            cause += ": ids restart, so is a blank line missing before this sentence?"
        elif expected[row] == 1:
            cause += ": a sentence starts after each blank line"
        else:
            cause += ": ids must count up by one"
        raise chunk.error(rows[row], cause)
