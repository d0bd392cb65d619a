"""DEMI-DCD (Chang, Srikumar and Roth 2013): workers decode while one learner steps and sweeps.

A worker's copies of the weights follow the learner's log. A copy that lags is harmless,
since the learner works out each step under the current weights. Where decoding is the slower half,
as in parsing, the learner decodes too.
"""

import numpy as np

from slpy.learn.objectives import Objectives
from slpy.learn.solvers.decoder_pool import DecoderPool
from slpy.learn.solvers.replicated_dcd import ReplicatedDcd
from slpy.parallel.shared_memory import SharedArray

# A sweep of `dcd` visits about half the examples. The learner is the bottleneck, and visits fewer.
SWEPT_SHARE = 0.3


class DemiDcd(ReplicatedDcd):
    def run_pass(self) -> Objectives:
        if self.setup.processes == 1:
            return super().run_pass()
        if self.workers is None:
            self._start_workers()
        self.passes += 1
        learner = self.shard.learner
        with self._pool.decoding(self.shuffled_examples(), moving=True) as queue:
            learner.learn_while_decoding(
                queue, self.shrinking_floor(), self.most_sweeps * SWEPT_SHARE
            )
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
        problem, replicas = self.setup.problem, self.replicas
        replicas.start_logs(n_writers=1)
        weights = SharedArray(len(self.w), np.float32)
        self._pool = DecoderPool(
            problem, weights, replicas, self.setup.processes - 1, self.heartbeat
        )
        self.workers = self._pool.workers
        self.shard.sets.link(replicas.log_for(0), replicas.shared)
        if self.passes:
            self._send_weights()

    def _send_weights(self) -> None:
        for part in self.replicas.copied:
            self._pool.weights.array[part] = self.w[part]
        self._pool.has_new_weights = True
