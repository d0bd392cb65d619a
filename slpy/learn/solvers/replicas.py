"""The weights of processes that learn together.

A row that one core writes and another reads must travel between their caches, and the weights of
common features would do so all the time. So each process has its own copy of those, which follows
the others' logs; see step_log.pyx. The weights of rare features travel far less often. They are
most of the memory and would be most of the replay, so the processes share them.
"""

from mmap import PAGESIZE

import numpy as np

from slpy._ext.learn.step_log import RING_LENGTH, StepLog, counters_per_process
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats
from slpy.learn.solvers.base import Setup
from slpy.parallel.shared_memory import SharedArray

_PAGE_WEIGHTS = PAGESIZE // 4


class Replicas:
    """Gives each process its weights, float32 [weight], and its end of the logs."""

    def __init__(self, setup: Setup, may_share: bool) -> None:
        self._setup, self._memory = setup, None
        self.shared = _whole_pages(setup.problem) if may_share else range(0)
        if self.shared:
            self._memory = SharedArray(setup.problem.n_weights, np.float32, huge_pages=True)
            if setup.prior is not None:
                self._memory.array[:] = setup.prior

    @property
    def copied(self) -> tuple[slice, slice]:
        """The weights of which each process has a copy."""
        return slice(self.shared.start), slice(self.shared.stop, None)

    def starting_weights(self) -> Floats:
        """Once in each process, and in the first before the others start."""
        if self._memory is None:
            return self._setup.starting_weights()
        for part in self.copied:
            self._memory.detach(part)
        return self._memory.array

    def start_logs(self, n_writers: int) -> None:
        """An empty log for each of the first processes. A lone writer does not read its own."""
        shape = self._setup.processes, counters_per_process(n_writers)
        self._rings = SharedArray((n_writers, RING_LENGTH), np.int32)
        self._counters = SharedArray(shape, np.int64)
        self._first_reader = int(n_writers == 1)

    def log_for(self, process: int) -> StepLog:
        return StepLog(self._rings.array, self._counters.array, process, self._first_reader)


def _whole_pages(problem: Problem) -> range:
    """As many of the weights that may be shared as fill pages. The last page may be part empty."""
    start, stop = problem.shared_start, problem.shared_stop
    start += -start % _PAGE_WEIGHTS
    if stop < problem.n_weights:
        stop -= stop % _PAGE_WEIGHTS
    return range(start, stop) or range(0)
