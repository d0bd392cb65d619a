"""From labelled sentences to features and a chain for each target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import warn
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import check_input
from slpy.data.diagnostics.labels import (
    SAME_SETS,
    are_alien,
    check_not_words,
    check_tags,
    warn_of_strays,
)
from slpy.data.diagnostics.leaks import refuse_leaks
from slpy.data.kinds import Naming, Unit
from slpy.data.labels import respelled
from slpy.data.schema import Schema, match_labels
from slpy.features.layout import rarity
from slpy.features.named import NamedFeatures
from slpy.features.template_file import read_templates
from slpy.features.weights import Items
from slpy.features.window import WindowFeatures
from slpy.features.window_templates import built_in
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.tagging.chain import Chain, ChainTraining, check_lattice
from slpy.tasks.tagging.columns import choose_inputs, choose_targets, template_column
from slpy.tasks.tagging.metrics import main_score
from slpy.tasks.tagging.model import TaggerModel
from slpy.tasks.tagging.options import TaggerOptions

# With fewer tokens than this, a larger C did better on dev files.
AMPLE_TOKENS = 200_000
# A factor for C, and the gap past which dev accuracy stopped rising.
_WINDOW_FEATURES = 1.2, 0.25
_OWN_FEATURES = 1.0, 0.05


def train(
    data: TrainingData, trainer: Trainer, options: TaggerOptions, init: TaggerModel | None
) -> TaggerModel:
    corpus = data.corpus
    if options.no_scale and not corpus.vectors:
        raise UsageError(
            f"{flag('no_scale', True)} has no effect on words; it is for input with its own"
            " features"
        )
    start = _continued(init, corpus, options) if init else _untrained(corpus, options)
    schema, inputs = start.schema, start.schema.select(corpus)
    golds = {}
    for name, old in start.chains.items():
        golds[name] = respelled(corpus.columns[name].compact(), old.labels, corpus)
        check_tags(corpus, name, golds[name], old.labels)
        refuse_leaks(inputs, golds[name])
    features: WindowFeatures | NamedFeatures
    if isinstance(start.features, NamedFeatures):
        features, items = start.features.extended(
            inputs, data.example_weights, bool(options.no_scale)
        )
    else:
        features, items = start.features.extended(inputs)
    model = TaggerModel(schema, features, {}, start.has_transitions)
    dev_golds, dev_items = {}, None
    if data.dev:
        check_input(data.dev, model, is_labelled=True)
        known = {name: [*golds[name].strings, *c.labels] for name, c in start.chains.items()}
        dev_golds, dev_items = (
            _dev_labels(data.dev, schema, known),
            model.items(schema.select(data.dev)),
        )
    jobs = []
    for name, old in start.chains.items():
        chain = old.widened(golds[name], corpus.offsets, len(model.features))
        for sentences in filter(None, (corpus, data.dev)):
            check_lattice(sentences, len(chain.labels))
        dev = (data.dev, dev_items, dev_golds[name]) if data.dev and dev_items else None
        is_new, has_transitions = not old.labels, model.has_transitions
        jobs.append(_Target(name, chain, is_new, has_transitions, data, items, golds[name], dev))
    model.chains.update(zip(start.chains, trainer.side_by_side(jobs), strict=True))
    return model.without_unused_features()


@dataclass(frozen=True)
class _Target:
    """One target's chain to train, as a job that another process can take."""

    name: str
    start: Chain
    is_new: bool
    has_transitions: bool
    data: TrainingData
    items: Items
    gold: Column
    dev: tuple[Corpus, Items, Column] | None

    def __call__(self, trainer: Trainer) -> Chain:
        corpus, labels = self.data.corpus, self.start.labels
        training = ChainTraining(
            self.start,
            self.items,
            corpus.offsets,
            self.gold.ids_in(labels),
            rarity(len(labels), own_features=corpus.vectors is not None),
            self.has_transitions,
        )
        w = trainer.solve(
            training.problem,
            self.name,
            _defaults(self.items),
            prior=None if self.is_new else training.prior(),
            example_weights=self.data.example_weights,
            dev=_dev(training, self.name, *self.dev) if self.dev else None,
        )
        return training.chain(w)


