"""CSV or TSV with a header row, as spreadsheets export it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from slpy.base import limits
from slpy.base.errors import DataError, UsageError
from slpy.base.printable import quote
from slpy.base.wording import flag
from slpy.data.checks import columns_phrase
from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import PREDICTED, Naming, Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample
from slpy.io.options import ReadOptions
from slpy.io.source import suffix_of

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t,;|"
# Names that show a row to be a header, though no flag or model has named them.
_USUAL_NAMES = frozenset({"label", "text", PREDICTED})
_EXCEL_HINT = re.compile(r"sep=(.)")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Apostrophes
# that the label has already are matched too, so that taking one away always gives the label back.
_FORMULA = re.compile(r"'*\s*[-+=@]")
_NUMBER_OR_SIGN = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")
# Each column of a chunk has a fixed cost, so a wide table needs larger chunks to spread it over.
_COLUMNS_PER_BLOCK = 200
_MOST_BLOCKS = 32

# A record's first line, the line after its last, and its cells.
Row = tuple[int, int, list[str]]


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
        self._read_header(sample)
        self.chunk_blocks = min(1 + len(self.names) // _COLUMNS_PER_BLOCK, _MOST_BLOCKS)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if options.delimiter is not None or _EXCEL_HINT.fullmatch(sample.filled[0]):
            return True
        delimiter = _delimiter(sample, options)
        cells = normalize("NFC", sample.filled[0]).split(delimiter)
        # With tabs, `label` and `text` may as well be a document and its label.
        may_be_header = len(cells) > 1 and (delimiter != "\t" or options.preferred == cls.name)
        if may_be_header and not _USUAL_NAMES.isdisjoint(cell.strip('"') for cell in cells):
            return True
        named = {cell.strip(' "') for cell in cells}.intersection(options.named_columns)
        is_expected = len(cells) > 1 or options.preferred == cls.name
        return is_expected and not all(name.isdigit() for name in named)

    def _read_header(self, sample: Sample) -> None:
        has_hint = any(map(_EXCEL_HINT.fullmatch, sample.lines[:1]))
        try:
            record = next(self._records(sample.lines, int(has_hint)), (0, 0, []))
        except _QuoteError as error:
            raise DataError(f"{sample.name}:{error.line + 1}: {error}") from None
        self.header_start, self.header_end, cells = record
        width = max((i for i, cell in enumerate(cells, 1) if cell), default=0)
        self.names = [normalize("NFC", cell) or str(i) for i, cell in enumerate(cells[:width], 1)]
        self.header = self._spelling(sample.lines, record)
        for name, uses in Counter(self.names).items():
            if uses > 1:
                where = f"{sample.name}:{self.header_start + 1}"
                raise DataError(f"{where}: {uses} columns are named {quote(name)}; rename one")

    def _records(self, lines: list[str], start: int = 0, more: bool = False) -> Iterator[Row]:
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
        lines = data.decode("latin-1").split("\n")[:-1]
        try:
            for _ in self._records(lines, more=True):
                pass
        except _QuoteError as error:
            if error.is_open:
                return sum(map(len, lines[: error.line])) + error.line
        return len(data)

    def _body(self, chunk: Chunk) -> tuple[list[str], list[Row]]:
        lines = chunk.raw_lines.data.decode().split("\n")[:-1]
        first = max(self.header_end + 1 - chunk.first_line, 0)
        try:
            return lines, list(self._records(lines, first))
        except _QuoteError as error:
            raise chunk.error(error.line, str(error)) from None

    def parse(self, chunk: Chunk) -> Corpus:
        _, records = self._body(chunk)
        width = len(self.names)
        for line, _, cells in records:
            if len(cells) < width or any(cells[width:]):
                raise chunk.error(
                    line,
                    f"found {columns_phrase(len(cells))}, expected the header's {width}, "
                    f"separated by {self.delimiter!r}; the header must be the first row, a cell "
                    f"that holds the delimiter must be quoted, and {flag('delimiter')} names"
                    " another",
                )
        columns = {
            name: Column.verbatim([cells[i] for _, _, cells in records])
            for i, name in enumerate(self.names)
        }
        if PREDICTED in columns:
            columns[PREDICTED] = columns[PREDICTED].map(_from_text_cell)
        return chunk.make_corpus(np.array([r[0] for r in records], np.int64), None, columns)

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        if answers and PREDICTED in self.names:
            raise DataError(
                f"{chunk.name}:{self.header_start + 1}: there is a column {PREDICTED!r} already; "
                "rename or remove it"
            )
        lines, records = self._body(chunk)
        texts = [self._spelling(lines, record) for record in records]
        if not answers:
            return "".join(f"{text}\n" for text in [self.header] * header + texts).encode()
        (labels,) = answers.values()
        rows = [(self.header, PREDICTED)] if header else []
        rows += zip(texts, labels.map(_as_text_cell).map(self._quote).cells(), strict=True)
        return "".join(f"{text}{self.delimiter}{label}\n" for text, label in rows).encode()

    def _spelling(self, lines: list[str], record: Row) -> str:
        """A record as the file has it, without any empty cells past the header's."""
        start, end, cells = record
        text = "\n".join(lines[start:end]).rstrip(" \r")
        return text.rsplit(self.delimiter, len(cells) - len(self.names))[0]

    def _quote(self, cell: str) -> str:
        if any(special in cell for special in (self.delimiter, '"', "\n")):
            return '"' + cell.replace('"', '""') + '"'
        return cell


def _as_text_cell(label: str) -> str:
    is_formula = _FORMULA.match(label) and not _NUMBER_OR_SIGN.fullmatch(label)
    return "'" + label if is_formula else label


def _from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _as_text_cell(cell[1:]) == cell else cell


def _delimiter(sample: Sample, options: ReadOptions) -> str:
    if options.delimiter is not None:
        delimiter = "\t" if options.delimiter in ("\\t", "tab") else options.delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
            raise UsageError(f"{flag('delimiter')} must be one character, such as , or ; or \\t")
        return delimiter
    header = sample.filled[0] if sample.filled else ""
    if hint := _EXCEL_HINT.fullmatch(header):
        return hint[1]
    if "\t" in header or suffix_of(sample.name) == ".tsv":
        return "\t"
    unquoted = re.sub(r'"[^"]*"', "", header)
    return max(_DELIMITERS[1:], key=unquoted.count)
