"""A corpus as flat arrays, with no Python object for each token.

Every format reads into the same shape: rows (tokens, instances or candidates) that fall into
groups (sentences or candidate lists; an instance is a group of one).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Self
from unicodedata import normalize

import numpy as np

from slpy.arrays import Floats, Ids, Mask, Offsets, offsets_of, run_members, run_of
from slpy.errors import DataError

BLANK = "_"


@dataclass(frozen=True, eq=False)
class Column:
    """A text cell for each row: row i holds `strings[ids[i]]`.

    The strings are distinct and in NFC. Some may be unused: `compact` drops those.
    """

    ids: Ids
    strings: list[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        return cls.verbatim(cells).map(partial(normalize, "NFC"))

    @classmethod
    def verbatim(cls, cells: Iterable[str]) -> Self:
        """The cells as they are spelled, in NFC or not."""
        index = _numbering()
        ids = np.fromiter(map(index.__getitem__, cells), np.int32)
        return cls(ids, list(index))

    @classmethod
    def join(cls, parts: Sequence["Column"]) -> Self:
        index = _numbering()
        ids = [
            np.fromiter(map(index.__getitem__, part.strings), np.int32).take(part.ids)
            for part in parts
        ]
        return cls(np.concatenate(ids), list(index))

    def map(self, change: Callable[[str], str]) -> Self:
        """Change each distinct string once, merging those that become equal."""
        return self.join([Column(self.ids, [change(string) for string in self.strings])])

    def take(self, rows: Offsets | Ids | Mask) -> Self:
        return type(self)(self.ids[rows], self.strings)

    def compact(self) -> Self:
        """The same cells, with only the strings in use, in order of first use."""
        first = np.full(len(self.strings), len(self.ids))
        first[self.ids[::-1]] = np.arange(len(self.ids))[::-1]
        order = np.argsort(first, kind="stable")
        used = order[: np.count_nonzero(first < len(self.ids))]
        renumbered = np.argsort(order).astype(np.int32)
        return type(self)(renumbered[self.ids], [self.strings[i] for i in used.tolist()])

    def ids_in(self, strings: Sequence[str]) -> Ids:
        """Each cell's position among `strings`, or -1."""
        index = {string: i for i, string in enumerate(strings)}
        places = [index.get(string, -1) for string in self.strings]
        return np.array(places, np.int32).take(self.ids)

    def matches(self, test: Callable[[str], bool]) -> Mask:
        return np.array([test(string) for string in self.strings], np.bool_).take(self.ids)

    def is_filled(self) -> bool:
        return bool(self.matches(BLANK.__ne__).any())

    def cell(self, row: int) -> str:
        return self.strings[int(self.ids[row])]

    def cells(self) -> list[str]:
        return [self.strings[i] for i in self.ids.tolist()]


@dataclass(frozen=True, eq=False)
class Vectors:
    """A sparse vector for each row. A feature is known by name; an index is its decimal text."""

    offsets: Offsets
    features: Column
    values: Floats

    @classmethod
    def join(cls, parts: Sequence["Vectors"]) -> Self:
        return cls(
            _join_offsets([part.offsets for part in parts]),
            Column.join([part.features for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def take(self, rows: Offsets) -> Self:
        entries, offsets = run_members(self.offsets, rows)
        return type(self)(offsets, self.features.take(entries), self.values[entries])


class LazyColumns(Mapping[str, Column]):
    """Columns that are built when first asked for, since a task reads few of a file's."""

    def __init__(self, names: Iterable[str], build: Callable[[str], Column]) -> None:
        self._columns: dict[str, Column | None] = dict.fromkeys(names)
        self._build = build

    def __getitem__(self, name: str) -> Column:
        column = self._columns[name]
        if column is None:
            column = self._columns[name] = self._build(name)
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Group g is the rows from `offsets[g]` up to `offsets[g + 1]`; no group is empty."""

    offsets: Offsets
    columns: Mapping[str, Column]
    vectors: Vectors | None = None
    format: str = "python"
    # For messages: the line of each row, and each file's name with its first row.
    lines: Offsets | None = None
    files: Sequence[tuple[str, int]] = field(default_factory=tuple)

    @property
    def n_groups(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_rows(self) -> int:
        return int(self.offsets[-1])

    @property
    def name(self) -> str:
        """What a message about the whole corpus starts with."""
        return self.files[0][0] if self.files else "input"

    @property
    def start(self) -> str:
        """What a message about the corpus's layout starts with: its first line, if it has one."""
        return self.where(0) if self.n_rows and self.files else self.name

    def where(self, row: int) -> str:
        """What a message about one row starts with: `file:line`."""
        if self.lines is None:
            return f"example {run_of(self.offsets, row)}"
        name = next(name for name, first in reversed(self.files) if first <= row)
        return f"{name}:{self.lines[row]}"

    def check_not_empty(self, purpose: str) -> None:
        if not self.n_groups:
            raise DataError(f"{self.name}: no examples to {purpose}")

    def take(self, groups: Offsets) -> "Corpus":
        """The chosen groups, which must be in ascending order."""
        rows, offsets = run_members(self.offsets, groups)
        return Corpus(
            offsets,
            LazyColumns(self.columns, partial(_take_column, self.columns, rows)),
            self.vectors and self.vectors.take(rows),
            self.format,
            None if self.lines is None else self.lines[rows],
            [(name, int(np.searchsorted(rows, first))) for name, first in self.files],
        )

    @staticmethod
    def join(parts: Sequence["Corpus"]) -> "Corpus":
        """One or more corpora of one format and the same columns, end to end."""
        if len(parts) == 1:
            return parts[0]
        starts = offsets_of([part.n_rows for part in parts]).tolist()
        vectors = [part.vectors for part in parts if part.vectors]
        lines = [part.lines for part in parts if part.lines is not None]
        return Corpus(
            _join_offsets([part.offsets for part in parts]),
            LazyColumns(parts[0].columns, partial(_join_column, [part.columns for part in parts])),
            Vectors.join(vectors) if vectors else None,
            parts[0].format,
            np.concatenate(lines) if lines else None,
            [
                (name, start + first)
                for part, start in zip(parts, starts, strict=False)
                for name, first in part.files
            ],
        )


def _numbering() -> dict[str, int]:
    """Gives each string that is new to it the next number."""
    return defaultdict(count().__next__)


def _join_offsets(parts: Sequence[Offsets]) -> Offsets:
    return offsets_of(np.concatenate([np.diff(part) for part in parts]))


def _take_column(columns: Mapping[str, Column], rows: Offsets, name: str) -> Column:
    return columns[name].take(rows).compact()


def _join_column(parts: Sequence[Mapping[str, Column]], name: str) -> Column:
    return Column.join([part[name] for part in parts])
