"""A small arc model that leaves each word a few candidate heads for the second-order search.

A pruner is too sure of itself on its own training data: the search would meet few rivals there,
and learn little. So each half of the data is pruned by a model of the other half. The pruner that
is kept is the mean of the two.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from slpy._ext.decode.candidate_graph import MAX_CANDIDATES
from slpy._ext.decode.tree_decoder import TreeDecoder
from slpy._ext.features.head_pruner import likely_heads
from slpy._ext.features.part_features import TREE_FAMILIES
from slpy._ext.problems.trees import ANY_HEAD, FirstOrderProblem
from slpy.base.arrays import Floats, Ids, Offsets, run_members, run_sums
from slpy.base.state import State, require, stored_count
from slpy.features.tree_templates import HashedWeights
from slpy.learn.settings import Defaults, Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.parsing import features
from slpy.tasks.parsing.sentences import Sentences
from slpy.tasks.parsing.treebank import Treebank

# The margin is in units of the loss, so it holds only for these settings, whatever the user's.
_DEFAULTS = Defaults(C=1, tol=0, epochs=1, online_epochs=4, perceptron_rate=0.03)
_MARGIN = 3.5
_REACH = 100
_WEIGHTS_PER_WORD = 64


@dataclass(frozen=True)
class Pruner:
    """First-order weights, and the limits on the candidates that they leave."""

    table: HashedWeights
    # A candidate scores within `margin` of the word's best head, and is the root or at most
    # `reach` words away.
    margin: float
    reach: int
    # The most candidates that a word keeps.
    count: int

    @classmethod
    def untrained(cls, words: Sentences, use: tuple[str, ...]) -> Self:
        bits = features.table_bits_for(words, _WEIGHTS_PER_WORD)
        templates = features.built_in(features.PRUNER, TREE_FAMILIES, words, use, bits)
        return cls(HashedWeights.zero(templates), _MARGIN, _REACH, MAX_CANDIDATES)

    def candidates(self, words: Sentences) -> Ids:
        """(rows, MAX_CANDIDATES), as `likely_heads` gives them."""
        hasher = words.hasher(self.table.templates)
        candidates = likely_heads(hasher, self.table.weights, self.margin, self.reach)
        candidates[:, self.count :] = -1
        return candidates

    def completed(self, words: Sentences, gold: Ids, candidates: Ids, decoder: TreeDecoder) -> Ids:
        """Whole trees that keep the gold heads. They are put among the candidates, in place.

        A sentence of which nothing is known needs no such tree, and is left as it is.
        """
        offsets = words.corpus.offsets
        is_bound = np.repeat(run_sums(gold != ANY_HEAD, offsets) > 0, np.diff(offsets))
        heads = np.where(is_bound, gold, candidates[:, 0])
        if (heads < 0).any():
            problem = FirstOrderProblem(words.hasher(self.table.templates), heads, decoder)
            heads = problem.parse(self.table.weights)
        _include(candidates, heads)
        return heads

    def trained(self, data: Treebank, gold: Ids, parent: Trainer) -> tuple[Self, Ids]:
        """The new pruner, and candidates for the training data."""
        table = self.table.grown(features.table_bits_for(data.words, _WEIGHTS_PER_WORD))
        start = replace(self, table=table)
        user = parent.settings
        trainer = Trainer(
            Settings(solver="perceptron", seed=user.seed, n_jobs=user.n_jobs), parent.observer
        )
        trainer.seconds = parent.seconds
        candidates = np.full((len(gold), MAX_CANDIDATES), -1, np.int32)
        mean = HashedWeights.zero(table.templates)
        halves = [partial(start._prune_half, data, gold, half) for half in (0, 1)]
        for weights, rows, found in trainer.side_by_side(halves):
            mean.weights[:] += weights / 2
            candidates[rows] = found
        return replace(self, table=mean), candidates

    def _prune_half(
        self, data: Treebank, gold: Ids, half: int, trainer: Trainer
    ) -> tuple[Floats, Offsets, Ids]:
        """Weights learned from the other half, this half's rows, and their candidates."""
        templates = self.table.templates
        is_held_out = np.arange(data.corpus.n_groups) % 2 == half
        weights = trainer.solve(
            FirstOrderProblem(data.words.hasher(templates), gold, TreeDecoder()),
            f"pruner-{half + 1}",
            _DEFAULTS,
            prior=self.table.prior(),
            example_weights=(~is_held_out).astype(np.float64),
        )
        held_out = np.flatnonzero(is_held_out)
        pruner = replace(self, table=HashedWeights(templates, weights))
        rows, _ = run_members(data.corpus.offsets, held_out)
        words = Sentences(data.corpus, votes=data.words.votes)  # dense features are large to copy
        return weights, rows, pruner.candidates(words.take(held_out))

    def state(self) -> State:
        return {**vars(self), "table": self.table.state()}

    @classmethod
    def from_state(cls, state: State, use: tuple[str, ...]) -> Self:
        require(0 <= state["margin"] < 1e6)
        return cls(
            HashedWeights.from_state(state["table"], TREE_FAMILIES, use),
            float(state["margin"]),
            stored_count(state["reach"], 1, 2**20),
            stored_count(state["count"], 1, MAX_CANDIDATES),
        )


def _include(candidates: Ids, heads: Ids) -> None:
    """Put each missing head in its word's first free slot, or else in the last."""
    rows = np.flatnonzero((candidates != heads[:, None]).all(axis=1))
    used = np.count_nonzero(candidates[rows] >= 0, axis=1)
    candidates[rows, np.minimum(used, MAX_CANDIDATES - 1)] = heads[rows]
