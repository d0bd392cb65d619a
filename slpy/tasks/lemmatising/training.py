"""From words with lemmas to a lemmatiser: the lexicon and edits, and then the two choosers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from slpy.base.arrays import Doubles, Floats
from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import check_input
from slpy.data.kinds import TAG_COLUMNS, Unit
from slpy.data.schema import Schema
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.lemmatising.candidates import (
    HOMOGRAPH_TEMPLATES,
    SCRIPT_TEMPLATES,
    Edits,
    Homographs,
    Scripts,
    right_candidates,
)
from slpy.tasks.lemmatising.chooser import Chooser
from slpy.tasks.lemmatising.edits import IDENTITIES, edit_between
from slpy.tasks.lemmatising.lexicon import LemmaLexicon
from slpy.tasks.lemmatising.metrics import gold_lemmas, is_right
from slpy.tasks.lemmatising.model import Choices, LemmatizerModel
from slpy.tasks.lemmatising.options import LemmatizerOptions
from slpy.tasks.lemmatising.words import TaggedWords, distinct
from slpy.tasks.options import checked_use

# An edit that is right for a smaller share of the words that it applies to is dropped. Most come
# from typos, and would make up most candidates.
_LEAST_PRECISION = 0.001
_SAMPLE_WORDS = 2000


def train(
    data: TrainingData, trainer: Trainer, options: LemmatizerOptions, init: LemmatizerModel | None
) -> LemmatizerModel:
    schema = _schema(data.corpus, options, init)
    words, lemmas, weights = _annotated(data, schema)
    lexicon = LemmaLexicon.of(words, lemmas, weights, init.lexicon if init else None)
    starts, counts = lexicon.look_up(words)
    has_rivals = counts > 1
    # Unseen words are like rare ones, so each distinct word teaches the scripts once.
    rows, places = distinct(words["form"], words["tags"], words["is_first"], lemmas)
    homographs = init.homographs if init else Chooser.untrained(HOMOGRAPH_TEMPLATES)
    scripts = init.scripts if init else Chooser.untrained(SCRIPT_TEMPLATES)
    model = LemmatizerModel(
        schema,
        lexicon,
        _edits(words["form"], lemmas, init),
        homographs.with_room_for(int(has_rivals.sum())),
        scripts.with_room_for(len(rows)),
    )
    score = _dev_score(data.dev, model) if data.dev else None
    model.homographs = _trained(
        model.homographs,
        "homographs",
        Homographs(words.take(has_rivals), starts[has_rivals], counts[has_rivals], lexicon),
        lemmas.take(has_rivals),
        weights[has_rivals],
        trainer,
        Dev(lambda w: score(w, model.scripts.weights)) if score else None,
    )
    model.scripts = _trained(
        model.scripts,
        "scripts",
        Scripts(words.take(rows), model.edits, lexicon),
        lemmas.take(rows),
        np.bincount(places, weights) / np.bincount(places),
        trainer,
        Dev(lambda w: score(model.homographs.weights, w)) if score else None,
    )
    return model


def _schema(corpus: Corpus, options: LemmatizerOptions, init: LemmatizerModel | None) -> Schema:
    gold_lemmas(corpus, "learn")
    use = tuple(name for name in TAG_COLUMNS if corpus.filled(name))
    if options.use is not None:
        use = checked_use(options.use, TAG_COLUMNS, "lemmatiser")
    if init:
        if options.use is not None and use != init.schema.inputs[1:]:
            raise UsageError(
                f"the initial model reads {','.join(init.schema.inputs)}, which cannot change;"
                f" leave {flag('use')} out"
            )
        check_input(corpus, init, is_labelled=True)
        return init.schema
    for name in use:
        if not corpus.filled(name):
            raise DataError(f"{corpus.where(0)}: column {name}, named by {flag('use')}, is all _")
    return Schema(Unit.SENTENCE, corpus.naming, ("form", *use), ("lemma",), "form")


def _annotated(data: TrainingData, schema: Schema) -> tuple[TaggedWords, Column, Doubles]:
    """The words that teach, with their lemmas and weights. `_` is the lemma only of `_`."""
    corpus = data.corpus
    words, lemmas = TaggedWords.of(schema.select(corpus)), corpus.columns["lemma"]
    weights = np.ones(corpus.n_groups) if data.example_weights is None else data.example_weights
    weights = np.repeat(weights, np.diff(corpus.offsets))
    is_known = lemmas.matches(BLANK.__ne__) | words["form"].matches(BLANK.__eq__)
    if not (is_known := is_known & (weights > 0)).any():
        raise DataError(f"{corpus.name}: every sentence that has a lemma has a weight of 0")
    return words.take(is_known), lemmas.take(is_known), weights[is_known]


def _edits(forms: Column, lemmas: Column, init: LemmatizerModel | None) -> Edits:
    rows, _ = distinct(forms, lemmas)
    words = forms.take(rows).cells()
    uses = Counter(map(edit_between, words, lemmas.take(rows).cells()))
    old = init.edits.edits if init else IDENTITIES
    new = sorted(uses.keys() - set(old))
    step = 1 + len(words) // _SAMPLE_WORDS
    matches = Edits(new).count_matches(sorted(words)[::step]) * step
    pairs = zip(new, matches.tolist(), strict=True)
    return Edits([*old, *(edit for edit, n in pairs if uses[edit] >= _LEAST_PRECISION * n)])


def _trained(
    chooser: Chooser,
    name: str,
    candidates: Scripts | Homographs,
    lemmas: Column,
    weights: Doubles,
    trainer: Trainer,
    dev: Dev | None,
) -> Chooser:
    right = right_candidates(candidates, lemmas)
    learned = trainer.solve(
        chooser.problem(candidates.words, candidates.offsets, candidates.codes, right),
        name,
        LemmatizerOptions.defaults["lemmas"],
        prior=chooser.weights if chooser.weights.any() else None,
        example_weights=weights * (right >= 0),
        dev=dev,
    )
    return replace(chooser, weights=learned)


def _dev_score(dev: Corpus, model: LemmatizerModel) -> Callable[[Floats, Floats], float]:
    check_input(dev, model, is_labelled=True)
    gold, choices = gold_lemmas(dev, "score"), Choices(model, model.schema.select(dev))
    return lambda *weights: float(is_right(gold, choices.lemmas(*weights)).mean())
