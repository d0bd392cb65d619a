"""One target column's labels and weights: how they are learned, and how they label tokens."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from slpy._ext.decode.viterbi import Viterbi
from slpy._ext.features.emission import Emissions
from slpy._ext.problems.chain import ChainProblem
from slpy._ext.problems.labelling import label_sentences
from slpy.base import limits
from slpy.base.arrays import Floats, Ids, Mask, Offsets, offsets_of
from slpy.base.errors import DataError
from slpy.base.state import State, require, stored_strings
from slpy.data import spans
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.layout import FULL_ROW_LABELS, Layout
from slpy.features.weights import Items, Weights, compacted
from slpy.tasks.tagging.nbest import best_paths

# Among very many labels, one that was followed by this share of them may be followed by any.
FULL_TRANSITION_SHARE = 1 / 8
# Among more labels, small weights matter: without them, Latin FEATS lost a point on its dev file.
COMPACTED_LABELS = 512

# For each label, features by name with their weights.
Strongest = dict[str, list[tuple[str, float]]]


@dataclass(frozen=True)
class Chain:
    """A first-order chain: a labelling scores the sum of its emissions and its transitions.

    It has one column and one block of emissions, where a JointChain has several.
    """

    labels: list[str]
    # [feature, label]
    emissions: Weights
    # [previous label, label], with a last row for the start.
    transitions: Weights
    # The span scheme that predictions keep to.
    scheme: str | None = None

    @classmethod
    def empty(cls) -> Self:
        return cls([], Weights.zero(0, 0), Weights.zero(1, 0))

    def widened(self, gold: Column, offsets: Offsets, n_features: int) -> Self:
        """The same chain among more features and with the data's new labels, commonest first."""
        counts = np.bincount(gold.ids, minlength=len(gold.strings))
        by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        labels = list(dict.fromkeys([*self.labels, *(gold.strings[k] for k in by_count)]))
        rows = np.append(np.arange(len(self.labels)), len(labels))
        return type(self)(
            labels,
            self.emissions.widened(np.arange(self.emissions.n_features), n_features, len(labels)),
            self.transitions.widened(rows, len(labels) + 1, len(labels)),
            spans.find_scheme(labels, gold.ids_in(labels), offsets, self.scheme),
        )

    @property
    def label_sets(self) -> list[list[str]]:
        return [self.labels]

    @property
    def n_labels(self) -> int:
        return len(self.labels)

    def column(self, column: int) -> Self:
        return self

    def strongest(
        self, column: int, count: int, name_of: Callable[[int], str], sign: int
    ) -> Strongest:
        return self.emissions.strongest(count, self.labels, name_of, sign)

    def is_used(self) -> Mask:
        return self.emissions.is_used()

    def without_unused(self, kept: Mask) -> Self:
        return replace(self, emissions=self.emissions.without_unused(kept))

    @cached_property
    def layout(self) -> Layout:
        return Layout.for_prediction(self.emissions)

    @cached_property
    def w(self) -> Floats:
        """The emission weights, laid out for `layout`."""
        return self.layout.vector(self.emissions)

    def blocks(self) -> list[tuple[Layout, Floats]]:
        return [(self.layout, self.w)]

    def predict(
        self, blocks: Sequence[Emissions], offsets: Offsets, fixed: Ids | None = None
    ) -> Ids:
        """[token, column]: the best labels. Where `fixed` is not -1, it is the only one allowed."""
        flat = None if fixed is None else fixed.reshape(-1)
        return label_sentences(blocks[0], self.w, offsets, self.decoder(), flat)[:, None]

    def best(
        self,
        blocks: Sequence[Emissions],
        offsets: Offsets,
        column: int,
        count: int,
        fixed: Ids | None,
        is_held: Mask,
    ) -> Iterator[list[tuple[Ids, float]]]:
        """Each sentence's best label sequences with their scores. Held tokens do not vary."""
        if fixed is not None:
            fixed = np.where(is_held[:, None], self.predict(blocks, offsets, fixed), -1)
        viterbi = self.viterbi()
        matrix = viterbi.set_transitions(self.transitions.values)
        for start, stop in pairwise(offsets.tolist()):
            scores = blocks[0].scores(self.w, start, stop)
            if fixed is not None:
                wanted = fixed[start:stop]
                scores[(wanted >= 0) & (wanted != np.arange(len(self.labels)))] = -np.inf
            yield best_paths(viterbi, matrix, scores, count)

    def decoder(self) -> Viterbi:
        """This thread's Viterbi, with the transitions' scores. Threads may share a model."""
        if not hasattr(self._thread, "viterbi"):
            viterbi = self.viterbi()
            viterbi.set_transitions(self.transitions.values)
            self._thread.viterbi = viterbi
        decoder: Viterbi = self._thread.viterbi
        return decoder

    def viterbi(self) -> Viterbi:
        """A new one, with no scores yet."""
        return Viterbi(self.transitions.offsets, self.transitions.labels, self._penalties)

    def state(self) -> State:
        weights = {"emissions": self.emissions.state(), "transitions": self.transitions.state()}
        return {"labels": self.labels, "scheme": self.scheme, **weights}

    @classmethod
    def from_state(cls, state: State, n_features: int) -> Self:
        labels = stored_strings(state["labels"])
        require(0 < len(labels) <= limits.TAGS and state["scheme"] in (None, *spans.SCHEMES))
        emissions = Weights.from_state(state["emissions"], n_features, len(labels))
        transitions = stored_transitions(state["transitions"], len(labels))
        return cls(labels, emissions, transitions, state["scheme"])

    @cached_property
    def _penalties(self) -> Floats | None:
        return spans.penalties(self.labels, self.scheme)

    @cached_property
    def _thread(self) -> threading.local:
        return threading.local()


