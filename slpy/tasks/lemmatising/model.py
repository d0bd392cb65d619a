"""A lemmatiser: a lexicon for the words of training, and edit scripts for all others."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.state import State, require, stored_strings
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import TAG_COLUMNS, Unit
from slpy.data.schema import Schema
from slpy.tasks.base import Model
from slpy.tasks.lemmatising.candidates import (
    HOMOGRAPH_TEMPLATES,
    SCRIPT_TEMPLATES,
    Edits,
    Homographs,
    Scripts,
)
from slpy.tasks.lemmatising.chooser import Chooser
from slpy.tasks.lemmatising.edits import IDENTITIES, Edit
from slpy.tasks.lemmatising.lexicon import LemmaLexicon
from slpy.tasks.lemmatising.metrics import gold_lemmas, score_lemmas
from slpy.tasks.lemmatising.options import LemmatizerOptions
from slpy.tasks.lemmatising.words import TaggedWords, distinct
from slpy.tasks.metrics import Evaluation


@dataclass(eq=False, repr=False)
class LemmatizerModel(Model[LemmatizerOptions]):
    """Gives each word a lemma."""

    schema: Schema
    lexicon: LemmaLexicon
    edits: Edits
    homographs: Chooser
    scripts: Chooser

    def inputs_of(self, corpus: Corpus, options: LemmatizerOptions) -> Corpus:
        """With `keep_labels`, the lemmas that the corpus has come too."""
        inputs = super().inputs_of(corpus, options)
        if options.keep_labels and "lemma" in corpus.columns:
            return inputs.with_columns({"lemma": corpus.columns["lemma"]})
        return inputs

    def decode(self, inputs: Corpus, options: LemmatizerOptions) -> Answers:
        lemmas = Choices(self, inputs).lemmas(self.homographs.weights, self.scripts.weights)
        if kept := inputs.columns.get("lemma"):
            rows = np.arange(inputs.n_rows) + inputs.n_rows * kept.matches(BLANK.__eq__)
            lemmas = Column.join([kept, lemmas]).take(rows)
        return {"lemma": lemmas}

    def evaluate(self, gold: Corpus, options: LemmatizerOptions) -> Evaluation:
        expected, forms = gold_lemmas(gold, "score"), self.schema.select(gold).columns["form"]
        is_seen = forms.matches(set(self.seen("form")).__contains__)
        return score_lemmas(gold, expected, self.predict(gold)["lemma"], ~is_seen)

    def seen(self, name: str) -> Collection[str]:
        if name == "form":
            return self.lexicon.forms.strings
        place = self.schema.inputs.index(name) - 1
        return {tags.split("\t")[place] for tags in self.lexicon.tags.strings}

    def describe(self) -> dict[str, Any]:
        read, n_words = list(self.schema.inputs), len(self.lexicon.forms.strings)
        n_edits = len(self.edits.edits)
        summary = f"{n_words:,} words, {n_edits:,} edits, reads {', '.join(read).upper()}"
        return {"summary": summary, "use": read, "words": n_words, "edits": n_edits}

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "lexicon": self.lexicon.state(),
            "edits": list(map(list, self.edits.edits)),
            "homographs": self.homographs.state(),
            "scripts": self.scripts.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema = Schema.from_state(state["schema"], Unit.SENTENCE)
        use, lexicon = schema.inputs[1:], LemmaLexicon.from_state(state["lexicon"])
        require(schema.word == "form" and schema.targets == ("lemma",))
        require(use == tuple(name for name in TAG_COLUMNS if name in use))
        require(all(tags.count("\t") >= len(use) - 1 for tags in lexicon.tags.strings))
        edits = [Edit(*edit) for edit in state["edits"]]
        stored_strings([text for edit in edits for text in edit[:4]])
        require(edits[: len(IDENTITIES)] == IDENTITIES)
        require(all(type(e.is_whole) is bool and not (e.is_whole and e.cut_prefix) for e in edits))
        return cls(
            schema,
            lexicon,
            Edits(edits),
            Chooser.from_state(state["homographs"], len(HOMOGRAPH_TEMPLATES)),
            Chooser.from_state(state["scripts"], len(SCRIPT_TEMPLATES)),
        )


class Choices:
    """All that lemmatising a corpus leaves to the weights. An unseen word is worked out once."""

    def __init__(self, model: LemmatizerModel, inputs: Corpus) -> None:
        words, lexicon = TaggedWords.of(inputs), model.lexicon
        starts, counts = lexicon.look_up(words)
        has_rivals, unseen = counts > 1, words.take(counts == 0)
        rows, places = distinct(unseen["form"], unseen["tags"], unseen["is_first"])
        self._certain = lexicon.rivals.take(starts[counts == 1]).compact()
        self._candidates: tuple[Homographs, Scripts] = (
            Homographs(words.take(has_rivals), starts[has_rivals], counts[has_rivals], lexicon),
            Scripts(unseen.take(rows), model.edits, lexicon),
        )
        homographs, scripts = self._candidates
        self._problems = (
            model.homographs.problem(homographs.words, homographs.offsets, homographs.codes),
            model.scripts.problem(scripts.words, scripts.offsets, scripts.codes),
        )
        # Each word's place among the certain lemmas, the homographs' and the scripts', end to end.
        self._places = np.cumsum(counts == 1) - 1
        self._places[has_rivals] = len(self._certain.ids) + np.arange(len(homographs.words))
        self._places[counts == 0] = len(words) - len(unseen) + places

    def lemmas(self, homograph_weights: Floats, script_weights: Floats) -> Column:
        homographs, scripts = self._candidates
        parts = [
            self._certain,
            homographs.spelled(self._problems[0].choose(homograph_weights)),
            scripts.spelled(self._problems[1].choose(script_weights)),
        ]
        return Column.join(parts).take(self._places)


MODEL = LemmatizerModel
