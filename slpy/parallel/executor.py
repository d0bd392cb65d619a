"""Runs jobs in this process, in local workers or on a Dask cluster, with the same results."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import closing, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from itertools import count
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Any, Generic, Protocol, TypeVar

from slpy.base.errors import RunError, SlpyError, UsageError
from slpy.base.messages import Message, listening, warn
from slpy.base.wording import flag
from slpy.parallel.workers import Workers, process_count

Job = TypeVar("Job")
Result = TypeVar("Result")

# How far each worker may run ahead of the result that is due next, when jobs are a stream.
JOBS_AHEAD = 3


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """What a job returned or raised, and what it had to say."""

    result: Result | SlpyError
    messages: list[Message]

    def value(self) -> Result:
        if isinstance(self.result, SlpyError):
            raise self.result
        return self.result

    def report(self) -> Result:
        """The value, as if the job had run here and now."""
        for message in self.messages:
            message.send()
        return self.value()

    def repeat_warnings(self, prefix: str = "") -> None:
        for message in self.messages:
            if message.is_warning:
                warn(prefix + message.text)


@dataclass(frozen=True)
class Executor:
    """Where jobs run: here, in `n_jobs` processes, or on the cluster of a `scheduler`."""

    n_jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.scheduler is not None and self.n_jobs is not None:
            raise UsageError(
                f"{flag('n_jobs')} has no effect with {flag('scheduler')}: the cluster sets the"
                " workers"
            )

    @property
    def local_processes(self) -> int:
        return 1 if self.n_jobs is None else process_count(self.n_jobs)

    def map(
        self, work: Callable[[Job], Result], jobs: Iterable[Job | SlpyError], in_order: bool = True
    ) -> "closing[Generator[Outcome[Result], None, None]]":
        """A context that gives the outcomes: in the order of the jobs, or else as they finish.

        `work` goes to each worker once. `jobs` may be a stream that is endless, or that pauses.
        """
        processes = self.local_processes
        if isinstance(jobs, Sized):
            processes = min(processes, len(jobs))
        start: Callable[[], Pool]
        if self.scheduler is not None:
            from slpy.parallel.cluster import ClusterPool

            start = partial(ClusterPool, self.scheduler, partial(_in_worker, work))
        elif processes > 1:
            start = partial(_LocalPool, processes, partial(_in_worker, work))
        else:
            return closing(_attempt(work, job) for job in jobs)
        return closing(_map_on_pool(start, jobs, in_order))


def then_failure(jobs: Iterable[Job]) -> Iterator[Job | SlpyError]:
    """A stream's error becomes its last job, so that it is raised after the results before it."""
    try:
        yield from jobs
    except SlpyError as error:
        yield error


def _attempt(work: Callable[[Job], Result], job: Job | SlpyError) -> Outcome[Result]:
    if isinstance(job, SlpyError):
        return Outcome(job, [])
    messages: list[Message] = []
    with listening(messages.append):
        try:
            return Outcome(work(job), messages)
        except SlpyError as error:
            return Outcome(error, messages)


def _in_worker(work: Callable[[Job], Result], job: Job | SlpyError | None) -> Any:
    if job is None:
        return None
    return _attempt(work, job)


class Pool(Protocol):
    """Workers that run numbered jobs. One thread submits, and another receives."""

    # How many jobs of a stream may be under way at once.
    window: int

    def submit(self, index: int, job: Any) -> None:
        """Raises RunError if the pool is broken or closed."""

    def receive(self) -> tuple[int, Any]:
        """Wait for any job's index and result. Raises RunError if the pool breaks meanwhile."""

    def close(self) -> None: ...


class _LocalPool:
    def __init__(self, processes: int, handler: Callable[[Any], Any]) -> None:
        self.window = JOBS_AHEAD * processes
        self._workers = Workers(processes, handler)
        self._running: dict[int, int] = {}
        self._idle: SimpleQueue[int] = SimpleQueue()
        for k in range(processes):
            self._idle.put(k)

    def submit(self, index: int, job: Any) -> None:
        k = self._idle.get()
        self._running[k] = index
        self._workers.send(k, job)

    def receive(self) -> tuple[int, Any]:
        k = self._workers.first_ready(range(self._workers.count))
        answer = self._running[k], self._workers.receive(k)
        self._idle.put(k)
        return answer

    def close(self) -> None:
        self._workers.close()
        self._idle.put(0)  # so that a waiting `submit` fails


def _map_on_pool(
    start: Callable[[], Pool], jobs: Iterable[Any], in_order: bool
) -> Generator[Outcome[Any], None, None]:
    """A thread submits the jobs, so that waiting for input never holds back a result.

    Its last job is None. A worker echoes it, which wakes this thread like any other result.
    """
    errors: list[Exception] = []

    def then_none() -> Iterator[Any]:
        try:
            yield from jobs
        except Exception as error:
            errors.append(error)
        yield None

    def feed() -> None:
        with suppress(RunError):  # `receive` reports it
            for index, job in enumerate(then_none()):
                room.acquire()
                pool.submit(index, job)

    pool = start()
    room = Semaphore(len(jobs) + 1 if isinstance(jobs, Sized) else pool.window)
    try:
        Thread(target=copy_context().run, args=(feed,), daemon=True).start()
        finished: dict[int, Outcome[Any] | None] = {}
        for due in count():
            while due not in finished:
                index, outcome = pool.receive()
                finished[index if in_order or outcome is None else due] = outcome
            if (outcome := finished.pop(due)) is None:
                break
            room.release()
            yield outcome
    finally:
        pool.close()
        room.release()  # the feeder meets the closed pool, and ends
    if errors:
        raise errors[0]
