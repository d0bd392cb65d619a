"""From labelled sentences to features and chains over the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from slpy.base.errors import DataError, UsageError
from slpy.base.messages import warn
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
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
from slpy.data.labels import match_labels, respelled
from slpy.data.schema import Schema
from slpy.data.unknown_tags import UNKNOWN, known_part, with_unknowns
from slpy.features.dense import DENSE_SHARE, DenseFeatures, with_dense
from slpy.features.lexicon import given_lexicons
from slpy.features.named import NamedFeatures
from slpy.features.template_file import read_templates
from slpy.features.window import WindowFeatures
from slpy.features.window_templates import built_in
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.embedding import check_continued, with_source
from slpy.tasks.tagging.chain import check_lattice
from slpy.tasks.tagging.columns import choose_inputs, choose_targets, template_column
from slpy.tasks.tagging.examples import Examples
from slpy.tasks.tagging.grouping import groups, inherited
from slpy.tasks.tagging.learning import ChainJob
from slpy.tasks.tagging.model import TaggerModel
from slpy.tasks.tagging.options import TaggerOptions
from slpy.tasks.tagging.tag_set import FEATS

# With fewer tokens than this for each distinct word, most of FEATS' errors are on new words.
_TOKENS_PER_WORD = 8


def train(
    data: TrainingData, trainer: Trainer, options: TaggerOptions, init: TaggerModel | None
) -> TaggerModel:
    corpus = data.corpus
    if options.no_scale and not corpus.vectors:
        raise UsageError(
            f"{flag('no_scale', True)} has no effect on words; it is for input with its own"
            " features"
        )
    start = _start(corpus, options, init)
    schema, inputs = start.schema, start.schema.select(corpus)
    golds = {}
    for name, old in start.label_sets.items():
        golds[name] = respelled(with_unknowns(corpus, name, options.partial).compact(), old, corpus)
        check_tags(corpus, name, golds[name], old)
        refuse_leaks(inputs, golds[name].map(lambda label: label.replace(UNKNOWN, BLANK)))
    features: WindowFeatures | NamedFeatures
    if isinstance(start.features, NamedFeatures):
        features, items = start.features.extended(
            inputs, data.example_weights, bool(options.no_scale)
        )
    else:
        features = start.features
        is_inflected = not (init or options.templates) and _is_inflected(inputs, schema)
        if is_inflected:
            features = features.with_inflection()
        tags = _known_tags(corpus) if features.dictionary else None
        features, items = features.extended(inputs, tags)
        if is_inflected:
            items = features.without_lone_contexts(items)
    model = TaggerModel(schema, features, {}, start.has_transitions, start.dense)
    known = {
        name: list(dict.fromkeys([*known_part(golds[name]).strings, *old]))
        for name, old in start.label_sets.items()
    }
    for sentences in filter(None, (corpus, data.dev)):
        check_lattice(sentences, max(map(len, known.values())))
    if data.dev:
        check_input(data.dev, model, is_labelled=True)
        labels = _dev_labels(data.dev, schema, known, options.partial)
    data = data.embedded(schema, trainer)
    if schema.embeddings and not model.dense:
        model.dense = DenseFeatures.fit(data.corpus, DENSE_SHARE * items.squared_length)
    items = with_dense(items, model.dense, data.corpus)
    examples, dev = Examples(corpus.offsets, items, golds, data.example_weights), None
    if data.dev:
        dev = Examples(data.dev.offsets, model.items(schema.select(data.dev)), labels)
    jobs = [
        ChainJob(
            columns,
            {key: chain for key, chain in start.chains.items() if key[0] in columns},
            len(features),
            model.has_transitions,
            examples.of(columns),
            dev and dev.of(columns),
            corpus.where(0),
        )
        for columns in groups(start.chains, golds)
    ]
    trained = trainer.side_by_side(jobs)
    model.chains.update(zip((job.columns for job in jobs), trained, strict=True))
    return model.without_unused_features()


def _is_inflected(inputs: Corpus, schema: Schema) -> bool:
    n_words = np.count_nonzero(np.bincount(inputs.columns[schema.inputs[0]].ids))
    return FEATS in schema.targets and bool(inputs.n_rows < _TOKENS_PER_WORD * n_words)


def _known_tags(corpus: Corpus) -> Column:
    """[token]: its UPOS and FEATS, or "" unless they are annotated."""
    upos, feats = (
        with_unknowns(corpus, name, None)
        if corpus.filled(name)
        else Column.repeat("", corpus.n_rows)
        for name in ("upos", FEATS)
    )
    return upos.combine(feats, lambda *tag: "" if UNKNOWN in tag else " ".join(tag).strip())


def starting_schema(corpus: Corpus, options: TaggerOptions, init: TaggerModel | None) -> Schema:
    return _start(corpus, options, init).schema


def _start(corpus: Corpus, options: TaggerOptions, init: TaggerModel | None) -> TaggerModel:
    if init:
        check_continued(init.schema, corpus, options)
        return _continued(init, corpus, options)
    model = _untrained(corpus, options)
    model.schema = with_source(model.schema, corpus, options)
    if options.lexicon:
        if not isinstance(model.features, WindowFeatures):
            raise UsageError(f"{flag('lexicon')} has no effect on input that has no words")
        words = corpus.columns[model.schema.inputs[0]]
        lexicons = given_lexicons(options.lexicon, words, corpus.offsets)
        model.features = model.features.with_lexicons(lexicons)
    return model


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
        return TaggerModel(
            schema(inputs), WindowFeatures(inputs, built_in(inputs, FEATS in targets)), chains
        )
    use = None if corpus.naming is Naming.NUMBERS and not options.use else inputs
    file = read_templates(options.templates, partial(template_column, corpus, use, targets[0]))
    features = WindowFeatures(file.columns, file.templates)
    return TaggerModel(schema(file.columns), features, chains, file.has_transitions)


def _continued(init: TaggerModel, corpus: Corpus, options: TaggerOptions) -> TaggerModel:
    """The model to go on from, for the targets asked for. It keeps its features."""
    check_input(corpus, init, is_labelled=True)
    old, given = init.schema, flag("init")
    if options.templates or options.lexicon:
        option = flag("templates" if options.templates else "lexicon")
        raise UsageError(f"{option} has no effect with {given}: the model keeps its features")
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
    return TaggerModel(schema, init.features, chains, init.has_transitions, init.dense)


def _dev_labels(
    dev: Corpus, schema: Schema, known: Mapping[str, list[str]], is_partial: bool | None
) -> dict[str, Column]:
    """For each target, given the labels that the model will know."""
    found = {name: c for name, c in schema.label_columns(dev).items() if c.is_filled()}
    targets = match_labels(found, known, schema.shares_names_with(dev))
    labels = {
        target: respelled(with_unknowns(dev, n, is_partial), known[target], dev)
        for n, target in targets.items()
    }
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
