"""The shared memory through which steps reach other processes; see step_log.pyx."""

import numpy as np

from slpy._ext.learn.step_log import RING_LENGTH, StepLog, counters_per_process
from slpy.parallel.shared_memory import SharedArray


class SharedLogs:
    """A log for each of the first `n_writers` processes. A lone writer does not read its own."""

    def __init__(self, n_processes: int, n_writers: int) -> None:
        self._rings = SharedArray((n_writers, RING_LENGTH), np.int32)
        self._counters = SharedArray((n_processes, counters_per_process(n_writers)), np.int64)
        self._first_reader = int(n_writers == 1)

    def end_for(self, process: int) -> StepLog:
        return StepLog(self._rings.array, self._counters.array, process, self._first_reader)
