"""From labelled examples to a classifier, with the costs as the loss."""

from dataclasses import replace
from itertools import islice

import numpy as np

from slpy._ext.problems.classes import ClassProblem
from slpy.base.arrays import Floats, Offsets
from slpy.base.errors import UsageError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import either, flag
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import warn_of_new_features
from slpy.data.diagnostics.labels import check_classes
from slpy.data.diagnostics.leaks import refuse_leaks, refuse_numeric_leaks
from slpy.data.kinds import LABEL, Naming, Unit
from slpy.data.labels import respelled
from slpy.data.schema import Schema
from slpy.features.dense import DenseFeatures, with_dense
from slpy.features.layout import Layout, rarity
from slpy.features.weights import Items, Weights
from slpy.learn.settings import Losses
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.embedding import check_continued, with_source
from slpy.tasks.multiclass.columns import choose_inputs, choose_target, gold_labels
from slpy.tasks.multiclass.costs import Charges, Costs
from slpy.tasks.multiclass.inputs import ColumnInput, Input, untrained_input
from slpy.tasks.multiclass.labels import label_order
from slpy.tasks.multiclass.model import ClassifierModel
from slpy.tasks.multiclass.options import ClassifierOptions
from slpy.tasks.multiclass.scores import best_labels

_MOST_NAMED = 50
# The squared length of an example's dense features, over that of its sparse ones.
DENSE_SHARE = 0.5


def train(
    data: TrainingData, trainer: Trainer, options: ClassifierOptions, init: ClassifierModel | None
) -> ClassifierModel:
    corpus, known = data.corpus, init.labels if init else []
    target = choose_target(corpus, options.target, init.target if init else LABEL)
    gold = respelled(gold_labels(corpus, target), known, corpus)
    start = _continued(init, corpus, options) if init else _untrained(corpus, options, target)
    check_classes(corpus, gold, known)
    labels = [*known, *sorted({*gold.compact().strings} - {*known}, key=label_order)]
    schema = replace(start.schema.grown_for(corpus), targets=(target,))
    inputs = schema.select(corpus)
    if corpus.naming is Naming.HEADER:
        refuse_leaks(inputs, gold)
    refuse_numeric_leaks(inputs, gold)
    features, items, new_ids = _extended(start.input, inputs, data, options)
    data, dense = data.embedded(schema, trainer), start.dense
    if schema.embeddings:
        dense = dense or DenseFeatures.fit(data.corpus, DENSE_SHARE * items.squared_length)
    items = with_dense(items, dense, data.corpus)
    model = ClassifierModel(
        schema,
        features,
        labels,
        start.weights.widened(new_ids, len(features), len(labels)),
        np.pad(start.biases, (0, len(labels) - len(known))),
        start.costs if options.costs is None else Costs.given(options.costs, labels),
        start.label_type if labels == known else None,
        dense,
    )
    gold_ids, costs = gold.ids_in(labels), model.costs
    layout = Layout.for_training(
        items, gold_ids, model.weights, rarity(len(labels), not schema.inputs)
    )
    problem = ClassProblem(layout.bind(items), gold_ids, *costs.rows(labels))
    del items
    w = trainer.solve(
        problem,
        target,
        replace(
            options.defaults["text" if features.is_text else "numbers"],
            losses=Losses(costs.highest(labels)[gold_ids], costs.usual(labels)),
        ),
        prior=model.vector(layout) if init else None,
        example_weights=data.example_weights,
        dev=_dev(data.dev, model, layout) if data.dev else None,
    )
    model.input, model.weights = features.pruned(layout.weights(w))
    model.biases = w[layout.size :].copy()
    return model


def starting_schema(
    corpus: Corpus, options: ClassifierOptions, init: ClassifierModel | None
) -> Schema:
    if init:
        return _continued(init, corpus, options).schema
    return _untrained(corpus, options, choose_target(corpus, options.target)).schema


def _untrained(corpus: Corpus, options: ClassifierOptions, target: str) -> ClassifierModel:
    kinds = choose_inputs(corpus, options, target)
    names, features = tuple(kinds), untrained_input(kinds)
    if corpus.naming is Naming.HEADER and isinstance(features, ColumnInput):
        named = islice(features.parts.items(), _MOST_NAMED)
        read = ", ".join(f"{quote(name)} ({part.kind})" for name, part in named)
        if len(names) > _MOST_NAMED:
            lister = either("`slpy inspect`", "describe()")
            read += f" and {len(names) - _MOST_NAMED:,} more, which {lister} lists"
        note(f"predicting {quote(target)} from {read}")
    word = names[0] if len(names) == 1 and features.is_text else None
    schema = Schema(Unit.EXAMPLE, corpus.naming, names, (target,), word)
    schema = with_source(schema, corpus, options, [n for n in names if kinds[n] == "text"])
    return ClassifierModel(
        schema, features, [], Weights.zero(len(features), 0), np.empty(0, np.float32)
    )


def _continued(
    init: ClassifierModel, corpus: Corpus, options: ClassifierOptions
) -> ClassifierModel:
    if options.use and set(options.use) != set(init.schema.inputs):
        read = ", ".join(init.schema.inputs) or "vectors"
        raise UsageError(
            f"the {flag('init')} model reads {read}, and {flag('use')} cannot change that"
        )
    if not {*init.input.categories}.issuperset(options.categories or ()):
        raise UsageError(
            f"{flag('categories')} cannot change how the {flag('init')} model reads a column"
        )
    check_continued(init.schema, corpus, options)
    warn_of_new_features(corpus, init)
    return init


def _extended(
    start: Input, inputs: Corpus, data: TrainingData, options: ClassifierOptions
) -> tuple[Input, Items, Offsets]:
    if not isinstance(start, ColumnInput):
        return start.extended(inputs, data.example_weights, bool(options.no_scale))
    if options.no_scale:
        raise UsageError(
            f"{flag('no_scale', True)} has no effect on text or tables; it is for feature vectors"
        )
    return start.extended(inputs)


def _dev(corpus: Corpus, model: ClassifierModel, layout: Layout) -> Dev:
    """Scores by mean cost if any cost is listed, and else by accuracy."""
    emissions = layout.bind(model.items(model.schema.select(corpus)))
    warn_of_new_features(corpus, model)
    gold = model.gold_labels(corpus, model.target)
    labels = list(dict.fromkeys(model.labels + gold.strings))
    gold_ids, charges = gold.ids_in(labels), Charges(model.costs, labels)

    def mean_cost(w: Floats) -> float:
        return float(charges(gold_ids, best_labels(emissions, w, corpus)).mean())

    if len(model.costs):
        return Dev(mean_cost, higher_is_better=False, is_share=False)
    return Dev(lambda w: 1 - mean_cost(w))
