"""Feature vectors: from the forms that users return to one checked, sparse form."""

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Doubles, Floats, Ids
from slpy.base.errors import TaskError

# Its square, which a solver works out, still fits float32.
LARGEST_VALUE = 1e18


class Vector(NamedTuple):
    """Rising indices, and values other than 0, so that equal vectors have equal arrays."""

    indices: Ids
    values: Doubles

    def dot(self, w: Floats) -> float:
        return float(self.values @ w[self.indices])

    def magnitude(self, w: Floats) -> float:
        """The size of the terms of `dot`, to which its rounding error is proportional."""
        return float(np.abs(self.values * w[self.indices]).sum())

    def minus(self, other: "Vector") -> "Vector":
        indices = np.concatenate([self.indices, other.indices])
        return _merged(indices, np.concatenate([self.values, -other.values]))

    def equals(self, other: "Vector") -> bool:
        return not len(self.minus(other).indices)


def checked_vector(features: Any, n_features: int) -> Vector:
    """Whatever `Task.features` returned, sharing no memory with it."""
    if hasattr(features, "tocoo"):  # first, since SciPy's dok format is a mapping too
        _check_shape(features.shape, n_features)
        entries = features.tocoo()
        indices, values = entries.col, _numbers(entries.data)
    elif isinstance(features, Mapping):
        indices, values = _indices_of(features), _numbers(list(features.values()))
        if values.ndim != 1:
            raise TaskError("features returned values that are not single numbers")
    elif isinstance(features, np.ndarray | list | tuple):
        dense = _numbers(features)
        _check_shape(dense.shape, n_features)
        indices = np.flatnonzero(dense)
        values = dense.ravel()[indices]
    else:
        raise TaskError(
            f"features returned {type(features).__name__}, and must return a NumPy vector,"
            " a SciPy sparse row or {index: value}"
        )
    _check_terms(indices, values, n_features)
    return _merged(indices, values)


def _indices_of(features: Mapping[Any, Any]) -> NDArray[np.integer]:
    try:
        return np.fromiter(map(operator.index, features), np.int64, len(features))
    except (OverflowError, TypeError) as error:
        raise TaskError(
            f"features returned a key that is not an index ({error}); slpy.Lexicon numbers names"
        ) from None


def _numbers(values: Any) -> Doubles:
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise TaskError("features returned values that are not real numbers") from None


def _check_shape(shape: tuple[int, ...], n_features: int) -> None:
    if shape not in ((n_features,), (1, n_features)):
        raise TaskError(f"features returned shape {shape}, but n_features is {n_features}")


def _check_terms(indices: NDArray[np.integer], values: Doubles, n_features: int) -> None:
    for index in indices[(indices < 0) | (indices >= n_features)][:1]:
        raise TaskError(
            f"features returned index {index}, which is out of range: n_features is {n_features}"
        )
    for k in np.flatnonzero(~(np.abs(values) <= LARGEST_VALUE))[:1]:
        raise TaskError(
            f"features returned {values[k]} at index {indices[k]};"
            f" a value must be finite, and at most {LARGEST_VALUE:g} in size"
        )


def _merged(indices: NDArray[np.integer], values: Doubles) -> Vector:
    distinct, places = np.unique(indices, return_inverse=True)
    sums = np.bincount(places, values).astype(np.float64, copy=False)
    kept = sums != 0
    return Vector(distinct[kept].astype(np.int32), sums[kept])
