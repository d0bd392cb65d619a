"""How a single column's chain is set up for the solvers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from slpy._ext.problems.chain import ChainProblem
from slpy._ext.problems.labelling import label_sentences
from slpy.base.arrays import Floats, Ids, Offsets, offsets_of
from slpy.data import spans
from slpy.features.layout import FULL_ROW_LABELS, Layout
from slpy.features.weights import Items, Weights
from slpy.tasks.tagging.chain import Chain, transition_cells

# Among very many labels, one that was followed by this share of them may be followed by any.
FULL_TRANSITION_SHARE = 1 / 8
# Among more labels, small weights matter, so none is dropped.
COMPACTED_LABELS = 512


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

    def scores(self, items: Items, w: Floats) -> list[Floats]:
        """For its one column, [token, label], without transitions."""
        return [self.layout.bind(items).scores(w, 0, len(items.offsets) - 1)]

    def chain(self, w: Floats) -> Chain:
        transitions = replace(self.start.transitions, values=w[self.layout.size : -1].copy())
        emissions = self.layout.weights(self._as_saved(w))
        return replace(self.start, emissions=emissions, transitions=transitions)

    def _as_saved(self, w: Floats) -> Floats:
        """The emission weights as the model will have them, so that a dev score is the model's."""
        return self.layout.compacted(w) if self._is_compacted and self.layout.size else w


def with_room(old: Weights, gold: Ids, offsets: Offsets) -> Weights:
    """Every transition gets a weight; among very many labels, only those that were seen."""
    n_labels = old.n_labels
    listed = np.full((n_labels + 1, n_labels), n_labels <= FULL_ROW_LABELS)
    listed[spans.labels_before(gold, offsets, n_labels), gold] = True
    listed.flat[transition_cells(old)] = True
    listed[listed.sum(axis=1) > FULL_TRANSITION_SHARE * n_labels] = True
    cells = np.flatnonzero(listed)
    values = np.zeros(len(cells), np.float32)
    values[np.searchsorted(cells, transition_cells(old))] = old.values
    labels = (cells % n_labels).astype(np.uint16)
    return Weights(n_labels, offsets_of(listed.sum(axis=1)), labels, values)
