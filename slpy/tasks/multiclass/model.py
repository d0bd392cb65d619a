"""A classifier: a block of weights and a bias for each class."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Doubles, Floats, zero_weights
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import Column
from slpy.data.confidence import Confidences
from slpy.data.corpus import Answers, Corpus
from slpy.data.diagnostics.labels import warn_of_unknown_classes
from slpy.data.kinds import LABEL, Unit
from slpy.data.labels import respelled
from slpy.data.schema import Schema
from slpy.features.dense import DenseFeatures, with_dense
from slpy.features.layout import Layout
from slpy.features.weights import Items, Weights
from slpy.learn.calibration import Calibration
from slpy.tasks.base import Candidate, Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.multiclass.columns import choose_target, gold_labels, labelled_rows
from slpy.tasks.multiclass.costs import Costs
from slpy.tasks.multiclass.decisions import ExpectedCosts, merits
from slpy.tasks.multiclass.inputs import Input, input_from_state
from slpy.tasks.multiclass.labels import typed_labels
from slpy.tasks.multiclass.metrics import score_labels
from slpy.tasks.multiclass.options import ClassifierOptions
from slpy.tasks.multiclass.scores import best_answers, score_blocks
from slpy.tasks.multiclass.vector_input import VectorInput
from slpy.tasks.stored import NamedWeights


@dataclass(eq=False, repr=False)
class ClassifierModel(Model[ClassifierOptions]):
    """Gives each example one label."""

    schema: Schema
    input: Input
    labels: list[str]
    weights: Weights
    # [label]
    biases: Floats
    costs: Costs = field(default_factory=lambda: Costs.of({}))
    # The type that the labels had, if they came from Python.
    label_type: str | None = None
    dense: DenseFeatures | None = None
    calibration: Calibration = field(default_factory=Calibration)
    # True if the answer is the one of least expected cost. If not, the scores reflect any costs.
    weighs_costs: bool = False

    @property
    def answers(self) -> list[str]:
        return self.labels + self.costs.other_answers

    def expected_costs(self) -> ExpectedCosts | None:
        if not self.weighs_costs:
            return None
        return ExpectedCosts(self.costs, self.labels, self.calibration)

    @property
    def target(self) -> str:
        """Where a table has its labels."""
        return self.schema.targets[0]

    @property
    def answer_names(self) -> tuple[str, ...]:
        return (LABEL,)

    def decode(self, inputs: Corpus, options: ClassifierOptions) -> Answers:
        best = best_answers(*self._bound(inputs), inputs, self._expected_costs)
        return {LABEL: Column(best, self.answers)}

    def decode_with_confidence(
        self, inputs: Corpus, options: ClassifierOptions
    ) -> tuple[Answers, Confidences]:
        """An answer that is no label gets the probability of the likeliest label."""
        answers, confidences = [], []
        for scores in score_blocks(*self._bound(inputs), inputs):
            answers.append(best := merits(scores, self._expected_costs).argmax(axis=1))
            labels = np.where(best < len(self.labels), best, scores.argmax(axis=1))
            confidences.append(self.calibration.probabilities(scores)[np.arange(len(best)), labels])
        column = Column(np.concatenate(answers).astype(np.int32), self.answers)
        return {LABEL: column}, {LABEL: np.concatenate(confidences)}

    def decode_nbest(
        self, inputs: Corpus, count: int, options: ClassifierOptions
    ) -> list[list[Candidate]]:
        found, answers = [], self.answers
        for block in score_blocks(*self._bound(inputs), inputs):
            scores = merits(block, self._expected_costs)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
            rows = zip(best.tolist(), np.take_along_axis(scores, best, 1).tolist(), strict=True)
            found += [
                [Candidate(answers[k], score) for k, score in zip(*row, strict=True)]
                for row in rows
            ]
        return found

    def score_matrix(self, corpus: Corpus) -> Floats:
        """[example, label]"""
        if not corpus.n_rows:
            return np.empty((0, len(self.labels)), np.float32)
        return self.scores_of(self.inputs_of(corpus, self.default_options))

    def scores_of(self, inputs: Corpus) -> Floats:
        """The same, for one or more rows of what the schema has selected."""
        return np.vstack([*score_blocks(*self._bound(inputs), inputs)])

    def probabilities(self, corpus: Corpus) -> Doubles:
        """[example, label]"""
        return self.calibration.probabilities(self.score_matrix(corpus))

    def evaluate(self, gold: Corpus, options: ClassifierOptions) -> Evaluation:
        target = choose_target(gold, options.target, self.target)
        if options.partial or self.parameters.get("partial"):
            gold = gold.take(labelled_rows(gold, target))
        labels, costs = self.gold_labels(gold, target), self.costs
        if options.costs is not None:
            costs = Costs.given(options.costs, self.labels + labels.strings)
        return score_labels(labels, self.predict(gold)[LABEL], costs)

    def gold_labels(self, corpus: Corpus, target: str) -> Column:
        labels = respelled(gold_labels(corpus, target), self.labels, corpus)
        warn_of_unknown_classes(corpus, labels, self.labels)
        return labels

    def items(self, inputs: Corpus) -> Items:
        return with_dense(self.input.items(inputs), self.dense, inputs)

    def vector(self, layout: Layout) -> Floats:
        """The weights as problems/classes.pyx lays them out."""
        w = zero_weights(layout.size + len(self.labels))
        w[: layout.size] = layout.vector(self.weights)[: layout.size]
        w[layout.size :] = self.biases
        return w

    @property
    def label_sets(self) -> Mapping[str, Sequence[str]]:
        return {self.target: self.labels}

    @property
    def feature_names(self) -> Collection[str]:
        return self.input.features.index if isinstance(self.input, VectorInput) else ()

    def describe(self) -> dict[str, Any]:
        return {
            "summary": f"{len(self.labels):,} classes, {len(self.input):,} features",
            **self.input.describe(),
            "target": self.target,
            "labels": self.labels,
            "features": len(self.input),
            "weights": len(self.weights.values) + len(self.biases),
            "listed_costs": len(self.costs),
        }

    def strongest(self, count: int, sign: int = 1) -> NamedWeights:
        return {self.target: self.weights.strongest(count, self.labels, self.input.name, sign)}

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "input": self.input.state(),
            "labels": self.labels,
            "weights": self.weights.state(),
            "biases": self.biases,
            "costs": self.costs.state(),
            "label_type": self.label_type,
            "dense": self.dense and self.dense.state(),
            "calibration": self.calibration.state(),
            "weighs_costs": self.weighs_costs,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema = Schema.from_state(state["schema"], Unit.EXAMPLE)
        labels = stored_strings(state["labels"])
        features = input_from_state(state["input"], schema.inputs)
        biases = stored_array(state["biases"], np.float32, (len(labels),))
        require(len(set(labels)) == len(labels) and np.isfinite(biases).all())
        require(typed_labels(labels, state["label_type"] or "str"))
        dense = DenseFeatures.from_state(state["dense"], schema.embeddings)
        n_dense = len(dense) if dense else 0
        weights = Weights.from_state(state["weights"], len(features), len(labels), n_dense)
        costs = Costs.from_state(state["costs"])
        rest = state["label_type"], dense, Calibration.from_state(state["calibration"])
        return cls(
            schema, features, labels, weights, biases, costs, *rest, bool(state["weighs_costs"])
        )

    @cached_property
    def _expected_costs(self) -> ExpectedCosts | None:
        return self.expected_costs()

    @cached_property
    def _laid_out(self) -> tuple[Layout, Floats]:
        layout = Layout.for_prediction(self.weights)
        return layout, self.vector(layout)

    def _bound(self, inputs: Corpus) -> tuple[Emissions, Floats]:
        layout, w = self._laid_out
        return layout.bind(self.items(inputs)), w


MODEL = ClassifierModel
