"""CSV or TSV as spreadsheets export it, with a header row unless `no_header` says otherwise."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from slpy.base import limits
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import counted, flag
from slpy.data.column import Column, is_whole_number
from slpy.data.confidence import CONFIDENCE
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import PREDICTED, Naming, Unit
from slpy.io import confidences
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample
from slpy.io.formats.formulas import as_text_cell, from_text_cell
from slpy.io.options import ReadOptions
from slpy.io.source import suffix_of

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t,;|"
# Names that show a row to be a header, though no flag or model has named them.
_USUAL_NAMES = frozenset({"label", "text", PREDICTED})
_IF_NO_HEADER = f"if the first row is no header, give {flag('no_header', True)}"
_EXCEL_HINT = re.compile(r"sep=(.)")
# Each column of a chunk has a fixed cost, so a wide table needs larger chunks to spread it over.
_COLUMNS_PER_BLOCK = 200
_MOST_BLOCKS = 32

# A record's first line, the line after its last, and its cells.
_Record = tuple[int, int, list[str]]


class _QuoteError(Exception):
    def __init__(self, line: int, is_open: bool) -> None:
        super().__init__(
            "a quotation mark opens a cell here and nothing closes it"
            if is_open
            else 'text follows the closing quotation mark of a cell; inside a cell, write " as ""'
        )
        self.line, self.is_open = line, is_open


class Table(EditableFormat):
    name = "table"
    unit = Unit.EXAMPLE
    naming = Naming.HEADER

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.delimiter = _delimiter(sample, options)
        self.names: list[str] = []
        # With the header's empty cells after the last name, under which cells are not read.
        self.full_width = 0
        self._read_header(sample)
        self.chunk_blocks = min(1 + len(self.names) // _COLUMNS_PER_BLOCK, _MOST_BLOCKS)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if options.delimiter is not None or _EXCEL_HINT.fullmatch(sample.filled[0]):
            return True
        delimiter = _delimiter(sample, options)
        cells = normalize("NFC", sample.filled[0]).split(delimiter)
        names = {cell.strip(' "') for cell in cells}
        # After a tab, `text` may as well be a document.
        usual = _USUAL_NAMES - {"text"} if delimiter == "\t" else _USUAL_NAMES
        if options.preferred == cls.name:
            usual = _USUAL_NAMES
        if len(cells) > 1 and not usual.isdisjoint(cell.strip('"').lower() for cell in cells):
            return True
        named = names.intersection(options.named_columns)
        is_expected = len(cells) > 1 or options.preferred == cls.name
        return is_expected and not all(name.isdigit() for name in named)

    def _read_header(self, sample: Sample) -> None:
        has_hint = any(map(_EXCEL_HINT.fullmatch, sample.lines[:1]))
        if self.options.no_header:
            self._number_columns(sample, int(has_hint))
            return
        self.header_start, self.header_end, cells = record = self._first(sample, int(has_hint))
        width = max((i for i, cell in enumerate(cells, 1) if cell), default=0)
        self.names = [normalize("NFC", cell) or str(i) for i, cell in enumerate(cells[:width], 1)]
        self.full_width = len(cells) if width > 1 else width  # a lone cell may be a title
        self.header = self._spelling(list(sample.with_tabs), record)[0]
        where = f"{sample.name}:{self.header_start + 1}"
        places = {str(i) for i in range(1, width + 1)}.intersection(self.options.named_columns)
        if not (places.isdisjoint(cells) or _is_numbered(cells) or self.options.format):
            raise DataError(
                f"{where}: a number may be a column's place, or its name; {_IF_NO_HEADER}, and"
                f" if it is one, {self.options.flag('format', self.name)}"
            )
        for name, uses in Counter(self.names).items():
            if uses > 1:
                raise DataError(
                    f"{where}: {uses} columns are named {quote(name)}; rename one, or"
                    f" {_IF_NO_HEADER}"
                )

    def _number_columns(self, sample: Sample, start: int) -> None:
        self.header_start = self.header_end = start
        if self.delimiter == "\t":  # the first row may open a quotation mark that is only text
            rows = (line for line in sample.with_tabs if line.strip())
            self.full_width = max((line.count("\t") + 1 for line in rows), default=0)
        else:
            self.full_width = len(self._first(sample, start)[2])
        self.names = [str(i + 1) for i in range(self.full_width)]

    def _first(self, sample: Sample, start: int) -> _Record:
        try:
            return next(self._records(list(sample.with_tabs), start), (0, 0, []))
        except _QuoteError as error:
            raise DataError(f"{sample.name}:{error.line + 1}: {error}") from None

    def _records(self, lines: list[str], start: int = 0, more: bool = False) -> Iterator[_Record]:
        """The records from a line on, without those whose cells are all empty.

        `more` says that further lines may follow these.
        """
        reader = self._reader(lines, start)
        while start < len(lines):
            before, fault = reader.line_num, None
            try:
                record = next(reader)
            except csv.Error as error:
                fault = _QuoteError(start, "expected after" not in str(error))
            end = start + reader.line_num - before
            if fault and fault.is_open and more and end == start + 1:
                raise fault
            if (fault or end > start + 1) and self._is_unquoted(lines[start : min(end, start + 2)]):
                record, end = lines[start].split("\t"), start + 1
                reader = self._reader(lines, end)
            elif fault:
                raise fault
            if any(cells := [cell.strip(" \t\r") for cell in record]):
                yield start, end, cells
            start = end

    def _reader(self, lines: list[str], start: int) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        return csv.reader(
            (lines[i].rstrip(" ").replace("\r", " ") + "\n" for i in range(start, len(lines))),
            delimiter=self.delimiter,
            skipinitialspace=self.delimiter != " ",
            strict=True,
        )

    def _is_unquoted(self, lines: list[str]) -> bool:
        """Programs write TSV with no quoting, so a cell may well start with a quotation mark.

        It is only text if the lines are whole rows as they stand.
        """
        tabs = len(self.names) - 1
        return self.delimiter == "\t" and all(
            line.count("\t") >= tabs > 0 or (tabs <= 0 and len(lines) == 1) for line in lines
        )

    def cut(self, data: bytes, paused: bool) -> int:
        if b'"' not in data:
            return len(data)
        lines = data.decode(errors="replace").split("\n")[:-1]  # `parse` names any bad bytes
        try:
            for _ in self._records(lines, more=True):
                pass
        except _QuoteError as error:
            if error.is_open:
                return sum(map(len, data.split(b"\n")[: error.line])) + error.line
        return len(data)

    def _body_start(self, chunk: Chunk) -> int:
        return max(self.header_end + 1 - chunk.first_line, 0)

    def _body(self, chunk: Chunk) -> tuple[list[str], list[_Record]]:
        lines = chunk.raw_lines.data.decode().split("\n")[:-1]
        try:
            return lines, list(self._records(lines, self._body_start(chunk)))
        except _QuoteError as error:
            raise chunk.error(error.line, str(error)) from None

    def parse(self, chunk: Chunk) -> Corpus:
        _, records = self._body(chunk)
        self._check_rows(chunk, records)
        columns = {
            name: Column.verbatim([cells[i] for _, _, cells in records])
            for i, name in enumerate(self.names)
        }
        if PREDICTED in columns:
            columns[PREDICTED] = columns[PREDICTED].map(from_text_cell)
        return chunk.make_corpus(np.array([r[0] for r in records], np.int64), None, columns)

    def _check_rows(self, chunk: Chunk, records: list[_Record]) -> None:
        width, options, unread = len(self.names), self.options, []
        is_sure = self.header and not {"label", *options.named_columns}.isdisjoint(self.names)
        header = self.names if options.checks_labels and is_sure and width > 1 else None
        for line, _, cells in records:
            if cells == header:
                raise chunk.error(line, "the header is repeated here; remove this row")
            if len(cells) == width:
                continue
            if len(cells) < width or any(cells[self.full_width :]):
                raise chunk.error(line, self._width_fault(len(cells)))
            if any(cells[width:]):
                unread.append(chunk.first_line + line)
        if unread and options.checks_labels:
            note(f"{chunk.name}:{unread[0]}: cells after the last named column are not read")

    def _width_fault(self, found: int) -> str:
        model = "header" if self.header else "first row"
        return (
            f"found {counted(found, 'column')}, expected the {model}'s {len(self.names)}, separated"
            f" by {self.delimiter!r}; {'the header must be the first row, ' * bool(self.header)}a"
            f" cell that holds the delimiter must be quoted, and {flag('delimiter')} names another"
        )

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        answers, sure = confidences.split(answers)
        for name, is_added in (PREDICTED, answers), (CONFIDENCE, sure):
            if is_added and name in self.names:
                raise DataError(
                    f"{chunk.name}:{self.header_start + 1}: there is a column {name!r} already; "
                    "rename or remove it"
                )
        lines, records = self._body(chunk)
        mark, added, title = self.delimiter, [""] * len(records), ""
        if answers:
            (labels,) = answers.values()
            added = labels.map(lambda label: mark + self._quote(as_text_cell(label))).cells()
            title = mark + PREDICTED
        for column in sure.values():
            added = list(map(mark.join, zip(added, column.map(self._quote).cells(), strict=True)))
            title += mark + CONFIDENCE
        texts, done = [], self._body_start(chunk)
        if header and self.header:
            texts.append(self.header + title + mark * (self.full_width - len(self.names)))
        for record, answer in zip(records, added, strict=True):
            if answers and record[0] > done:  # an empty row has an empty answer
                texts += [""] * (record[0] - done)
            named, rest = self._spelling(lines, record)
            texts.append(named + answer + rest)
            done = record[1]
        texts += [""] * (len(lines) - done) * bool(answers)
        return "\n".join([*texts, ""]).encode()

    def _spelling(self, lines: list[str], record: _Record) -> tuple[str, str]:
        """A record as the file has it: the named cells, and the rest up to the header's width."""
        start, end, cells = record
        mark, width = self.delimiter, len(self.names)
        text = "\n".join(lines[start:end]).rstrip(" \r")
        if len(cells) == width or not any(cells[width:]):
            return text.rsplit(mark, len(cells) - width)[0], mark * (self.full_width - width)
        text = text.rsplit(mark, max(len(cells) - self.full_width, 0))[0]
        cell = re.compile(rf' *"(?:[^"]++|"")*+"|[^{re.escape(mark)}]*')
        place = -1
        for _ in range(width):
            place = next(cell.finditer(text, place + 1)).end()
        return text[:place], text[place:]

    def _quote(self, cell: str) -> str:
        if any(special in cell for special in (self.delimiter, '"', "\n")):
            return '"' + cell.replace('"', '""') + '"'
        return cell


def _is_numbered(cells: list[str]) -> bool:
    """pandas heads the columns of an array 0, 1, 2 and so on."""
    numbers = [int(cell) for cell in cells if is_whole_number(cell) and len(cell) < 9]
    return len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _delimiter(sample: Sample, options: ReadOptions) -> str:
    if options.delimiter is not None:
        delimiter = "\t" if options.delimiter in ("\\t", "tab") else options.delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
            raise UsageError(f"{flag('delimiter')} must be one character, such as , or ; or \\t")
        return delimiter
    header = sample.filled[0] if sample.filled else ""
    if hint := _EXCEL_HINT.fullmatch(header):
        return hint[1]
    may_be_tsv = options.no_header or any("\t" in line for line in sample.filled)
    if "\t" in header or (may_be_tsv and suffix_of(sample.name) == ".tsv"):
        return "\t"
    # A row of data, unlike a header, may have more of some other mark in its text.
    rows = sample.filled if options.no_header and header else [header]
    unquoted = [re.sub(r'"[^"]*"', "", row) for row in rows]
    return max(
        _DELIMITERS[1:],
        key=lambda mark: (sum(mark in row for row in unquoted), unquoted[0].count(mark)),
    )
