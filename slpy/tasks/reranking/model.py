"""The reranker: one weight for each feature. The loss is the score that a choice gives up."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from slpy._ext.problems.lists import ListProblem, differences
from slpy.base.arrays import Doubles, Floats, Offsets, run_sums
from slpy.base.errors import DataError, warn
from slpy.base.state import State, require, stored_array
from slpy.data.column import Column, Vectors
from slpy.data.corpus import Corpus
from slpy.data.matrix_columns import MatrixColumns
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items
from slpy.learn.settings import Defaults, Losses
from slpy.tasks.base import Answers, Candidate, Model, TrainingData
from slpy.tasks.metrics import Evaluation
from slpy.tasks.reranking.metrics import chosen_rows, first_best, gold_scores, score_choices

if TYPE_CHECKING:
    from slpy.learn.trainer import Dev, Trainer

_DEFAULTS = Defaults(C=0.1, tol=0.01, epochs=200)


class RerankModel(Model):
    task = "rerank"

    def __init__(
        self, features: NamedFeatures, weights: Floats, matrix: MatrixColumns | None = None
    ) -> None:
        self.features, self.weights = features, weights
        # Of the matrices given to `Reranker.fit`.
        self.matrix = matrix or MatrixColumns()

    @classmethod
    def fit(
        cls, data: TrainingData, trainer: "Trainer", init: Self | None, no_scale: bool = False
    ) -> Self:
        corpus = data.corpus
        _vectors(corpus)
        start = init or cls(NamedFeatures([]), np.empty(0, np.float32))
        features, items = start.features.extended(
            corpus, data.example_weights, no_scale, as_lists=True
        )
        if not len(features):
            raise DataError(f"{corpus.where(0)}: no candidate has a feature to learn from")
        if data.dev:
            features.warn_if_alien(data.dev)
        scores, lists = gold_scores(corpus), corpus.offsets
        gold = first_best(scores, lists)
        losses = np.repeat(scores[gold], np.diff(lists)) - scores
        if not losses.any():
            warn(f"{corpus.name}: within each list all scores are equal, so nothing is learned")
        assert items.values is not None
        starts, terms = differences(
            lists, gold, items.offsets, items.features, items.values, len(features)
        )
        w = trainer.solve(
            ListProblem(len(features), lists, gold, losses, starts, terms),
            "score",
            replace(_DEFAULTS, losses=_sizes(losses, lists)),
            prior=np.pad(init.weights, (0, len(features) - len(init.weights))) if init else None,
            example_weights=data.example_weights,
            dev=_dev(data.dev, features) if data.dev else None,
        )
        return cls(features.take(w != 0), w[w != 0])

    def check_input(self, corpus: Corpus) -> None:
        _vectors(corpus)
        self.features.warn_if_alien(corpus)

    def scores(self, corpus: Corpus) -> Doubles:
        """The model's score for each candidate."""
        return _scores(self.features.items(_vectors(corpus), corpus.offsets), self._padded_weights)

    def choose(self, corpus: Corpus) -> Offsets:
        """The row of each list's best candidate."""
        return first_best(self.scores(corpus), corpus.offsets)

    def predict(self, corpus: Corpus) -> Answers:
        places = (self.choose(corpus) - corpus.offsets[:-1]).astype(np.int32)
        return {"label": Column(places, list(map(str, range(places.max(initial=0) + 1))))}

    def candidates(self, corpus: Corpus, count: int) -> list[list[Candidate]]:
        scores, sizes = self.scores(corpus), np.diff(corpus.offsets)
        firsts = np.repeat(corpus.offsets[:-1], sizes)
        order = np.lexsort((-scores, firsts))
        ranked = list(map(Candidate, (order - firsts).tolist(), scores[order].tolist()))
        return [ranked[start:end][:count] for start, end in pairwise(corpus.offsets.tolist())]

    def evaluate(self, gold: Corpus) -> Evaluation:
        gold.check_not_empty("score")
        self.check_input(gold)
        return score_choices(gold, self.choose(gold))

    @classmethod
    def compare(cls, gold: Corpus, predicted: Corpus) -> Evaluation:
        gold.check_not_empty("score")
        _vectors(gold)
        return score_choices(gold, chosen_rows(gold, predicted))

    @classmethod
    def predicted_format(cls, gold: Corpus) -> str:
        return "labels"

    def describe(self) -> dict[str, Any]:
        return {"summary": f"{len(self.features):,} features", "features": len(self.features)}

    def top_features(self, count: int) -> dict[str, dict[str, list[tuple[str, float]]]]:
        def strongest(sign: int) -> list[tuple[str, float]]:
            best = np.argsort(-sign * self.weights, kind="stable")[:count].tolist()
            rows = ((self.features.name(k), float(self.weights[k])) for k in best)
            return [(name, weight) for name, weight in rows if sign * weight > 0]

        return {"score": {"for": strongest(1), "against": strongest(-1)}}

    def state(self) -> State:
        return {
            "features": self.features.state(),
            "weights": self.weights,
            "matrix": self.matrix.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = NamedFeatures.from_state(state["features"])
        weights = stored_array(state["weights"], np.float32, (len(features),))
        require(np.isfinite(weights).all())
        return cls(features, weights, MatrixColumns.from_state(state["matrix"]))

    @cached_property
    def _padded_weights(self) -> Doubles:
        return _padded(self.weights)


def _sizes(losses: Doubles, lists: Offsets) -> Losses:
    highest = np.maximum.reduceat(losses, lists[:-1])
    return Losses(highest, float(np.median(highest[highest > 0])) if highest.any() else 1.0)


def _padded(weights: Floats) -> Doubles:
    """With a last weight of 0, for the unknown feature -1."""
    return np.append(weights.astype(np.float64), 0)


def _scores(items: Items, padded_weights: Doubles) -> Doubles:
    assert items.values is not None
    return run_sums(padded_weights[items.features] * items.values, items.offsets)


def _dev(corpus: Corpus, features: NamedFeatures) -> "Dev":
    from slpy.learn.trainer import Dev

    items, gold = features.items(_vectors(corpus), corpus.offsets), gold_scores(corpus)

    def mean_score(w: Floats) -> float:
        if not np.isfinite(w).all():
            return -np.inf  # the trainer has the message
        return float(gold[first_best(_scores(items, _padded(w)), corpus.offsets)].mean())

    return Dev(mean_score)


def _vectors(corpus: Corpus) -> Vectors:
    if corpus.vectors is None:
        raise DataError(f"{corpus.name}:1: expected lists of candidates, each with its features")
    return corpus.vectors
