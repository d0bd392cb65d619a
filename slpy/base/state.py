"""What a model stores, and the checks on it when it is loaded."""

from typing import Any

import numpy as np

# Nested dicts and lists of JSON values, with NumPy arrays anywhere among them.
State = dict[str, Any]

# What taking a stored value for something that it is not may raise.
MISFITS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def stored_count(value: Any, lowest: int, highest: int) -> int:
    require(type(value) is int and lowest <= value <= highest)
    return int(value)


def stored_array(value: object, dtype: type, shape: tuple[int | None, ...] = (None,)) -> Any:
    """Return a stored array after checking its type and shape; None allows any length."""
    require(
        isinstance(value, np.ndarray)
        and value.dtype == dtype
        and value.ndim == len(shape)
        and all(want in (None, have) for want, have in zip(shape, value.shape, strict=True))
    )
    return value


def stored_strings(value: object) -> list[str]:
    require(isinstance(value, list) and set(map(type, value)) <= {str})
    return value  # type: ignore[return-value]


def require(condition: object) -> None:
    """State what compiled code relies on. A checksum shows no more than that a file is whole."""
    if not condition:
        raise ValueError("the model's parts do not fit together")
