"""From labelled sentences to features and a chain for each target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.errors import UsageError, warn
from slpy.base.state import FilePath
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.layout import rarity
from slpy.features.named import NamedFeatures
from slpy.features.template_file import read_templates
from slpy.features.weights import Items
from slpy.features.window import WindowFeatures
from slpy.features.window_templates import built_in
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.tagging import columns
from slpy.tasks.tagging.chain import Chain, ChainTraining, check_lattice
from slpy.tasks.tagging.gold import dev_labels, training_labels, warn_if_words
from slpy.tasks.tagging.input_checks import refuse_token_numbers
from slpy.tasks.tagging.leaks import refuse_leaks
from slpy.tasks.tagging.metrics import main_score

if TYPE_CHECKING:
    from slpy.tasks.tagging.model import TaggerModel

# With fewer tokens than this, a larger C did better on dev files.
AMPLE_TOKENS = 200_000
# A factor for C, and the gap past which dev accuracy stopped rising.
_WINDOW_FEATURES = 2.0, 0.25
_OWN_FEATURES = 1.0, 0.05


@dataclass(frozen=True)
class Choices:
    """The task's own options."""

    target: Sequence[str] | None = None
    use: Sequence[str] | None = None
    templates: FilePath | None = None


def untrained(model: type["TaggerModel"], corpus: Corpus, choices: Choices) -> "TaggerModel":
    targets = columns.choose_targets(corpus, choices.target, model.task, choices.use or ())
    chains = {name: Chain.empty() for name in targets}
    if corpus.vectors:
        if choices.use or choices.templates:
            flag = "--use" if choices.use else "--templates"
            raise UsageError(f"{flag} has no effect on input that brings its own features")
        return model(NamedFeatures([]), chains)
    inputs = columns.choose_inputs(corpus, choices.use, targets, model.task)
    if choices.templates is None:
        if not choices.use:
            refuse_token_numbers(corpus, inputs[0], "name the columns to read, as in --use 2")
        warn_if_words(corpus, inputs[0], targets)
        return model(WindowFeatures(inputs, built_in(inputs)), chains)
    use = None if columns.is_numbered(corpus) and not choices.use else inputs
    file = read_templates(
        choices.templates, partial(columns.template_column, corpus, use, targets[0])
    )
    return model(WindowFeatures(file.columns, file.templates), chains, file.has_transitions)


def continued(init: "TaggerModel", corpus: Corpus, choices: Choices) -> "TaggerModel":
    """The model to go on from, for the targets asked for. It keeps its features."""
    init.check_input(corpus)
    if choices.templates:
        raise UsageError("--templates has no effect with --init: the model keeps its features")
    own = [name for name in init.chains if name in corpus.columns and name != "label"]
    targets = columns.choose_targets(corpus, choices.target or own, init.task)
    inputs = init.input_columns
    if choices.use and columns.choose_inputs(corpus, choices.use, targets, init.task) != inputs:
        raise UsageError(f"--use must name the columns that --init reads: {','.join(inputs)}")
    if read := [name for name in targets if name in inputs]:
        raise UsageError(f"the model given to --init reads column {read[0]}, which is the target")
    sources = {name: name for name in targets}
    if len(targets) == 1 and not corpus.format == init.format == "conllu":
        sources[targets[0]] = init.closest_target(corpus.columns[targets[0]].strings)
    chains = {name: init.chains.get(source, Chain.empty()) for name, source in sources.items()}
    if dropped := [name for name in init.chains if name not in sources.values()]:
        warn(f"the new model will not predict {', '.join(dropped)}, as the old one does")
    return type(init)(init.features, chains, init.has_transitions)


def train(
    start: "TaggerModel", data: TrainingData, trainer: Trainer, no_scale: bool
) -> "TaggerModel":
    corpus = data.corpus
    if no_scale and not corpus.vectors:
        raise UsageError("--no-scale has no effect on words; it is for input with its own features")
    golds = {name: training_labels(corpus, name, c.labels) for name, c in start.chains.items()}
    for gold in golds.values():
        refuse_leaks(corpus, start.input_columns, gold)
    dev_golds = {}
    if data.dev:
        start.check_input(data.dev)
        known = {name: [*golds[name].strings, *c.labels] for name, c in start.chains.items()}
        dev_golds = dev_labels(data.dev, known)
    if isinstance(start.features, NamedFeatures):
        features, items = start.features.extended(corpus, data.example_weights, no_scale)
        model = type(start)(features, {})
    else:
        window_features, items = start.features.extended(corpus)
        model = type(start)(window_features, {}, start.has_transitions)
    dev_items = model.items(data.dev) if data.dev else None
    for name, old in start.chains.items():
        chain = old.widened(golds[name], corpus.offsets, len(model.features))
        for sentences in filter(None, (corpus, data.dev)):
            check_lattice(sentences, len(chain.labels))
        training = ChainTraining(
            chain,
            items,
            corpus.offsets,
            golds[name].ids_in(chain.labels),
            rarity(len(chain.labels), own_features=corpus.vectors is not None),
            model.has_transitions,
        )
        dev = None
        if data.dev and dev_items:
            dev = _dev(training, name, data.dev, dev_items, dev_golds[name])
        w = trainer.solve(
            training.problem,
            name,
            _defaults(items),
            prior=training.prior() if old.labels else None,
            example_weights=data.example_weights,
            dev=dev,
        )
        model.chains[name] = training.chain(w)
        del training, dev, w  # before the next target takes as much memory again
    return model.without_unused_features()


def _defaults(items: Items) -> Defaults:
    """C and the rate follow the size of a token's features, and C rises where data is scarce."""
    n_tokens = len(items.offsets) - 1
    values = items.values
    squares = (
        len(items.features) if values is None else np.einsum("i,i", values, values, dtype=float)
    )
    scale = min(n_tokens / squares, 1e4) if squares else 1.0
    C_factor, tol = _WINDOW_FEATURES if values is None else _OWN_FEATURES
    C = max(1e-12, C_factor * scale * min(max(1, (AMPLE_TOKENS / n_tokens) ** 0.5), 10))
    return Defaults(
        C=float(f"{C:.1g}"), tol=tol, epochs=100, perceptron_rate=float(f"{2 * scale:.1g}")
    )


def _dev(training: ChainTraining, name: str, dev: Corpus, items: Items, gold: Column) -> Dev:
    label = training.labeller(items, dev.offsets)

    def score(w: Floats) -> float:
        return main_score(name, gold, Column(label(w), training.start.labels), dev.offsets)

    return Dev(score)
