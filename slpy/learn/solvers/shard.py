"""What one process holds and does in dual coordinate descent."""

import numpy as np

from slpy._ext.base.system import Heartbeat, Shuffler
from slpy._ext.learn.dual_learner import DualLearner, squared_distance
from slpy._ext.learn.working_sets import WorkingSets
from slpy.base.arrays import Doubles, Floats, Ids
from slpy.learn.solvers.base import Setup
from slpy.learn.solvers.decoder_pool import lone_queue


class Shard:
    """Some of a problem's examples, or all, with their working sets and a copy of the weights.

    examples: int32 [example of the shard]. w: float32 [weight].
    A method that returns a number returns this shard's share of a sum over all shards.
    """

    def __init__(
        self, setup: Setup, examples: Ids, w: Floats, shuffler: Shuffler, heartbeat: Heartbeat
    ) -> None:
        self.setup, self.examples, self.w = setup, examples, w
        self.shuffler, self.heartbeat = shuffler, heartbeat
        self._start(setup.C * setup.example_weights)
        # The weights whose squares this shard adds up.
        self.own_weights = slice(None)

    def _start(self, costs: Doubles) -> None:
        self.sets = WorkingSets(self.setup.problem, self.w, costs, self.setup.squared_slack)
        self.learner = DualLearner(self.sets, self.shuffler, self.heartbeat)

    def learn(self) -> float:
        """Decode each example and step on it. Return the gap that was seen on the way."""
        self.shuffler.shuffle(self.examples)
        self.setup.problem.allow_shortcuts(True)
        self.learner.learn(lone_queue(self.setup.problem, self.examples, self.heartbeat))
        self.setup.problem.allow_shortcuts(False)
        return self.learner.gap

    def sweep(self, floor: float) -> float:
        """Step on the examples that have `floor` of the gap. Return the cached outputs' gap."""
        return self.learner.sweep(floor)

    def measure_gap(self) -> float:
        """Decode each example under fixed weights."""
        self.learner.collect(lone_queue(self.setup.problem, self.examples, self.heartbeat))
        return self.learner.gap

    def take_weights(self, total: Doubles) -> None:
        """The prior and every shard's support, summed afresh."""
        self.w[:] = total

    def dual(self) -> float:
        """Without the constant that a prior adds."""
        squares = squared_distance(self.w[self.own_weights], None)
        return self.sets.dual_without_regulariser() - squares / 2


def primal_of(weights: Floats, setup: Setup, heartbeat: Heartbeat) -> float:
    """The SVM's objective for any weights: with no dual variables, the gap is all penalty."""
    examples = np.flatnonzero(setup.example_weights).astype(np.int32)
    penalty = Shard(setup, examples, weights, Shuffler(0), heartbeat).measure_gap()
    return squared_distance(weights, setup.prior) / 2 + penalty
