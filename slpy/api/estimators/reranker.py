"""The estimator that chooses the best of a list of candidates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from slpy.api.estimators.base import (
    Estimator,
    check_same_length,
    checked_list,
    checked_pair,
    checked_weights,
)
from slpy.base.arrays import Doubles, Offsets, offsets_of
from slpy.base.errors import DataError
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.frames import column_names
from slpy.data.matrix_columns import MatrixColumns
from slpy.data.python_vectors import sequence_vectors, sparse_vectors
from slpy.tasks.base import TrainingData
from slpy.tasks.reranking.model import RerankModel


class Reranker(Estimator[RerankModel]):
    """Chooses from lists of candidates.

    An example is a matrix with a row for each candidate, sparse or dense, or a list of feature
    dicts. Its output is a score for each candidate, where higher is better.

    no_scale: use the values of feature vectors as they are, for the textbook objective.
    The other keywords are those of every estimator: solver, C, slack, tol, epochs,
    learning_rate, n_jobs, seed and patience.
    """

    def __init__(self, *, no_scale: bool = False, **settings: Any) -> None:
        super().__init__(**settings)
        self.no_scale = no_scale

    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[ArrayLike],
        sample_weight: ArrayLike | None = None,
        *,
        dev: tuple[Iterable[Any], Iterable[ArrayLike]] | None = None,
        init: Self | None = None,
    ) -> Self:
        """With `dev`, keep the pass that scores best on it. With `init`, continue from it."""
        trainer, start = self._trainer(dev is not None), self._initial_model(init)
        corpus, matrix = _candidates(X)
        if start:
            matrix = start.matrix.extended(matrix)
        held_out = None
        if dev is not None:
            dev_lists, dev_scores = checked_pair(dev)
            held_out = _scored(_candidates_like(matrix, dev_lists), dev_scores)
        weights = checked_weights(sample_weight, corpus.n_groups)
        data = TrainingData(_scored(corpus, y), held_out, weights)
        self.model_ = RerankModel.train(data, trainer, start, no_scale=self.no_scale)
        self.model_.matrix = matrix
        return self

    def predict(self, X: Iterable[Any]) -> Offsets:
        """The index of each list's best candidate; of equal ones, the first."""
        corpus = self._lists(X)
        return self._model.choose(corpus) - corpus.offsets[:-1]

    def decision_function(self, X: Iterable[Any]) -> list[Doubles]:
        """For each list, the model's score for each candidate."""
        corpus = self._lists(X)
        scores = self._model.scores(corpus)
        return [scores[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    def score(self, X: Iterable[Any], y: Iterable[ArrayLike]) -> float:
        """The mean of y over the chosen candidates."""
        corpus = _candidates_like(self._model.matrix, X)
        return float(self._model.evaluate(_scored(corpus, y)).values["score"])

    def _lists(self, X: Any) -> Corpus:
        corpus = _candidates_like(self._model.matrix, X)
        self._model.check_input(corpus)
        return corpus


def _candidates_like(expected: MatrixColumns, X: Any) -> Corpus:
    corpus, found = _candidates(X)
    expected.check(found)
    return corpus


def _candidates(X: Any) -> tuple[Corpus, MatrixColumns]:
    """The lists, and the columns that their matrices share."""
    from scipy import sparse

    lists = checked_list(X, "X")
    if not lists or (isinstance(lists[0], list | tuple) and _starts_with_dict(lists[0])):
        return sequence_vectors(lists), MatrixColumns()
    matrices = [_matrix(candidates, number) for number, candidates in enumerate(lists)]
    width, names = matrices[0].shape[1], next(filter(None, map(column_names, lists)), None)
    for number, (given, matrix) in enumerate(zip(lists, matrices, strict=True)):
        if matrix.shape[1] != width:
            raise DataError(f"example {number}: found {matrix.shape[1]} columns, expected {width}")
        if column_names(given) not in (None, names):
            raise DataError(f"example {number}: all lists must have the same columns, in one order")
    stacked: Any
    if any(map(sparse.issparse, matrices)):
        stacked = sparse.vstack(list(map(sparse.csr_array, matrices)))
    else:
        stacked = np.vstack(matrices)
    offsets = offsets_of([matrix.shape[0] for matrix in matrices])
    return Corpus(offsets, {}, sparse_vectors(stacked)), MatrixColumns(width, names)


def _starts_with_dict(candidates: Any) -> bool:
    return bool(candidates) and isinstance(candidates[0], Mapping)


def _matrix(candidates: Any, number: int) -> Any:
    from scipy import sparse

    matrix: Any
    try:
        matrix = candidates if sparse.issparse(candidates) else np.asarray(candidates, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"example {number}: expected a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or not matrix.shape[0]:
        raise DataError(
            f"example {number}: expected a matrix with a row for each candidate,"
            f" found shape {matrix.shape}"
        )
    _check_finite(matrix if isinstance(matrix, np.ndarray) else matrix.tocsr().data, number)
    return matrix


def _check_finite(values: Doubles, number: int) -> None:
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise DataError(f"example {number}: values and scores must be finite, and fit in 32 bits")


def _scored(corpus: Corpus, y: Any) -> Corpus:
    lists = checked_list(y, "y")
    cells: list[str] = []
    check_same_length(corpus.n_groups, len(lists))
    for number, (given, size) in enumerate(zip(lists, np.diff(corpus.offsets), strict=True)):
        try:
            scores = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            raise DataError(f"example {number}: the scores must be numbers") from None
        if scores.shape != (size,):
            raise DataError(
                f"example {number}: expected a score for each of {size} candidates,"
                f" found shape {scores.shape}"
            )
        _check_finite(scores, number)
        cells += map(repr, scores.tolist())
    return replace(corpus, columns={"label": Column.verbatim(cells)})
