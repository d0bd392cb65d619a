"""The array types that cross into compiled code, which takes them C-contiguous, and their helpers.

Ragged data is one flat array and its offsets: run k is `values[offsets[k] : offsets[k + 1]]`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.int32]
ShortIds = NDArray[np.uint16]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]


def zero_weights(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    padded = np.zeros(size + 16, np.float32)
    return padded[-padded.__array_interface__["data"][0] % 64 // 4 :][:size]


def offsets_of(lengths: NDArray[np.integer] | Mask | list[int]) -> Offsets:
    """Where each of a series of runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def run_of(offsets: Offsets | list[int], position: int) -> int:
    """The run that covers a position."""
    return int(np.searchsorted(offsets, position, side="right")) - 1


def runs_of(offsets: ArrayLike, positions: NDArray[np.integer]) -> Offsets:
    """The run that covers each position."""
    return np.searchsorted(offsets, positions, side="right") - 1


def run_members(offsets: Offsets, runs: NDArray[np.integer]) -> tuple[Offsets, Offsets]:
    """The positions that the chosen runs cover, in order, and those runs' new offsets."""
    lengths = offsets[runs + 1] - offsets[runs]
    chosen = offsets_of(lengths)
    return np.arange(chosen[-1]) + np.repeat(offsets[runs] - chosen[:-1], lengths), chosen


def run_sums(values: NDArray[np.number] | Mask, offsets: Offsets) -> Doubles:
    """The sum of each run; an empty run sums to 0."""
    runs = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.bincount(runs, values.astype(np.float64), len(offsets) - 1).astype(np.float64)


def first_true(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def places_in_groups(offsets: Offsets) -> Offsets:
    """Each row's place in its group, from 1."""
    return np.arange(1, offsets[-1] + 1) - np.repeat(offsets[:-1], np.diff(offsets))
