"""Which of the training data's features are out of scale, and the centre and unit of each.

Data that a user has scaled is left alone, so that its objective is the textbook one. Centres and
units come from medians, which a heavy tail or a stray value cannot move.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Doubles, Floats, Ids, Mask, Offsets
from slpy.features.weights import Items

# A scaled feature's limits, which fit both standardised columns and those in [0, 1] or [-1, 1].
_LARGEST_ROOT_MEAN_SQUARE = 2
_LARGEST_MEAN = 1
_SMALLEST_RANGE = 0.5
# Small values are scaled too if they are parts of one vector, such as tf-idf or an embedding:
# the rows have one length or the features are many, and together they vary enough.
_VECTOR_FEATURES = 50
_VECTOR_VARIANCE = 0.05
# A feature is no part of that vector if its range is below this share of the usual one.
_VECTOR_RANGE_SHARE = 0.05
# With a larger share of the features out of scale, the others are in scale only by chance.
_RAW_SHARE = 0.1

# Fewer values than this say little about a feature's spread.
_ENOUGH_VALUES = 20
# Medians are taken of about so many of a feature's values.
_SAMPLE_SIZE = 2000
# The standard deviation of a normal distribution, in median absolute deviations.
_DEVIATION = 1.4826
# So many deviations from the other values, 0 stands for a missing one.
_MISSING_DEVIATIONS = 10
# A sparse feature's offset is cut to so many deviations; what is left shows that it is present.
_OFFSET_DEVIATIONS = 3


@dataclass(frozen=True)
class Numbers:
    """The entries, other than 0, of the features that have a value besides -1, 0 and 1.

    `rows`, `features` and `values` are [entry], and the properties are [feature].
    """

    rows: Ids
    features: Ids
    values: Floats
    n_rows: int
    n_features: int

    @classmethod
    def of(cls, items: Items, n_features: int, counted: Mask | None) -> Self:
        values, lengths = items.values, np.diff(items.offsets)
        assert values is not None
        kept = values != 0
        if counted is not None:
            kept &= np.repeat(counted, lengths)
        is_number = np.zeros(n_features, np.bool_)
        is_number[items.features[kept & (values != 1) & (values != -1)]] = True
        kept &= is_number[items.features]
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[kept]
        n_rows = len(lengths) if counted is None else int(counted.sum())
        return cls(rows, items.features[kept], values[kept], max(n_rows, 1), n_features)

    @cached_property
    def counts(self) -> Offsets:
        return np.bincount(self.features, minlength=self.n_features)

    @cached_property
    def peaks(self) -> Doubles:
        lowest, highest = self._extremes
        return np.maximum(np.maximum(-lowest, highest), 0)

    def ranges(self, features: Ids | Offsets, with_zeros: Mask | bool) -> tuple[Doubles, Doubles]:
        lowest, highest = (extremes[features] for extremes in self._extremes)
        has_zero = with_zeros & (self.counts[features] < self.n_rows)
        lowest[has_zero] = np.minimum(lowest[has_zero], 0)
        highest[has_zero] = np.maximum(highest[has_zero], 0)
        return lowest, highest

    @cached_property
    def _extremes(self) -> tuple[Doubles, Doubles]:
        lowest = np.full(self.n_features, np.inf, np.float32)
        highest = -lowest
        np.minimum.at(lowest, self.features, self.values)
        np.maximum.at(highest, self.features, self.values)
        return lowest.astype(np.float64), highest.astype(np.float64)


def choose_scales(numbers: Numbers, may_centre: bool) -> tuple[Offsets, Doubles, Doubles, Mask]:
    """The features to scale, with their centres, their units, and whether 0 is centred too."""
    features = np.flatnonzero(numbers.counts)
    is_off, row_length = _out_of_scale(numbers, features, may_centre)
    centres, units, is_dense = _own_scales(numbers, features[is_off], may_centre)
    units[features[~is_off]] = row_length
    chosen = features[is_off | (row_length != 1)]
    return chosen, centres[chosen], units[chosen], is_dense[chosen]


def medians(groups: NDArray[np.integer], values: Doubles, n_groups: int) -> Doubles:
    """The lower median of each group's values, or 0 if it has none."""
    sizes = np.bincount(groups, minlength=n_groups)
    middles = (np.cumsum(sizes) - sizes + (sizes - 1) // 2)[sizes > 0]
    found = np.zeros(n_groups)
    found[sizes > 0] = values[np.lexsort((values, groups))[middles]]
    return found


def _out_of_scale(numbers: Numbers, features: Offsets, checks_means: bool) -> tuple[Mask, float]:
    """Which features need a scale of their own, and the unit that the others share."""
    squares = np.square(numbers.values, dtype=np.float64)
    means = np.bincount(numbers.features, numbers.values)[features] / numbers.n_rows
    square_sums = np.bincount(numbers.features, squares)[features]
    variances = square_sums / numbers.n_rows - means**2
    lowest, highest = numbers.ranges(features, with_zeros=True)
    ranges, counts = highest - lowest, numbers.counts[features]

    length = _common_length(numbers, squares, variances.sum())
    unit = 1.0 if length is None else length
    is_small = ranges < _SMALLEST_RANGE * unit
    is_part = numbers.peaks[features] <= 1
    if length is not None:
        is_small = _too_small_for_vector(ranges, counts, np.median(ranges))
    elif is_part.sum() >= _VECTOR_FEATURES and variances[is_part].sum() >= _VECTOR_VARIANCE:
        is_apart = _too_small_for_vector(ranges, counts, np.median(ranges[is_part]))
        is_small = np.where(is_part, is_apart, is_small)
    is_off = is_small | (square_sums / counts > (_LARGEST_ROOT_MEAN_SQUARE * unit) ** 2)
    if checks_means:
        is_off |= np.abs(means) > _LARGEST_MEAN * unit
    return is_off | (is_off.sum() > _RAW_SHARE * len(features)), unit


def _common_length(numbers: Numbers, squares: Doubles, variance: float) -> float | None:
    """The length that the rows were normalised to, if they were."""
    lengths = np.sqrt(np.bincount(numbers.rows, squares))
    lengths = lengths[lengths > 0]
    # Indicators in another unit have one length too.
    if not len(lengths) or squares.min() == squares.max():
        return None
    length = float(lengths.mean())
    if np.ptp(lengths) > 0.01 * length or variance < _VECTOR_VARIANCE * length**2:
        return None
    return 1.0 if abs(length - 1) < 0.01 else length


def _too_small_for_vector(ranges: Doubles, counts: Offsets, usual_range: float) -> Mask:
    return (ranges < _VECTOR_RANGE_SHARE * usual_range) & (counts >= _ENOUGH_VALUES)


def _own_scales(
    numbers: Numbers, chosen: Offsets, may_centre: bool
) -> tuple[Doubles, Doubles, Mask]:
    """[feature] centres, units and which are dense, of which those of `chosen` are worked out."""
    n_features, counts = numbers.n_features, numbers.counts
    shares = np.zeros(n_features)
    shares[chosen] = np.minimum(1, _SAMPLE_SIZE / counts[chosen])
    # Drawn by row, so that the order of a row's features makes no difference.
    draws = np.random.default_rng(0).random(numbers.rows.max(initial=0) + 1)
    sample = draws[numbers.rows] < shares[numbers.features]
    features, values = numbers.features[sample], numbers.values[sample].astype(np.float64)

    def distances(centres: Doubles) -> Doubles:
        """The median distance of the values that differ from the centre."""
        apart = np.abs(values - centres[features])
        return medians(features[apart > 0], apart[apart > 0], n_features)

    centres, is_dense = np.zeros(n_features), np.zeros(n_features, np.bool_)
    if may_centre:
        middles = medians(features, values, n_features)
        deviations = _DEVIATION * distances(middles)
        is_common, n_zeros = 2 * counts > numbers.n_rows, np.maximum(numbers.n_rows - counts, 0)
        has_missing = (n_zeros > 0) & (np.abs(middles) > _MISSING_DEVIATIONS * deviations)
        # Centring the zeros of a feature that most rows have at most doubles its entries.
        is_dense = is_common & (deviations > 0) & ~has_missing
        offsets = np.sign(middles) * np.maximum(
            np.abs(middles) - _OFFSET_DEVIATIONS * deviations, 0
        )
        offsets *= (deviations > 0) & (is_common | (counts >= _ENOUGH_VALUES))
        zeros = np.repeat(np.arange(n_features), np.rint(n_zeros * shares * is_dense).astype(int))
        features, values = np.append(features, zeros), np.pad(values, (0, len(zeros)))
        centres = np.where(is_dense, medians(features, values, n_features), offsets)
    units = distances(centres) * np.where(is_dense, _DEVIATION, 1)
    return centres, np.where(units > 0, units, numbers.peaks), is_dense
