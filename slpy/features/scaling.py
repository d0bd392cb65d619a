"""Brings a user's own feature values to about 1, so that no result depends on their units.

The regulariser treats all weights alike, so a feature in thousands would drown the others and one
in millionths would go unheard. scaling_choice.py says which features need it, and by how much.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from slpy._ext.features.scaling import scale_items
from slpy.base.arrays import Doubles, Ids, Mask, Offsets, runs_of
from slpy.base.state import State, require, stored_array
from slpy.features.scaling_choice import Numbers, choose_scales, medians
from slpy.features.weights import Items

_LARGEST = float(np.finfo(np.float32).max)
_SMALLEST_UNIT = 1e-100


@dataclass(frozen=True)
class Scaling:
    """How a model changes feature values before it weighs them. By default it changes none.

    `features[k]` becomes (value - centre) / unit, where `table[k]` is its centre, its unit, and
    its lowest and highest value in training. A value is first held within a unit of that range,
    and the result grows only logarithmically past 3. A value of 0 stays 0 unless `is_dense[k]`.
    Other features keep their values, up to plus or minus `bound`.
    """

    features: Ids = field(default_factory=lambda: np.empty(0, np.int32))
    table: Doubles = field(default_factory=lambda: np.empty((0, 4)))
    is_dense: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    bound: float | None = None
    n_features: int = 0

    def apply(self, items: Items, lists: Offsets | None = None) -> Items:
        """With `lists`, the items are candidates, and only differences within a list count."""
        assert items.values is not None
        if not len(self.features):
            if self.bound is None:
                return items
            return items._replace(values=items.values.clip(-self.bound, self.bound))
        if lists is not None:
            items = _relative_to_lists(items, lists, self._row_of[items.features + 1] >= 0)
        assert items.values is not None
        how = self._row_of, self.table, self.features[self.is_dense], self.bound or math.inf
        return Items(*scale_items(items.offsets, items.features, items.values, *how))

    def extended(
        self, items: Items, n_features: int, counted: Mask | None, lists: Offsets | None = None
    ) -> Self:
        """With scales for the new features, from the `counted` items. Old ones keep theirs."""
        if lists is not None:
            is_number = Numbers.of(items, n_features, counted).counts > 0
            is_number[self.features] = True
            items = _relative_to_lists(items, lists, is_number[items.features])
        numbers = Numbers.of(items, n_features, counted)
        chosen, centres, units, is_dense = choose_scales(numbers, may_centre=lists is None)
        is_new = chosen >= self.n_features
        features = np.append(self.features, chosen[is_new]).astype(np.int32)
        is_dense = np.append(self.is_dense, is_dense[is_new])
        no_range = np.full(len(chosen), np.inf)
        table = np.vstack([self.table, np.stack([centres, units, no_range, -no_range], 1)[is_new]])
        lowest, highest = numbers.ranges(features, with_zeros=is_dense | (lists is not None))
        table[:, 2], table[:, 3] = np.minimum(table[:, 2], lowest), np.maximum(table[:, 3], highest)
        bound = None
        # A list's candidates may share any value, and old weights may expect any.
        if lists is None and (self.bound or not self.n_features):
            peak = np.delete(numbers.peaks, features).max(initial=1)
            bound = min(max(2 * float(peak), self.bound or 0), _LARGEST)
        return type(self)(features, table, is_dense, bound, n_features)

    def take(self, kept: Mask) -> Self:
        rows = kept[self.features]
        features = (np.cumsum(kept) - 1)[self.features[rows]].astype(np.int32)
        return replace(
            self,
            features=features,
            table=self.table[rows],
            is_dense=self.is_dense[rows],
            n_features=int(np.count_nonzero(kept)),
        )

    def state(self) -> State:
        return {
            "features": self.features,
            "table": self.table,
            "is_dense": self.is_dense.astype(np.uint8),
            "bound": self.bound,
        }

    @classmethod
    def from_state(cls, state: State, n_features: int) -> Self:
        features, bound = stored_array(state["features"], np.int32), state["bound"]
        table = stored_array(state["table"], np.float64, (len(features), 4))
        is_dense = stored_array(state["is_dense"], np.uint8, features.shape) != 0
        require((np.diff(features.astype(np.int64), prepend=-1, append=n_features) > 0).all())
        require((np.abs(table) <= 10 * _LARGEST).all() and (table[:, 1] >= _SMALLEST_UNIT).all())
        require(bound is None or 0 < bound <= _LARGEST)
        return cls(features, table, is_dense, bound, n_features)

    @cached_property
    def _row_of(self) -> Ids:
        """Each feature's row of the table, or -1, after an entry for the unknown feature -1."""
        rows = np.full(self.n_features + 1, -1, np.int32)
        rows[self.features + 1] = np.arange(len(self.features))
        return rows


def _relative_to_lists(items: Items, lists: Offsets, chosen: Mask) -> Items:
    """Where all of a list's candidates have a chosen entry's feature, subtract their median."""
    assert items.values is not None
    entries = np.flatnonzero(chosen & (items.values != 0))
    owners = runs_of(items.offsets[lists], entries)
    _, groups = np.unique(owners << 32 | items.features[entries], return_inverse=True)
    sizes = np.bincount(groups)
    is_shared = sizes[groups] == np.diff(lists)[owners]
    entries, groups = entries[is_shared], groups[is_shared]
    shared, values = items.values[entries].astype(np.float64), items.values.copy()
    values[entries] = (shared - medians(groups, shared, len(sizes))[groups]).clip(
        -_LARGEST, _LARGEST
    )
    return items._replace(values=values)
