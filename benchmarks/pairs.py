"""A parallel command against its serial twin, pair by pair, with the cores' latency beside each."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks import targets as t
from benchmarks.processes import measure
from benchmarks.runner import Command, Runs, python
from benchmarks.targets import Row, Unit

TIMES = Unit("{:.2f}×", "multiple")
# Cores that share a cache are well under this, and those that share none are above it.
FAR_NANOSECONDS = 150


class Pair(NamedTuple):
    one: Runs
    two: Runs
    # The higher of those just before and just after the parallel run.
    nanoseconds: float


def run_pairs(serial: Command, parallel: Command, count: int) -> list[Pair]:
    pairs = []
    for _ in range(count):
        one, before = Runs([measure(serial)]), _latency()
        pairs.append(Pair(one, Runs([measure(parallel)]), max(before, _latency())))
    return pairs


def speed_ups(
    what: str,
    pairs: list[Pair],
    seconds: Callable[[Runs], float],
    usual: float,
    worst: float | None = None,
    counts: bool = True,
) -> Iterator[Row]:
    """`usual` and `worst` are the targets of the median pair and of the worst."""
    ratios = [seconds(pair.one) / seconds(pair.two) for pair in pairs]
    far = sum(pair.nanoseconds > FAR_NANOSECONDS for pair in pairs)
    cores = f"{far or 'none'} on cores over {FAR_NANOSECONDS} ns apart"
    name = f"{what}: median of {len(pairs)} pairs, {cores}"
    yield Row(TIMES, t.Figure(name, median(ratios)), None, t.at_least(usual), counts)
    lowest, nanoseconds = min(zip(ratios, (pair.nanoseconds for pair in pairs), strict=True))
    figure = t.Figure(f"the worst pair, at {nanoseconds:.0f} ns", lowest)
    yield Row(TIMES, figure, None, t.at_least(worst) if worst else None, counts)


def _latency() -> float:
    return float(measure(python("-m", "benchmarks.latency")).stdout)
