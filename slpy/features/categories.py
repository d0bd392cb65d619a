"""A table's column of codes, with a feature for each value."""

import re
from typing import Self

import numpy as np

from slpy.base.state import State, stored_strings
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.weights import Items

# pandas writes whole numbers so, in a column that has a gap.
_WHOLE_FLOAT = re.compile(r"-?[0-9]+\.0")


class CategoryFeatures:
    """The values that training had, [feature]. Any other counts for nothing."""

    kind = "category"

    def __init__(self, values: list[str]) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def items(self, corpus: Corpus, column: str) -> Items:
        ids = _values(corpus, column).ids_in(self.values)
        is_known = ids >= 0
        offsets = np.append(0, np.cumsum(is_known))
        return Items(offsets, ids[is_known], np.ones(offsets[-1], np.float32))

    def extended(self, corpus: Corpus, column: str) -> tuple[Self, Items]:
        found = _values(corpus, column).compact().strings
        grown = type(self)(list(dict.fromkeys([*self.values, *found])))
        return grown, grown.items(corpus, column)

    def name(self, feature: int) -> str:
        return self.values[feature] or "<missing>"

    def state(self) -> State:
        return {"values": self.values}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(stored_strings(state["values"]))


def _values(corpus: Corpus, column: str) -> Column:
    return corpus.columns[column].map(lambda x: x[:-2] if _WHOLE_FLOAT.fullmatch(x) else x)
