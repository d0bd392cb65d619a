"""Runs commands in turn, repeats the short ones, and never measures one twice over."""

import json
import sys
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks.processes import Run, measure

Command = tuple[str, ...]

# A command whose first run takes less than so many seconds has so many runs.
_REPEATS = ((1, 5), (3, 3))


def python(*arguments: object) -> Command:
    return (sys.executable, *map(str, arguments))


class Runs(list[Run]):
    """The runs of one command. Its figures are medians."""

    @property
    def seconds(self) -> float:
        return median(run.seconds for run in self)

    @property
    def peak_mb(self) -> float:
        return median(run.peak_mb for run in self)

    @property
    def logs(self) -> list[list[dict[str, Any]]]:
        """What each run of a training wrote to --log."""
        return [list(map(json.loads, run.stdout.splitlines())) for run in self]

    @property
    def solver_seconds(self) -> float:
        return median(float(log[-1]["seconds"]) for log in self.logs)

    @property
    def are_enough(self) -> bool:
        return not any(self[0].seconds < limit and len(self) < n for limit, n in _REPEATS)


class KeptRuns(Runs):
    @property
    def are_enough(self) -> bool:
        return True


class Runner:
    def __init__(self, on_run: Callable[[Command, Run], None]) -> None:
        self._on_run = on_run
        self._runs: dict[Command, Runs] = {}
        # The commands asked for since this was last cleared.
        self.used: dict[Command, Runs] = {}

    def time(self, *commands: Command, runs: int = 1) -> list[Runs]:
        """At least `runs` of each. They take turns, so that a slow spell falls on all alike."""
        results = [self._runs_of(command) for command in commands]
        while waiting := [
            command
            for command, done in dict(zip(commands, results, strict=True)).items()
            if len(done) < runs or not done.are_enough
        ]:
            for command in waiting:
                self._run(command)
        return results

    def once(self, command: Command) -> Runs:
        """For a command whose result matters, and whose time does not."""
        done = self._runs_of(command)
        if not done:
            self._run(command)
        return done

    def recall(self, command: Command, run: Run) -> None:
        """Take this run of an earlier day for the command's only one."""
        self._runs[command] = KeptRuns([run])

    def _runs_of(self, command: Command) -> Runs:
        self.used[command] = self._runs.setdefault(command, Runs())
        return self.used[command]

    def _run(self, command: Command) -> None:
        run = measure(command)
        self._runs[command].append(run)
        self._on_run(command, run)
