"""What a classifier reads of a corpus that brings its own feature vectors."""

from typing import Any, Self

import numpy as np

from slpy.base.arrays import Doubles, Offsets
from slpy.base.errors import DataError
from slpy.base.state import State
from slpy.data.column import Vectors
from slpy.data.corpus import Corpus
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items, Weights


class VectorInput:
    kind = "vectors"
    is_text = False
    columns: tuple[str, ...] = ()

    def __init__(self, features: NamedFeatures) -> None:
        self.features = features

    def __len__(self) -> int:
        return len(self.features)

    def check(self, corpus: Corpus) -> None:
        _vectors(corpus)
        self.features.warn_if_alien(corpus)

    def items(self, corpus: Corpus) -> Items:
        return self.features.items(_vectors(corpus))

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
        return {"kind": self.kind, **self.features.state()}


def _vectors(corpus: Corpus) -> Vectors:
    if corpus.vectors is None:
        raise DataError(
            f"{corpus.start}: this is text, but the model was trained on vectors;"
            " give it vectors, or train a model on text"
        )
    return corpus.vectors
