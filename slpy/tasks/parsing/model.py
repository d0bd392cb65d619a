"""A dependency parser: a finder of heads, and then a labeller of arcs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

from slpy.base import limits
from slpy.base.state import State, require, stored_strings
from slpy.data.checks import check_lengths, checked_heads, whole_numbers
from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Unit
from slpy.data.schema import Schema
from slpy.features.attributes import Words
from slpy.tasks.base import Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.metrics import attachment_scores
from slpy.tasks.parsing.options import USABLE, ParserOptions
from slpy.tasks.parsing.relations import Labeller

TAGS = ("upos", "xpos")


@dataclass(eq=False, repr=False)
class ParserModel(Model[ParserOptions]):
    """Gives each word a head, and a relation if the training data had any."""

    schema: Schema
    # For each tag column that it reads, the tags of the training data.
    tags: dict[str, list[str]]
    finder: HeadFinder
    labeller: Labeller | None

    @property
    def options(self) -> dict[str, Any]:
        """Those that it was trained with."""
        finder = self.finder
        return {
            "use": self.schema.inputs[1:],
            "order": finder.order,
            "projective": finder.projective,
        }

    def decode(self, inputs: Corpus, options: ParserOptions) -> Answers:
        check_lengths(inputs, limits.PARSED_SENTENCE_TOKENS)
        words = Words(inputs)
        heads = self.finder.heads(words)
        answers = {"head": Column(heads, list(map(str, range(heads.max() + 1))))}
        return answers | (
            {"deprel": self.labeller.relations(words, heads)} if self.labeller else {}
        )

    def evaluate(self, gold: Corpus, options: ParserOptions) -> Evaluation:
        expected, answers = checked_heads(gold), self.predict(gold)
        has_head = whole_numbers(answers["head"]) == expected
        scores = attachment_scores(gold, has_head, answers.get("deprel"), options)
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
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema, relations = Schema.from_state(state["schema"], Unit.SENTENCE), state["relations"]
        use = schema.inputs[1:]
        require(schema.word == "form" and set(use) <= set(USABLE))
        return cls(
            schema,
            {name: stored_strings(state["tags"][name]) for name in TAGS if name in use},
            HeadFinder.from_state(state["heads"], use),
            None if relations is None else Labeller.from_state(relations, use),
        )


MODEL = ParserModel
