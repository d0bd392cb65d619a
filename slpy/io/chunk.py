"""A piece of a file that holds whole groups, and is parsed only when its corpus is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import ClassVar, Protocol
from unicodedata import is_normalized

import numpy as np

from slpy.base.arrays import Mask, Offsets, first_true
from slpy.base.composing import composed
from slpy.base.errors import DataError
from slpy.data.checks import check_lengths
from slpy.data.column import Column, LazyColumns, Vectors
from slpy.data.corpus import Corpus
from slpy.data.kinds import Naming, Unit
from slpy.data.origin import Origin
from slpy.data.surface import DOCUMENT
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices


class Reader(Protocol):
    """What a chunk needs of its format; see formats/base.py."""

    name: ClassVar[str]
    unit: Unit
    naming: Naming
    options: ReadOptions
    header: str

    def cut(self, data: bytes, paused: bool) -> int: ...
    def parse(self, chunk: "Chunk") -> Corpus: ...
    def default_output(self) -> str: ...
    def count_sentences(self, chunk: "Chunk") -> int: ...
    def finish(self, corpus: Corpus) -> Corpus: ...


@dataclass(frozen=True, eq=False)
class Chunk:
    """Whole lines of UTF-8 from one file, with the reader of its format."""

    data: bytes
    name: str
    first_line: int
    reader: Reader
    # How many sentences came before, for the ids of CoNLL-U that is made from another format.
    sentences_before: int = 0
    # In running text, what its first passage opens.
    opens: int = DOCUMENT
    # As in Origin.
    kinds_with_feats: frozenset[bool] = frozenset()

    def __reduce__(self) -> tuple[type["Chunk"], tuple[object, ...]]:
        # Parsing again is cheaper than sending what was parsed.
        return Chunk, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def format(self) -> str:
        return self.reader.name

    @property
    def is_blank(self) -> bool:
        return not self.data or self.data.isspace()

    @cached_property
    def raw_lines(self) -> Slices:
        return Slices.lines(self.data)

    @cached_property
    def lines(self) -> Slices:
        """Every line, without the spaces and tabs around it."""
        return self.raw_lines.strip()

    @cached_property
    def verbatim(self) -> Corpus:
        """The corpus with its text as the file spells it, to be written back."""
        corpus = self.reader.parse(self)
        check_lengths(corpus)
        return corpus

    @property
    def corpus(self) -> Corpus:
        """It is made anew each time: kept here, it and the chunk would hold each other."""
        return self.corpus_beside(self)

    def corpus_beside(self, text: "Chunk") -> Corpus:
        """The corpus, which will be written back from `text`."""
        corpus = self._composed
        return replace(corpus, origin=replace(corpus.origin, chunks=[(text, corpus.n_groups)]))

    @cached_property
    def _composed(self) -> Corpus:
        corpus = self.verbatim
        vectors = corpus.vectors
        return replace(
            corpus,
            columns=LazyColumns(
                corpus.columns, partial(_composed_column, self.name, corpus.columns)
            ),
            vectors=vectors and replace(vectors, features=_composed(vectors.features, self.name)),
        )

    def filled_lines(self) -> tuple[Slices, Offsets]:
        """The lines that are not blank, and their indices."""
        rows = np.flatnonzero(self.lines.lengths)
        return self.lines.take(rows), rows

    @property
    def n_filled_lines(self) -> int:
        return int(np.count_nonzero(self.lines.lengths))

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
        reader, lines = self.reader, rows + self.first_line
        origin = Origin(reader.name, reader.default_output(), lines, [(self.name, 0)])
        origin = replace(origin, kinds_with_feats=self.kinds_with_feats)
        return Corpus(offsets, columns, vectors, reader.unit, reader.naming, origin)

    def rows(self) -> Offsets:
        """The index of the line of each of the corpus's rows."""
        return self.verbatim.origin.lines - self.first_line

    def error(self, line: int | np.integer, cause: str) -> DataError:
        return DataError(f"{self.name}:{self.first_line + line}: {cause}")

    def refuse(self, faulty: Mask, rows: Offsets, cause: str) -> None:
        if (row := first_true(faulty)) is not None:
            raise self.error(rows[row], cause)


def _composed_column(file: str, columns: Mapping[str, Column], name: str) -> Column:
    return _composed(columns[name], file)


def _composed(column: Column, file: str) -> Column:
    if is_normalized("NFC", "\n".join(column.strings)):
        return column
    return column.map(partial(composed, where=file))
