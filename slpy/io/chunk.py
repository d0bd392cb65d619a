"""A piece of a file that holds whole groups, and is parsed only when its corpus is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING
from unicodedata import is_normalized, normalize

import numpy as np

from slpy.base.arrays import Mask, Offsets
from slpy.base.errors import DataError
from slpy.data.checks import check_corpus, first_true
from slpy.data.column import Column, LazyColumns, Vectors
from slpy.data.corpus import Corpus
from slpy.io.slices import Slices
from slpy.io.source import check_text

if TYPE_CHECKING:
    from slpy.io.formats.base import Format


@dataclass(frozen=True, eq=False)
class Chunk:
    data: bytes
    name: str
    first_line: int
    reader: "Format"
    # How many sentences came before, for the ids of CoNLL-U that is made from another format.
    sentences_before: int = 0

    def __reduce__(self) -> tuple[type["Chunk"], tuple[object, ...]]:
        # Parsing again is cheaper than sending what was parsed.
        return Chunk, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def format(self) -> str:
        return self.reader.name

    @property
    def is_blank(self) -> bool:
        return not self.data or self.data.isspace()

    @property
    def has_enhanced(self) -> bool:
        """Whether there are DEPS or empty nodes, which a new parse makes stale."""
        return self.reader.has_enhanced(self)

    @cached_property
    def raw_lines(self) -> Slices:
        check_text(self.data, self.name, self.first_line, self.reader.options.encoding)
        return Slices.lines(self.data)

    @cached_property
    def lines(self) -> Slices:
        """Every line, without the spaces and tabs around it."""
        return self.raw_lines.strip()

    @cached_property
    def verbatim(self) -> Corpus:
        """The corpus with its text as the file spells it, to be written back."""
        corpus = self.reader.parse(self)
        check_corpus(corpus, self.reader.options)
        return corpus

    @cached_property
    def corpus(self) -> Corpus:
        corpus = self.verbatim
        vectors = corpus.vectors
        return replace(
            corpus,
            columns=LazyColumns(corpus.columns, partial(_composed_column, corpus.columns)),
            vectors=vectors and replace(vectors, features=_composed(vectors.features)),
        )

    def filled_lines(self) -> tuple[Slices, Offsets]:
        """The lines that are not blank, and their indices."""
        rows = np.flatnonzero(self.lines.lengths)
        return self.lines.take(rows), rows

    def make_corpus(
        self,
        rows: Offsets,
        offsets: Offsets | None,
        columns: Mapping[str, Column],
        vectors: Vectors | None = None,
    ) -> Corpus:
        """`rows` holds the index of each row's line. Without offsets, each row is a group."""
        if offsets is None:
            offsets = np.arange(len(rows) + 1)
        lines = rows + self.first_line
        return Corpus(offsets, columns, vectors, self.format, lines, [(self.name, 0)])

    def rows(self) -> Offsets:
        """The index of the line of each of the corpus's rows."""
        assert self.verbatim.lines is not None
        return self.verbatim.lines - self.first_line

    def error(self, line: int | np.integer, cause: str) -> DataError:
        return DataError(f"{self.name}:{self.first_line + line}: {cause}")

    def refuse(self, faulty: Mask, rows: Offsets, cause: str) -> None:
        if (row := first_true(faulty)) is not None:
            raise self.error(rows[row], cause)


def _composed_column(columns: Mapping[str, Column], name: str) -> Column:
    return _composed(columns[name])


def _composed(column: Column) -> Column:
    if is_normalized("NFC", "\n".join(column.strings)):
        return column
    return column.map(partial(normalize, "NFC"))
