"""A weight for each feature and label, as taggers and classifiers keep and store them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.rounding import count_sizes, round_weights
from slpy.base.arrays import (
    Floats,
    Ids,
    Mask,
    Offsets,
    ShortIds,
    offsets_of,
    run_members,
    runs_of,
    zero_weights,
)
from slpy.base.state import State, require, stored_array

# A label must fit 15 bits.
MOST_LABELS = 2**15 - 1
# Up to so many weights, a model is small enough as it is, and dropping some may cost accuracy.
FEW_WEIGHTS = 500_000
# A larger one loses its smallest weights, which hold this share of the squared norm.
DROPPED_SHARE = 0.02


class Items(NamedTuple):
    """The features of each token or document: item i has `features[offsets[i]:offsets[i + 1]]`.

    -1 is a feature that the model does not know. With no values, each is 1.
    """

    offsets: Offsets
    features: Ids
    values: Floats | None = None
    # [item, dense feature]; see dense.py.
    dense: Floats | None = None

    def take(self, rows: Offsets) -> "Items":
        entries, offsets = run_members(self.offsets, rows)
        values = None if self.values is None else self.values[entries]
        dense = None if self.dense is None else self.dense[rows]
        return Items(offsets, self.features[entries], values, dense)

    @property
    def squared_length(self) -> float:
        """Of an item's sparse features, on average; or 1 if there are none."""
        values = self.values
        total = (
            len(self.features) if values is None else np.einsum("i,i", values, values, dtype=float)
        )
        return float(total / (len(self.offsets) - 1)) if total else 1.0


@dataclass(frozen=True)
class Weights:
    """A sparse [feature, label] matrix.

    Feature f has the `values` from `offsets[f]` to `offsets[f + 1]`, for those `labels`. Dense
    features are not numbered among them, and have a matrix of their own.
    """

    n_labels: int
    offsets: Offsets
    labels: ShortIds
    values: Floats
    # [dense feature, label]
    dense: Floats | None = None

    @classmethod
    def zero(cls, n_features: int, n_labels: int) -> Self:
        offsets = np.zeros(n_features + 1, np.int64)
        return cls(n_labels, offsets, np.empty(0, np.uint16), np.empty(0, np.float32))

    @property
    def n_features(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def gathered(
        cls,
        sources: Sequence[tuple["Weights", Ids | Offsets | None, Ids]],
        n_features: int,
        n_labels: int,
    ) -> Self:
        """Others' weights, each with its features' new numbers, if any, and its labels'.

        What has the number -1 is left out.
        """
        cells, values = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        dense = None
        for weights, new_features, new_labels in sources:
            features = np.arange(weights.n_features) if new_features is None else new_features
            rows = np.repeat(features.astype(np.int64), np.diff(weights.offsets))
            labels = new_labels[weights.labels]
            has_place = (rows >= 0) & (labels >= 0)
            cells.append((rows * n_labels + labels)[has_place])
            values.append(weights.values[has_place])
            if weights.dense is not None and (is_kept := new_labels >= 0).any():
                if dense is None:
                    dense = np.zeros((len(weights.dense), n_labels), np.float32)
                dense[:, new_labels[is_kept]] = weights.dense[:, is_kept]
        order = np.argsort(flat := np.concatenate(cells), kind="stable")
        rows, labels = np.divmod(flat[order], max(n_labels, 1))
        offsets = offsets_of(np.bincount(rows, minlength=n_features))
        return cls(
            n_labels, offsets, labels.astype(np.uint16), np.concatenate(values)[order], dense
        )

    def is_used(self) -> Mask:
        return self.offsets[1:] > self.offsets[:-1]

    def without_unused(self, kept: Mask) -> Self:
        """Keep these features, which include all that have a weight."""
        offsets = np.append(self.offsets[:-1][kept], self.offsets[-1])
        return replace(self, offsets=offsets)

    def widened(self, new_ids: Offsets | Ids, n_features: int, n_labels: int) -> Self:
        """The same weights among more features and labels. `new_ids` must be ascending."""
        lengths = np.zeros(n_features, np.int64)
        lengths[new_ids] = np.diff(self.offsets)
        added = (0, 0), (0, n_labels - self.n_labels)
        dense = None if self.dense is None else np.pad(self.dense, added)
        return type(self)(n_labels, offsets_of(lengths), self.labels, self.values, dense)

    def strongest(
        self, count: int, labels: Sequence[str], name_of: Callable[[int], str], sign: int = 1
    ) -> dict[str, list[tuple[str, float]]]:
        """For each label, the features most for it or, with a `sign` of -1, against it."""
        positive = np.flatnonzero(sign * self.values > 0)
        order = positive[np.lexsort((-sign * self.values[positive], self.labels[positive]))]
        starts = np.searchsorted(self.labels[order], np.arange(len(labels) + 1))
        result = {}
        for k, label in enumerate(labels):
            cells = order[starts[k] : starts[k + 1]][:count]
            features = runs_of(self.offsets, cells)
            names = map(name_of, features.tolist())
            result[label] = list(zip(names, self.values[cells].tolist(), strict=True))
        return result

    def state(self) -> State:
        small = np.min_scalar_type(self.n_labels)
        lengths, labels = np.diff(self.offsets).astype(small), self.labels.astype(small)
        dense = {} if self.dense is None else {"dense": self.dense}
        return {"lengths": lengths, "labels": labels, "values": _narrowed(self.values), **dense}

    @classmethod
    def from_state(cls, state: State, n_features: int, n_labels: int, n_dense: int = 0) -> Self:
        offsets = offsets_of(_stored_numbers(state["lengths"], n_features))
        labels = _stored_numbers(state["labels"], int(offsets[-1]))
        values = stored_array(_widened(state["values"]), np.float32, labels.shape)
        require(labels.max(initial=0) < n_labels <= MOST_LABELS and np.isfinite(values).all())
        dense = stored_array(state["dense"], np.float32, (n_dense, n_labels)) if n_dense else None
        require(dense is None or np.isfinite(dense).all())
        return cls(n_labels, offsets, labels, values, dense)


def compacted(w: Floats) -> Floats:
    """Many weights, without those near zero and in half the bits; or a few, as they are."""
    counts = count_sizes(w.view(np.uint32))
    sizes = np.flatnonzero(counts)
    if counts.sum() <= FEW_WEIGHTS or not np.isfinite(_widened(sizes.astype(np.uint16))).all():
        return w
    squares = np.cumsum(counts[sizes] * _widened(sizes.astype(np.uint16)).astype(np.float64) ** 2)
    smallest = sizes[np.searchsorted(squares, DROPPED_SHARE * squares[-1])]
    result = zero_weights(len(w))
    round_weights(w.view(np.uint32), int(smallest), result.view(np.uint32))
    return result


def _narrowed(values: Floats) -> NDArray[Any]:
    """The top 16 bits of each value, if that loses nothing."""
    bits = values.view(np.uint32)
    return values if (bits & 0xFFFF).any() else (bits >> 16).astype(np.uint16)


def _widened(stored: NDArray[Any]) -> NDArray[Any]:
    if stored.dtype != np.uint16:
        return stored
    return (stored.astype(np.uint32) << 16).view(np.float32)


def _stored_numbers(array: NDArray[Any], size: int) -> ShortIds:
    """Labels or counts of them, which a file holds in one byte or two."""
    numbers: ShortIds = stored_array(array.astype(np.uint16, casting="safe"), np.uint16, (size,))
    return numbers
