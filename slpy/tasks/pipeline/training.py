"""From a treebank to a pipeline. Each stage learns from input like that which it will be given."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.base.wording import flag
from slpy.data.checks import checked_heads
from slpy.data.corpus import Corpus
from slpy.data.folds import Folds
from slpy.data.kinds import TAG_COLUMNS
from slpy.learn.trainer import Trainer
from slpy.tasks.base import Model, TrainingData
from slpy.tasks.pipeline.columns import as_treebank, choose_targets, parser_inputs, require_filled
from slpy.tasks.pipeline.jobs import Jackknife, Stage
from slpy.tasks.pipeline.model import PipelineModel
from slpy.tasks.pipeline.options import OwnOptions
from slpy.tasks.tokenising.treebank import GoldText
from slpy.tasks.training import check_rereadable

FOLDS = 3
# Half the parser's usual number, as each pass sees every tree twice.
_PASSES_OVER_BOTH = 5


def train(
    data: TrainingData, trainer: Trainer, options: OwnOptions, init: PipelineModel | None
) -> PipelineModel:
    corpus, dev = _weighted(as_treebank(data.corpus), data), data.dev and as_treebank(data.dev)
    check_rereadable(options)
    old = init.stages if init else {}
    targets = choose_targets(corpus, options.target, init.schema.targets if init else ())
    stages = _stages(corpus, targets, options, old)
    _check_early(corpus, dev, targets)
    if reader := stages.get("pos") or stages.get("dep"):
        data = reader.encoded(TrainingData(corpus, dev), trainer)
        corpus, dev = data.corpus, data.dev

    # The tokeniser, the tagger and its folds need nothing of each other.
    first = [task for task in ("pos", "tok") if task in stages]
    jobs: list[Callable[[Trainer], Any]] = [
        partial(stages[task].train, TrainingData(corpus, dev)) for task in first
    ]
    jackknife, count = None, min(FOLDS, corpus.n_groups)
    if "pos" in stages and stages.keys() - first and count > 1:
        tags = tuple(name for name in targets if name in TAG_COLUMNS)
        jackknife = Jackknife(stages["pos"], Folds.in_order(corpus, count), tags)
        jobs += [partial(jackknife.answers, fold) for fold in range(count)]
    results = trainer.side_by_side(jobs)
    models = {**old, **dict(zip(first, results, strict=False))}
    retagged = jackknife.joined(results[len(first) :]) if jackknife else corpus

    dev = _annotated(dev, models.get("pos"))
    if "lemma" in stages:
        models["lemma"] = stages["lemma"].train(TrainingData(retagged, dev), trainer)
    if (parser := stages.get("dep")) and not trainer.interrupted:
        # It does as well on gold lemmas as on jackknifed ones, so only their gaps are filled.
        trees = _completed(retagged, models.get("lemma"))
        # An encoder's vectors would be held twice, and the parser cross-validates on them.
        if jackknife and not models["pos"].schema.embeddings:
            gold = _completed(trees.with_columns(jackknife.gold), models["pos"])
            trees, parser = _both(trees, gold), replace(parser, epochs=_PASSES_OVER_BOTH)
        data = TrainingData(trees, _annotated(dev, models.get("lemma")))
        models["dep"] = parser.train(data, trainer)
    if not any(models.values()):
        raise KeyboardInterrupt  # it came before any stage began
    return PipelineModel({task: model for task, model in models.items() if model})


def _check_early(corpus: Corpus, dev: Corpus | None, targets: list[str]) -> None:
    """The later stages would find these faults only when the earlier ones have been trained."""
    if dev:
        require_filled(dev, targets, "the training data has")
    if "head" in targets:
        for treebank in filter(None, (corpus, dev)):
            checked_heads(treebank, partial=True)


def _weighted(corpus: Corpus, data: TrainingData) -> Corpus:
    """The corpus holds the weights, so that its folds do. A weight of 0 leaves a sentence out."""
    corpus = replace(corpus, weights=(weights := data.example_weights))
    return corpus if weights is None or weights.all() else corpus.take(np.flatnonzero(weights))


def _stages(
    corpus: Corpus, targets: list[str], options: OwnOptions, old: dict[str, Model[Any]]
) -> dict[str, Stage]:
    """Those that the treebank can teach, in order. One that goes on from `old` keeps its inputs."""
    chosen: dict[str, dict[str, Any]] = {}
    tags, use = [n for n in targets if n in TAG_COLUMNS], parser_inputs(options.use, targets)
    if GoldText.of(corpus).shows_tokens:
        chosen["tok"] = {}
    elif not targets:
        raise DataError(f"{corpus.start}: there are no tags, lemmas, trees or SpaceAfter to learn")
    elif "tok" not in old:
        note(f"{corpus.name}: nothing shows how text is tokenised, so Unicode's rules will do it")
    if tags:
        chosen["pos"] = {"target": tags}
    if "lemma" in targets:
        chosen["lemma"] = {} if "lemma" in old else {"use": ["form", *tags]}
    if "head" in targets:
        chosen["dep"] = {} if "dep" in old and options.use is None else {"use": ["form", *use]}
    stages = {
        task: Stage(task, options.for_stage(task, **own), old.get(task))
        for task, own in chosen.items()
    }
    for name, value in vars(options).items():
        is_taken = any(hasattr(stage.options, name) for stage in stages.values())
        if value and not is_taken and name != "target":
            raise UsageError(f"{flag(name)} has no effect on the stages that this data can teach")
    return stages


def _completed(corpus: Corpus, model: Model[Any] | None) -> Corpus:
    """With the model's answers where the corpus has none."""
    if model is None:
        return corpus
    options = replace(model.default_options, keep_labels=True)
    return corpus.with_columns(model.predict(corpus, options))


def _both(retagged: Corpus, gold: Corpus) -> Corpus:
    """Each tree under both kinds of tags, at half its weight. That gains 0.6 LAS on dev files.

    Its two copies lie an even distance apart, and so in the same half of the pruner's data.
    """
    both: Corpus = retagged + gold[len(gold) % 2 :]
    return replace(
        both, weights=np.full(len(both), 0.5) if both.weights is None else both.weights / 2
    )


def _annotated(dev: Corpus | None, model: Model[Any] | None) -> Corpus | None:
    return dev.with_columns(model.predict(dev)) if dev and model else dev
