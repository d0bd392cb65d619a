"""A classifier's weights and their calibration, from its examples' features."""

from dataclasses import replace

import numpy as np

from slpy._ext.features.rows import count_features
from slpy._ext.problems.classes import ClassProblem
from slpy.base.arrays import Doubles, Floats, Ids
from slpy.base.messages import silenced
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import warn_of_new_features
from slpy.features.layout import Layout, rarity
from slpy.features.weights import Items
from slpy.learn.calibration import Calibration
from slpy.learn.objectives import LOG_LOSS
from slpy.learn.settings import Losses
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.multiclass.calibrating import fitted, held_out_scores, most_answers
from slpy.tasks.multiclass.costs import Charges, Costs
from slpy.tasks.multiclass.inputs import ColumnInput
from slpy.tasks.multiclass.model import ClassifierModel
from slpy.tasks.multiclass.options import ClassifierOptions
from slpy.tasks.multiclass.scores import best_answers

_MOST_CALIBRATION_PASSES = 50


class Learner:
    """`start` has the features, labels and costs, and any weights to continue from."""

    def __init__(
        self, start: ClassifierModel, trainer: Trainer, items: Items, gold: Ids, is_continued: bool
    ) -> None:
        labels, costs = start.labels, start.costs
        self.start, self.trainer, self.gold = start, trainer, gold
        self.is_log_loss = trainer.settings.solver_entry.objective is LOG_LOSS
        rare_below = rarity(len(labels), not start.schema.inputs)
        self.layout = Layout.for_training(items, gold, start.weights, rare_below)
        # Costs that are weighed in answering must not bend the probabilities too.
        losses = Costs.of({}) if start.weighs_costs else costs
        self.problem = ClassProblem(self.layout.bind(items), gold, *losses.rows(labels))
        self.counts = count_features(items.features, len(start.input))
        self.prior = start.vector(self.layout) if is_continued else None
        self.defaults = replace(
            ClassifierOptions.defaults["text" if start.input.is_text else "numbers"],
            losses=Losses(losses.highest(labels)[gold], losses.usual(labels)),
        )

    def learn(self, inputs: Corpus, weights: Doubles | None, dev: Corpus | None) -> ClassifierModel:
        held_out = _HeldOut(dev, self) if dev else None
        w = self._solve(self.trainer, weights, held_out.scorer() if held_out else None)
        model = self._model(w)
        if held_out:
            model.calibration = held_out.calibration(w)
        elif model.weighs_costs or not self.is_log_loss:
            model.calibration = self._calibration(model, inputs, weights)
        return model

    def _solve(self, trainer: Trainer, weights: Doubles | None, dev: Dev | None = None) -> Floats:
        return trainer.solve(
            self.problem,
            self.start.target,
            self.defaults,
            prior=self.prior,
            example_weights=weights,
            dev=dev,
        )

    def _model(self, w: Floats) -> ClassifierModel:
        features, weights = self.start.input.pruned(self.layout.weights(w))
        biases = w[self.layout.size :].copy()
        return replace(self.start, input=features, weights=weights, biases=biases)

    def _calibration(
        self, model: ClassifierModel, inputs: Corpus, weights: Doubles | None
    ) -> Calibration:
        settings = self.trainer.settings

        def score(kept: Doubles | None, rows: Ids) -> Floats:
            held_out = inputs.take(rows.astype(np.int64))
            scorer = replace(model)  # whose cached layout is dropped with it
            if kept is not None and not self.trainer.interrupted:
                passes = min(self.trainer.reports[-1]["epochs"], _MOST_CALIBRATION_PASSES)
                again = Trainer(replace(settings, n_jobs=1, epochs=passes))
                scorer = self._unaware(self._model(self._solve(again, kept)), held_out)
            return scorer.scores_of(held_out)

        weights = np.ones(len(self.gold)) if weights is None else weights
        with silenced():
            scores, rows = held_out_scores(score, weights, len(model.labels), settings.seed)
        return fitted(scores, self.gold[rows], self.is_log_loss, weights[rows])

    def _unaware(self, model: ClassifierModel, held_out: Corpus) -> ClassifierModel:
        """Words that only these texts have would dilute their scores, as no new text's do."""
        if not isinstance(model.input, ColumnInput):
            return model
        own = count_features(model.input.items(held_out).features, len(model.input))
        is_unknown = (own == self.counts) & ~model.weights.is_used()
        return replace(model, input=model.input.unaware_of(is_unknown))


class _HeldOut:
    """The dev data, under any weights."""

    def __init__(self, corpus: Corpus, learner: Learner) -> None:
        self.corpus, self.is_log_loss = corpus, learner.is_log_loss
        self.model = model = learner.start
        inputs = model.schema.select(corpus)
        self.emissions = learner.layout.bind(model.items(inputs))
        self.sample = np.arange(0, len(corpus), 1 + len(corpus) // most_answers(len(model.labels)))
        warn_of_new_features(corpus, model)
        gold = model.gold_labels(corpus, model.target)
        labels = list(dict.fromkeys(model.answers + gold.strings))
        self.gold, self.charges = gold.ids_in(labels), Charges(model.costs, labels)

    def calibration(self, w: Floats) -> Calibration:
        rows = [self.emissions.scores(w, row, row + 1) for row in self.sample.tolist()]
        scores = np.vstack(rows) + w[self.emissions.n_weights :]
        return fitted(scores, self.gold[self.sample], self.is_log_loss)

    def mean_cost(self, w: Floats) -> float:
        model = self.model
        if model.weighs_costs:
            model = replace(model, calibration=self.calibration(w))
        answers = best_answers(self.emissions, w, self.corpus, model.expected_costs())
        return float(self.charges(self.gold, answers).mean())

    def scorer(self) -> Dev:
        """By mean cost if any cost is listed, and else by accuracy."""
        if len(self.model.costs):
            return Dev(self.mean_cost, higher_is_better=False, is_share=False)
        return Dev(lambda w: 1 - self.mean_cost(w))
