"""CoNLL-U; CoNLL-X, which has the same ten columns; and CoNLL-U Plus, which names its own."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from slpy.base.arrays import Mask, Offsets, first_true, places_in_groups
from slpy.base.errors import DataError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import counted, flag
from slpy.data.column import BLANK, Column, LazyColumns, whole_numbers
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import CONLLU_COLUMNS, LABEL, Naming
from slpy.data.misc import key_of, without_annotation
from slpy.data.surface import LazySurface
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.lines import block_lines, cut_at_blank_line, group_offsets, tidy
from slpy.io.options import ReadOptions
from slpy.io.sentences import check_cells, conllu_answers
from slpy.io.slices import Slices, splice, weave
from slpy.io.spacing import read_surface

_WIDTH = 10
_USUAL = ("id", *CONLLU_COLUMNS)
_DECLARATION = re.compile(r"# ?global\.columns *=(.*)")
_NUMBERED_LINE = re.compile(r"\d+([-.]\d+)?[\t ]")
_OTHER_ID = re.compile(r"[0-9]+[-.][0-9]+")
_OWN_COMMENT = re.compile(r"# ?(sent_id|text|newdoc|newpar|global\.columns)\b *(=|id|$)")


class Conllu(EditableFormat):
    name = "conllu"
    naming = Naming.CONLLU
    chunk_blocks = 4

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.header = next(filter(_DECLARATION.match, sample.filled[:1]), "")
        self.names = _declared(self.header) if self.header else _USUAL
        if "form" not in self.names or len({*self.names}) < len(self.names):
            raise DataError(f"{sample.name}:1: global.columns must name FORM, and no column twice")

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if _DECLARATION.match(sample.filled[0]):
            return True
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
        return lines[0].startswith(("1\t", "1 ", "1-")) and mostly(
            lambda line: BLANK in line.split() and len(line.split()) > 7, lines
        )

    def cut(self, data: bytes, paused: bool) -> int:
        return cut_at_blank_line(data)

    def parse(self, chunk: Chunk) -> Corpus:
        blank = chunk.lines.lengths == 0
        rows = np.flatnonzero(~blank & ~self._comments(chunk.lines))
        lines, names = chunk.lines.take(rows), self.names
        for row in _declarations(chunk).tolist():
            if _declared(chunk.lines.text(row)) != names:
                raise chunk.error(row, "these columns are not those of the file's first line")
        _check_width(chunk, lines, rows, len(names))
        blocks = np.cumsum(blank, dtype=np.int64)
        if "id" in names:
            lines, rows = self._words(chunk, lines, rows, blocks)
        forms = lines.field(names.index("form")).strip()
        chunk.refuse(forms.lengths == 0, rows, "the FORM column is empty")
        columns = LazyColumns(
            [n for n in names if n != "id"], partial(_column, lines, forms, names)
        )
        corpus = chunk.make_corpus(rows, offsets := group_offsets(blocks[rows]), columns)
        if names[:_WIDTH] != _USUAL:
            return corpus
        where = chunk.name, chunk.first_line
        return replace(
            corpus, spelling=LazySurface(read_surface, chunk.data, rows, offsets, *where)
        )

    def _comments(self, lines: Slices) -> Mask:
        """Where no id comes first, a word may start with #."""
        found = lines.starts_with(b"#")
        if self.names[0] == "id":
            return found
        found &= lines.starts_with(b"# ") | (lines.count("\t") + 1 != len(self.names))
        return found

    def _words(
        self, chunk: Chunk, lines: Slices, rows: Offsets, blocks: Offsets
    ) -> tuple[Slices, Offsets]:
        """Without ranges and empty nodes."""
        ids = lines.field(self.names.index("id")).strip().column()
        numbers = whole_numbers(ids)
        is_word = numbers >= 0
        if (row := first_true(~is_word & ~ids.matches(_is_other_id))) is not None:
            raise chunk.error(rows[row], f"the id {quote(ids.cell(row))} is not like 1, 2-3 or 8.1")
        rows, lines = rows[is_word], lines.take(is_word)
        offsets = group_offsets(blocks[rows])
        _check_ids(chunk, numbers[is_word], rows, offsets)
        return lines, rows

    def group_lines(self, chunk: Chunk) -> tuple[Offsets, Offsets]:
        return block_lines(chunk.lines, chunk.rows(), chunk.verbatim.offsets)

    def cleared(self, chunk: Chunk) -> Chunk:
        """With only the comments, the tokens and their spacing."""
        lines, names = chunk.lines, self.names
        rows = (lines.lengths > 0) & ~self._comments(lines)
        tokens, kept = lines.take(rows), ("id", "form")
        edits: list[tuple[Slices, Slices | bytes]] = []
        for k, name in enumerate(names):
            if name == "misc":
                cells = tokens.field(k)
                edits.append((cells, Slices.of(cells.strip().column().map(without_annotation))))
            elif name not in kept:
                edits.append((tokens.field(k), BLANK.encode()))
        lines = Slices.lines(splice(chunk.data, edits) if edits else chunk.data)
        if "id" in names:
            lines = lines.take(~rows | (lines.field(names.index("id")).count(".") == 0))
        return replace(chunk, data=weave(lines, b"\n").data)

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        corpus, own = chunk.verbatim, self.names
        # CoNLL-U Plus has room for any column that has a name.
        named = [name for name in answers if self.header and not name.isdigit() and name != LABEL]
        _note_losses(chunk, {name: new for name, new in answers.items() if name not in named})
        misc = corpus.columns.get("misc") if any(map(key_of, answers)) else None
        answers = conllu_answers(corpus, answers, misc, [*CONLLU_COLUMNS, *named])
        check_cells(corpus, answers, self.name)
        new: dict[str, Slices | bytes] = {name: Slices.of(cells) for name, cells in answers.items()}
        lines, dropped = chunk.lines, np.zeros(len(chunk.lines), np.bool_)
        comments = self._comments(lines)
        if "head" in answers:
            new = {name: BLANK.encode() for name in ("deprel", "deps") if name in own} | new
            if "id" in own:
                dropped = (lines.field(own.index("id")).count(".") > 0) & ~comments
        if self.header:
            dropped[_declarations(chunk)] = True
        # Spaces at the end of a comment are its own.
        ends = np.where(comments, chunk.raw_lines.ends, lines.ends)
        kept = Slices(lines.data, lines.starts, ends)
        if added := [name for name in new if name not in own]:
            blanks = Slices.repeat(b"\t_" * len(added), len(lines))
            filled = weave(kept, blanks.only(~comments & (lines.lengths > 0)), b"\n")
            kept = Slices.lines(filled.data)
        data, words = tidy(kept, chunk.rows(), dropped)
        edits = [
            (words.field(k), new[name]) for k, name in enumerate([*own, *added]) if name in new
        ]
        data = splice(data, edits) if edits else data
        if not (header and self.header):
            return data
        return " ".join([self.header, *map(str.upper, added)]).encode() + b"\n" + data


