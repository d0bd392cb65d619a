"""Worker processes that never outlive their parent.

The pools of `concurrent.futures` and loky share one result pipe, and wait for ever if a worker is
killed while writing to it. Here each worker has its own, so a death is always seen.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn

from slpy.base.errors import RunError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# What reading from a dead process raises, between messages or in the middle of one.
_BROKEN = (EOFError, OSError, pickle.UnpicklingError)
_parent_pipe: ContextVar["Connection"] = ContextVar("parent_pipe")


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back the signals that stop a run until the block ends."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def process_count(n_jobs: int) -> int:
    if n_jobs > 0:
        return int(n_jobs)
    from loky import cpu_count  # unlike os.cpu_count, it heeds affinity and cgroup quotas

    return int(cpu_count())


@cache
def start_method() -> str:
    """The one that the program chose; else fork where it is safe, as it copies nothing.

    It is settled on first use. A `SharedArray` works only with the method that it was made for,
    and any library that makes a multiprocessing lock sets Python's default as if by choice.
    """
    import multiprocessing

    chosen = multiprocessing.get_start_method(allow_none=True)
    if chosen in ("fork", "spawn", "forkserver"):
        return chosen
    return "fork" if sys.platform == "linux" else "spawn"


class RemoteTraceback(Exception):
    """The cause of an exception that was raised in a worker."""


class Workers:
    """Processes that each answer `send(k, *arguments)` with `handler(*arguments)`.

    A worker takes one request at a time: `receive` its answer before sending it another.
    """

    def __init__(self, count: int, handler: Callable[..., Any]) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context(start_method())
        self.count = count
        self._processes: list[Any] = []
        self._pipes: list[Connection] = []
        self._answers: dict[int, Any] = {}
        # Signals go to the whole process group, and must not reach a worker's inherited handlers.
        with uninterrupted():
            try:
                for _ in range(count):
                    ours, theirs = context.Pipe()
                    process = context.Process(target=_serve, args=(theirs, handler), daemon=True)
                    process.start()
                    theirs.close()
                    self._processes.append(process)
                    self._pipes.append(ours)
            except BaseException:
                self.close()
                raise

    def send(self, k: int, *arguments: Any) -> None:
        try:
            _send(self._pipes[k], arguments)
        except OSError:
            self._report_death(k)

    def receive(self, k: int) -> Any:
        """Wait for worker k's answer. Raise at once if any worker fails meanwhile."""
        self.first_ready([k])
        return self._answers.pop(k)

    def first_ready(self, among: Iterable[int]) -> int:
        """Wait until one of these workers has an answer, and return which."""
        candidates = set(among)
        while not candidates & self._answers.keys():
            self.check(timeout=None)
        return min(candidates & self._answers.keys())

    def answered(self) -> list[int]:
        """The workers whose answers `check` has taken in, and `receive` has yet to give."""
        return sorted(self._answers)

    def wait(self, timeout: float) -> None:
        """Until `check` has something to take in. It reads nothing, so it is safe to interrupt."""
        from multiprocessing.connection import wait

        wait(self._pipes, timeout)

    def check(self, timeout: float | None = 0) -> None:
        """Raise if a worker has died or its handler has raised."""
        from multiprocessing.connection import wait

        for pipe in wait(self._pipes, timeout):
            k = self._pipes.index(pipe)  # type: ignore[arg-type]
            try:
                answer, traceback = _receive(self._pipes[k])
            except _BROKEN:
                self._report_death(k)
            if traceback:
                raise answer from RemoteTraceback(f"in a worker process:\n{traceback}")
            self._answers[k] = answer

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process, pipe in zip(self._processes, self._pipes, strict=False):
            process.join()
            pipe.close()

    def _report_death(self, k: int) -> NoReturn:
        self._processes[k].join(1)
        status = self._processes[k].exitcode or 0
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        hint = " (out of memory?)" if status == -signal.SIGKILL else ""
        raise RunError(f"a worker process {how}{hint}") from None


def tell_parent(message: Any) -> None:
    """In a handler: give an interim answer, and wait for the parent's `send(k)` to go on."""
    pipe = _parent_pipe.get()
    try:
        _send(pipe, (message, None))
        _receive(pipe)
    except _BROKEN:
        os._exit(1)  # the parent is gone


def _send(pipe: "Connection", message: Any) -> None:
    """Pickling straight into the pipe spares the copies of large bytes that `pipe.send` makes."""
    with open(pipe.fileno(), "wb", closefd=False) as file:
        pickle.dump(message, file, pickle.HIGHEST_PROTOCOL)


def _receive(pipe: "Connection") -> Any:
    """A pipe holds one message at a time, so the buffer cannot swallow the start of another."""
    with open(pipe.fileno(), "rb", closefd=False) as file:
        return pickle.load(file)


def _serve(pipe: "Connection", handler: Callable[..., Any]) -> None:
    import multiprocessing
    import threading
    import traceback

    answer: tuple[Any, str | None]
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    if signal.getsignal(signal.SIGTERM) is not signal.SIG_IGN:  # as under a side-by-side job
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    _parent_pipe.set(pipe)
    # A daemon may start no process, lest it be orphaned. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        while True:
            arguments = _receive(pipe)
            try:
                answer = (handler(*arguments), None)
            except Exception as error:
                answer = (_portable(error), traceback.format_exc())
            _send(pipe, answer)
    except _BROKEN:
        os._exit(1)  # the parent is gone


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RunError(f"a worker process raised {type(error).__name__}: {error}")
    return error
