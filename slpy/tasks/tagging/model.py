"""A tagger: one set of features, and a chain for each target column."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.errors import DataError, UsageError
from slpy.base.state import FilePath, State, require
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items
from slpy.features.window import WindowFeatures
from slpy.tasks.base import Answers, Candidate, Model, TrainingData
from slpy.tasks.metrics import Evaluation
from slpy.tasks.tagging import columns
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.input_checks import (
    check_columns,
    check_vectors,
    warn_if_text,
    warn_if_untokenised,
)
from slpy.tasks.tagging.labelling import best_labels, label
from slpy.tasks.tagging.metrics import score_tags
from slpy.tasks.tagging.pairing import pair_columns, pair_files
from slpy.tasks.tagging.scores import TokenScores

if TYPE_CHECKING:
    from slpy.learn.trainer import Trainer


class TaggerModel(Model):
    def __init__(
        self,
        features: WindowFeatures | NamedFeatures,
        chains: dict[str, Chain],
        has_transitions: bool = True,
    ) -> None:
        self.features = features
        self.chains = chains
        self.has_transitions = has_transitions
        self._thread = threading.local()

    @classmethod
    def fit(
        cls,
        data: TrainingData,
        trainer: "Trainer",
        init: Self | None,
        target: Sequence[str] | None = None,
        use: Sequence[str] | None = None,
        templates: FilePath | None = None,
        no_scale: bool = False,
    ) -> Self:
        from slpy.tasks.tagging import training

        choices = training.Choices(target, use, templates)
        if init is None:
            start = training.untrained(cls, data.corpus, choices)
        else:
            start = training.continued(init, data.corpus, choices)
        model = training.train(start, data, trainer, no_scale)
        return cls(model.features, model.chains, model.has_transitions)

    @property
    def input_columns(self) -> list[str]:
        return list(self.features.columns) if isinstance(self.features, WindowFeatures) else []

    def serves(self, task: str) -> bool:
        """An estimator is not told which of the two commands it trains for."""
        return task == self.task or (self.format == "python" and task in ("pos", "seq"))

    @property
    def named_columns(self) -> tuple[str, ...]:
        return tuple(self.input_columns)

    def closest_target(self, labels: Sequence[str]) -> str:
        known = {name: Column.verbatim(chain.labels) for name, chain in self.chains.items()}
        return columns.most_alike(labels, known)

    def check_input(self, corpus: Corpus) -> None:
        self._check_kind(corpus)
        if isinstance(self.features, NamedFeatures):
            check_vectors(self.features, self.chains, corpus)
        else:
            check_columns(self.features, corpus)
            warn_if_text(self.features, self.chains, corpus)
            warn_if_untokenised(self.features, corpus)

    def items(self, corpus: Corpus) -> Items:
        self._check_kind(corpus)
        if isinstance(self.features, WindowFeatures):
            return self.features.items(corpus)
        assert corpus.vectors
        return self.features.items(corpus.vectors)

    def predict(self, corpus: Corpus, keep_labels: bool = False) -> Answers:
        if not corpus.n_rows:
            return {name: Column(np.empty(0, np.int32), []) for name in self.chains}
        emissions, given = self._emissions(corpus), self._given(corpus) if keep_labels else {}
        return {
            name: label(chain, corpus, emissions[name], given.get(name))
            for name, chain in self.chains.items()
        }

    def candidates(
        self,
        corpus: Corpus,
        count: int,
        keep_labels: bool = False,
        target: Sequence[str] | None = None,
    ) -> list[list[Candidate]]:
        """Of one target: the first, unless another is named."""
        name, *others = map(str.lower, target or list(self.chains)[:1])
        if others or name not in self.chains:
            raise UsageError(f"--target must be one of this model's: {', '.join(self.chains)}")
        if not corpus.n_rows:
            return []
        given = self._given(corpus).get(name) if keep_labels else None
        return best_labels(self.chains[name], corpus, self._emissions(corpus)[name], given, count)

    def evaluate(self, gold: Corpus, target: Sequence[str] | None = None) -> Evaluation:
        gold.check_not_empty("score")
        self.check_input(gold)
        own = [n for n in self.chains if n != "label" and n in gold.columns]
        own = [name for name in own if gold.columns[name].is_filled()]
        targets = columns.choose_targets(gold, target or own, self.task)
        if read := [name for name in targets if name in self.input_columns]:
            raise DataError(f"{gold.where(0)}: column {read[0]} is the model's input, not a label")
        by_name = gold.format == self.format == "conllu"
        answers = self.predict(gold)
        pairs = pair_columns(gold, targets, answers, by_name, "the model makes", bool(target))
        if isinstance(self.features, NamedFeatures):
            return score_tags(pairs, gold.offsets)
        return score_tags(pairs, gold.offsets, self.features.is_unseen(gold))

    @classmethod
    def compare(
        cls, gold: Corpus, predicted: Corpus, target: Sequence[str] | None = None
    ) -> Evaluation:
        return score_tags(pair_files(gold, predicted, target, cls.task), gold.offsets)

    @classmethod
    def predicted_format(cls, gold: Corpus) -> str:
        if gold.vectors:
            return "columns"
        is_kept = columns.is_numbered(gold) or gold.format in ("slash", "two-line")
        return gold.format if is_kept else "conllu"

    def without_unused_features(self) -> Self:
        kept = np.logical_or.reduce([chain.emissions.is_used() for chain in self.chains.values()])
        chains = {name: chain.without_unused(kept) for name, chain in self.chains.items()}
        return type(self)(self.features.take(kept), chains, self.has_transitions)

    def describe(self) -> dict[str, Any]:
        targets = {
            name: {
                "labels": chain.labels,
                "scheme": chain.scheme,
                "weights": len(chain.emissions.values) + len(chain.transitions.values),
            }
            for name, chain in self.chains.items()
        }
        learned = ", ".join(
            f"{columns.spoken(name)} ({_label_set(chain)})" for name, chain in self.chains.items()
        )
        source = ", ".join(map(columns.spoken, self.input_columns)) or "the input's own features"
        summary = f"predicts {learned} from {source}, with {len(self.features):,} features"
        counts = {"use": self.input_columns, "features": len(self.features)}
        return {"summary": summary, **counts, "targets": targets}

    def top_features(self, count: int) -> dict[str, dict[str, list[tuple[str, float]]]]:
        return {
            name: chain.emissions.strongest(count, chain.labels, self.features.name)
            for name, chain in self.chains.items()
        }

    def state(self) -> State:
        return {
            "window" if self.input_columns else "named": self.features.state(),
            "chains": [{"target": name, **chain.state()} for name, chain in self.chains.items()],
            "has_transitions": self.has_transitions,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        features: WindowFeatures | NamedFeatures
        if "window" in state:
            features = WindowFeatures.from_state(state["window"])
        else:
            features = NamedFeatures.from_state(state["named"])
        chains = {part["target"]: Chain.from_state(part, len(features)) for part in state["chains"]}
        require(chains and all(isinstance(name, str) for name in chains))
        return cls(features, chains, bool(state["has_transitions"]))

    def _check_kind(self, corpus: Corpus) -> None:
        kinds = ["text", "feature vectors"]
        if (has_vectors := corpus.vectors is not None) != isinstance(self.features, NamedFeatures):
            raise DataError(
                f"{corpus.where(0)}: this is {kinds[has_vectors]}, but the model was trained on"
                f" {kinds[not has_vectors]}"
            )

    def _emissions(self, corpus: Corpus) -> dict[str, Emissions]:
        if isinstance(self.features, NamedFeatures):
            items = self.items(corpus)
            return {name: chain.bind(items) for name, chain in self.chains.items()}
        self._check_kind(corpus)
        if not hasattr(self._thread, "scores"):
            self._thread.scores = TokenScores(self.features, self.chains)
        scores: TokenScores = self._thread.scores
        return scores.emissions(corpus)

    def _given(self, corpus: Corpus) -> dict[str, Column]:
        """The input's labels, for those targets that it has any for."""
        found = [n for n in corpus.columns if n not in (*self.input_columns, *columns.WORD_COLUMNS)]
        if len(found) == 1:  # outside CoNLL-U, the tags say more than the column's name
            column = corpus.columns[found[0]]

            def fit(name: str) -> tuple[int, bool]:
                return len({*column.strings} & {*self.chains[name].labels}), name == found[0]

            return {max(self.chains, key=fit): column}
        if given := {name: corpus.columns[name] for name in self.chains if name in found}:
            return given
        raise DataError(
            f"{corpus.where(0)}: --keep-labels needs column {next(iter(self.chains))},"
            " which is missing"
        )


def _label_set(chain: Chain) -> str:
    count = len(chain.labels)
    return f"{count:,} label{'s' * (count != 1)}" + (f", {chain.scheme}" if chain.scheme else "")


class PosModel(TaggerModel):
    task = "pos"


class SeqModel(TaggerModel):
    task = "seq"

    @classmethod
    def compare_columns(cls, corpus: Corpus) -> Evaluation:
        """conlleval's layout: the last two columns are gold and predicted."""
        corpus.check_not_empty("score")
        if not columns.is_numbered(corpus) or len(corpus.columns) < 2:
            raise DataError(
                f"{corpus.where(0)}: a single file must be in columns, the last two of them gold"
                " and predicted; or give a file of predictions, or -m"
            )
        gold, predicted = list(corpus.columns)[-2:]
        answers = {predicted: corpus.columns[predicted]}
        return score_tags(pair_columns(corpus, [gold], answers, False, "", True), corpus.offsets)