def _declared(line: str) -> tuple[str, ...]:
    return tuple(line.partition("=")[2].lower().split())


def _declarations(chunk: Chunk) -> Offsets:
    """The indices of the `global.columns` lines."""
    rows = np.flatnonzero(chunk.lines.starts_with(b"#"))
    lines = chunk.lines.take(rows)
    rows = rows[lines.starts_with(b"# global.c") | lines.starts_with(b"#global.c")]
    return np.array([k for k in rows.tolist() if _DECLARATION.match(chunk.lines.text(k))], np.int64)


def _note_losses(chunk: Chunk, answers: Answers) -> None:
    corpus = chunk.verbatim
    if "head" in answers and (corpus.filled("deps") or _empty_nodes(chunk.lines).any()):
        note(
            f"{chunk.name}: DEPS is set to _ and empty nodes are removed, as they belong to"
            " the old analysis"
        )
    if not all(name in CONLLU_COLUMNS or key_of(name) for name in answers) and corpus.filled(
        "xpos"
    ):
        apart = flag("output_format", "columns")
        note(f"{chunk.name}: the labels replace XPOS; {apart} writes them apart")


def _is_other_id(text: str) -> bool:
    return bool(_OTHER_ID.fullmatch(text))


def _column(words: Slices, forms: Slices, names: tuple[str, ...], name: str) -> Column:
    if name == "form":
        return forms.column()
    column = words.field(names.index(name)).strip().column()
    return column.map(lambda cell: cell or BLANK) if "" in column.strings else column


def _empty_nodes(lines: Slices) -> Mask:
    return (lines.field(0).count(".") > 0) & ~lines.starts_with(b"#")


def _check_width(chunk: Chunk, lines: Slices, rows: Offsets, width: int) -> None:
    widths = lines.count("\t") + 1
    if (row := first_true(widths != width)) is not None:
        source = "global.columns" if chunk.reader.header else "CoNLL-U"
        cause = f"found {counted(widths[row], 'column')}, expected the {width} of {source}"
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
