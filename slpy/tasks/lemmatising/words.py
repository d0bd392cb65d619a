"""Words with their tags and neighbours, as the columns that a lemmatiser's templates name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.edit_scripts import text_hashes
from slpy.base.arrays import Mask, Offsets
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import TAG_COLUMNS

Hashes = NDArray[np.uint64]

# `tag` is the first tag column that the model reads, and `tags` is all of them together.
COLUMNS = (
    *("form", *TAG_COLUMNS, "tag", "tags"),
    *("is_first", "previous", "next", "previous_tag", "next_tag"),
)
_NEIGHBOURS = {
    "previous": ("form", -1),
    "next": ("form", 1),
    "previous_tag": ("tag", -1),
    "next_tag": ("tag", 1),
}


@dataclass(frozen=True)
class TaggedWords:
    """Chosen rows of a corpus. A column that the model does not read is all `_`."""

    columns: Mapping[str, Column]
    # [row of the corpus + 1]: whether a sentence starts there.
    starts: Mask
    rows: Offsets

    @classmethod
    def of(cls, inputs: Corpus) -> Self:
        blank = Column.repeat(BLANK, inputs.n_rows)
        read = [inputs.columns[name] for name in TAG_COLUMNS if name in inputs.columns] or [blank]
        starts = np.zeros(inputs.n_rows + 1, np.bool_)
        starts[inputs.offsets] = True
        columns = {name: inputs.columns.get(name, blank) for name in ("form", *TAG_COLUMNS)}
        columns |= {"tag": read[0], "tags": _joined(read)}
        columns["is_first"] = Column(starts[:-1].astype(np.int32), ["no", "yes"])
        return cls(columns, starts, np.arange(inputs.n_rows))

    def take(self, chosen: Offsets | Mask) -> Self:
        return type(self)(self.columns, self.starts, self.rows[chosen])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        if name not in _NEIGHBOURS:
            return self.columns[name].take(self.rows)
        source, step = _NEIGHBOURS[name]
        column, is_edge = self.columns[source], self.starts[self.rows + (step > 0)]
        ids = column.ids.take(self.rows + step, mode="clip")
        ids[is_edge] = len(column.strings)
        return Column(ids, [*column.strings, ""])


def distinct(*columns: Column) -> tuple[Offsets, Offsets]:
    """A row for each distinct combination of cells, and each row's place among those."""
    keys, size = np.zeros(len(columns[0].ids), np.int64), 1
    for column in columns:
        if size * len(column.strings) >= 2**63:
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        keys, size = keys * len(column.strings) + column.ids, size * len(column.strings)
    values, places = np.unique(keys, return_inverse=True)
    rows = np.empty(len(values), np.int64)
    rows[places] = np.arange(len(keys))
    return rows, places


def hashes_of(column: Column) -> Hashes:
    return text_hashes(column.strings)[column.ids]


def mixed(first: Hashes, second: Hashes) -> Hashes:
    """A hash of each pair. Model files depend on it, so it must never change."""
    both = (first * np.uint64(0x9E3779B97F4A7C15) + second) * np.uint64(0xBF58476D1CE4E5B9)
    return both ^ (both >> np.uint64(32))


def _joined(columns: list[Column]) -> Column:
    rows, places = distinct(*columns)
    cells = zip(*(column.take(rows).cells() for column in columns), strict=True)
    return Column(places.astype(np.int32), list(map("\t".join, cells)))
