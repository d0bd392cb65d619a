"""A tokeniser: from passages to atoms, tokens, sentences and words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from slpy.base.state import State
from slpy.base.wording import counted
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Naming, Unit
from slpy.data.passages import as_text
from slpy.data.schema import Schema, as_unit
from slpy.data.tokens import sentence_corpus
from slpy.tasks.base import Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.tokenising.atoms import Atomiser
from slpy.tasks.tokenising.boundaries import SentenceEnds, TokenEnds
from slpy.tasks.tokenising.multiword import Splitter
from slpy.tasks.tokenising.options import TokeniserOptions
from slpy.tasks.tokenising.pieces import Pieces


@dataclass(eq=False, repr=False)
class TokeniserModel(Model[TokeniserOptions]):
    """Turns raw text into sentences of words. Sentences are tokenised afresh from their text."""

    atomiser: Atomiser
    tokens: TokenEnds
    sentences: SentenceEnds
    splitter: Splitter

    schema = Schema(Unit.TEXT, Naming.CONLLU, ("text",), ("form",))
    keeps_tokens = False

    @classmethod
    def untrained(cls) -> Self:
        stages = TokenEnds.untrained(), SentenceEnds.untrained(), Splitter.untrained()
        return cls(Atomiser(), *stages)

    def annotate(self, corpus: Corpus, options: TokeniserOptions | None = None) -> Corpus:
        text = as_text(as_unit(corpus, Unit.TEXT))
        atoms = self.atomiser.atoms(text.surface)
        is_end = self.tokens.find(atoms)
        tokens = Pieces.of(text.surface, atoms.starts[np.roll(is_end, 1)], atoms.ends[is_end])
        is_last, words = self.sentences.find(tokens), self.splitter.words(tokens)
        return sentence_corpus(text, tokens.starts, tokens.ends, is_last, words)

    def decode(self, inputs: Corpus, options: TokeniserOptions) -> Answers:
        raise TypeError("a tokeniser makes new rows, so it has no answer for each; call annotate")

    def evaluate(self, gold: Corpus, options: TokeniserOptions) -> Evaluation:
        from slpy.tasks.tokenising.metrics import compare

        return compare(gold, self.annotate(gold), options)

    def describe(self) -> dict[str, Any]:
        stages = self.tokens, self.sentences, self.splitter
        features, rules = sum(len(stage.scorer.keys) for stage in stages), len(self.splitter.rules)
        return {
            "summary": f"finds sentences and tokens with {counted(features, 'feature')}, and has"
            f" {counted(rules, 'rule')} for multiword tokens",
            "features": features,
            "multiword_rules": rules,
            "scripts_without_spaces": sorted(self.atomiser.scripts),
        }

    def state(self) -> State:
        return {
            "atoms": self.atomiser.state(),
            "tokens": self.tokens.state(),
            "sentences": self.sentences.state(),
            "words": self.splitter.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            Atomiser.from_state(state["atoms"]),
            TokenEnds.from_state(state["tokens"]),
            SentenceEnds.from_state(state["sentences"]),
            Splitter.from_state(state["words"]),
        )


MODEL = TokeniserModel
