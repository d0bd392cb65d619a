"""The files that a name on a command line stands for."""

import os
from collections.abc import Sequence
from glob import escape, glob

from slpy.base.errors import DataError, UsageError


def files_in(path: str) -> list[str]:
    """The file itself, or all that a folder holds at any depth, but for hidden ones."""
    if path == "-" or not os.path.isdir(path):
        return [path]
    found = sorted(glob(os.path.join(escape(path), "**"), recursive=True))
    if files := [name for name in found if not os.path.isdir(name)]:
        return files
    raise DataError(f"{path}: the folder holds no files")


def check_read_once(paths: Sequence[str]) -> None:
    if paths.count("-") > 1:
        raise UsageError("standard input (-) can be read only once; name a file for the other")
