"""A corpus as flat arrays, with no Python object for each token.

Every format reads into the same shape: rows (tokens, instances or candidates) that fall into
groups (sentences or candidate lists; an instance is a group of one).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from slpy.base.arrays import Offsets, offsets_of, run_members, run_of
from slpy.base.errors import DataError
from slpy.data.column import Column, LazyColumns, Vectors, join_offsets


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
            join_offsets([part.offsets for part in parts]),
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


def _take_column(columns: Mapping[str, Column], rows: Offsets, name: str) -> Column:
    return columns[name].take(rows).compact()


def _join_column(parts: Sequence[Mapping[str, Column]], name: str) -> Column:
    return Column.join([part[name] for part in parts])
