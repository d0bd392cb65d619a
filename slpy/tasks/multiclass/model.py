"""The classifier: one block of weights and a bias for each class, trained under the costs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy._ext.problems.classes import ClassProblem
from slpy.base.arrays import Floats, Offsets, zero_weights
from slpy.base.errors import UsageError
from slpy.base.state import FilePath, State, require, stored_array, stored_strings
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.matrix_columns import MatrixColumns
from slpy.features.layout import Layout, rarity
from slpy.features.weights import Items, Weights
from slpy.learn.settings import Defaults, Losses
from slpy.tasks.base import Answers, Candidate, Model, TrainingData
from slpy.tasks.metrics import Evaluation
from slpy.tasks.multiclass.costs import Charges, Costs, Pairs
from slpy.tasks.multiclass.inputs import Input, input_for, input_from_state
from slpy.tasks.multiclass.labels import (
    LABEL,
    check_table_options,
    classes_of,
    gold_labels,
    respelled,
    target_of,
    typed_labels,
    warn_if_not_labels,
)
from slpy.tasks.multiclass.metrics import paired_labels, score_labels, warn_of_unknown
from slpy.tasks.multiclass.scores import best_labels, score_blocks
from slpy.tasks.multiclass.vector_input import VectorInput

if TYPE_CHECKING:
    from slpy.learn.trainer import Dev, Trainer

_DEFAULTS = Defaults(C=1.0, tol=0.1, epochs=200)
_TEXT_DEFAULTS = replace(_DEFAULTS, C=3.0, perceptron_rate=0.3)


@dataclass(eq=False, repr=False)
class MulticlassModel(Model):
    task = "multiclass"

    input: Input
    labels: list[str]
    weights: Weights
    biases: Floats
    costs: Costs = field(default_factory=lambda: Costs.of({}))
    # Where a table has its labels.
    target: str = LABEL
    # From `Classifier.fit`: what the labels were, and the matrix's columns.
    label_type: str | None = None
    matrix: MatrixColumns = field(default_factory=MatrixColumns)

    @classmethod
    def fit(
        cls,
        data: TrainingData,
        trainer: "Trainer",
        init: Self | None,
        target: Sequence[str] | None = None,
        use: Sequence[str] | None = None,
        costs: FilePath | Pairs | None = None,
        no_scale: bool = False,
    ) -> Self:
        corpus = data.corpus
        check_table_options(corpus, use=use)
        name = target_of(corpus, target, init.target if init else LABEL)
        if init:
            init.input.check(corpus)
            if use and set(use) != set(init.input.columns):
                read = ", ".join(init.input.columns)
                raise UsageError(f"the --init model reads {read}, and --use cannot change that")
        gold = respelled(gold_labels(corpus, name), init.labels if init else [], corpus)
        labels = classes_of(gold, init.labels if init else [], corpus)
        start = init or cls._untrained(input_for(corpus, name, use))
        features, items, new_ids = _extended(start.input, data, no_scale)
        model = replace(
            start,
            input=features,
            labels=labels,
            weights=start.weights.widened(new_ids, len(features), len(labels)),
            biases=np.pad(start.biases, (0, len(labels) - len(start.labels))),
            costs=start.costs if costs is None else Costs.given(costs, labels),
            target=name,
            label_type=start.label_type if labels == start.labels else None,
            matrix=MatrixColumns(),
        )
        gold_ids = gold.ids_in(labels)
        rare_below = rarity(len(labels), own_features=features.kind == "vectors")
        layout = Layout.for_training(items, gold_ids, model.weights, rare_below)
        problem = ClassProblem(layout.bind(items), gold_ids, *model.costs.rows(labels))
        del items
        w = trainer.solve(
            problem,
            name,
            replace(
                _TEXT_DEFAULTS if features.is_text else _DEFAULTS,
                losses=Losses(model.costs.highest(labels)[gold_ids], model.costs.usual(labels)),
            ),
            prior=model._vector(layout) if init else None,
            example_weights=data.example_weights,
            dev=model._dev(data.dev, layout) if data.dev else None,
        )
        model.input, model.weights = features.pruned(layout.weights(w))
        model.biases = w[layout.size :].copy()
        return model

    @property
    def named_columns(self) -> tuple[str, ...]:
        return (self.target, *self.input.columns) if self.format == "table" else ()

    def check_input(self, corpus: Corpus) -> None:
        if corpus.n_rows:
            self.input.check(corpus)
            warn_if_not_labels(corpus, self.labels)

    def predict(self, corpus: Corpus) -> Answers:
        if not corpus.n_rows:
            return {LABEL: Column(np.empty(0, np.int32), self.labels)}
        return {LABEL: Column(best_labels(*self._bound(corpus), corpus), self.labels)}

    def score_matrix(self, corpus: Corpus) -> Floats:
        """[example, label]"""
        return np.vstack([np.empty((0, len(self.labels)), np.float32), *self._blocks(corpus)])

    def candidates(self, corpus: Corpus, count: int) -> list[list[Candidate]]:
        found = []
        for scores in self._blocks(corpus):
            best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
            rows = zip(best.tolist(), np.take_along_axis(scores, best, 1).tolist(), strict=True)
            found += [
                [Candidate(self.labels[k], score) for k, score in zip(*row, strict=True)]
                for row in rows
            ]
        return found

    def evaluate(
        self,
        gold: Corpus,
        target: Sequence[str] | None = None,
        costs: FilePath | Pairs | None = None,
    ) -> Evaluation:
        gold.check_not_empty("score")
        labels = self._gold(gold, target_of(gold, target, self.target))
        charged = self.costs if costs is None else Costs.given(costs, self.labels + labels.strings)
        return score_labels(labels, self.predict(gold)[LABEL], charged)

    @classmethod
    def compare(
        cls,
        gold: Corpus,
        predicted: Corpus,
        target: Sequence[str] | None = None,
        costs: FilePath | Pairs | None = None,
    ) -> Evaluation:
        labels, answers = paired_labels(gold, predicted, target_of(gold, target))
        known = labels.strings + answers.strings
        charged = Costs.of({}) if costs is None else Costs.given(costs, known)
        return score_labels(labels, answers, charged)

    @classmethod
    def predicted_format(cls, gold: Corpus) -> str:
        return "table" if gold.format == "table" else "labels"

    def describe(self) -> dict[str, Any]:
        n_weights = len(self.weights.values) + len(self.biases)
        return {
            "summary": f"{len(self.labels):,} classes, {len(self.input):,} features",
            **self.input.describe(),
            "target": self.target,
            "labels": self.labels,
            "features": len(self.input),
            "weights": n_weights,
            "listed_costs": len(self.costs),
        }

    def top_features(self, count: int) -> dict[str, dict[str, list[tuple[str, float]]]]:
        return {self.target: self.weights.strongest(count, self.labels, self.input.name)}

    def state(self) -> State:
        return {
            "input": self.input.state(),
            "labels": self.labels,
            "weights": self.weights.state(),
            "biases": self.biases,
            "costs": self.costs.state(),
            "target": self.target,
            "label_type": self.label_type,
            "matrix": self.matrix.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        features, labels = input_from_state(state["input"]), stored_strings(state["labels"])
        biases = stored_array(state["biases"], np.float32, (len(labels),))
        require(len(set(labels)) == len(labels) and np.isfinite(biases).all())
        require(isinstance(state["target"], str))
        require(typed_labels(labels, state["label_type"] or "str"))
        return cls(
            features,
            labels,
            Weights.from_state(state["weights"], len(features), len(labels)),
            biases,
            Costs.from_state(state["costs"]),
            state["target"],
            state["label_type"],
            MatrixColumns.from_state(state["matrix"]),
        )

    @classmethod
    def _untrained(cls, features: Input) -> Self:
        return cls(features, [], Weights.zero(len(features), 0), np.empty(0, np.float32))

    def _gold(self, corpus: Corpus, target: str) -> Column:
        self.input.check(corpus)
        labels = respelled(gold_labels(corpus, target), self.labels, corpus)
        warn_of_unknown(labels, self.labels, corpus)
        return labels

    def _dev(self, corpus: Corpus, layout: Layout) -> "Dev":
        """Scores by mean cost if any cost is listed, and else by accuracy."""
        from slpy.learn.trainer import Dev

        gold = self._gold(corpus, self.target)
        labels = list(dict.fromkeys(self.labels + gold.strings))
        gold_ids, charges = gold.ids_in(labels), Charges(self.costs, labels)
        emissions = layout.bind(self.input.items(corpus))

        def mean_cost(w: Floats) -> float:
            return float(charges(gold_ids, best_labels(emissions, w, corpus)).mean())

        return Dev(mean_cost, False) if len(self.costs) else Dev(lambda w: 1 - mean_cost(w))

    def _vector(self, layout: Layout) -> Floats:
        w = zero_weights(layout.size + len(self.labels))
        w[: layout.size] = layout.vector(self.weights)[: layout.size]
        w[layout.size :] = self.biases
        return w

    @cached_property
    def _laid_out(self) -> tuple[Layout, Floats]:
        layout = Layout.for_prediction(self.weights)
        return layout, self._vector(layout)

    def _blocks(self, corpus: Corpus) -> Iterable[Floats]:
        return score_blocks(*self._bound(corpus), corpus) if corpus.n_rows else ()

    def _bound(self, corpus: Corpus) -> tuple[Emissions, Floats]:
        layout, w = self._laid_out
        return layout.bind(self.input.items(corpus)), w


def _extended(start: Input, data: TrainingData, no_scale: bool) -> tuple[Input, Items, Offsets]:
    if isinstance(start, VectorInput):
        return start.extended(data.corpus, data.example_weights, no_scale)
    if no_scale:
        raise UsageError("--no-scale has no effect on text or tables; it is for feature vectors")
    return start.extended(data.corpus)
