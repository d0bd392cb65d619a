"""Dual coordinate descent (Chang and Yih 2013); working_sets.pyx has the objective.

A pass decodes each example, caches the output and steps on it. Sweeps over the cached outputs
follow, which need no decoding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from slpy.base.arrays import Floats
from slpy.learn.objectives import Objectives
from slpy.learn.solvers.base import Setup, Solver
from slpy.learn.solvers.shard import Shard, primal_of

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
    """One process, with one shard that holds every example."""

    shard_type: type[Shard] = Shard

    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        super().__init__(setup, on_heartbeat)
        self.w = self.starting_weights()
        examples = self.examples.copy()
        self.shard = self.shard_type(setup, examples, self.w, self.shuffler, self.heartbeat)
        self.passes = 0
        # primal - dual, as of the last decoding.
        self.excess = 0.0

    def starting_weights(self) -> Floats:
        return self.setup.starting_weights()

    def on_shards(self, method: str, *arguments: Any) -> list[Any]:
        """What a method of `Shard` returns, for each shard."""
        return [getattr(self.shard, method)(*arguments)]

    def run_pass(self) -> Objectives:
        self.passes += 1
        self.excess = sum(self.on_shards("learn"))
        self.sweep()
        return self.objectives()

    def sweep(self) -> None:
        for _ in range(self.most_sweeps):
            if sum(self.on_shards("sweep", self.shrinking_floor())) <= CACHED_SHARE * self.excess:
                break

    @property
    def most_sweeps(self) -> int:
        # With one output for each example, a sweep mostly undoes what was learned.
        if self.passes == 1 or not self.setup.sweeps:
            return 0
        return FIRST_SWEEPS + self.passes // PASSES_PER_FURTHER_SWEEP

    def shrinking_floor(self) -> float:
        return SHRINK_BELOW * self.excess / len(self.examples)

    def weights(self) -> Floats:
        return self.w.copy()

    def last_weights(self) -> Floats:
        return self.w

    def measure(self, weights: Floats | None = None) -> Objectives:
        seen = self.objectives()
        if seen.gap < ROUNDING_MATTERS_BELOW:
            self.rebuild_weights()
            seen = self.objectives()
        if weights is not None:
            return Objectives(primal_of(weights, self.setup, self.heartbeat), seen.dual)
        self.excess = self.measure_excess()
        return Objectives(seen.dual + self.excess, seen.dual)

    def measure_excess(self) -> float:
        return float(sum(self.on_shards("measure_gap")))

    def objectives(self) -> Objectives:
        dual = sum(self.on_shards("dual")) + self.setup.prior_constant
        return Objectives(dual + self.excess, dual)

    def gold_changed(self, examples: list[int]) -> None:
        super().gold_changed(examples)
        for example in examples:
            self.shard.sets.forget(example)
        self.rebuild_weights()

    def rebuild_weights(self) -> None:
        """Sum them afresh from the dual variables."""
        prior = self.setup.prior
        total = np.zeros(len(self.w)) if prior is None else prior.astype(np.float64)
        self.shard.sets.add_support(total, self.examples)
        self.shard.take_weights(total)
