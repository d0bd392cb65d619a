"""The order of classes, and the Python types that they can have."""

from collections.abc import Callable
from typing import Any

from slpy.data.column import is_whole_number
from slpy.data.labels import label_key

# The types of Python labels that a model file can give back.
LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "str": str,
    "int": lambda label: int(label_key(label)),
    "float": float,
    "bool": {"False": False, "True": True}.__getitem__,
}


def typed_labels(labels: list[str], label_type: str) -> list[Any]:
    return list(map(LABEL_TYPES[label_type], labels))


def is_whole(label: str) -> bool:
    key = label_key(label)
    return len(key) < 19 and is_whole_number(key.removeprefix("-"))


def label_order(label: str) -> tuple[int, int, str]:
    """Whole numbers by value, and then all else."""
    return (0, int(label_key(label)), label) if is_whole(label) else (1, 0, label)
