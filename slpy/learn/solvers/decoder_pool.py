"""The processes that decode for a dual solver, and the memory through which they talk to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.feed import Feed, Snapshot
from slpy._ext.learn.mailboxes import COUNTERS, Mailboxes
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Ids
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers

RING_WORDS = 2**18


@dataclass(frozen=True)
class _WorkerState:
    """All that a worker is given. Calling it does that worker's part of one pass."""

    problem: Problem
    weights: SharedArray
    order: SharedArray
    cursor: SharedArray
    rings: SharedArray
    counters: SharedArray

    def feed(self, heartbeat: Heartbeat) -> Feed:
        mailboxes = Mailboxes(self.rings.array, self.counters.array, heartbeat)
        return Feed(self.problem, mailboxes, self.order.array, self.cursor.array, heartbeat)

    def __call__(self, k: int, moving: bool) -> None:
        weights, snapshot = self.weights.array, None
        if moving and self.problem.foreign:
            weights = weights.copy()
            snapshot = Snapshot(self.weights.array, weights)
        self.feed(Heartbeat(lambda: None)).serve(k, weights, snapshot, moving)


class DecoderPool:
    """Workers read the learner's own weights. A copy would be stale, and cost more passes."""

    def __init__(
        self,
        problem: Problem,
        weights: SharedArray,
        n_examples: int,
        n_workers: int,
        heartbeat: Heartbeat,
    ) -> None:
        state = _WorkerState(
            problem,
            weights,
            SharedArray(n_examples, np.int32),
            SharedArray(2, np.int64),
            SharedArray((n_workers, RING_WORDS), np.int32),
            SharedArray((n_workers, COUNTERS), np.int64),
        )
        self._feed = state.feed(heartbeat)
        self.workers = Workers(n_workers, state)

    @contextmanager
    def decoding(self, order: Ids, moving: bool) -> Iterator[Feed]:
        """A pass, or part of one. `moving` says that the weights will change during it."""
        self._feed.begin(order)
        for k in range(self.workers.count):
            self.workers.send(k, k, moving)
        yield self._feed
        for k in range(self.workers.count):
            self.workers.receive(k)


def lone_feed(problem: Problem, order: Ids, heartbeat: Heartbeat) -> Feed:
    """One pass with no workers."""
    mailboxes = Mailboxes(np.zeros((0, 1), np.int32), np.zeros((0, COUNTERS), np.int64), heartbeat)
    feed = Feed(problem, mailboxes, order.copy(), np.zeros(2, np.int64), heartbeat)
    feed.begin(order)
    return feed
