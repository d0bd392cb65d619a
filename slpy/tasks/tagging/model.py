"""A tagger: one set of features, and chains over its target columns."""

import threading
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Doubles
from slpy.base.errors import DataError, UsageError
from slpy.base.state import State, require
from slpy.base.wording import counted, flag
from slpy.data.column import Column
from slpy.data.confidence import Confidences
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import LABEL, Unit
from slpy.data.labels import match_labels
from slpy.data.misc import column_name
from slpy.data.schema import Schema
from slpy.data.unknown_tags import with_unknowns
from slpy.features.dense import DenseFeatures, with_dense
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items
from slpy.features.window import WindowFeatures
from slpy.tasks.base import Candidate, Model
from slpy.tasks.metrics import Evaluation
from slpy.tasks.stored import NamedWeights
from slpy.tasks.tagging import sentences
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.columns import choose_targets
from slpy.tasks.tagging.joint_chain import Chains, Group, JointChain, bound
from slpy.tasks.tagging.labelling import Labelling
from slpy.tasks.tagging.metrics import pair_columns, score_tags
from slpy.tasks.tagging.options import TaggerOptions
from slpy.tasks.tagging.scores import TokenScores


class TaggerModel(Model[TaggerOptions]):
    """Labels each token, for `pos` and `seq` alike."""

    # Whether Python gave the labels as integers, and so gets them back as such.
    has_integer_labels = False

    def __init__(
        self,
        schema: Schema,
        features: WindowFeatures | NamedFeatures,
        chains: Chains,
        has_transitions: bool = True,
        dense: DenseFeatures | None = None,
    ) -> None:
        self.schema, self.features, self.chains = schema, features, chains
        self.has_transitions, self.dense = has_transitions, dense
        self._thread = threading.local()
        self._seen: dict[str, frozenset[str]] = {}

    def serves(self, task: str) -> bool:
        """Lists of words in Python do not say which of the two commands they are for."""
        return task == self.task or (self.format == "python" and task in ("pos", "seq"))

    def inputs_of(self, corpus: Corpus, options: TaggerOptions) -> Corpus:
        """With `keep_labels`, the labels that the corpus has come too, named as their targets."""
        inputs = super().inputs_of(corpus, options)
        if not options.keep_labels:
            return inputs
        found = self.schema.label_columns(corpus)
        if not (targets := match_labels(found, self.label_sets, by_name=len(found) > 1)):
            raise DataError(
                f"{corpus.where(0)}: {flag('keep_labels', True)} needs column"
                f" {self.schema.targets[0]}, which is missing"
            )
        kept = {target: with_unknowns(corpus, name, True) for name, target in targets.items()}
        return inputs.with_columns(kept)

    def decode(self, inputs: Corpus, options: TaggerOptions) -> Answers:
        answers: dict[str, Column] = {}
        for labelling in self._labellings(inputs).values():
            answers |= labelling.answers()
        return {name: answers[name] for name in self.schema.targets}

    def decode_with_confidence(
        self, inputs: Corpus, options: TaggerOptions
    ) -> tuple[Answers, Confidences]:
        """If several targets mark spans, the spans are the first one's."""
        answers: dict[str, Column] = {}
        confidences: dict[str, Doubles] = {}
        labellings = self._labellings(inputs)
        for columns in dict.fromkeys(columns for columns, _ in self._places.values()):
            found, sure = labellings[columns].answers_with_confidence()
            answers, confidences = answers | found, sure | confidences
        return {name: answers[name] for name in self.schema.targets}, confidences

    def marginals(self, corpus: Corpus, options: TaggerOptions) -> tuple[list[str], Doubles]:
        """One target's labels, and [token, label] probabilities. There must be a token."""
        name = self.chosen_target(options.target)
        labellings = self._labellings(self.inputs_of(corpus, options))
        return labellings[self._places[name][0]].marginals(name)

    def decode_nbest(
        self, inputs: Corpus, count: int, options: TaggerOptions
    ) -> list[list[Candidate]]:
        name = self.chosen_target(options.target)
        return self._labellings(inputs)[self._places[name][0]].best(name, count)

    def label_lists(self, lists: list[Any], target: str) -> list[list[str]] | None:
        """A quick way for sentences that are plain lists; None if they need a corpus."""
        if self.dense:
            return None
        labellers = vars(self._thread).setdefault("labellers", {})
        if target not in labellers:
            if isinstance(self.features, NamedFeatures):
                labellers[target] = sentences.for_features(self.features, self.chain_of(target))
            elif self.schema.inputs in (("form",), ("1",)) and self.features.reads_one_column:
                labellers[target] = sentences.for_words(self._scores(self.features), target)
            else:
                return None
        labeller: sentences.ListLabeller = labellers[target]
        return labeller(lists)

    def chosen_target(self, given: Sequence[str] | None) -> str:
        """The first, unless another is named."""
        name, *others = map(column_name, given or self.schema.targets[:1])
        if others or name not in self.schema.targets:
            raise UsageError(
                f"{flag('target')} must be one of this model's: {', '.join(self.schema.targets)}"
            )
        return name

    def evaluate(self, gold: Corpus, options: TaggerOptions) -> Evaluation:
        schema, inputs = self.schema, self.schema.select(gold)
        targets = choose_targets(gold, options, likely=schema.targets_in(gold))
        if read := [name for name in targets if name not in schema.label_columns(gold)]:
            raise DataError(f"{gold.where(0)}: column {read[0]} is the model's input, not a label")
        by_name, answers = schema.shares_names_with(gold), self.predict(gold)
        partial = options.partial or self.parameters.get("partial")
        wanted = {name: with_unknowns(gold, name, partial) for name in targets}
        pairs = pair_columns(
            gold, wanted, answers, by_name, "the model makes", bool(options.target)
        )
        if schema.word is None:
            return score_tags(pairs, gold.offsets, strict=options.strict)
        is_seen = inputs.columns[schema.word].matches(self.seen(schema.word).__contains__)
        return score_tags(pairs, gold.offsets, ~is_seen, options.strict)

    def items(self, inputs: Corpus) -> Items:
        if isinstance(self.features, WindowFeatures):
            return with_dense(self.features.items(inputs), self.dense, inputs)
        assert inputs.vectors
        return with_dense(self.features.items(inputs.vectors), self.dense, inputs)

    def without_unused_features(self) -> Self:
        kept = np.logical_or.reduce([chain.is_used() for chain in self.chains.values()])
        chains = {name: chain.without_unused(kept) for name, chain in self.chains.items()}
        features = self.features.take(kept)
        return type(self)(self.schema, features, chains, self.has_transitions, self.dense)

    @property
    def label_sets(self) -> Mapping[str, Sequence[str]]:
        return {name: self.chains[key].label_sets[k] for name, (key, k) in self._places.items()}

    def chain_of(self, target: str) -> Chain:
        """Its own chain or, out of a joint one, the weights that it has to itself."""
        columns, column = self._places[target]
        return self.chains[columns].column(column)

    @property
    def feature_names(self) -> Collection[str]:
        return self.features.index if isinstance(self.features, NamedFeatures) else ()

    def seen(self, name: str) -> Collection[str]:
        if name not in self._seen and isinstance(self.features, WindowFeatures):
            was_seen = self.features.seen[self.schema.inputs.index(name)]
            self._seen[name] = frozenset(compress(self.features.strings, was_seen.tolist()))
        return self._seen.get(name, ())

    def describe(self) -> dict[str, Any]:
        chains = {name: self.chain_of(name) for name in self.schema.targets}
        targets = {
            name: {
                "labels": chain.labels,
                "scheme": chain.scheme,
                "weights": len(chain.emissions.values) + len(chain.transitions.values),
                "joint_with": [other for other in self._places[name][0] if other != name],
            }
            for name, chain in chains.items()
        }
        learned = ", ".join(f"{_spoken(n)} ({_label_set(c)})" for n, c in chains.items())
        source = ", ".join(map(_spoken, self.schema.inputs)) or "the input's own features"
        summary = f"predicts {learned} from {source}, with {len(self.features):,} features"
        counts = {"use": list(self.schema.inputs), "features": len(self.features)}
        if lexicons := getattr(self.features, "lexicons", ()):
            counts["lexicon_entries"] = [len(lexicon.entries) for lexicon in lexicons]
        return {"summary": summary, **counts, "targets": targets}

    def strongest(self, count: int, sign: int = 1) -> NamedWeights:
        return {
            name: self.chains[columns].strongest(column, count, self.features.name, sign)
            for name, (columns, column) in self._places.items()
        }

    def transitions(self, count: int, sign: int = 1) -> NamedWeights:
        return {
            name: self.chain_of(name).transitions.strongest(
                count, labels, [*labels, "<start>"].__getitem__, sign
            )
            for name, labels in self.label_sets.items()
        }

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "window" if self.schema.inputs else "named": self.features.state(),
            "groups": list(self.chains),
            "chains": [chain.state() for chain in self.chains.values()],
            "dense": self.dense and self.dense.state(),
            "has_transitions": self.has_transitions,
            "has_integer_labels": self.has_integer_labels,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        schema = Schema.from_state(state["schema"], Unit.SENTENCE)
        features: WindowFeatures | NamedFeatures
        if schema.inputs:
            features = WindowFeatures.from_state(state["window"])
            require(tuple(features.columns) == schema.inputs and schema.word)
        else:
            features = NamedFeatures.from_state(state["named"])
        groups = [tuple(columns) for columns in state["groups"]]
        require(all(groups) and sorted(sum(groups, ())) == sorted({*schema.targets}))
        dense = DenseFeatures.from_state(state["dense"], schema.embeddings)
        sizes = len(features), len(dense) if dense else 0
        chains: Chains = {
            columns: JointChain.from_state(part, columns, *sizes)
            if len(columns) > 1
            else Chain.from_state(part, *sizes)
            for columns, part in zip(groups, state["chains"], strict=True)
        }
        model = cls(schema, features, chains, bool(state["has_transitions"]), dense)
        model.has_integer_labels = state["has_integer_labels"] is True
        if model.has_integer_labels:
            require([int(label) for labels in model.label_sets.values() for label in labels])
        return model

    @property
    def _places(self) -> dict[str, tuple[Group, int]]:
        """For each target, its chain's columns and its position among them."""
        found = {name: (key, k) for key in self.chains for k, name in enumerate(key)}
        return {name: found[name] for name in self.schema.targets if name in found}

    def _labellings(self, inputs: Corpus) -> dict[Group, Labelling]:
        return {
            columns: Labelling(columns, self.chains[columns], inputs, blocks)
            for columns, blocks in self._emissions(inputs).items()
        }

    def _emissions(self, inputs: Corpus) -> dict[Group, list[Emissions]]:
        if isinstance(self.features, NamedFeatures):
            items = self.items(inputs)
            return {columns: bound(chain, items) for columns, chain in self.chains.items()}
        found = self._scores(self.features).emissions(inputs)
        if self.dense:
            values = self.dense.values(inputs)
            for first, *_ in found.values():
                first.bind_dense(values)
        return found

    def _scores(self, features: WindowFeatures) -> TokenScores:
        if not hasattr(self._thread, "scores"):
            self._thread.scores = TokenScores(features, self.chains)
        scores: TokenScores = self._thread.scores
        return scores


def _spoken(name: str) -> str:
    return f"column {name}" if name.isdigit() else name


def _label_set(chain: Chain) -> str:
    return counted(len(chain.labels), LABEL) + (f", {chain.scheme}" if chain.scheme else "")


MODEL = TaggerModel
