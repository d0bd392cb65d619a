"""Names for the indices of features or labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from slpy.base.arrays import Offsets
from slpy.base.errors import DataError

Name: TypeAlias = "str | int | tuple[Name, ...] | None"


class Lexicon(Mapping[Name, int]):
    """Numbers distinct names from 0, in the order in which they first occur.

    A name is a string, an integer, None or a tuple of names. A lexicon never grows, so every
    process agrees on it. One that is an attribute of a task is saved with the task's model.
    """

    def __init__(self, names: Iterable[Name]) -> None:
        if isinstance(names, str):
            raise DataError("a Lexicon takes a list of names, not one string")
        self._names = tuple(dict.fromkeys(map(_plain, names)))
        self._indices = {name: index for index, name in enumerate(self._names)}

    @property
    def names(self) -> tuple[Name, ...]:
        """The name of each index."""
        return self._names

    def indices(self, names: Iterable[Name], unknown: int | None = None) -> Offsets:
        """Each name's index, as an array. A new name gets `unknown`, or else raises KeyError."""
        if unknown is None:
            return np.fromiter(map(self._indices.__getitem__, names), np.int64)
        return np.fromiter(map(self._indices.get, names, repeat(unknown)), np.int64)

    def vector(self, names: Iterable[Name]) -> dict[int, int]:
        """How often each known name occurs, as `Task.features` may return it."""
        counts = Counter(map(self._indices.get, names))
        return {index: count for index, count in counts.items() if index is not None}

    def __getitem__(self, name: Name) -> int:
        return self._indices[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self)} names>"


def _plain(name: Any) -> Name:
    """The name in a form that survives JSON, which turns tuples into lists."""
    if name is None or isinstance(name, str):
        return name
    if isinstance(name, tuple | list):
        return tuple(map(_plain, name))
    if isinstance(name, Integral):
        return int(name)
    raise DataError(f"a name must be a string, an integer, None or a tuple of them, not {name!r}")
