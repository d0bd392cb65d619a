"""The log loss, by dual coordinate ascent; tangents.pyx has the objective and the step.

It runs on DCD's shards, so under several processes each one learns, as in sharded_dcd.py.
"""

import math
from collections.abc import Callable

from slpy._ext.learn.dual_learner import squared_distance
from slpy._ext.learn.tangents import Tangents, recentre, squares_of_sum, total_log_loss
from slpy.base.arrays import Doubles, Floats
from slpy.learn.objectives import Objectives
from slpy.learn.solvers.base import Setup
from slpy.learn.solvers.dcd import ROUNDING_MATTERS_BELOW
from slpy.learn.solvers.shard import Shard
from slpy.learn.solvers.sharded_dcd import LinkedShard, ShardedDcd

# Unlikely parts may be left out up to this share of an example's mean gap.
LEEWAY = 0.1
# The pull is set so that a typical step replaces this share of an example's plane. It falls at
# once, and rises by at most this factor a pass.
USUAL_SHARE, GROWTH = 0.3, 1.3
# Rounding in w reaches the dual magnified by 1 / pull.
LEAST_PULL = 1e-4
PULL_MAGNIFIES_BELOW = 0.01


class CrfShard(Shard):
    """Its dual variables are a plane for each example. `centre` is float32 [weight]."""

    def _start(self, costs: Doubles) -> None:
        self.tangents = Tangents(self.setup.problem, self.w, costs, self.heartbeat)
        self.sets = self.learner = self.tangents  # type: ignore[assignment]
        self.costs, self.centre = costs, self.w.copy()
        self.pull, self.leeway, self.shares = 1.0, math.inf, 0.0

    def prepare(self, pull: float, leeway: float) -> None:
        recentre(self.w, self.centre, self.pull, pull)
        self.pull, self.leeway = pull, leeway

    def learn(self) -> float:
        self.shuffler.shuffle(self.examples)
        gap, self.shares = self.tangents.learn(self.examples, self.pull, self.leeway)
        return gap

    def standing(self) -> tuple[float, float, float]:
        """The dual; the part of the gap that is no example's; and the last pass's shares."""
        own = self.own_weights
        squares, distance = squares_of_sum(self.w[own], self.centre[own], self.pull)
        return self.tangents.dual_without_regulariser() - squares / 2, distance / 2, self.shares

    def log_loss(self, w: Floats) -> float:
        return total_log_loss(self.setup.problem, w, self.examples, self.costs, self.heartbeat)

    def take_weights(self, total: Doubles) -> None:
        self.w[:] = self.centre + self.pull * (total - self.centre)


class LinkedCrfShard(LinkedShard, CrfShard):
    """A shard of planes whose steps reach the other shards' weights."""


class Crf(ShardedDcd):
    shard_type, linked_shard_type = CrfShard, LinkedCrfShard
    # Each process moves all of its weights between passes.
    may_share_weights = False

    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        super().__init__(setup, on_heartbeat)
        self.pull, self.leeway = 1.0, math.inf

    def run_pass(self) -> Objectives:
        self.deal_out()
        self.on_shards("prepare", self.pull, self.leeway)
        gaps = sum(self.on_shards("learn"))
        dual, distance, shares = self._standing()
        self.excess = gaps + distance
        self.leeway = LEEWAY * self.excess / (self.setup.C * self.setup.example_weights.sum())
        if gaps:
            wanted = self.pull * min(shares / gaps / USUAL_SHARE, GROWTH)
            self.pull = min(max(wanted, LEAST_PULL), 1.0)
        return self._bounds(dual)

    def objectives(self) -> Objectives:
        return self._bounds(self._standing()[0])

    def measure(self, weights: Floats | None = None) -> Objectives:
        if self.pull < PULL_MAGNIFIES_BELOW or self.objectives().gap < ROUNDING_MATTERS_BELOW:
            self.rebuild_weights()
        w = self.w if weights is None else weights  # the other copies differ by their rounding
        primal = squared_distance(w, self.setup.prior) / 2 + sum(self.on_shards("log_loss", w))
        return Objectives(primal, self.objectives().dual)

    def _bounds(self, dual: float) -> Objectives:
        """In the first passes the dual can be below 0, which is a better bound."""
        return Objectives(dual + self.excess, max(dual, 0.0))

    def _standing(self) -> tuple[float, float, float]:
        dual, distance, shares = map(sum, zip(*self.on_shards("standing"), strict=True))
        return dual + self.setup.prior_constant, distance, shares
