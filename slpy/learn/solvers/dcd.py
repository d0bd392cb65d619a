"""Dual coordinate descent (Chang and Yih 2013); working_sets.pyx has the objective.

A pass decodes each example, caches the output and steps on it. Sweeps over the cached outputs
follow, which need no decoding.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from slpy._ext.learn.dual_learner import DualLearner, squared_distance
from slpy._ext.learn.feed import Feed
from slpy._ext.learn.working_sets import WorkingSets
from slpy.base.arrays import Floats, Ids
from slpy.learn.solvers.base import Objectives, Setup, Solver
from slpy.learn.solvers.decoder_pool import DecoderPool, lone_feed
from slpy.parallel.shared_memory import SharedArray

# Sweeps go on until the gap among cached outputs is this share of the whole gap.
CACHED_SHARE = 0.4
# They skip examples whose share of the gap is below this much of the mean.
SHRINK_BELOW = 0.4
# Early on, new outputs are worth more than sweeps, so their number starts low and grows.
FIRST_SWEEPS = 2
PASSES_PER_FURTHER_SWEEP = 10
# At a larger gap, the rounding that float32 steps pile up in w is of no account.
ROUNDING_MATTERS_BELOW = 0.01


class Dcd(Solver):
    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        super().__init__(setup, on_heartbeat)
        self.w = setup.starting_weights()
        if setup.processes > 1:
            self._shared = SharedArray(len(self.w), np.float32)
            self._shared.array[:] = self.w
            self.w = self._shared.array
        costs = setup.C * setup.example_weights
        self.sets = WorkingSets(setup.problem, self.w, costs, setup.squared_slack)
        self.learner = DualLearner(self.sets, self.shuffler, self.heartbeat)
        self.passes = 0
        self._pool: DecoderPool | None = None

    def run_pass(self) -> Objectives:
        self.setup.problem.allow_shortcuts(True)
        with self.decoding(moving=True) as feed:
            self.learner.learn(feed)
        self.setup.problem.allow_shortcuts(False)
        self.sweep()
        return self.objectives()

    def sweep(self) -> None:
        self.passes += 1
        gap, floor = self.learner.gap, self.shrinking_floor()
        for _ in range(self.most_sweeps):
            if self.learner.sweep(floor) <= CACHED_SHARE * gap:
                break

    @property
    def most_sweeps(self) -> int:
        if self.passes == 1:
            return 0  # with one output for each example, a sweep mostly undoes what was learned
        return FIRST_SWEEPS + self.passes // PASSES_PER_FURTHER_SWEEP

    def shrinking_floor(self) -> float:
        return SHRINK_BELOW * self.learner.gap / len(self.examples)

    def weights(self) -> Floats:
        return self.w.copy()

    def last_weights(self) -> Floats:
        return self.w if self.setup.processes == 1 else self.weights()

    def measure(self, weights: Floats | None = None) -> Objectives:
        if self.objectives().gap < ROUNDING_MATTERS_BELOW:
            self._rebuild_weights()
        if weights is not None:
            return Objectives(primal_of(weights, self), self.objectives().dual)
        with self.decoding(moving=False) as feed:
            self.learner.collect(feed)
        return self.objectives()

    def objectives(self) -> Objectives:
        dual = self.sets.dual_without_regulariser() - self.setup.dual_regulariser(self.w)
        return Objectives(dual + self.learner.gap, dual)

    def gold_changed(self, examples: list[int]) -> None:
        super().gold_changed(examples)
        for example in examples:
            self.sets.forget(example)
        self._rebuild_weights()

    def decoding(self, moving: bool, part: Ids | None = None) -> AbstractContextManager[Feed]:
        order = self.shuffled_examples() if part is None else part
        if self.setup.processes == 1:
            return nullcontext(lone_feed(self.setup.problem, order, self.heartbeat))
        return self.pool.decoding(order, moving)

    @property
    def pool(self) -> DecoderPool:
        if self._pool is None or self.workers is None:
            setup = self.setup
            n_workers = setup.processes - 1
            self._pool = DecoderPool(
                setup.problem, self._shared, len(self.examples), n_workers, self.heartbeat
            )
            self.workers = self._pool.workers
        return self._pool

    def _rebuild_weights(self) -> None:
        prior = self.setup.prior
        total = np.zeros(len(self.w)) if prior is None else prior.astype(np.float64)
        self.sets.add_support(total, self.examples)
        self.w[:] = total


def primal_of(weights: Floats, solver: Solver) -> float:
    """The SVM's objective for any weights: with no dual variables, the gap is all penalty."""
    setup = solver.setup
    costs = setup.C * setup.example_weights
    sets = WorkingSets(setup.problem, weights, costs, setup.squared_slack)
    learner = DualLearner(sets, solver.shuffler, solver.heartbeat)
    learner.collect(lone_feed(setup.problem, solver.examples, solver.heartbeat))
    return squared_distance(weights, setup.prior) / 2 + learner.gap
