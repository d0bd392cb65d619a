"""Cost-sensitive classification from Python."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slpy.api.estimators.built_in import BuiltIn
from slpy.api.estimators.class_labels import Spelling, array_of, common_type
from slpy.base.arrays import Doubles, Floats
from slpy.base.errors import DataError, UsageError
from slpy.base.paths import FilePath, is_path
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import (
    as_corpus,
    check_same_length,
    checked_weights,
    dev_corpus,
)
from slpy.data.from_python.examples import example_corpus
from slpy.data.kinds import LABEL, Naming
from slpy.data.labels import label_key, respelled
from slpy.io.costs import ANY
from slpy.tasks.base import TrainingData
from slpy.tasks.multiclass.columns import UNLABELLED, gold_labels
from slpy.tasks.multiclass.costs import Pairs
from slpy.tasks.multiclass.labels import is_whole, typed_labels
from slpy.tasks.multiclass.model import ClassifierModel
from slpy.tasks.registry import TaskEntry


class Classifier(BuiltIn[ClassifierModel]):
    """Gives each example one label.

    X is a Corpus; or, with the labels in y, a SciPy sparse matrix, a 2-D array, a data frame,
    a list of texts, or a table's rows as dicts.

    costs: `{(gold, predicted): cost}`, or the path of a cost file. Other mistakes cost 1.
        "*" stands for any label, and `{("*", "human"): 0.2}` adds an answer that no example has.
    target, use: a table's column of labels, and the columns to read.
    categories: the table's columns whose cells are codes, not amounts or text.
    no_scale: use the values of feature vectors as they are, for the textbook objective.
    lexicon: a gazetteer or word clusters, as a file or `{entry: class}`; or a list of them.
    encoder, encoder_layer: a pretrained encoder, by its name on Hugging Face or its folder, whose
        vectors become features; and the layer to read.
    partial: pass over the examples whose label is None, NaN, "_" or empty.
    The other keywords are those of every `Estimator`.
    """

    # The user's label for each of the model's, which are text.
    _labels: list[Any]
    _spelling = Spelling([], [])

    def __init__(
        self,
        *,
        costs: Mapping[tuple[Any, Any], float] | FilePath | None = None,
        target: str | int | None = None,
        use: str | int | Sequence[str | int] | None = None,
        categories: str | int | Sequence[str | int] | None = None,
        no_scale: bool = False,
        lexicon: Any = None,
        encoder: FilePath | None = None,
        encoder_layer: int | None = None,
        partial: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.costs = costs
        self.target = target
        self.use = use
        self.categories = categories
        self.no_scale = no_scale
        self.lexicon = lexicon
        self.encoder = encoder
        self.encoder_layer = encoder_layer
        self.partial = partial

    def predict(self, X: Any, *, nbest: int | None = None) -> Any:
        """An array of labels. With `nbest`, for each example so many (label, score) pairs."""
        corpus = self._checked(X)
        answers = self._labels + self._other_answers()
        if nbest is None:
            return array_of(answers)[self._model.predict(corpus)[LABEL].ids]
        typed = dict(zip(self._model.answers, answers, strict=True))
        lists = self._nbest(corpus, nbest)
        return [[one._replace(labels=typed[one.labels]) for one in found] for found in lists]

    def predict_proba(self, X: Any) -> Doubles:
        """[example, class] in the order of `classes_`: how likely each is to be the gold label."""
        corpus = self._checked(X)
        return self._model.probabilities(corpus)[:, self._order()]

    def decision_function(self, X: Any) -> Floats:
        """[example, class] in the order of `classes_`.

        With two classes, one number: positive means `classes_[1]`.
        """
        corpus = self._checked(X)
        scores = self._model.score_matrix(corpus)[:, self._order()]
        return scores[:, 1] - scores[:, 0] if len(self._labels) == 2 else scores

    def score(
        self, X: Any, y: Iterable[Any] | None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The accuracy, whatever the costs."""
        model, corpus = self._model, self._checked(X)
        corpus.check_not_empty("score")
        if y is None and as_corpus(X) is not None:
            name = model.target if corpus.naming is Naming.HEADER else LABEL
            is_partial = self.partial and name in corpus.columns
            gold = corpus.columns[name] if is_partial else gold_labels(corpus, model.target)
        else:
            gold = Spelling(self._labels, model.labels).column(y, self.partial)
        check_same_length(corpus.n_rows, len(gold.ids))
        gold_ids = respelled(gold, model.labels, corpus).ids_in(model.labels)
        weights = checked_weights(sample_weight, corpus.n_rows)
        if self.partial:
            is_missing = gold.matches(UNLABELLED.__contains__)
            weights = np.where(is_missing, 0.0, 1.0 if weights is None else weights)
            if not weights.any():
                raise DataError(f"{corpus.start}: no example has a label")
        return float(np.average(gold_ids == model.predict(corpus)[LABEL].ids, weights=weights))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted if they can be."""
        return array_of(self._labels)[self._order()]

    @property
    def n_features_in_(self) -> int:
        """The width of the matrix that it was fitted on."""
        if self.model_.schema.matrix.width is None:
            raise AttributeError("n_features_in_ is set by fit on a matrix")
        return self.model_.schema.matrix.width

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _hold(self, model: ClassifierModel, from_corpus: bool = True) -> None:
        self.model_ = model
        if from_corpus:
            are_numbers = model.format == "svmlight" and all(map(is_whole, model.labels))
            self._labels = typed_labels(
                model.labels, model.label_type or ("int" if are_numbers else "str")
            )
        else:
            self._labels = [self._spelling.labels[text] for text in model.labels]
            model.label_type = common_type(self._labels)

    def _shown_parameters(self) -> dict[str, Any]:
        model, shown = self._model, super()._shown_parameters()
        if model.schema.naming is Naming.HEADER:
            shown |= {"target": model.target, "use": model.schema.inputs}
            shown["categories"] = model.input.categories or None
        if model.weighs_costs and shown.get("solver") in ("dcd", "sharded-dcd"):
            # To name these defaults would make the costs the loss.
            shown = {name: x for name, x in shown.items() if name not in ("solver", "slack")}
        typed = dict(zip(map(label_key, model.labels), self._labels, strict=True))
        costs = {
            (typed.get(gold, gold), typed.get(wrong, wrong)): cost
            for (gold, wrong), cost in model.costs.listed().items()
        }
        return shown | {"costs": costs or None}

    def _inputs(self, X: Any) -> Corpus:
        return example_corpus(X, is_table=self._model.schema.naming is Naming.HEADER)

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        self._spelling = Spelling(init._labels, init._model.labels) if init else Spelling([], [])
        target = str(self.target or (init._model.target if init else LABEL))

        def labelled(corpus: Corpus, y: Any) -> Corpus:
            labels = self._spelling.column(y, self.partial)
            check_same_length(corpus.n_rows, len(labels.ids))
            return corpus.with_columns(
                {target if corpus.naming is Naming.HEADER else LABEL: labels}
            )

        is_table = bool(self.use or self.categories)
        corpus = labelled(init._inputs(X) if init else example_corpus(X, is_table), y)
        has_header = corpus.naming is Naming.HEADER
        held_out = dev_corpus(dev, lambda X, y: labelled(example_corpus(X, has_header), y))
        return TrainingData(corpus, held_out, checked_weights(sample_weight, corpus.n_rows))

    def _training_options(self, task: TaskEntry) -> dict[str, Any]:
        return super()._training_options(task) | {"costs": self._costs()}

    def _other_answers(self) -> list[Any]:
        """Among whole numbers, a whole number is one too."""
        are_whole = {*map(type, self._labels)} == {int}
        texts = self._model.costs.other_answers
        return [int(text) if are_whole and is_whole(text) else text for text in texts]

    def _order(self) -> list[int]:
        order = list(range(len(self._labels)))
        with suppress(TypeError):
            return sorted(order, key=self._labels.__getitem__)
        return order

    def _costs(self) -> FilePath | Pairs | None:
        if self.costs is None or is_path(self.costs):
            return self.costs
        if not isinstance(self.costs, Mapping):
            raise UsageError("costs must be a dict, {(gold, predicted): cost}, or a file's path")
        pairs: dict[tuple[str, str], float] = {}
        for pair, cost in self.costs.items():
            if not (isinstance(pair, tuple) and len(pair) == 2):
                raise UsageError(f"a key of costs must be a pair, (gold, predicted), not {pair!r}")
            if not (isinstance(cost, Real) and cost >= 0):
                raise UsageError(f"the cost of {pair!r} must be 0 or more, not {cost!r}")
            gold, predicted = (label_key(self._spelling.text_of(label)) for label in pair)
            if cost and gold == predicted != ANY:
                raise UsageError(f"the cost of {pair!r} must be 0, since it is no mistake")
            if pairs.setdefault((gold, predicted), float(cost)) != cost:
                raise UsageError(f"costs has two values for {pair!r}")
        return pairs
