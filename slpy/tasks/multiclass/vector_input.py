"""What a classifier reads of a corpus that brings its own feature vectors."""

from typing import Any, Self

import numpy as np

from slpy.base.arrays import Doubles, Offsets
from slpy.base.state import State
from slpy.data.corpus import Corpus
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items, Weights


class VectorInput:
    kind = "vectors"
    is_text = False
    categories: tuple[str, ...] = ()

    def __init__(self, features: NamedFeatures) -> None:
        self.features = features

    def __len__(self) -> int:
        return len(self.features)

    def items(self, corpus: Corpus) -> Items:
        assert corpus.vectors
        return self.features.items(corpus.vectors)

    def extended(
        self, corpus: Corpus, example_weights: Doubles | None, no_scale: bool
    ) -> tuple[Self, Items, Offsets]:
        """These features and the new ones; the corpus's items; and the old features' new ids."""
        features, items = self.features.extended(corpus, example_weights, no_scale)
        return type(self)(features), items, np.arange(len(self))

    def pruned(self, weights: Weights) -> tuple[Self, Weights]:
        used = weights.is_used()
        return type(self)(self.features.take(used)), weights.without_unused(used)

    def name(self, feature: int) -> str:
        return self.features.name(feature)

    def describe(self) -> dict[str, Any]:
        return {"input": self.kind}

    def state(self) -> State:
        return self.features.state()
