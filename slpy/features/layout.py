"""Where each [feature, label] weight lies in the flat vector that solvers and decoders read."""

from typing import NamedTuple, Self

import numpy as np

from slpy._ext.features import rows
from slpy._ext.features.emission import Emissions
from slpy.base import limits
from slpy.base.arrays import Floats, Ids, Mask, Offsets, ShortIds, zero_weights
from slpy.base.errors import DataError
from slpy.features.weights import Items, Weights, compacted

# With a user's own features and up to this many labels, every feature has a weight for every
# label, so that the optimum is the textbook one.
FULL_ROW_LABELS = 128
# Full rows may hold this many weights in all; past that, the rarest features get short rows.
FULL_ROW_WEIGHTS = 2**27
# A common feature is in at least this share of the items.
COMMON_SHARE = 1 / 400


def rarity(n_labels: int, own_features: bool, n_tokens: int = 0) -> int:
    """A feature seen fewer times than this has weights only for the labels it was seen with.

    A tagger with many tokens and long rows can spare more of them: it is as accurate, and faster.
    """
    if own_features and n_labels <= FULL_ROW_LABELS:
        return 1
    return max(2, n_labels // 16, min(8, n_labels // 6, n_tokens // 25_000))


class FullRows(NamedTuple):
    """The features that have a weight for every label, of which the first few are common."""

    features: Offsets
    n_common: int = 0

    @classmethod
    def by_count(cls, counts: Offsets, rare_below: int, n_items: int) -> Self:
        """The common ones, and then the rest by count, so that rows in use lie on few pages."""
        features = np.flatnonzero(counts >= rare_below)
        least = min(max(int(COMMON_SHARE * n_items), rare_below), 2**16 - 1)
        shortfalls = np.maximum(least - counts[features], 0).astype(np.uint16)  # quick to sort
        return cls(features[shortfalls.argsort(kind="stable")], int(np.sum(shortfalls == 0)))


class Layout:
    """Gives each feature a row in a flat vector of weights, [size].

    Full rows, with a weight for every label, come first. Then come the short rows of the rarest
    features, whose weights ("cells") each have a label beside them; see emission.pyx.
    Last come the full rows of `n_dense` dense features.
    """

    def __init__(
        self, n_labels: int, full: FullRows, offsets: Offsets, labels: ShortIds, n_dense: int = 0
    ) -> None:
        width = rows.row_width(n_labels)
        if (len(full.features) + n_dense) * width + len(labels) > limits.WEIGHTS // 2:
            raise DataError(f"the model would need more than {limits.WEIGHTS // 2:,} weights")
        self.n_labels, self.n_dense = n_labels, n_dense
        self._placement = rows.place_rows(full.features, offsets, labels, width)
        self._rare_start = full.n_common * width
        self.size = self.emissions().n_weights
        self._first_dense = self.size - n_dense * width

    @classmethod
    def for_training(cls, items: Items, gold: Ids, prior: Weights, rare_below: int) -> Self:
        """Room for what these items can teach, and for the prior, which may be `Weights.zero`."""
        counts = rows.count_features(items.features, prior.n_features)
        rare_below = _affordable(rare_below, counts, prior.n_labels)
        offsets, labels = rows.labels_seen(
            items.offsets,
            items.features,
            gold,
            counts,
            rare_below,
            prior.offsets,
            prior.labels,
            prior.n_labels,
        )
        full = FullRows.by_count(counts, rare_below, len(gold))
        return cls(prior.n_labels, full, offsets, labels, _n_dense(items))

    @classmethod
    def for_prediction(cls, weights: Weights) -> Self:
        # One cell costs about as much time as two vectors of a full row.
        full = FullRows(np.flatnonzero(np.diff(weights.offsets) > max(1, weights.n_labels // 16)))
        n_dense = 0 if weights.dense is None else len(weights.dense)
        return cls(weights.n_labels, full, weights.offsets, weights.labels, n_dense)

    def bind(self, items: Items) -> Emissions:
        emissions = self.emissions()
        emissions.bind(items.offsets, items.features, items.values)
        emissions.bind_dense(items.dense)
        return emissions

    def emissions(self) -> Emissions:
        """With no items yet."""
        addresses, first_cell, cell_labels = self._placement
        places = self._rare_start, first_cell, cell_labels, addresses
        return Emissions(self.n_labels, *places, self.n_dense)

    def vector(self, weights: Weights) -> Floats:
        """The weights that this layout was made for, laid out. It is never empty."""
        w = zero_weights(max(self.size, 1))
        self.fill(w, weights)
        return w

    def fill(self, w: Floats, weights: Weights) -> None:
        """The same, into zeros."""
        rows.fill_rows(w, *self._placement, weights.offsets, weights.labels, weights.values)
        if weights.dense is not None and self.n_dense:
            self._dense_rows(w)[:] = weights.dense

    def weights(self, w: Floats) -> Weights:
        dense = self._dense_rows(w).copy() if self.n_dense else None
        return Weights(self.n_labels, *rows.read_rows(w, *self._placement, self.n_labels), dense)

    def compacted(self, w: Floats) -> Floats:
        """Laid-out weights, compacted except for those of dense features."""
        sparse = compacted(w[: self._first_dense]) if self._first_dense else w[:0]
        return (
            np.concatenate([sparse, w[self._first_dense : self.size]]) if self.n_dense else sparse
        )

    def _dense_rows(self, w: Floats) -> Floats:
        return w[self._first_dense : self.size].reshape(self.n_dense, -1)[:, : self.n_labels]


class TagsSeen:
    """The tags that each feature was seen with, from which to lay out weights for their parts.

    `parts` are each tag's, as offsets and numbers. A layout also has room for its `prior`.
    """

    def __init__(self, items: Items, gold: Ids, n_tags: int, n_features: int) -> None:
        self._items, self._gold, self._none = items, gold, Weights.zero(n_features, n_tags)
        self._counts = rows.count_features(items.features, n_features)

    def dense_layout(self, parts: tuple[Offsets, Ids], prior: Weights, rare_below: int) -> Layout:
        """As `Layout.for_training`: only rare features have short rows."""
        rare_below = _affordable(rare_below, self._counts, prior.n_labels)
        is_rare = self._counts < rare_below
        full = FullRows.by_count(self._counts, rare_below, len(self._gold))
        return self._layout(
            self._tags(rare_below), is_rare, full, parts, prior, _n_dense(self._items)
        )

    def sparse_layout(self, parts: tuple[Offsets, Ids], prior: Weights, most_tags: int) -> Layout:
        """Short rows alone, for the features that were seen with few tags."""
        tags = self._tags(int(self._counts.max(initial=0)) + 1)
        is_wanted = np.diff(tags[0]) <= most_tags
        return self._layout(tags, is_wanted, FullRows(np.empty(0, np.int64)), parts, prior)

    def _tags(self, rare_below: int) -> tuple[Offsets, ShortIds]:
        (offsets, features, *_), none = self._items, self._none
        old = none.offsets, none.labels, none.n_labels
        return rows.labels_seen(offsets, features, self._gold, self._counts, rare_below, *old)

    @staticmethod
    def _layout(
        tags: tuple[Offsets, ShortIds],
        is_wanted: Mask,
        full: FullRows,
        parts: tuple[Offsets, Ids],
        prior: Weights,
        n_dense: int = 0,
    ) -> Layout:
        seen = rows.parts_seen(
            *tags, is_wanted, *parts, prior.offsets, prior.labels, prior.n_labels
        )
        return Layout(prior.n_labels, full, *seen, n_dense)


def _n_dense(items: Items) -> int:
    return 0 if items.dense is None else items.dense.shape[1]


def _affordable(rare_below: int, counts: Offsets, n_labels: int) -> int:
    """The same count, or a higher one if full rows would hold too many weights."""
    most_rows = FULL_ROW_WEIGHTS // rows.row_width(n_labels)
    if np.count_nonzero(counts >= rare_below) > most_rows:
        return int(np.sort(counts)[-most_rows - 1]) + 1
    return rare_below
