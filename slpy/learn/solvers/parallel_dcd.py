"""DCD in two phases: all processes decode a batch under fixed weights, and then one learns.

Nothing depends on who decodes what, so any number of processes gives the same model.
"""

import numpy as np

from slpy.base.arrays import Floats, Ids
from slpy.learn.objectives import Objectives
from slpy.learn.solvers.dcd import Dcd
from slpy.learn.solvers.decoder_pool import DecoderPool, lone_queue
from slpy.parallel.shared_memory import SharedArray

# Outputs decoded under one set of weights teach much the same, so a whole pass as one batch needs
# four times the passes. Too small a batch leaves the processes waiting for each other.
MOST_BATCHES = 64
SMALLEST_BATCH = 64


class ParallelDcd(Dcd):
    """The workers read the learner's own weights, which hold still while they do."""

    def starting_weights(self) -> Floats:
        if self.setup.processes == 1:
            return super().starting_weights()
        self._shared = SharedArray(self.setup.problem.n_weights, np.float32, huge_pages=True)
        self._shared.array[:] = super().starting_weights()
        return self._shared.array

    def last_weights(self) -> Floats:
        return self.w if self.setup.processes == 1 else self.weights()

    def run_pass(self) -> Objectives:
        self.passes += 1
        n_batches = min(max(1, len(self.examples) // SMALLEST_BATCH), MOST_BATCHES)
        for batch in np.array_split(self.shuffled_examples(), n_batches):
            self._collect(batch)
            self.shard.learner.visit(batch)
        self.excess = self.shard.learner.gap
        self.sweep()
        return self.objectives()

    def measure_excess(self) -> float:
        self._collect(self.examples)
        return self.shard.learner.gap

    def _collect(self, examples: Ids) -> None:
        problem, n_workers = self.setup.problem, self.setup.processes - 1
        if not n_workers:
            self.shard.learner.collect(lone_queue(problem, examples, self.heartbeat))
            return
        if self.workers is None:
            self._pool = DecoderPool(problem, self._shared, None, n_workers, self.heartbeat)
            self.workers = self._pool.workers
        with self._pool.decoding(examples, moving=False) as queue:
            self.shard.learner.collect(queue)
