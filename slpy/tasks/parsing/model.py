"""The dependency parser, as the commands and `slpy.Parser` see it."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from slpy.base.arrays import Ids, run_sums
from slpy.base.errors import DataError, UsageError, warn
from slpy.base.state import State
from slpy.data.checks import check_corpus, first_true, quote, whole_numbers
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.attributes import Words
from slpy.io.options import ReadOptions
from slpy.tasks.base import Answers, Model, TrainingData
from slpy.tasks.metrics import Evaluation, check_aligned
from slpy.tasks.parsing.columns import (
    TAGS,
    InputColumns,
    checked_use,
    filled_column,
    gold_heads,
    warn_of_blank_sentences,
)
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.metrics import are_alien, attachment_scores, scored_words
from slpy.tasks.parsing.relations import Labeller
from slpy.tasks.parsing.treebank import Treebank

if TYPE_CHECKING:
    from slpy.learn.trainer import Trainer

_log = logging.getLogger("slpy")


class ParserModel(Model):
    task = "dep"

    def __init__(
        self, columns: InputColumns, finder: HeadFinder, labeller: Labeller | None
    ) -> None:
        self.columns, self.finder, self.labeller = columns, finder, labeller

    @property
    def options(self) -> dict[str, Any]:
        finder = self.finder
        return {"use": self.columns.use, "order": finder.order, "projective": finder.projective}

    @classmethod
    def fit(
        cls,
        data: TrainingData,
        trainer: "Trainer",
        init: Self | None,
        use: Iterable[str] | None = None,
        order: int | None = None,
        projective: bool | None = None,
    ) -> Self:
        use = None if use is None else checked_use(use)
        if order not in (None, 1, 2) or projective not in (None, False, True):
            raise UsageError("order must be 1 or 2, and projective true or false")
        train = Treebank.of(data.corpus, data.example_weights)
        if init:
            init._check_unchanged(use=use, order=order, projective=projective)
        columns = init.columns if init else InputColumns.choose(train.corpus, use)
        columns = columns.trained_on(train.corpus)
        warn_of_blank_sentences(train.corpus, [*columns.tags, "deprel"])
        _point_out_roots(train)
        dev = Treebank.of(columns.named_as_read(data.dev)) if data.dev else None
        if dev:
            columns.check(dev.corpus)
            if train.relations and not dev.relations:
                raise DataError(f"{dev.corpus.where(0)}: there are no relations to score")
        if init:
            finder, labeller = init.finder, init.labeller
        else:
            finder = HeadFinder.untrained(train.words, columns.use, order or 2, bool(projective))
            labeller = None
        if train.relations:
            labeller = labeller or Labeller.untrained(train.words, columns.use)
            labeller = labeller.with_room_for(train)
            if dev and dev.relations and are_alien(dev.relations, labeller.labels):
                warn(f"{dev.corpus.name}: few relations occur in training; are the sets the same?")
        finder = finder.trained(train, dev, trainer)
        if labeller and train.relations and trainer.interrupted:
            labeller = labeller.trained_on_sample(train)
        elif labeller and train.relations:
            labeller = labeller.trained(
                train, (dev, finder.heads(dev.words)) if dev else None, trainer
            )
        return cls(columns, finder, labeller)

    def _check_unchanged(self, **given: Any) -> None:
        for name, value in self.options.items():
            if given[name] not in (None, value):
                shown = ",".join(value or ["form"]) if name == "use" else value
                how = f"with --{name} {shown}"
                if name == "projective":
                    how = f"{'with' if value else 'without'} --projective"
                raise UsageError(
                    f"the initial model was trained {how}, which cannot change; leave --{name} out"
                )

    def check_input(self, corpus: Corpus) -> None:
        self.columns.check(self.columns.named_as_read(corpus))

    def predict(self, corpus: Corpus) -> Answers:
        heads, relations = self.parse(corpus)
        answers = {"head": Column(heads, list(map(str, range(heads.max(initial=0) + 1))))}
        return answers | ({"deprel": relations} if relations else {})

    def parse(self, corpus: Corpus) -> tuple[Ids, Column | None]:
        if not corpus.n_rows:
            nothing = np.empty(0, np.int32)
            return nothing, Column(nothing, []) if self.labeller else None
        check_corpus(corpus, ReadOptions(self.task, labelled=False))
        corpus = self.columns.named_as_read(corpus)
        if not all(name in corpus.columns for name in self.columns.use):
            self.check_input(corpus)
        self.columns.warn_of_untagged(corpus)
        words = Words(corpus)
        heads = self.finder.heads(words)
        return heads, self.labeller.relations(words, heads) if self.labeller else None

    def evaluate(self, gold: Corpus, punct: str = "keep", subtypes: bool = False) -> Evaluation:
        gold.check_not_empty("score")
        expected, scored = gold_heads(gold), scored_words(gold, punct)
        self.check_input(gold)
        heads, relations = self.parse(gold)
        scores = attachment_scores(gold, scored, heads == expected, relations, subtypes)
        read = ["form", *self.columns.use]
        return replace(
            scores,
            values={**scores.values, "columns": read},
            text=f"The parser read the gold file's {', '.join(read).upper()}.\n\n{scores.text}",
        )

    @classmethod
    def compare(
        cls, gold: Corpus, predicted: Corpus, punct: str = "keep", subtypes: bool = False
    ) -> Evaluation:
        has_words = "form" in gold.columns and "form" in predicted.columns
        words = (gold.columns["form"], predicted.columns["form"]) if has_words else None
        check_aligned(gold, predicted, words)
        has_head = gold_heads(gold) == _predicted_heads(predicted)
        _point_out_copies(gold, predicted)
        relations = predicted.columns.get("deprel")
        return attachment_scores(gold, scored_words(gold, punct), has_head, relations, subtypes)

    @classmethod
    def predicted_format(cls, gold: Corpus) -> str:
        return "conllu"

    def describe(self) -> dict[str, Any]:
        finder, relations = self.finder, sorted(self.labeller.labels) if self.labeller else []
        read = ["form", *self.columns.use]
        kind = f"order {finder.order}, {'' if finder.projective else 'non-'}projective"
        if not finder.single_root:
            kind += ", several roots"
        labels = f"{len(relations)} relations" if relations else "unlabelled"
        return {
            "summary": f"{kind}, {labels}, reads {', '.join(read).upper()}",
            **self.options,
            "use": read,
            "single_root": finder.single_root,
            "relations": relations,
        }

    def state(self) -> State:
        return {
            "columns": self.columns.state(),
            "heads": self.finder.state(),
            "relations": self.labeller and self.labeller.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        columns, relations = InputColumns.from_state(state["columns"]), state["relations"]
        return cls(
            columns,
            HeadFinder.from_state(state["heads"], columns.use),
            None if relations is None else Labeller.from_state(relations, columns.use),
        )


def _predicted_heads(corpus: Corpus) -> Ids:
    """Another parser's heads need not form trees."""
    column = filled_column(corpus, "head")
    if column is None:
        raise DataError(f"{corpus.where(0)}: there are no heads; run `slpy dep predict` first")
    heads, lengths = whole_numbers(column), np.diff(corpus.offsets)
    if (row := first_true((heads < 0) | (heads > np.repeat(lengths, lengths)))) is not None:
        raise DataError(f"{corpus.where(row)}: the head {quote(column.cell(row))} is out of range")
    return heads.astype(np.int32)


def _point_out_roots(data: Treebank) -> None:
    """Some treebanks mean it, and in others it is a slip."""
    corpus = data.corpus
    if (group := first_true(run_sums(data.heads == 0, corpus.offsets) > 1)) is not None:
        where = corpus.where(int(corpus.offsets[group]))
        _log.info("%s: this tree has several roots, so the parser's trees may too", where)


def _point_out_copies(gold: Corpus, predicted: Corpus) -> None:
    def identical(names: Iterable[str]) -> str:
        pairs = ((n, filled_column(gold, n), predicted.columns.get(n)) for n in names)
        return " and ".join(
            name.upper()
            for name, ours, theirs in pairs
            if ours and theirs and (theirs.ids_in(ours.strings) == ours.ids).all()
        )

    if copied := identical(("head", "deprel")):
        warn(f"{predicted.name}: identical to the gold file in {copied}; probably copied")
    elif copied := identical(TAGS):
        _log.info(
            "%s: identical to the gold file in %s; these are probably scores with gold tags",
            predicted.name,
            copied,
        )
