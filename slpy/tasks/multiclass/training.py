"""From labelled examples to a classifier."""

from dataclasses import replace
from itertools import islice

import numpy as np

from slpy.base.arrays import Offsets
from slpy.base.errors import UsageError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import counted, either, flag
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import warn_of_new_features
from slpy.data.diagnostics.labels import check_classes
from slpy.data.diagnostics.leaks import refuse_leaks, refuse_numeric_leaks
from slpy.data.kinds import LABEL, Naming, Unit
from slpy.data.labels import respelled
from slpy.data.schema import Schema
from slpy.features.dense import DENSE_SHARE, DenseFeatures, with_dense
from slpy.features.lexicon_counts import LexiconCounts
from slpy.features.weights import Items, Weights
from slpy.learn.objectives import LOG_LOSS
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.embedding import check_continued, with_source
from slpy.tasks.multiclass.columns import choose_inputs, choose_target, gold_labels, labelled_rows
from slpy.tasks.multiclass.costs import Costs
from slpy.tasks.multiclass.inputs import LEXICON, ColumnInput, Input, untrained_input
from slpy.tasks.multiclass.labels import label_order
from slpy.tasks.multiclass.learning import Learner
from slpy.tasks.multiclass.model import ClassifierModel
from slpy.tasks.multiclass.options import ClassifierOptions

_MOST_NAMED = 50
# With so many examples for each feature, classes overlap, and the SVM's scores misjudge the
# unlikely ones. With fewer, the SVM's better weights count for more.
_EXAMPLES_PER_FEATURE = 10


def train(
    data: TrainingData, trainer: Trainer, options: ClassifierOptions, init: ClassifierModel | None
) -> ClassifierModel:
    target = choose_target(data.corpus, options.target, init.target if init else LABEL)
    data = _labelled(data, target) if options.partial else data
    corpus, known = data.corpus, init.labels if init else []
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
        start.costs.among(labels) if options.costs is None else Costs.given(options.costs, labels),
        start.label_type if labels == known else None,
        dense,
    )
    for answer in model.costs.other_answers:
        note(f"the costs add the answer {quote(answer)}, which no example has")
    model.weighs_costs = _weighs_costs(model.costs, trainer.settings, options, init)
    is_narrow = corpus.n_rows >= _EXAMPLES_PER_FEATURE * len(features) and not dense
    if model.weighs_costs and is_narrow and _leaves_choice(trainer.settings, options):
        trainer.settings = replace(trainer.settings, solver="crf")
    learner = Learner(model, trainer, items, gold.ids_in(labels), is_continued=init is not None)
    del items
    return learner.learn(schema.select(data.corpus), data.example_weights, data.dev)


def _labelled(data: TrainingData, target: str) -> TrainingData:
    rows, weights, dev = labelled_rows(data.corpus, target), data.example_weights, data.dev
    if missing := data.corpus.n_rows - len(rows):
        note(f"passing over {counted(missing, 'example')} with no label")
    return TrainingData(
        data.corpus.take(rows),
        dev.take(labelled_rows(dev, target)) if dev else None,
        None if weights is None else weights[rows],
    )


def _weighs_costs(
    costs: Costs, settings: Settings, options: ClassifierOptions, init: ClassifierModel | None
) -> bool:
    """Whether to answer by least expected cost, or else to make the costs the loss.

    A margin as wide as a dear mistake distorts the weights, so costs are the loss only for a user
    who names the solver or asks for the SVM's optimum.
    """
    if not len(costs):
        return False
    if costs.other_answers or settings.solver_entry.objective is LOG_LOSS:
        return True
    if init and options.costs is None:
        return init.weighs_costs
    return _leaves_choice(settings, options)


def _leaves_choice(settings: Settings, options: ClassifierOptions) -> bool:
    return not (settings.solver or settings.slack or settings.tol is not None or options.no_scale)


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
    texts = [name for name in names if kinds[name] == "text"]
    schema = with_source(schema, corpus, options, texts)
    if options.lexicon:
        if not (texts and isinstance(features, ColumnInput)):
            raise UsageError(f"{flag('lexicon')} has no effect on input that has no text")
        counts = LexiconCounts.given(options.lexicon, schema.select(corpus), texts)
        features = ColumnInput({**features.parts, LEXICON: counts})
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
    if options.lexicon:
        raise UsageError(
            f"{flag('lexicon')} has no effect with {flag('init')}: the model keeps its features"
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
