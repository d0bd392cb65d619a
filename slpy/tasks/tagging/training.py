"""From labelled sentences to features and chains over the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Floats, Ids, Offsets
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
from slpy.tasks.tagging.grouping import Chains, Group, groups, inherited, tags_of
from slpy.tasks.tagging.joint_chain import AnyChain
from slpy.tasks.tagging.joint_training import JointTraining, joined, useful_views
from slpy.tasks.tagging.metrics import main_score
from slpy.tasks.tagging.model import TaggerModel
from slpy.tasks.tagging.options import TaggerOptions
from slpy.tasks.tagging.tag_set import TagSet

# With fewer tokens than this, a larger C did better on dev files.
AMPLE_TOKENS = 200_000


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
    for name, old in start.label_sets.items():
        golds[name] = respelled(corpus.columns[name].compact(), old, corpus)
        check_tags(corpus, name, golds[name], old)
        refuse_leaks(inputs, golds[name])
    features: WindowFeatures | NamedFeatures
    if isinstance(start.features, NamedFeatures):
        features, items = start.features.extended(
            inputs, data.example_weights, bool(options.no_scale)
        )
    else:
        features, items = start.features.extended(inputs)
    model = TaggerModel(schema, features, {}, start.has_transitions)
    dev = None
    if data.dev:
        check_input(data.dev, model, is_labelled=True)
        known = {name: [*golds[name].strings, *old] for name, old in start.label_sets.items()}
        labels = _dev_labels(data.dev, schema, known)
        dev = _HeldOut(data.dev.offsets, model.items(schema.select(data.dev)), labels)
    jobs = []
    for columns in groups(start.chains, golds):
        old_chains = {key: chain for key, chain in start.chains.items() if key[0] in columns}
        cells = [golds[name] for name in columns]
        chain, gold = _widened(old_chains, columns, cells, corpus, model)
        for sentences in filter(None, (corpus, data.dev)):
            check_lattice(sentences, max(map(len, chain.label_sets)))
        is_new = not any(chain.n_labels for chain in old_chains.values())
        jobs.append(_Job(columns, chain, is_new, model.has_transitions, data, items, gold, dev))
    trained = trainer.side_by_side(jobs)
    model.chains.update(zip((job.columns for job in jobs), trained, strict=True))
    return model.without_unused_features()


class _HeldOut(NamedTuple):
    offsets: Offsets
    items: Items
    labels: dict[str, Column]


@dataclass(frozen=True)
class _Job:
    """One chain to train, which another process can take."""

    columns: Group
    start: AnyChain
    is_new: bool
    has_transitions: bool
    data: TrainingData
    items: Items
    # [token]: its label, or its joint tag.
    gold: Ids
    dev: _HeldOut | None

    def __call__(self, trainer: Trainer) -> AnyChain:
        corpus, start = self.data.corpus, self.start
        sentences = self.items, corpus.offsets, self.gold
        training: ChainTraining | JointTraining
        if isinstance(start, Chain):
            rare_below = rarity(start.n_labels, own_features=corpus.vectors is not None)
            training = ChainTraining(start, *sentences, rare_below, self.has_transitions)
        else:
            training = JointTraining(start, *sentences, self.has_transitions)
        w = trainer.solve(
            training.problem,
            "+".join(self.columns),
            _defaults(self.items, is_joint=len(self.columns) > 1),
            prior=None if self.is_new else training.prior(),
            example_weights=self.data.example_weights,
            dev=self._scorer(training, self.dev) if self.dev else None,
        )
        return training.chain(w)

    def _scorer(self, training: ChainTraining | JointTraining, dev: _HeldOut) -> Dev:
        """The mean of the columns' scores."""
        label = training.labeller(dev.items, dev.offsets)

        def score(w: Floats) -> float:
            found = zip(self.columns, label(w).T, self.start.label_sets, strict=True)
            return fmean(
                main_score(name, dev.labels[name], Column(ids, labels), dev.offsets)
                for name, ids, labels in found
            )

        return Dev(score)


def _widened(
    old: Chains, columns: Group, cells: list[Column], corpus: Corpus, model: TaggerModel
) -> tuple[AnyChain, Ids]:
    """The chain to start from, among the model's features and the data's labels; and the gold."""
    same = old.get(columns)
    if isinstance(same, Chain):
        chain = same.widened(cells[0], corpus.offsets, len(model.features))
        return chain, cells[0].ids_in(chain.labels)
    tags, gold = TagSet.of(columns, cells, tags_of(same) if same else ())
    if len(tags) > limits.JOINT_TAGS or len(tags.blocks[0]) > limits.JOINT_TAGS:
        raise DataError(
            f"{corpus.where(0)}: {', '.join(columns)} have over {limits.JOINT_TAGS:,} combinations"
            f" or parts, which is the limit; name fewer columns with {flag('target')}"
        )
    views = useful_views(tags, gold) if model.has_transitions else []
    return joined(tags, old, len(model.features), views), gold


def _untrained(corpus: Corpus, options: TaggerOptions) -> TaggerModel:
    targets = choose_targets(corpus, options)
    chains = inherited({}, targets, {})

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
    chains = inherited(init.chains, targets, sources)
    if dropped := [name for name in old.targets if name not in sources.values()]:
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


def _defaults(items: Items, is_joint: bool) -> Defaults:
    """C and the rate follow the size of a token's features, and C rises where data is scarce."""
    n_tokens = len(items.offsets) - 1
    values = items.values
    squares = (
        len(items.features) if values is None else np.einsum("i,i", values, values, dtype=float)
    )
    scale = min(n_tokens / squares, 1e4) if squares else 1.0
    case = "joint tags" if is_joint else "words" if values is None else "own features"
    usual = TaggerOptions.defaults[case]
    C = max(1e-12, usual.C * scale * min(max(1, (AMPLE_TOKENS / n_tokens) ** 0.5), 10))
    rate = usual.perceptron_rate * scale
    return replace(usual, C=float(f"{C:.1g}"), perceptron_rate=float(f"{rate:.1g}"))
