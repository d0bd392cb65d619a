"""From scored lists to a reranker. The loss is the score that a choice gives up."""

from dataclasses import replace

import numpy as np

from slpy._ext.problems.lists import ListProblem, differences
from slpy.base.arrays import Doubles, Floats, Offsets
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import warn_of_new_features
from slpy.data.kinds import LABEL, Unit
from slpy.data.schema import Schema
from slpy.features.named import NamedFeatures
from slpy.learn.settings import Losses
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.reranking.metrics import first_best, gold_scores
from slpy.tasks.reranking.model import RerankerModel, candidate_scores
from slpy.tasks.reranking.options import RerankerOptions


def train(
    data: TrainingData, trainer: Trainer, options: RerankerOptions, init: RerankerModel | None
) -> RerankerModel:
    corpus = data.corpus
    scores, lists = gold_scores(corpus), corpus.offsets
    start = init or RerankerModel(
        Schema(Unit.LIST, corpus.naming, (), (LABEL,)), NamedFeatures([]), np.empty(0, np.float32)
    )
    schema = start.schema.grown_for(corpus)
    features, items = start.features.extended(
        corpus, data.example_weights, bool(options.no_scale), as_lists=True
    )
    if not len(features):
        raise DataError(f"{corpus.where(0)}: no candidate has a feature to learn from")
    prior = np.pad(start.weights, (0, len(features) - len(start.weights)))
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
        replace(options.defaults["lists"], losses=_sizes(losses, lists)),
        prior=prior if init else None,
        example_weights=data.example_weights,
        dev=_dev(data.dev, RerankerModel(schema, features, prior)) if data.dev else None,
    )
    return RerankerModel(schema, features.take(w != 0), w[w != 0])


def _sizes(losses: Doubles, lists: Offsets) -> Losses:
    highest = np.maximum.reduceat(losses, lists[:-1])
    return Losses(highest, float(np.median(highest[highest > 0])) if highest.any() else 1.0)


def _dev(corpus: Corpus, model: RerankerModel) -> Dev:
    items, gold = model.items(corpus), gold_scores(corpus)
    warn_of_new_features(corpus, model)

    def mean_score(w: Floats) -> float:
        if not np.isfinite(w).all():
            return -np.inf  # the trainer has the message
        return float(gold[first_best(candidate_scores(items, w), corpus.offsets)].mean())

    return Dev(mean_score, is_share=False)
