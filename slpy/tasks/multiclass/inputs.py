"""What a classifier reads of a corpus: its vectors, or columns of text and numbers."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Mask, Offsets, offsets_of, run_of
from slpy.base.state import State, require
from slpy.data.corpus import Corpus
from slpy.features.categories import CategoryFeatures
from slpy.features.lexicon_counts import LexiconCounts
from slpy.features.named import NamedFeatures
from slpy.features.ngrams import TextFeatures
from slpy.features.numbers import NumberFeatures
from slpy.features.weights import Items, Weights
from slpy.tasks.multiclass.vector_input import VectorInput

Features = TextFeatures | NumberFeatures | CategoryFeatures | LexiconCounts

# The name of the part that reads lexicons. It comes last, and has no column of its own.
LEXICON = "(lexicon)"

_KINDS: dict[str, type[Features]] = {
    "text": TextFeatures,
    "number": NumberFeatures,
    "category": CategoryFeatures,
    "lexicon": LexiconCounts,
}
_UNTRAINED: dict[str, Callable[[], Features]] = {
    "text": TextFeatures.empty,
    "number": NumberFeatures,
    "category": lambda: CategoryFeatures([]),
}


class ColumnInput:
    """Each column has features of its own, which are numbered one column after another."""

    kind = "columns"

    def __init__(self, parts: dict[str, Features]) -> None:
        self.parts = parts
        self.columns = tuple(parts)
        self.is_text = all(part.kind in ("text", "lexicon") for part in parts.values())
        self.categories = tuple(name for name, part in parts.items() if part.kind == "category")
        self._firsts = list(accumulate(map(len, parts.values()), initial=0))

    def __len__(self) -> int:
        return self._firsts[-1]

    def items(self, corpus: Corpus) -> Items:
        return self._side_by_side([part.items(corpus, name) for name, part in self.parts.items()])

    def extended(self, corpus: Corpus) -> tuple[Self, Items, Offsets]:
        results = [part.extended(corpus, name) for name, part in self.parts.items()]
        grown = type(self)(dict(zip(self.columns, [part for part, _ in results], strict=True)))
        shifts = np.subtract(grown._firsts, self._firsts)[:-1]
        new_ids = np.arange(len(self)) + np.repeat(shifts, np.diff(self._firsts))
        return grown, grown._side_by_side([items for _, items in results]), new_ids

    def pruned(self, weights: Weights) -> tuple[Self, Weights]:
        return self, weights  # an n-gram with no weight still counts in its text's length

    def unaware_of(self, is_unknown: Mask) -> Self:
        """The same features, as if the texts had not shown these."""
        parts = dict(self.parts)
        for (name, part), own in zip(
            self.parts.items(), np.split(is_unknown, self._firsts[1:-1]), strict=True
        ):
            if isinstance(part, TextFeatures):
                parts[name] = part.unaware_of(own)
        return type(self)(parts)

    def name(self, feature: int) -> str:
        k = run_of(self._firsts, feature)
        name = self.parts[self.columns[k]].name(feature - self._firsts[k])
        return name if len(self.parts) == 1 else f"{self.columns[k]}: {name}"

    def describe(self) -> dict[str, Any]:
        return {"input": self.kind, "use": {name: part.kind for name, part in self.parts.items()}}

    def state(self) -> State:
        parts = [{"kind": part.kind, **part.state()} for part in self.parts.values()]
        return {"parts": parts}

    def _side_by_side(self, parts: list[Items]) -> Items:
        if len(parts) == 1:
            return parts[0]
        offsets = offsets_of(np.sum([np.diff(part.offsets) for part in parts], axis=0))
        features, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        ends = offsets[:-1].copy()
        for part, first in zip(parts, self._firsts, strict=False):
            sizes = np.diff(part.offsets)
            places = np.arange(len(part.features)) + np.repeat(ends - part.offsets[:-1], sizes)
            features[places], values[places] = part.features + first, part.values
            ends += sizes
        return Items(offsets, features, values)


Input = VectorInput | ColumnInput


def untrained_input(kinds: Mapping[str, str]) -> Input:
    """An input with no features yet, for columns of these kinds."""
    if not kinds:
        return VectorInput(NamedFeatures([]))
    return ColumnInput({name: _UNTRAINED[kind]() for name, kind in kinds.items()})


def input_from_state(state: State, names: Sequence[str]) -> Input:
    if not names:
        return VectorInput(NamedFeatures.from_state(state))
    parts = [_KINDS[part["kind"]].from_state(part) for part in state["parts"]]
    if isinstance(parts[-1], LexiconCounts):
        require({*parts[-1].columns} <= {*names})
        names = [*names, LEXICON]
    require(not any(isinstance(part, LexiconCounts) for part in parts[:-1]))
    return ColumnInput(dict(zip(names, parts, strict=True)))
