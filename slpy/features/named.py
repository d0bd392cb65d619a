"""The features of files that bring their own, each known by its name."""

from functools import cached_property
from itertools import compress, repeat
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Mask, Offsets
from slpy.base.errors import UsageError
from slpy.base.state import State, stored_strings
from slpy.base.wording import flag
from slpy.data.column import Vectors
from slpy.data.corpus import Corpus
from slpy.features.scaling import Scaling
from slpy.features.weights import Items


class NamedFeatures:
    """The names of a model's features, [feature], and how their values are scaled."""

    def __init__(self, names: list[str], scaling: Scaling | None = None) -> None:
        self.names = names
        self.scaling = scaling or Scaling(n_features=len(names))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def items(self, vectors: Vectors, lists: Offsets | None = None) -> Items:
        """With `lists`, the vectors are candidates, which compete within each list."""
        return self.scaling.apply(self._unscaled(vectors), lists)

    def _unscaled(self, vectors: Vectors) -> Items:
        names = vectors.features.strings
        ids = np.fromiter(map(self.index.get, names, repeat(-1)), np.int32, len(names))
        return Items(vectors.offsets, ids[vectors.features.ids], vectors.values)

    def extended(
        self,
        corpus: Corpus,
        example_weights: Doubles | None,
        no_scale: bool,
        as_lists: bool = False,
    ) -> tuple[Self, Items]:
        """These features and then the corpus's new ones, and its items."""
        vectors, lists = corpus.vectors, corpus.offsets if as_lists else None
        assert vectors
        if no_scale and len(self.scaling.features):
            raise UsageError(
                f"{flag('no_scale', True)} cannot continue the {flag('init')} model, which scales"
                " its features"
            )
        if not self.names:
            grown = type(self)(vectors.features.strings)
            items = Items(vectors.offsets, vectors.features.ids, vectors.values)
        else:
            grown = type(self)(list(dict.fromkeys([*self.names, *vectors.features.strings])))
            items = grown._unscaled(vectors)
        if not no_scale:
            counted = None
            if example_weights is not None:
                counted = np.repeat(example_weights > 0, np.diff(corpus.offsets))
            grown.scaling = self.scaling.extended(items, len(grown), counted, lists)
        return grown, grown.scaling.apply(items, lists)

    def take(self, kept: Mask) -> Self:
        return type(self)(list(compress(self.names, kept.tolist())), self.scaling.take(kept))

    def name(self, feature: int) -> str:
        return self.names[feature]

    def state(self) -> State:
        return {"names": self.names, "scaling": self.scaling.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        names = stored_strings(state["names"])
        return cls(names, Scaling.from_state(state["scaling"], len(names)))
