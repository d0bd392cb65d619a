"""Reranking from Python."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn
from slpy.base.arrays import Doubles
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import (
    checked_weights,
    dev_corpus,
    labelled_corpus,
)
from slpy.data.from_python.lists import list_corpus, with_scores
from slpy.tasks.base import TrainingData
from slpy.tasks.reranking.model import RerankerModel


class Reranker(BuiltIn[RerankerModel]):
    """Chooses from lists of candidates.

    X is a Corpus, or a list of examples. An example is a matrix with a row for each candidate,
    sparse or dense, or a list of feature dicts. y has a score for each of its candidates, where
    higher is better.

    no_scale: use the values of feature vectors as they are, for the textbook objective.
    The other keywords are those of every `Estimator`.
    """

    def __init__(self, *, no_scale: bool = False, **settings: Any) -> None:
        super().__init__(**settings)
        self.no_scale = no_scale

    def predict(self, X: Any, *, nbest: int | None = None) -> Any:
        """An array with the index of each list's best candidate; if some tie, the first.

        With `nbest`, for each list so many (index, score) pairs.
        """
        corpus = self._checked(X)
        if nbest is not None:
            return self._nbest(corpus, nbest)
        return self._model.choose(corpus) - corpus.offsets[:-1]

    def decision_function(self, X: Any) -> list[Doubles]:
        """For each list, the model's score for each candidate."""
        corpus = self._checked(X)
        scores = self._model.scores(corpus)
        return [scores[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    def score(self, X: Any, y: Iterable[ArrayLike] | None = None) -> float:
        """The mean of y over the chosen candidates."""
        return float(self._evaluate(labelled_corpus(X, y, _gold_corpus))["score"])

    def weights(self, target: str | None = None, top: int | None = None) -> dict[Any, float]:
        """The weight of each feature, highest first. With `top`, so many from either end."""
        return {feature: weight for (feature, _), weight in super().weights(target, top).items()}

    def _inputs(self, X: Any) -> Corpus:
        return list_corpus(X)

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        corpus, held_out = _gold_corpus(X, y), dev_corpus(dev, _gold_corpus)
        return TrainingData(corpus, held_out, checked_weights(sample_weight, len(corpus)))


def _gold_corpus(X: Any, y: Any) -> Corpus:
    return with_scores(list_corpus(X), y)
