"""Feature vectors: from the forms that users return to one checked, sparse form."""

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from slpy._ext.problems.custom import first_bad_term, summed_terms
from slpy.base.arrays import Doubles, Floats, Ids, Offsets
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

    def equals(self, other: "Vector") -> bool:
        is_alike = np.array_equal(self.indices, other.indices)
        return is_alike and np.array_equal(self.values, other.values)


def checked_vector(features: Any, n_features: int) -> Vector:
    """Whatever `Task.features` returned, sharing no memory with it."""
    if _is_pair(features):
        indices, values = _terms_of(*features)
    elif hasattr(features, "tocoo"):  # before mappings, since SciPy's dok format is one
        _check_shape(features.shape, n_features)
        entries = features.tocoo()
        indices, values = entries.col.astype(np.int64), _numbers(entries.data)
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
            " a SciPy sparse row, {index: value} or (indices, values)"
        )
    _check_terms(indices, values, n_features)
    return Vector(*summed_terms(indices, values, indices.argsort(kind="stable")))


def _is_pair(features: Any) -> bool:
    """Whether it is (indices, values). A tuple of two numbers is a dense vector."""
    if not (isinstance(features, tuple) and len(features) == 2):
        return False
    return getattr(features[0], "ndim", 0) > 0 or isinstance(features[0], list | tuple | range)


def _terms_of(indices: Any, values: Any) -> tuple[Offsets, Doubles]:
    try:
        places = np.asarray(indices)
    except ValueError:
        raise TaskError("features returned indices whose rows differ in length") from None
    if places.dtype.kind not in "iu" and places.size:
        raise TaskError(
            f"features returned indices of type {places.dtype}, and they must be integers;"
            " slpy.Lexicon numbers names"
        )
    numbers = _numbers(values)
    if not numbers.ndim:
        numbers = numbers.repeat(places.size)
    elif numbers.shape != places.shape:
        raise TaskError(
            f"features returned indices of shape {places.shape} and values of shape"
            f" {numbers.shape}; give a value for each index, or one number for all"
        )
    return places.astype(np.int64, copy=False).ravel(), numbers.ravel()


def _indices_of(features: Mapping[Any, Any]) -> Offsets:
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


def _check_terms(indices: Offsets, values: Doubles, n_features: int) -> None:
    if (k := first_bad_term(indices, values, n_features, LARGEST_VALUE)) < 0:
        return
    if not 0 <= indices[k] < n_features:
        raise TaskError(
            f"features returned index {indices[k]}, which is out of range: n_features is"
            f" {n_features}"
        )
    raise TaskError(
        f"features returned {values[k]} at index {indices[k]};"
        f" a value must be finite, and at most {LARGEST_VALUE:g} in size"
    )
