"""The data frames of pandas, polars and pyarrow, known by their attributes and not imported."""

from typing import Any

import numpy as np


def column_names(X: Any) -> list[str] | None:
    """None if X is no data frame."""
    if not hasattr(X, "shape"):
        return None
    names = getattr(X, "column_names", None) or getattr(X, "columns", None)
    return None if names is None else list(map(str, names))


def holds_only_numbers(frame: Any) -> bool:
    if hasattr(frame, "iloc"):  # as an array, a pandas category could pass for numbers
        dtypes = frame.dtypes
    else:
        dtypes = (np.asarray(frame[name]).dtype for name in column_names(frame) or ())
    return all(dtype.kind in "biuf" for dtype in dtypes)


def rows_as_dicts(frame: Any) -> Any:
    if hasattr(frame, "iloc"):
        return frame.to_dict("records")
    return frame.to_dicts() if hasattr(frame, "to_dicts") else frame.to_pylist()
