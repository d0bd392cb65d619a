"""Pegasos (Shalev-Shwartz, Singer and Srebro 2007), with an implicit step that cannot diverge.

With eta = 1/t, a step shrinks w by 1 - eta and adds d max(0, loss - w.d) / (|d|^2 + 1/(2 C n eta)).
The first eta is the learning rate. The result is the average of all iterates, weighted by t.
The steps so far amount to a feasible point of the dual, which gives SGD a duality gap too.
"""

from collections.abc import Callable

import numpy as np

from slpy._ext.learn.dual_learner import squared_distance
from slpy._ext.learn.online import OnlineLearner
from slpy.base.arrays import Floats, Ids
from slpy.learn.objectives import Objectives
from slpy.learn.solvers.base import Setup, Solver
from slpy.learn.solvers.shard import primal_of

# Shrinking toward a prior touches every weight, so it is done only this often in a pass.
PULLS_TOWARD_PRIOR = 16


class Sgd(Solver):
    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        super().__init__(setup, on_heartbeat)
        self._start_afresh()

    def _start_afresh(self) -> None:
        setup = self.setup
        self.t = max(1 / setup.learning_rate - 1, 0.0)
        self.scaled = setup.starting_weights() * np.float32(self.t)
        self.lag = np.zeros(len(self.scaled), np.float32)
        self.learner = OnlineLearner(
            setup.problem, self.scaled, self.lag, setup.example_weights, self.heartbeat
        )
        self.alpha_sums = np.zeros(setup.problem.n_examples)
        self.gained = 0.0
        self.t_sum = 0.0

    def run_pass(self) -> Objectives:
        order, prior = self.shuffled_examples(), self.setup.prior
        penalties = 0.0
        if prior is None:
            penalties = self._run_block(order, tick=1)
        else:
            for block in np.array_split(order, min(PULLS_TOWARD_PRIOR, len(order))):
                self.scaled += len(block) * prior
                self.lag += self.learner.time * len(block) * prior
                self.t += len(block)
                penalties += self._run_block(block, tick=0)
        primal = squared_distance(self._iterate(), prior) / 2 + self.setup.C * penalties
        return Objectives(primal, self._dual())

    def _run_block(self, order: Ids, tick: int) -> float:
        setup, n = self.setup, len(self.examples)
        started = self.learner.time
        try:
            gained, penalties = self.learner.sgd_pass(
                order, self.t, tick, setup.C * n, setup.squared_slack, self.alpha_sums
            )
        finally:  # so that the average is right after an interrupt too
            steps = self.learner.time - started
            self.t_sum += steps * (self.t + tick * (steps + 1) / 2)
            self.t += tick * steps
        self.gained += gained
        return penalties

    def _iterate(self) -> Floats:
        return self.scaled / np.float32(self.t)

    def _dual(self) -> float:
        setup = self.setup
        dual = self.gained / self.t - squared_distance(self._iterate(), None) / 2
        dual += setup.prior_constant
        if setup.squared_slack:
            sums = self.alpha_sums[self.examples] / self.t
            dual -= float(np.sum(sums**2 / setup.example_weights[self.examples])) / (4 * setup.C)
        return dual

    def weights(self) -> Floats:
        if not self.t_sum:
            return self.setup.starting_weights()
        total = self.learner.time * self.scaled.astype(np.float64) - self.lag
        return (total / self.t_sum).astype(np.float32)

    def measure(self, weights: Floats | None = None) -> Objectives:
        weights = self.weights() if weights is None else weights
        return Objectives(primal_of(weights, self.setup, self.heartbeat), self._dual())

    def gold_changed(self, examples: list[int]) -> None:
        self._start_afresh()  # the old outputs' share of the weights cannot be told apart
