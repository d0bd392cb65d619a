"""One target column's labels and weights, and how they label tokens."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from slpy._ext.decode.forward_backward import ForwardBackward
from slpy._ext.decode.viterbi import Viterbi
from slpy._ext.features.emission import Emissions
from slpy._ext.problems.confidence import SpanSums, assess_sentences
from slpy._ext.problems.labelling import label_sentences
from slpy.base import limits
from slpy.base.arrays import Doubles, Floats, Ids, Mask, Offsets
from slpy.base.errors import DataError
from slpy.base.state import State, require, stored_strings
from slpy.data import spans
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.unknown_tags import known_part
from slpy.features.layout import Layout
from slpy.features.weights import Weights
from slpy.learn.calibration import Calibration
from slpy.tasks.tagging.nbest import best_paths

# For each label, features by name with their weights.
Strongest = dict[str, list[tuple[str, float]]]


class Assessment(NamedTuple):
    """A chain's answers, and how sure it is of them."""

    # [token, column]
    labels: Ids
    # For each column that was asked for, [token]: the probability of its label.
    confidences: list[Doubles]
    # [token]: that of the whole span in which it lies, if the labels mark spans.
    spans: Doubles | None = None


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
    # [column]
    calibrations: tuple[Calibration, ...] = (Calibration(),)
    # Whether only a token's best few labels share its probability.
    has_few_rivals: bool = False

    @classmethod
    def empty(cls) -> Self:
        return cls([], Weights.zero(0, 0), Weights.zero(1, 0))

    def widened(self, gold: Column, offsets: Offsets, n_features: int) -> Self:
        """The same chain among more features and with the data's new labels, commonest first."""
        known = known_part(gold)
        counts = np.bincount(known.ids, minlength=len(known.strings))
        by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        labels = list(dict.fromkeys([*self.labels, *(known.strings[k] for k in by_count)]))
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

    def assess(
        self,
        blocks: Sequence[Emissions],
        offsets: Offsets,
        fixed: Ids | None,
        scales: Mapping[int, float],
    ) -> Assessment:
        """What `predict` gives, where a labelling's probability goes by exp(scale * score)."""
        return self._assess(blocks[0], offsets, fixed, scales[0], None)

    def marginals(
        self, blocks: Sequence[Emissions], offsets: Offsets, column: int, fixed: Ids | None
    ) -> Doubles:
        """[token, label]: the probability of each."""
        found = np.empty((int(offsets[-1]), self.n_labels))
        self._assess(blocks[0], offsets, fixed, self.calibrations[0].scale, found)
        return found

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
        calibration = self.calibrations[0].state() | {"has_few_rivals": self.has_few_rivals}
        return {"labels": self.labels, "scheme": self.scheme, "calibration": calibration, **weights}

    @classmethod
    def from_state(cls, state: State, n_features: int, n_dense: int = 0) -> Self:
        labels = stored_strings(state["labels"])
        require(0 < len(labels) <= limits.TAGS and state["scheme"] in (None, *spans.SCHEMES))
        emissions = Weights.from_state(state["emissions"], n_features, len(labels), n_dense)
        transitions = stored_transitions(state["transitions"], len(labels))
        calibration = Calibration.from_state(state["calibration"])
        has_few_rivals = state["calibration"].get("has_few_rivals") is True
        return cls(labels, emissions, transitions, state["scheme"], (calibration,), has_few_rivals)

    def _assess(
        self,
        emissions: Emissions,
        offsets: Offsets,
        fixed: Ids | None,
        scale: float,
        marginals: Doubles | None,
    ) -> Assessment:
        chain = ForwardBackward(self.transitions.offsets, self.transitions.labels, self._penalties)
        chain.set_transitions(self.transitions.values, scale)
        flat = None if fixed is None else fixed.reshape(-1)
        span_sums = SpanSums(*self._span_tables) if self._span_tables else None
        sentences = emissions, self.w, offsets
        labels, of_labels, of_spans = assess_sentences(
            *sentences, self.decoder(), chain, flat, span_sums, marginals, self.has_few_rivals
        )
        return Assessment(labels[:, None], [of_labels], of_spans if span_sums else None)

    @cached_property
    def _span_tables(self) -> tuple[Ids, Mask] | None:
        if not (self.scheme or spans.mark_spans(self.labels)):
            return None
        table = spans.SpanLabels.of(self.labels)
        return table.types, table.continuations()

    @cached_property
    def _penalties(self) -> Floats | None:
        return spans.penalties(self.labels, self.scheme)

    @cached_property
    def _thread(self) -> threading.local:
        return threading.local()


def check_lattice(corpus: Corpus, n_labels: int, for_marginals: bool = False) -> None:
    """Marginals take about four times the memory of a search."""
    lengths = np.diff(corpus.offsets)
    longest = limits.LATTICE_CELLS // n_labels // (4 if for_marginals else 1)
    if lengths.max(initial=0) > longest:
        raise DataError(
            f"{corpus.where(int(corpus.offsets[lengths.argmax()]))}: with {n_labels:,} labels, the"
            f" limit is {longest:,} tokens a sentence; split the text"
        )


def stored_transitions(state: State, n_labels: int) -> Weights:
    transitions = Weights.from_state(state, n_labels + 1, n_labels)
    require(n_labels <= limits.TAGS and (np.diff(transition_cells(transitions)) > 0).all())
    return transitions


def transition_cells(transitions: Weights) -> Offsets:
    """Each weight's place in the flattened matrix."""
    rows = np.repeat(np.arange(transitions.n_features), np.diff(transitions.offsets))
    return rows * transitions.n_labels + transitions.labels
