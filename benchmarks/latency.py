"""`python -m benchmarks.latency` prints how many ns a cache line takes from one CPU to another.

Two pinned processes hand a byte back and forth. The interpreter adds some tens of ns, which is
little beside the difference between cores that share a cache and cores that do not. Linux only.
"""

import mmap
import os
from statistics import median
from time import perf_counter_ns

_TRIPS = 100
_BATCHES = 200


def _play(cell: mmap.mmap, cpu: int, awaited: int) -> float:
    os.sched_setaffinity(0, {cpu})
    times, answer, deadline = [], 1 - awaited, perf_counter_ns() + 10**9
    for _ in range(_BATCHES):
        started = perf_counter_ns()
        for _ in range(_TRIPS):
            while cell[0] == answer:
                pass
            cell[0] = answer
        times.append((perf_counter_ns() - started) / (2 * _TRIPS))
        if not awaited and perf_counter_ns() > deadline:  # a busy machine
            break
    return median(times)


def one_way_nanoseconds() -> float:
    first, *_, last = sorted(os.sched_getaffinity(0))
    cell = mmap.mmap(-1, 1)
    if not (child := os.fork()):
        _play(cell, last, awaited=1)
        os._exit(0)
    try:
        return _play(cell, first, awaited=0)
    finally:
        os.kill(child, 9)
        os.waitpid(child, 0)


if __name__ == "__main__":
    print(one_way_nanoseconds())
