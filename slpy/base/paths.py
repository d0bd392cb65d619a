"""What names a file."""

from os import PathLike
from typing import TypeGuard

FilePath = str | PathLike[str]


def is_path(file: object) -> TypeGuard[FilePath]:
    """Rather than a file object."""
    return isinstance(file, str | PathLike)


def name_of(file: object) -> str:
    return str(file if is_path(file) else getattr(file, "name", "<file>"))
