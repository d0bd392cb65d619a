"""A text cell, or a sparse vector, for each row of a corpus, as flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Self

import numpy as np

from slpy.base.arrays import Floats, Ids, Mask, Offsets, offsets_of, run_members
from slpy.base.composing import composed
from slpy.data import misc
from slpy.data.matrix_columns import MatrixColumns

BLANK = "_"


@dataclass(frozen=True, eq=False)
class Column:
    """A text cell for each row: row i holds `strings[ids[i]]`, where `ids` is int32 [row].

    The strings are distinct and in NFC. Some may be unused: `compact` drops those.
    """

    ids: Ids
    strings: list[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        return cls.verbatim(cells).map(composed)

    @classmethod
    def verbatim(cls, cells: Iterable[str]) -> Self:
        """The cells as they are spelled, in NFC or not."""
        index = _numbering()
        ids = np.fromiter(map(index.__getitem__, cells), np.int32)
        return cls(ids, list(index))

    @classmethod
    def repeat(cls, cell: str, n_rows: int) -> Self:
        return cls(np.zeros(n_rows, np.int32), [cell])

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

    def combine(self, other: "Column", change: Callable[[str, str], str]) -> Self:
        """A cell from each row's two, made once for each distinct pair."""
        size = len(other.strings)
        pairs, ids = np.unique(self.ids.astype(np.int64) * size + other.ids, return_inverse=True)
        firsts = map(self.strings.__getitem__, (pairs // size).tolist())
        cells = list(map(change, firsts, map(other.strings.__getitem__, (pairs % size).tolist())))
        return self.join([Column(ids.astype(np.int32), cells)])

    def put(self, chosen: Mask, cell: str) -> Self:
        """With this cell in the chosen rows, and compact."""
        ids = np.where(chosen, len(self.strings), self.ids).astype(np.int32)
        return self.join([Column(ids, [*self.strings, cell])]).compact()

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

    def equals(self, other: "Column") -> bool:
        return bool((other.ids_in(self.strings) == self.ids).all())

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

    # [row + 1]: row i has the entries from `offsets[i]` up to `offsets[i + 1]`.
    offsets: Offsets
    # [entry]
    features: Column
    values: Floats
    # Of the matrix that they came from, if they did.
    matrix: MatrixColumns = field(default_factory=MatrixColumns)

    @classmethod
    def join(cls, parts: Sequence["Vectors"]) -> Self:
        return cls(
            join_offsets([part.offsets for part in parts]),
            Column.join([part.features for part in parts]),
            np.concatenate([part.values for part in parts]),
            parts[0].matrix,
        )

    def take(self, rows: Offsets) -> Self:
        entries, offsets = run_members(self.offsets, rows)
        return type(self)(offsets, self.features.take(entries), self.values[entries], self.matrix)


class LazyColumns(Mapping[str, Column]):
    """Columns that are built when first asked for, since a task reads few of a file's.

    Beside `misc` there is a column `misc:KEY` for any key, though none is listed.
    """

    def __init__(self, names: Iterable[str], build: Callable[[str], Column]) -> None:
        self._columns: dict[str, Column | None] = dict.fromkeys(names)
        self._build = build

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns and (key := misc.key_of(name)):
            return self["misc"].map(partial(misc.attribute, key))
        column = self._columns[name]
        if column is None:
            column = self._columns[name] = self._build(name)
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._columns or ("misc" in self._columns and bool(misc.key_of(str(name))))

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def _numbering() -> dict[str, int]:
    """Gives each string that is new to it the next number."""
    return defaultdict(count().__next__)


def join_offsets(parts: Sequence[Offsets]) -> Offsets:
    return offsets_of(np.concatenate([np.diff(part) for part in parts]))


def is_whole_number(text: str) -> bool:
    return text.isascii() and text.isdigit()


def whole_numbers(column: Column) -> Offsets:
    """Each cell's value, or -1 where it is not a whole number of a likely size."""
    values = [int(s) if is_whole_number(s) and len(s) < 18 else -1 for s in column.strings]
    return np.array(values, np.int64).take(column.ids)
