"""A dependency parser: a finder of heads, and then a labeller of arcs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Doubles, Ids
from slpy.base.errors import DataError, UsageError
from slpy.base.state import State, require, stored_strings
from slpy.base.wording import flag
from slpy.data.checks import check_lengths, checked_heads
from slpy.data.column import BLANK, Column
from slpy.data.confidence import Confidences
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Unit
from slpy.data.schema import Schema
from slpy.tasks.base import Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.parsing.bilinear import Bilinear
from slpy.tasks.parsing.given import given_heads
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.marginals import joined
from slpy.tasks.parsing.metrics import attachment_scores
from slpy.tasks.parsing.options import USABLE, ParserOptions
from slpy.tasks.parsing.relations import Labeller
from slpy.tasks.parsing.sentences import Sentences

TAGS = ("upos", "xpos")
TREE = ("head", "deprel")


@dataclass(eq=False, repr=False)
class ParserModel(Model[ParserOptions]):
    """Gives each word a head, and a relation if the training data had any."""

    schema: Schema
    # For each tag column that it reads, the tags of the training data.
    tags: dict[str, list[str]]
    finder: HeadFinder
    labeller: Labeller | None
    # If the schema has embeddings.
    bilinear: Bilinear | None

    @property
    def options(self) -> dict[str, Any]:
        """Those that it was trained with."""
        finder = self.finder
        return {
            "use": self.schema.inputs[1:],
            "order": finder.order,
            "projective": finder.projective,
        }

    def inputs_of(self, corpus: Corpus, options: ParserOptions) -> Corpus:
        """With `keep_labels`, the corpus's heads and relations come too."""
        inputs = super().inputs_of(corpus, options)
        check_lengths(inputs, limits.PARSED_SENTENCE_TOKENS)
        if not options.keep_labels:
            return inputs
        if "head" not in corpus.columns:
            raise DataError(
                f"{corpus.where(0)}: {flag('keep_labels', True)} needs HEAD, which is missing"
            )
        return inputs.with_columns({n: corpus.columns[n] for n in TREE if n in corpus.columns})

    def read(self, inputs: Corpus) -> Sentences:
        return self.bilinear.read(inputs) if self.bilinear else Sentences(inputs)

    def decode(self, inputs: Corpus, options: ParserOptions) -> Answers:
        words = self.read(inputs)
        return self._answers(words, self.finder.heads(words, self._given_heads(inputs)))

    def decode_with_confidence(
        self, inputs: Corpus, options: ParserOptions
    ) -> tuple[Answers, Confidences]:
        """A relation's confidence is that of the labelled arc, which is what LAS counts."""
        words = self.read(inputs)
        trees = self.finder.scored_trees(words, self._given_heads(inputs))
        heads, of_heads = joined(trees, self.finder.calibration)
        answers = self._answers(words, heads)
        if not self.labeller:
            return answers, {"head": of_heads}
        labels = answers["deprel"].ids_in(self.labeller.labels)
        of_labels = self._relation_marginals(self.labeller, words, heads)[
            np.arange(len(heads)), labels
        ]
        of_labels[labels < 0] = 1  # it was given
        return answers, {"head": of_heads, "deprel": of_heads * of_labels}

    def marginals(
        self, corpus: Corpus, target: str, options: ParserOptions
    ) -> list[dict[Any, float]]:
        """For each word, the probabilities of its heads, or of its relations to its best head."""
        if target not in self.answer_names:
            raise UsageError(f"target must be one of this model's: {', '.join(self.answer_names)}")
        if not corpus.n_rows:
            return []
        words = self.read(inputs := self.inputs_of(corpus, options))
        given = self._given_heads(inputs)
        if target == "head" or not self.labeller:
            trees = self.finder.scored_trees(words, given)
            rows = (row for tree in trees for row in tree.marginals(self.finder.calibration))
            return [dict(enumerate(row.tolist())) for row in rows]
        found = self._relation_marginals(self.labeller, words, self.finder.heads(words, given))
        return [dict(zip(self.labeller.labels, row, strict=True)) for row in found.tolist()]

    def _given_heads(self, inputs: Corpus) -> Ids | None:
        if "head" not in inputs.columns:
            return None
        return given_heads(inputs, self.labeller, self.finder.single_root)

    @staticmethod
    def _relation_marginals(labeller: Labeller, words: Sentences, heads: Ids) -> Doubles:
        given = words.corpus.filled("deprel")
        scores = labeller.scores(words, heads, given.ids_in(labeller.labels) if given else None)
        return labeller.calibration.probabilities(scores)

    def _answers(self, words: Sentences, heads: Ids) -> Answers:
        answers = {"head": Column(heads, list(map(str, range(heads.max() + 1))))}
        labeller, given = self.labeller, words.corpus.filled("deprel")
        if not labeller:
            return answers | ({"deprel": given} if given else {})
        found = labeller.relations(words, heads, given.ids_in(labeller.labels) if given else None)
        if given:  # some may be new to the model, or break its rules
            found = given.combine(found, lambda old, new: new if old == BLANK else old)
        return answers | {"deprel": found}

    def evaluate(self, gold: Corpus, options: ParserOptions) -> Evaluation:
        expected, answers = checked_heads(gold, partial=True), self.predict(gold)
        heads = answers["head"].ids
        scores = attachment_scores(gold, expected, heads, answers.get("deprel"), options)
        read = list(self.schema.inputs)
        return replace(
            scores,
            figures={**scores, "columns": read},
            text=f"The parser read the gold file's {', '.join(read).upper()}.\n\n{scores.text}",
        )

    def seen(self, name: str) -> Collection[str]:
        return self.tags.get(name, ())

    def describe(self) -> dict[str, Any]:
        finder, relations = self.finder, sorted(self.labeller.labels) if self.labeller else []
        read = list(self.schema.inputs)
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
            "schema": self.schema.state(),
            "tags": self.tags,
            "heads": self.finder.state(),
            "relations": self.labeller and self.labeller.state(),
            "bilinear": self.bilinear and self.bilinear.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema, relations = Schema.from_state(state["schema"], Unit.SENTENCE), state["relations"]
        use = schema.inputs[1:]
        require(schema.word == "form" and set(use) <= set(USABLE))
        bilinear = Bilinear.from_state(state["bilinear"], schema.embeddings)
        n_dense = len(bilinear.features) if bilinear else 0
        return cls(
            schema,
            {name: stored_strings(state["tags"][name]) for name in TAGS if name in use},
            HeadFinder.from_state(state["heads"], use),
            None if relations is None else Labeller.from_state(relations, use, n_dense),
            bilinear,
        )


MODEL = ParserModel