def _untrained(corpus: Corpus, options: TaggerOptions) -> TaggerModel:
    targets = choose_targets(corpus, options)
    chains = {name: Chain.empty() for name in targets}

    def schema(inputs: Sequence[str]) -> Schema:
        word = inputs[0] if inputs else None
        return Schema(
            Unit.SENTENCE,
            corpus.naming,
            tuple(inputs),
            tuple(targets),
            word,
            first=corpus.roles.first,
        )

    if corpus.vectors:
        if options.use or options.templates:
            option = flag("use" if options.use else "templates")
            raise UsageError(f"{option} has no effect on input that brings its own features")
        return TaggerModel(schema([]), NamedFeatures([]), chains)
    inputs = choose_inputs(corpus, options, targets)
    if options.templates is None:
        check_not_words(corpus, inputs[0], targets, is_named=bool(options.target))
        return TaggerModel(schema(inputs), WindowFeatures(inputs, built_in(inputs)), chains)
    use = None if corpus.naming is Naming.NUMBERS and not options.use else inputs
    file = read_templates(options.templates, partial(template_column, corpus, use, targets[0]))
    features = WindowFeatures(file.columns, file.templates)
    return TaggerModel(schema(file.columns), features, chains, file.has_transitions)


def _continued(init: TaggerModel, corpus: Corpus, options: TaggerOptions) -> TaggerModel:
    """The model to go on from, for the targets asked for. It keeps its features."""
    check_input(corpus, init, is_labelled=True)
    old, given = init.schema, flag("init")
    if options.templates:
        raise UsageError(
            f"{flag('templates')} has no effect with {given}: the model keeps its features"
        )
    targets = choose_targets(corpus, options, likely=old.targets_in(corpus))
    if options.use and tuple(choose_inputs(corpus, options, targets)) != old.inputs:
        raise UsageError(
            f"{flag('use')} must name the columns that {given} reads: {','.join(old.inputs)}"
        )
    if read := [
        name for name in targets if name in old.inputs or name not in old.label_columns(corpus)
    ]:
        raise UsageError(f"the model given to {given} reads column {read[0]}, which is the target")
    by_name = old.shares_names_with(corpus) or len(targets) > 1
    sources = match_labels(
        {name: corpus.columns[name] for name in targets}, init.label_sets, by_name
    )
    chains = {
        name: init.chains[sources[name]] if name in sources else Chain.empty() for name in targets
    }
    if dropped := [name for name in init.chains if name not in sources.values()]:
        warn(f"the new model will not predict {', '.join(dropped)}, as the old one does")
    if corpus.roles.first and old.first not in (None, corpus.roles.first):
        raise DataError(f"{corpus.start}: the columns are not laid out as the {given} model's were")
    schema = replace(old, naming=corpus.naming, targets=tuple(targets))
    return TaggerModel(schema, init.features, chains, init.has_transitions)


def _dev_labels(dev: Corpus, schema: Schema, known: Mapping[str, list[str]]) -> dict[str, Column]:
    """For each target, given the labels that the model will know."""
    found = {name: c for name, c in schema.label_columns(dev).items() if c.is_filled()}
    targets = match_labels(found, known, schema.shares_names_with(dev))
    labels = {target: respelled(found[n], known[target], dev) for n, target in targets.items()}
    for name in known:
        if name not in labels:
            raise DataError(
                f"{dev.where(0)}: the target column {name} is missing or all _;"
                f" {flag('target')} names the columns to learn"
            )
        if are_alien(labels[name], known[name]):
            raise DataError(f"{dev.name}: training has few of column {name}'s labels; {SAME_SETS}")
        warn_of_strays(dev, labels[name])
    return labels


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
