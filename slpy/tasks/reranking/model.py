"""A reranker: one weight for each feature."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Doubles, Floats, Offsets, run_sums
from slpy.base.state import State, require, stored_array
from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import CHOSEN, Unit
from slpy.data.schema import Schema
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items
from slpy.tasks.base import Candidate, Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.reranking.metrics import first_best, score_choices
from slpy.tasks.reranking.options import RerankerOptions
from slpy.tasks.stored import NamedWeights


@dataclass(eq=False, repr=False)
class RerankerModel(Model[RerankerOptions]):
    """Chooses one candidate from each list."""

    schema: Schema
    features: NamedFeatures
    # [feature]
    weights: Floats

    @property
    def answer_names(self) -> tuple[str, ...]:
        return (CHOSEN,)

    def items(self, corpus: Corpus) -> Items:
        vectors = self.schema.select(corpus).vectors
        assert vectors
        return self.features.items(vectors, corpus.offsets)

    def scores(self, corpus: Corpus) -> Doubles:
        """The model's score for each candidate."""
        return candidate_scores(self.items(corpus), self.weights)

    def choose(self, corpus: Corpus) -> Offsets:
        """The row of each list's best candidate."""
        return first_best(self.scores(corpus), corpus.offsets)

    def decode(self, inputs: Corpus, options: RerankerOptions) -> Answers:
        is_chosen = np.zeros(inputs.n_rows, np.int32)
        is_chosen[self.choose(inputs)] = 1
        return {CHOSEN: Column(is_chosen, ["0", "1"])}

    def decode_nbest(
        self, inputs: Corpus, count: int, options: RerankerOptions
    ) -> list[list[Candidate]]:
        scores, sizes = self.scores(inputs), np.diff(inputs.offsets)
        firsts = np.repeat(inputs.offsets[:-1], sizes)
        order = np.lexsort((-scores, firsts))
        ranked = list(map(Candidate, (order - firsts).tolist(), scores[order].tolist()))
        return [ranked[start:end][:count] for start, end in pairwise(inputs.offsets.tolist())]

    def evaluate(self, gold: Corpus, options: RerankerOptions) -> Evaluation:
        return score_choices(gold, self.choose(gold))

    @property
    def feature_names(self) -> Collection[str]:
        return self.features.index

    def describe(self) -> dict[str, Any]:
        return {"summary": f"{len(self.features):,} features", "features": len(self.features)}

    def strongest(self, count: int, sign: int = 1) -> NamedWeights:
        """A candidate has no label, so "for" and "against" stand in for two."""

        def side(sign: int) -> list[tuple[str, float]]:
            best = np.argsort(-sign * self.weights, kind="stable")[:count].tolist()
            rows = ((self.features.name(k), float(self.weights[k])) for k in best)
            return [(name, weight) for name, weight in rows if sign * weight > 0]

        return {"score": {"for": side(1), "against": side(-1)}} if sign > 0 else {}

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "features": self.features.state(),
            "weights": self.weights,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema = Schema.from_state(state["schema"], Unit.LIST)
        features = NamedFeatures.from_state(state["features"])
        weights = stored_array(state["weights"], np.float32, (len(features),))
        require(np.isfinite(weights).all() and not schema.inputs)
        return cls(schema, features, weights)


def candidate_scores(items: Items, weights: Floats) -> Doubles:
    assert items.values is not None
    is_known = items.features >= 0
    terms = np.zeros(len(is_known))
    terms[is_known] = weights[items.features[is_known]]
    return run_sums(terms * items.values, items.offsets)


MODEL = RerankerModel
