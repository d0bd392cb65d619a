"""Several target columns' joint tags and weights, and how they label tokens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from slpy._ext.decode.candidate_viterbi import transition_tables
from slpy._ext.features.emission import Emissions
from slpy._ext.features.tag_scorer import TagScorer
from slpy._ext.problems.joint_search import JointSearch
from slpy.base import limits
from slpy.base.arrays import Doubles, Floats, Ids, Mask, Offsets, zero_weights
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.features.layout import Layout
from slpy.features.weights import Items, Weights
from slpy.learn.calibration import Calibration
from slpy.tasks.tagging.chain import Assessment, Chain, Strongest, stored_transitions
from slpy.tasks.tagging.nbest import best_paths_among
from slpy.tasks.tagging.tag_set import ATTRIBUTE, FEATS, TagSet, View

# A candidate scores within this much of its token's best tag. The model stores its own.
MARGIN = 1.0
# The same under the log loss, whose scores are in nats.
CRF_MARGIN = 6.0


@dataclass(frozen=True)
class JointChain:
    """A first-order chain over several columns, which therefore agree.

    A tag scores its bias plus its parts' emissions, and a transition the sum over its views.
    """

    tags: TagSet
    # For each block of parts, [feature, part].
    emissions: list[Weights]
    # [tag]
    biases: Floats
    # [previous class, class], with a last row for the start. Every column is a view.
    transitions: dict[View, Weights]
    margin: float
    # [column]. A mistake in UPOS costs more in training than one in FEATS, so they differ.
    calibrations: tuple[Calibration, ...]

    scheme = None

    @property
    def label_sets(self) -> list[list[str]]:
        return self.tags.label_sets

    @property
    def n_labels(self) -> int:
        return len(self.tags)

    def is_used(self) -> Mask:
        used: Mask = np.logical_or.reduce([weights.is_used() for weights in self.emissions])
        return used

    def without_unused(self, kept: Mask) -> Self:
        return replace(self, emissions=[w.without_unused(kept) for w in self.emissions])

    @cached_property
    def layouts(self) -> list[Layout]:
        return list(map(Layout.for_prediction, self.emissions))

    @cached_property
    def w(self) -> Floats:
        return self.vector(self.layouts)

    def vector(self, layouts: Sequence[Layout]) -> Floats:
        """All the weights, as a JointSearch reads them."""
        rest = np.concatenate([self.biases, self._step_weights])
        w, start = zero_weights(sum(layout.size for layout in layouts) + len(rest)), 0
        for layout, weights in zip(layouts, self.emissions, strict=True):
            layout.fill(w[start:], weights)
            start += layout.size
        w[start:] = rest
        return w

    def blocks(self) -> list[tuple[Layout, Floats]]:
        starts = 0, self.layouts[0].size
        return [(layout, self.w[k:]) for layout, k in zip(self.layouts, starts, strict=False)]

    def search(self, blocks: Sequence[Emissions]) -> JointSearch:
        scorer, n_transitions = TagScorer(blocks, *self.tags.sums), len(self._step_weights) - 1
        return JointSearch(scorer, self._tables, n_transitions, self.tags.labels, self.margin)

    def predict(
        self, blocks: Sequence[Emissions], offsets: Offsets, fixed: Ids | None = None
    ) -> Ids:
        """[token, column]: the best labels. Where `fixed` is not -1, the others agree with it."""
        return self.tags.labels.take(self.search(blocks).tag(self.w, offsets, fixed), axis=0)

    def assess(
        self,
        blocks: Sequence[Emissions],
        offsets: Offsets,
        fixed: Ids | None,
        scales: Mapping[int, float],
    ) -> Assessment:
        """What `predict` gives, and how sure it is of the columns that are given a scale."""
        tags, shares = self.search(blocks).assess(self.w, offsets, fixed, dict(scales))
        return Assessment(
            self.tags.labels.take(tags[0, :, 0], axis=0), list(shares[:, :, 0].copy())
        )

    def marginals(
        self, blocks: Sequence[Emissions], offsets: Offsets, column: int, fixed: Ids | None
    ) -> Doubles:
        """[token, label]: the probability of each of one column's labels."""
        scales = {column: self.calibrations[column].scale}
        (tags,), (shares,) = self.search(blocks).assess(self.w, offsets, fixed, scales)
        found = np.zeros((len(tags), len(self.label_sets[column])))
        np.add.at(found, (np.arange(len(tags))[:, None], self.tags.labels[tags, column]), shares)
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
        """Each sentence's best distinct label sequences of one column, with their scores.

        A label stands for that tag of its own which best fits the predicted neighbours.
        """
        search, labels = self.search(blocks), self.tags.labels[:, column]
        predicted, every_tag = search.tag(self.w, offsets, fixed), np.arange(self.n_labels)
        members, starts = self.tags.by_label(column)
        for start, stop in pairwise(offsets.tolist()):
            path, scores = predicted[start:stop], search.scores(self.w, start, stop, fixed)
            positions = np.arange(len(path))
            fits = scores + self._steps(np.append(-1, path[:-1])[:, None], every_tag)
            fits[:-1] += self._steps(every_tag, path[1:, None])
            fits[is_held[start:stop]] = -np.inf
            fits[positions, path] = np.inf
            best_fits = np.maximum.reduceat(fits[:, members], starts, axis=1)
            is_best = fits[:, members] == best_fits[:, labels[members]]
            tags = np.minimum.reduceat(np.where(is_best, members, self.n_labels), starts, axis=1)
            kept = positions[:, None], np.argsort(-best_fits, axis=1, kind="stable")[:, :count]
            tags = tags[kept]
            scores = np.where(best_fits[kept] > -np.inf, scores[positions[:, None], tags], -np.inf)
            paths = best_paths_among(tags, scores, self._steps, count)
            yield [(labels[found], score) for found, score in paths]

    def column(self, column: int) -> Chain:
        """A plain chain with the weights that one column's labels have to themselves."""
        name, labels = self.tags.columns[column], self.label_sets[column]
        emissions = self._weights_of(name, labels, block=int(name == FEATS))
        return Chain(labels, emissions, self.transitions[name,], None, (self.calibrations[column],))

    def strongest(
        self, column: int, count: int, name_of: Callable[[int], str], sign: int
    ) -> Strongest:
        """FEATS has its attributes, as "with Case=Nom", before its whole values."""
        found = self.column(column).strongest(0, count, name_of, sign)
        if self.tags.columns[column] != FEATS:
            return found
        pairs = sorted(value for kind, value in self.tags.blocks[0] if kind == ATTRIBUTE)
        weights, names = self._weights_of(ATTRIBUTE, pairs, 0), [f"with {pair}" for pair in pairs]
        return weights.strongest(count, names, name_of, sign) | found

    def state(self) -> State:
        return {
            "labels": self.label_sets,
            "tags": self.tags.labels.astype(np.uint16),
            "emissions": [weights.state() for weights in self.emissions],
            "biases": self.biases,
            "views": list(self.transitions),
            "transitions": [weights.state() for weights in self.transitions.values()],
            "margin": self.margin,
            "calibrations": [calibration.state() for calibration in self.calibrations],
        }

    @classmethod
    def from_state(
        cls, state: State, columns: tuple[str, ...], n_features: int, n_dense: int = 0
    ) -> Self:
        label_sets = list(map(stored_strings, state["labels"]))
        rows = stored_array(state["tags"], np.uint16, (None, len(columns))).tolist()
        require(0 < len(rows) <= limits.JOINT_TAGS and 0 < state["margin"] < 1e30)
        tags = TagSet(
            columns, [tuple(s[k] for s, k in zip(label_sets, row, strict=True)) for row in rows]
        )
        emissions = [
            Weights.from_state(stored, n_features, len(parts), 0 if k else n_dense)
            for k, (stored, parts) in enumerate(zip(state["emissions"], tags.blocks, strict=True))
        ]
        biases = stored_array(state["biases"], np.float32, (len(tags),))
        views = [tuple(stored_strings(list(view))) for view in state["views"]]
        require(all(views) and {*zip(columns)} <= {*views} and np.isfinite(biases).all())
        transitions = {
            view: stored_transitions(stored, len(tags.classes(view)[1]))
            for view, stored in zip(views, state["transitions"], strict=True)
        }
        calibrations = tuple(map(Calibration.from_state, state["calibrations"]))
        require(len(calibrations) == len(columns))
        return cls(tags, emissions, biases, transitions, float(state["margin"]), calibrations)

    def _weights_of(self, kind: str, values: Sequence[str], block: int) -> Weights:
        """[feature, value] for the parts of one kind."""
        parts, weights = self.tags.blocks[block], self.emissions[block]
        numbers = np.full(len(parts), -1, np.int32)
        numbers[[parts[kind, value] for value in values]] = np.arange(len(values))
        return Weights.gathered([(weights, None, numbers)], weights.n_features, len(values))

    def _steps(self, before: Ids | Offsets, tags: Ids | Offsets) -> Floats:
        """The transitions' scores, broadcast. The start is -1."""
        places, rows, cells = self._tables
        total = np.zeros(np.broadcast_shapes(before.shape, tags.shape), np.float32)
        for view in range(len(self.transitions)):
            total += self._step_weights[places[rows[before, view] + cells[tags, view]]]
        return total

    @cached_property
    def _step_weights(self) -> Floats:
        listed = [weights.values for weights in self.transitions.values()]
        return np.concatenate([*listed, np.zeros(1, np.float32)])

    @cached_property
    def _tables(self) -> tuple[Ids, Ids, Ids]:
        views = [
            (self.tags.classes(v)[0], w.offsets, w.labels) for v, w in self.transitions.items()
        ]
        return transition_tables(views, self.n_labels)


AnyChain = Chain | JointChain
# The columns that share a chain, and a model's chains.
Group = tuple[str, ...]
Chains = dict[Group, AnyChain]


def bound(chain: AnyChain, items: Items) -> list[Emissions]:
    """The chain's blocks, ready to score these tokens."""
    return [layout.bind(items) for layout, _ in chain.blocks()]
