"""The executor's jobs on a Dask cluster. Dask schedules them, and repeats a dead worker's."""

import logging
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from slpy.base.errors import RunError, UsageError
from slpy.base.messages import warn
from slpy.base.version import __version__
from slpy.base.wording import flag

try:
    import distributed
except ImportError:
    raise RunError(f"{flag('scheduler')} needs Dask: pip install 'dask[distributed]'") from None

dask: Any = distributed  # much of it has no type annotations

CONNECT_SECONDS = 10
# How often a client that waits makes sure that the cluster still has workers.
WATCH_SECONDS = 1.0
# How long a cluster may be without workers once it has had some. Dask can restart a dead one.
RESTART_SECONDS = 30


class _Work(distributed.WorkerPlugin):
    """What the jobs share. As a plugin it goes once to each worker, even one that joins later."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._pickled = pickle.dumps(work)
        self._version = __version__
        self._copies: dict[int, Callable[[Any], Any]] = {}

    def run(self, job: Any) -> Any:
        if self._version != __version__:
            raise RunError(f"a Dask worker has slpy {__version__}; install {self._version} there")
        thread = threading.get_ident()  # a model need not be safe to share between threads
        if thread not in self._copies:
            self._copies[thread] = pickle.loads(self._pickled)
        return self._copies[thread](job)


class _Cleanup(distributed.SchedulerPlugin):
    """Drops a client's `_Work` when the client goes, even by a kill. Both bear the client's id."""

    def __init__(self, client: str) -> None:
        self.name = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.name:
            scheduler.remove_plugin(client)
            if client in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, client)


class ClusterPool:
    """The executor's `Pool` on the workers of the scheduler at `address`."""

    window = 64

    def __init__(self, address: str, work: Callable[[Any], Any]) -> None:
        self._address = address
        self._finished: SimpleQueue[tuple[int, Future[bytes]]] = SimpleQueue()
        self._client = client = _connect(address)
        try:
            self._executor = client.get_executor(pure=False)
            self._has_workers = self._count_workers() > 0
            self._deadline = float("inf")
            if not self._has_workers:
                warn(f"{address}: the cluster has no workers yet; waiting for one")
            with self._explaining_errors():
                client.register_plugin(_Cleanup(client.id))
                client.register_plugin(_Work(work), name=client.id)
        except BaseException:
            self.close()
            raise

    def submit(self, index: int, job: Any) -> None:
        pickled = pickle.dumps(job)
        try:
            future = self._executor.submit(_run, self._client.id, pickled)
        except Exception:  # what a closed client raises depends on Dask's version
            future = Future()
            future.cancel()
            self._finished.put((index, future))
            raise self._lost() from None
        future.add_done_callback(lambda done: self._finished.put((index, done)))

    def receive(self) -> tuple[int, Any]:
        while True:
            try:
                index, future = self._finished.get(timeout=WATCH_SECONDS)
            except Empty:
                self._check_workers()
            else:
                with self._explaining_errors():
                    return index, pickle.loads(future.result())

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=1)

    def _check_workers(self) -> None:
        had_workers, self._has_workers = self._has_workers, self._count_workers() > 0
        if self._has_workers:
            return
        if had_workers:
            warn(f"{self._address}: the last worker is gone; waiting {RESTART_SECONDS} s for one")
            self._deadline = monotonic() + RESTART_SECONDS
        elif monotonic() > self._deadline:
            raise RunError(f"{self._address}: the cluster has no workers left")

    def _count_workers(self) -> int:
        if self._client.status == "running":
            with suppress(OSError, CancelledError):
                return len(self._client.nthreads())
        raise self._lost()

    def _lost(self) -> RunError:
        return RunError(f"{self._address}: the connection to the scheduler was lost")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        address = self._address
        try:
            yield
        except distributed.KilledWorker:
            raise RunError(f"{address}: one job killed several workers (out of memory?)") from None
        except ImportError as error:
            raise RunError(f"{address}: {error}; install slpy on every machine") from None
        except (CancelledError, dask.client.FutureCancelledError, dask.comm.CommClosedError):
            raise self._lost() from None


def _connect(address: str) -> Any:
    # Dask logs a traceback for each failure, and the caller has one line for it.
    for name in "distributed", "distributed.client":
        logging.getLogger(name).handlers = [logging.NullHandler()]
    try:
        return dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise UsageError(
            f"{flag('scheduler', address)} is not an address like tcp://HOST:8786"
        ) from None
    except (OSError, TimeoutError):
        raise RunError(f"{address}: no Dask scheduler answers there") from None


def _run(name: str, job: bytes) -> bytes:
    """Jobs and results travel as bytes, which Dask neither searches for keys nor takes apart."""
    return pickle.dumps(dask.get_worker().plugins[name].run(pickle.loads(job)))
