"""Iterative parameter mixing (McDonald, Hall and Mann 2010).

In each pass every process runs the perceptron on its shard from the same weights, and the results
are averaged. The running average is linear in the weights and their lag, so it mixes with them.
"""

from dataclasses import dataclass

import numpy as np

from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.online import OnlineLearner
from slpy.base.arrays import Ids
from slpy.learn.solvers.base import Setup
from slpy.learn.solvers.perceptron import Perceptron
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers


@dataclass(frozen=True)
class _Shards:
    setup: Setup
    # For each worker, its weights and their lag.
    states: SharedArray

    def __call__(self, k: int, shard: Ids, time: float) -> None:
        w, lag = self.states.array[k]
        setup = self.setup
        learner = OnlineLearner(
            setup.problem, w, lag, setup.example_weights, Heartbeat(lambda: None)
        )
        learner.time = time
        learner.perceptron_pass(shard, setup.learning_rate)


class MixedPerceptron(Perceptron):
    def run_pass(self) -> None:
        n_shards = self.setup.processes
        if n_shards == 1:
            return super().run_pass()
        if self.workers is None:
            self._states = SharedArray((n_shards - 1, 2, len(self.w)), np.float32, huge_pages=True)
            self.workers = Workers(n_shards - 1, _Shards(self.setup, self._states))
        states = self._states.array
        states[:, 0], states[:, 1] = self.w, self.lag
        own, *others = np.array_split(self.shuffled_examples(), n_shards)
        for k, shard in enumerate(others):
            self.workers.send(k, k, shard, self.learner.time)
        self.learner.perceptron_pass(own, self.setup.learning_rate)
        for k in range(len(others)):
            self.workers.receive(k)
        for mine, theirs in (self.w, states[:, 0]), (self.lag, states[:, 1]):
            mine[:] = (mine + theirs.sum(axis=0)) / n_shards
        return None
