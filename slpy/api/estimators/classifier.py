"""The estimator for cost-sensitive classification of vectors or texts."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, Self
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slpy.api.estimators.base import (
    Estimator,
    check_same_length,
    checked_list,
    checked_pair,
    checked_weights,
)
from slpy.api.estimators.class_labels import Spelling, array_of, common_type
from slpy.base.arrays import Floats
from slpy.base.errors import DataError, UsageError
from slpy.base.state import FilePath
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.frames import column_names, holds_only_numbers, rows_as_dicts
from slpy.data.labels import label_key
from slpy.data.matrix_columns import MatrixColumns
from slpy.data.python_vectors import sparse_vectors
from slpy.tasks.base import TrainingData
from slpy.tasks.multiclass.costs import Pairs
from slpy.tasks.multiclass.labels import LABEL, is_whole, respelled, typed_labels
from slpy.tasks.multiclass.model import MulticlassModel


class Classifier(Estimator[MulticlassModel]):
    """Classifies the rows of a SciPy sparse matrix or a 2-D array, texts, or rows as dicts.

    costs: `{(gold, predicted): cost}`, or the path of a cost file. Other mistakes cost 1.
    no_scale: use the values of feature vectors as they are, for the textbook objective.
    The other keywords are those of every estimator: solver, C, slack, tol, epochs,
    learning_rate, n_jobs, seed and patience.
    """

    # The user's label for each of the model's, which are text.
    _labels: list[Any]

    def __init__(
        self,
        *,
        costs: Mapping[tuple[Any, Any], float] | FilePath | None = None,
        no_scale: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.costs = costs
        self.no_scale = no_scale

    def fit(
        self,
        X: Any,
        y: Iterable[Any],
        sample_weight: ArrayLike | None = None,
        *,
        dev: tuple[Any, Iterable[Any]] | None = None,
        init: Self | None = None,
    ) -> Self:
        """With `dev`, keep the pass that scores best on it. With `init`, continue from it."""
        trainer, start = self._trainer(dev is not None), self._initial_model(init)
        spelling = Spelling(init._labels, init._model.labels) if init else Spelling([], [])
        target = start.target if start else LABEL
        is_table = start is not None and start.format == "table"
        corpus, matrix = _corpus(X, spelling.column(y), target, is_table)
        if start:
            matrix = start.matrix.extended(matrix)
        held_out = None
        if dev is not None:
            dev_inputs, dev_labels = checked_pair(dev)
            is_table = corpus.format == "table"
            held_out, found = _corpus(dev_inputs, spelling.column(dev_labels), target, is_table)
            matrix.check(found)
        data = TrainingData(corpus, held_out, checked_weights(sample_weight, corpus.n_rows))
        model = MulticlassModel.train(
            data, trainer, start, costs=self._costs(spelling), no_scale=self.no_scale
        )
        self._labels = [spelling.labels[text] for text in model.labels]
        model.label_type, model.matrix = common_type(self._labels), matrix
        self.model_ = model
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A label for each example."""
        corpus = self._examples(X)
        return array_of(self._labels)[self._model.predict(corpus)[LABEL].ids]

    def decision_function(self, X: Any) -> Floats:
        """[example, class] in the order of `classes_`; of two classes, the second's lead."""
        corpus = self._examples(X)
        scores = self._model.score_matrix(corpus)[:, self._order()]
        return scores[:, 1] - scores[:, 0] if len(self._labels) == 2 else scores

    def score(self, X: Any, y: Iterable[Any], sample_weight: ArrayLike | None = None) -> float:
        """The accuracy, whatever the costs."""
        model = self._model
        gold = Spelling(self._labels, model.labels).column(y)
        corpus = self._examples(X, gold)
        corpus.check_not_empty("score")
        gold_ids = respelled(gold, model.labels, corpus).ids_in(model.labels)
        weights = checked_weights(sample_weight, corpus.n_rows)
        return float(np.average(gold_ids == model.predict(corpus)[LABEL].ids, weights=weights))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted if they can be."""
        return array_of(self._labels)[self._order()]

    @property
    def n_features_in_(self) -> int:
        if self.model_.matrix.width is None:
            raise AttributeError("n_features_in_ is set by fit on a matrix")
        return self.model_.matrix.width

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    @classmethod
    def _holding(cls, model: MulticlassModel) -> Self:
        estimator = super()._holding(model)
        are_numbers = model.format == "svmlight" and all(map(is_whole, model.labels))
        label_type = model.label_type or ("int" if are_numbers else "str")
        estimator._labels = typed_labels(model.labels, label_type)
        return estimator

    def _examples(self, X: Any, labels: Column | None = None) -> Corpus:
        model = self._model
        corpus, found = _corpus(X, labels, model.target, model.format == "table")
        model.matrix.check(found)
        model.check_input(corpus)
        return corpus

    def _order(self) -> list[int]:
        order = list(range(len(self._labels)))
        with suppress(TypeError):
            return sorted(order, key=self._labels.__getitem__)
        return order

    def _costs(self, spelling: Spelling) -> FilePath | Pairs | None:
        if self.costs is None or isinstance(self.costs, str | os.PathLike):
            return self.costs
        if not isinstance(self.costs, Mapping):
            raise UsageError("costs must be a dict, {(gold, predicted): cost}, or a file's path")
        pairs: dict[tuple[str, str], float] = {}
        for pair, cost in self.costs.items():
            if not (isinstance(pair, tuple) and len(pair) == 2):
                raise UsageError(f"a key of costs must be a pair, (gold, predicted), not {pair!r}")
            if not (isinstance(cost, Real) and cost >= 0):
                raise UsageError(f"the cost of {pair!r} must be 0 or more, not {cost!r}")
            gold, predicted = (label_key(spelling.text_of(label)) for label in pair)
            if cost and gold == predicted:
                raise UsageError(f"the cost of {pair!r} must be 0, since it is no mistake")
            if pairs.setdefault((gold, predicted), float(cost)) != cost:
                raise UsageError(f"costs has two values for {pair!r}")
        return pairs


def _corpus(
    X: Any, labels: Column | None, target: str, is_table: bool
) -> tuple[Corpus, MatrixColumns]:
    """The examples, and a matrix's columns. A frame of numbers is a matrix, unless `is_table`."""
    if names := column_names(X):
        X = np.asarray(X) if not is_table and holds_only_numbers(X) else rows_as_dicts(X)
    if not hasattr(X, "shape") or len(X.shape) == 1:
        X = checked_list(X, "X")
    columns: dict[str, Column] = {}
    vectors, found, layout = None, MatrixColumns(), "python"
    if isinstance(X, list) and any(isinstance(x, Mapping) for x in X):
        columns, layout = _table(_all_of(Mapping, X, "a dict of cells")), "table"
    elif isinstance(X, list) and (not X or any(isinstance(x, str | bytes) for x in X)):
        columns["text"] = Column.of(map(str, _all_of(str, X, "a text")))
    else:
        vectors = sparse_vectors(X)
        X = X if hasattr(X, "tocsr") else np.asarray(X)
        found = MatrixColumns(X.shape[1], names)
    n_rows = len(X) if found.width is None else X.shape[0]
    if labels is not None:
        check_same_length(n_rows, len(labels.ids))
        columns[target if layout == "table" else LABEL] = labels
    return Corpus(np.arange(n_rows + 1), columns, vectors, layout), found


def _all_of(kind: Any, examples: list[Any], expected: str) -> list[Any]:
    for number, example in enumerate(examples):
        if not isinstance(example, kind):
            found = type(example).__name__
            raise DataError(f"example {number}: expected {expected}, found {found}")
    return examples


def _table(rows: list[Mapping[Any, Any]]) -> dict[str, Column]:
    def column(name: Any) -> Column:
        cells = (row.get(name) for row in rows)
        return Column.of("" if cell is None else str(cell).strip() for cell in cells)

    names = dict.fromkeys(name for row in rows for name in row)
    return {normalize("NFC", str(name)): column(name) for name in names}
