"""From a treebank to a parser: the choice of columns, then the heads, then the relations."""

from dataclasses import replace

from slpy.base.arrays import Doubles, first_true, run_sums
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note, warn
from slpy.base.wording import flag
from slpy.data.checks import checked_heads
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import check_input
from slpy.data.diagnostics.labels import are_alien_relations, warn_of_blank_sentences
from slpy.data.kinds import Unit
from slpy.data.schema import Schema
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.embedding import check_continued, with_source
from slpy.tasks.options import checked_use
from slpy.tasks.parsing.bilinear import Bilinear
from slpy.tasks.parsing.calibrating import calibrated
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.model import TAGS, TREE, ParserModel
from slpy.tasks.parsing.options import USABLE, ParserOptions
from slpy.tasks.parsing.relations import Labeller
from slpy.tasks.parsing.treebank import Treebank


def train(
    data: TrainingData, trainer: Trainer, options: ParserOptions, init: ParserModel | None
) -> ParserModel:
    checked_heads(data.corpus, partial=True)
    schema = starting_schema(data.corpus, options, init)
    trees = _treebank(data.corpus, schema, data.example_weights)
    _report_gaps(trees)
    _note_several_roots(trees)
    model = _starting_model(trees, schema, options, init)
    dev = _dev(data.dev, model, trees) if data.dev else None
    if schema.embeddings:
        trees, dev = _train_bilinear(model, data, trainer)
    model.finder = finder = model.finder.trained(trees, dev, trainer)
    if model.labeller and trees.relations:
        if (trees.heads < 0).any():  # a relation's features need the whole tree
            trees = replace(trees, heads=finder.heads(trees.words, trees.heads))
        if trainer.interrupted:
            model.labeller = model.labeller.trained_on_sample(trees)
        else:
            parsed = (dev, finder.heads(dev.words)) if dev else None
            model.labeller = model.labeller.trained(trees, parsed, trainer)
    try:
        held_out = None if trainer.interrupted else dev
        model.finder, model.labeller = calibrated(finder, model.labeller, trees, held_out)
    except KeyboardInterrupt:
        if not trainer.survive_interrupt:
            raise
        trainer.interrupted = True
    return model


def _starting_model(
    trees: Treebank, schema: Schema, options: ParserOptions, init: ParserModel | None
) -> ParserModel:
    """The initial model or an untrained one, with room for the data's tags and relations."""
    use, columns = schema.inputs[1:], trees.corpus.columns
    tags = {
        name: sorted({*(init.tags[name] if init else ()), *columns[name].compact().strings})
        for name in TAGS
        if name in use
    }
    finder = init.finder if init else None
    finder = finder or HeadFinder.untrained(
        trees.words, use, options.order or 2, bool(options.projective)
    )
    labeller = init.labeller if init else None
    if trees.relations:
        labeller = (labeller or Labeller.untrained(trees.words, use)).with_room_for(trees)
    schema = replace(schema, targets=TREE[: 1 + bool(labeller)])
    return ParserModel(schema, tags, finder, labeller, init.bilinear if init else None)


def _train_bilinear(
    model: ParserModel, data: TrainingData, trainer: Trainer
) -> tuple[Treebank, Treebank | None]:
    """Give the model its new one. Return the training and dev trees, with their votes."""
    data = data.embedded(model.schema, trainer)
    trees = _treebank(data.corpus, model.schema, data.example_weights)
    start = model.bilinear or Bilinear.untrained(trees.corpus)
    model.bilinear, trees = start.trained(trees, trainer)
    if model.labeller:
        model.labeller = model.labeller.with_dense(len(start.features))
    if not data.dev:
        return trees, None
    dev = _treebank(data.dev, model.schema)
    return trees, replace(dev, words=model.read(dev.corpus))


def starting_schema(corpus: Corpus, options: ParserOptions, init: ParserModel | None) -> Schema:
    use = None if options.use is None else checked_use(options.use, USABLE, "parser")
    if init:
        check_continued(init.schema, corpus, options)
        _check_unchanged(init, replace(options, use=use))
        use = init.schema.inputs[1:]
    elif use is None:
        use = tuple(name for name in TAGS if corpus.filled(name))
        if not use:
            warn(f"{corpus.name}: there are no tags, and words alone make a poor parser")
    for name in use:
        if not corpus.filled(name):
            fault = "all _" if name in corpus.columns else "missing"
            remedy = "train anew without it" if init else f"leave it out of {flag('use')}"
            raise DataError(
                f"{corpus.where(0)}: the parser reads the {name.upper()} column, which is {fault};"
                f" fill it in, or {remedy}"
            )
    schema = Schema(Unit.SENTENCE, corpus.naming, ("form", *use), TREE, "form")
    if init:
        return replace(schema, embeddings=init.schema.embeddings)
    return with_source(schema, corpus, options)


def _check_unchanged(init: ParserModel, options: ParserOptions) -> None:
    for name, value in init.options.items():
        if getattr(options, name) not in (None, value):
            shown = ",".join(value or ["form"]) if name == "use" else value
            how = f"without {flag(name)}" if value is False else f"with {flag(name, shown)}"
            raise UsageError(
                f"the initial model was trained {how}, which cannot change; leave {flag(name)} out"
            )


def _treebank(corpus: Corpus, schema: Schema, weights: Doubles | None = None) -> Treebank:
    gold = {name: corpus.columns[name] for name in TREE if name in corpus.columns}
    return Treebank.of(schema.select(corpus).with_columns(gold), weights)


def _dev(corpus: Corpus, model: ParserModel, training: Treebank) -> Treebank:
    check_input(corpus, model, is_labelled=True)
    dev = _treebank(corpus, model.schema)
    if training.relations and model.labeller:
        if not dev.relations:
            raise DataError(f"{corpus.where(0)}: there are no relations to score")
        if are_alien_relations(dev.relations, model.labeller.labels):
            warn(f"{corpus.name}: few relations occur in training; are the sets the same?")
    return dev


def _report_gaps(data: Treebank) -> None:
    """Among partial trees, a sentence with no relation is to be expected."""
    row = first_true(is_unknown := data.heads < 0)
    warn_of_blank_sentences(data.corpus, [*TAGS, "deprel"] if row is None else TAGS)
    if row is not None:
        note(
            f"{data.corpus.where(row)}: {is_unknown.mean():.1%} of the heads are _, as here; the"
            " parser learns from the others"
        )


def _note_several_roots(data: Treebank) -> None:
    """Some treebanks mean it, and in others it is a slip."""
    corpus = data.corpus
    if (group := first_true(run_sums(data.heads == 0, corpus.offsets) > 1)) is not None:
        where = corpus.where(int(corpus.offsets[group]))
        note(f"{where}: this tree has several roots, so the parser's trees may too")
