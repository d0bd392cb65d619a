"""The words that training saw, as features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.conjunctions import KeyIndex
from slpy.base.arrays import Mask, Offsets
from slpy.base.state import stored_array

Keys = NDArray[np.uint64]

_FOLDS = 10
_SEVERAL = -1


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A set of keys.

    In training, a word counts as known only if another part of the text has it. Else every word
    would be known, and the weights would be of no use on new text.
    """

    keys: Keys
    # [key], in training: the one part of the text that has it.
    folds: Offsets | None = None

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.uint64))

    @classmethod
    def from_state(cls, keys: object) -> Self:
        return cls(stored_array(keys, np.uint64))

    def extended(self, keys: Keys, folds: Offsets) -> Self:
        """For training on a text that has these keys in these parts."""
        distinct, ids = np.unique(np.concatenate([self.keys, keys]), return_inverse=True)
        folds = np.concatenate([np.full(len(self.keys), _SEVERAL), folds])
        only = np.empty(len(distinct), np.int64)
        only[ids] = folds
        only[ids[only[ids] != folds]] = _SEVERAL
        return type(self)(distinct, only)

    def whole(self) -> Self:
        return type(self)(self.keys)

    def has(self, keys: NDArray[np.unsignedinteger], folds: Offsets) -> Mask:
        places = self._index.find(np.ascontiguousarray(keys, np.uint64))
        is_known: Mask = places >= 0
        if self.folds is not None and len(self.folds):
            is_known &= self.folds[places] != folds
        return is_known

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)


def folds_of(count: int) -> Offsets:
    """The part of the text that each of so many pieces is in."""
    return np.arange(count) * _FOLDS // max(count, 1)
