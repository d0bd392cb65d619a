"""Whole trainings in processes of their own. They share nothing, so none slows another.

What the jobs have to say is passed on in their order, each job's once those before it are done.
So an observer sees one problem at a time, as it would without workers. Messages are handled
uninterrupted, as an interrupt in the middle of one would lose the job that it came from.
"""

import signal
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from slpy.base.messages import listening
from slpy.learn.reports import Observer, Report
from slpy.learn.settings import Settings
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers, tell_parent, uninterrupted

Result = TypeVar("Result")


class _Trainer(Protocol):
    """What is needed of a Trainer, whose module imports this one."""

    settings: Settings
    observer: Observer
    survive_interrupt: bool
    interrupted: bool
    reports: list[Report]
    seconds: float


class _Event(NamedTuple):
    """A call of an observer's method, a `message`, or the job's `end`."""

    kind: str
    arguments: tuple[Any, ...]


class _Relay(Observer):
    """In a worker, it stands for the parent's observer."""

    def __init__(self, stop: SharedArray) -> None:
        self._stop = stop

    def started(self, name: str, epochs: int) -> None:
        tell_parent(_Event("started", (name, epochs)))

    def heartbeat(self) -> None:
        if self._stop.array[0]:
            raise KeyboardInterrupt

    def passed(self, entry: Report) -> None:
        tell_parent(_Event("passed", (entry,)))

    def finished(self, report: Report) -> None:
        tell_parent(_Event("finished", (report,)))


@dataclass
class _WorkerState:
    """All that a worker is given. Calling it runs one job."""

    jobs: Sequence[Callable[[Any], Any]]
    trainer_class: Callable[..., _Trainer]
    settings: Settings
    # Its one cell is set when the parent is interrupted.
    stop: SharedArray
    seconds: float

    def __call__(self, number: int) -> _Event:
        # It goes to the whole process group, and the parent will want the weights so far.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        trainer = self.trainer_class(self.settings, _Relay(self.stop), survive_interrupt=True)
        trainer.seconds, trainer.interrupted = self.seconds, bool(self.stop.array[0])
        with listening(lambda message: tell_parent(_Event("message", (message,)))):
            result = self.jobs[number](trainer)
        self.seconds = trainer.seconds
        return _Event("end", (result, trainer.reports, trainer.seconds))


class SideBySide(Generic[Result]):
    """One call of `Trainer.side_by_side`, as the parent sees it."""

    def __init__(
        self, trainer: _Trainer, jobs: Sequence[Callable[[Any], Result]], processes: int
    ) -> None:
        self._trainer, self._n_workers = trainer, min(processes, len(jobs))
        settings = replace(trainer.settings, n_jobs=processes // self._n_workers)
        self._state = _WorkerState(
            jobs, type(trainer), settings, SharedArray(1, np.int8), trainer.seconds
        )
        self._waiting = deque(range(len(jobs)))
        # Each busy worker's job, and each job's events that are not yet passed on.
        self._running: dict[int, int] = {}
        self._events: list[deque[_Event]] = [deque() for _ in jobs]
        self._results: list[Result] = []

    def run(self) -> list[Result]:
        with closing(Workers(self._n_workers, self._state)) as workers:
            while len(self._results) < len(self._events):
                try:
                    self._advance(workers)
                except KeyboardInterrupt:
                    if self._trainer.interrupted or not self._trainer.survive_interrupt:
                        raise
                    self._trainer.interrupted = self._state.stop.array[0] = True
        return self._results

    def _advance(self, workers: Workers) -> None:
        if due := self._events[len(self._results)]:
            self._pass_on(due)
            return
        with uninterrupted():
            for k in range(workers.count):
                if self._waiting and k not in self._running:
                    self._running[k] = self._waiting.popleft()
                    workers.send(k, self._running[k])
        if not self._trainer.interrupted:
            self._trainer.observer.heartbeat()
        workers.wait(timeout=0.05)
        with uninterrupted():
            workers.check()
            for k in workers.answered():
                event = workers.receive(k)
                self._events[self._running[k]].append(event)
                if event.kind == "end":
                    del self._running[k]
                else:
                    workers.send(k)

    def _pass_on(self, events: deque[_Event]) -> None:
        trainer = self._trainer
        if events[0].kind == "end":
            with uninterrupted():
                result, reports, seconds = events.popleft().arguments
                self._results.append(result)
                trainer.reports += reports
                trainer.seconds = max(trainer.seconds, seconds)
            return
        kind, arguments = events.popleft()
        if kind == "message":
            arguments[0].send()
        else:
            getattr(trainer.observer, kind)(*arguments)
