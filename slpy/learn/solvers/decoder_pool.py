"""The processes that decode for one learner, and the memory through which they talk to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.decode_queue import CURSOR_SIZE, DecodeQueue
from slpy._ext.learn.output_rings import COUNTERS, OutputRings
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Ids
from slpy.learn.solvers.replicas import Replicas
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers

RING_WORDS = 2**18


@dataclass
class _WorkerState:
    """All that a worker is given. Calling it does that worker's part of one pass."""

    problem: Problem
    weights: SharedArray
    replicas: Replicas | None
    order: SharedArray
    cursor: SharedArray
    rings: SharedArray
    counters: SharedArray
    _own: Floats | None = field(default=None, init=False)

    def queue(self, heartbeat: Heartbeat) -> DecodeQueue:
        rings = OutputRings(self.rings.array, self.counters.array, heartbeat)
        return DecodeQueue(self.problem, rings, self.order.array, self.cursor.array, heartbeat)

    def __call__(self, k: int, moving: bool, has_new_weights: bool) -> None:
        w, log = self.weights.array, None
        if self.replicas:
            if self._own is None:
                self._own = self.replicas.starting_weights()
            for part in self.replicas.copied if has_new_weights else ():
                self._own[part] = w[part]
            w, log = self._own, self.replicas.log_for(k + 1) if moving else None
        self.queue(Heartbeat(lambda: None)).serve(k, w, log)


class DecoderPool:
    """Workers that decode under `weights`, shared float32 [weight].

    With `replicas`, they have those weights instead, and follow the learner's log. Their copies
    are taken from `weights` only after `has_new_weights` is set.
    """

    def __init__(
        self,
        problem: Problem,
        weights: SharedArray,
        replicas: Replicas | None,
        n_workers: int,
        heartbeat: Heartbeat,
    ) -> None:
        state = _WorkerState(
            problem,
            weights,
            replicas,
            SharedArray(problem.n_examples, np.int32),
            SharedArray(CURSOR_SIZE, np.int64),
            SharedArray((n_workers, RING_WORDS), np.int32),
            SharedArray((n_workers, COUNTERS), np.int64),
        )
        self.weights, self.has_new_weights = weights, False
        self._queue = state.queue(heartbeat)
        self.workers = Workers(n_workers, state)

    @contextmanager
    def decoding(self, order: Ids, moving: bool) -> Iterator[DecodeQueue]:
        """A pass, or part of one. `moving` says that the weights will change during it."""
        self._queue.begin(order)
        for k in range(self.workers.count):
            self.workers.send(k, k, moving, self.has_new_weights)
        self.has_new_weights = False
        yield self._queue
        for k in range(self.workers.count):
            self.workers.receive(k)


def lone_queue(problem: Problem, order: Ids, heartbeat: Heartbeat) -> DecodeQueue:
    """One pass with no workers."""
    rings = OutputRings(np.zeros((0, 1), np.int32), np.zeros((0, COUNTERS), np.int64), heartbeat)
    queue = DecodeQueue(problem, rings, order.copy(), np.zeros(CURSOR_SIZE, np.int64), heartbeat)
    queue.begin(order)
    return queue
