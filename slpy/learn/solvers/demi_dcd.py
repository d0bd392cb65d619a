"""DEMI-DCD (Chang, Srikumar and Roth 2013): workers decode while one learner steps and sweeps.

Each worker decodes under its own copy of the weights, which follows the learner's log of steps. A
copy that lags is harmless, since the learner works out each step under the current weights. Where
decoding is the slower half, as in parsing, the learner decodes too.
"""

import numpy as np

from slpy.learn.solvers.base import Objectives
from slpy.learn.solvers.dcd import Dcd
from slpy.learn.solvers.decoder_pool import DecoderPool
from slpy.learn.solvers.shared_logs import SharedLogs
from slpy.parallel.shared_memory import SharedArray


class DemiDcd(Dcd):
    def run_pass(self) -> Objectives:
        if self.setup.processes == 1:
            return super().run_pass()
        if self.workers is None:
            self._start_workers()
        self.passes += 1
        learner = self.shard.learner
        with self._pool.decoding(self.shuffled_examples(), moving=True) as queue:
            learner.learn_while_decoding(queue, self.shrinking_floor(), self.most_sweeps)
        self.excess = learner.gap
        return self.objectives()

    def measure_excess(self) -> float:
        if self.workers is None:
            return super().measure_excess()
        with self._pool.decoding(self.examples, moving=False) as queue:
            self.shard.learner.collect(queue)
        return self.shard.learner.gap

    def rebuild_weights(self) -> None:
        super().rebuild_weights()
        if self.workers:
            self._send_weights()

    def _start_workers(self) -> None:
        setup = self.setup
        logs = SharedLogs(setup.processes, n_writers=1)
        weights = SharedArray(len(self.w), np.float32)
        self._pool = DecoderPool(setup.problem, weights, logs, setup.processes - 1, self.heartbeat)
        self.workers, self.shard.sets.log = self._pool.workers, logs.end_for(0)
        if self.passes or setup.prior is not None:
            self._send_weights()

    def _send_weights(self) -> None:
        self._pool.weights.array[:] = self.w
        self._pool.has_new_weights = True
