"""Labelled sentences as a chain learns from them, and what is left where labels are missing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Mask, Offsets, run_members, runs_of
from slpy.data.column import Column
from slpy.data.unknown_tags import is_known
from slpy.features.weights import Items
from slpy.learn.calibration import sample_groups


@dataclass(frozen=True)
class Examples:
    """Sentence s has the tokens from `offsets[s]`, each with its features and its labels."""

    offsets: Offsets
    items: Items
    # By target. Some may be UNKNOWN.
    labels: dict[str, Column]
    # [sentence]
    weights: Doubles | None = None

    def of(self, targets: Sequence[str]) -> Self:
        return replace(self, labels={name: self.labels[name] for name in targets})

    def known(self) -> Mask:
        """[target, token]"""
        return np.array([is_known(column) for column in self.labels.values()])

    def runs(self) -> Self:
        """Each run of tokens that have all their labels, as a sentence of its own.

        Their features still come from the whole sentence, so only the transitions to unknown
        labels are lost. The problem stays convex, and no solver need know of the gaps.
        """
        is_kept = self.known().all(axis=0)
        if is_kept.all():
            return self
        opens = ~np.roll(is_kept, 1)
        opens[self.offsets[:-1]] = True
        rows = np.flatnonzero(is_kept)
        return self._take(rows, np.append(np.flatnonzero(opens[rows]), len(rows)))

    def sample(self, n_tokens: int) -> Self:
        """Evenly spaced sentences with about so many tokens, and never over twice as many."""
        rows, offsets = run_members(self.offsets, sample_groups(self.offsets, n_tokens))
        rows = rows[: 2 * n_tokens]
        return self._take(rows, np.append(offsets[offsets < len(rows)], len(rows)))

    def _take(self, rows: Offsets, offsets: Offsets) -> Self:
        owners = runs_of(self.offsets, rows[offsets[:-1]])
        return type(self)(
            offsets,
            self.items.take(rows),
            {name: column.take(rows).compact() for name, column in self.labels.items()},
            None if self.weights is None else self.weights[owners],
        )