class ChainTraining:
    """A chain's problem for the solvers, and the way back from their flat weights."""

    def __init__(
        self,
        start: Chain,
        items: Items,
        offsets: Offsets,
        gold: Ids,
        rare_below: int,
        has_transitions: bool,
    ) -> None:
        if has_transitions:
            start = replace(start, transitions=with_room(start.transitions, gold, offsets))
        self.start = start
        # A user's own features may have any scale, so a weight's size says little.
        self._is_compacted = items.values is None and len(start.labels) <= COMPACTED_LABELS
        self.layout = Layout.for_training(items, gold, start.emissions, rare_below)
        # The scheme is left out: learning to avoid its faults gave better spans than barring them.
        transitions = start.transitions.offsets, start.transitions.labels
        self.problem = ChainProblem(self.layout.bind(items), offsets, gold, transitions)

    def prior(self) -> Floats:
        emissions = self.layout.vector(self.start.emissions)[: self.layout.size]
        return np.concatenate([emissions, self.start.transitions.values, np.zeros(1, np.float32)])

    def labeller(self, items: Items, offsets: Offsets) -> Callable[[Floats], Ids]:
        """Labels other sentences, [token, column], under any weights."""
        emissions, viterbi = self.layout.bind(items), self.start.viterbi()

        def label(w: Floats) -> Ids:
            viterbi.set_transitions(w[self.layout.size : -1])
            return label_sentences(emissions, self._as_saved(w), offsets, viterbi)[:, None]

        return label

    def chain(self, w: Floats) -> Chain:
        transitions = replace(self.start.transitions, values=w[self.layout.size : -1].copy())
        emissions = self.layout.weights(w)
        if self._is_compacted:
            emissions = emissions.compacted()
        return replace(self.start, emissions=emissions, transitions=transitions)

    def _as_saved(self, w: Floats) -> Floats:
        """The emission weights as the model will have them, so that a dev score is the model's."""
        return compacted(w[: self.layout.size]) if self._is_compacted and self.layout.size else w


def check_lattice(corpus: Corpus, n_labels: int) -> None:
    lengths = np.diff(corpus.offsets)
    if lengths.max(initial=0) * n_labels > limits.LATTICE_CELLS:
        raise DataError(
            f"{corpus.where(int(corpus.offsets[lengths.argmax()]))}: with {n_labels:,} labels, the"
            f" limit is {limits.LATTICE_CELLS // n_labels:,} tokens a sentence; split the text"
        )


def stored_transitions(state: State, n_labels: int) -> Weights:
    transitions = Weights.from_state(state, n_labels + 1, n_labels)
    require(n_labels <= limits.TAGS and (np.diff(_cells(transitions)) > 0).all())
    return transitions


def _cells(transitions: Weights) -> Offsets:
    """Each weight's place in the flattened matrix."""
    rows = np.repeat(np.arange(transitions.n_features), np.diff(transitions.offsets))
    return rows * transitions.n_labels + transitions.labels


def with_room(old: Weights, gold: Ids, offsets: Offsets) -> Weights:
    """Every transition gets a weight; among very many labels, only those that were seen."""
    n_labels = old.n_labels
    listed = np.full((n_labels + 1, n_labels), n_labels <= FULL_ROW_LABELS)
    listed[spans.labels_before(gold, offsets, n_labels), gold] = True
    listed.flat[_cells(old)] = True
    listed[listed.sum(axis=1) > FULL_TRANSITION_SHARE * n_labels] = True
    cells = np.flatnonzero(listed)
    values = np.zeros(len(cells), np.float32)
    values[np.searchsorted(cells, _cells(old))] = old.values
    labels = (cells % n_labels).astype(np.uint16)
    return Weights(n_labels, offsets_of(listed.sum(axis=1)), labels, values)
