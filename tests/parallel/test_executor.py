import os
import signal
import threading
import time
from itertools import count, islice

import pytest

from slpy import DataError
from slpy.base.errors import RunError
from slpy.base.messages import warn
from slpy.parallel import workers
from slpy.parallel.executor import JOBS_AHEAD, Executor


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_jobs_run_in_other_processes(monkeypatch, method):
    monkeypatch.setattr(workers, "start_method", lambda: method)
    with Executor(2).map(eval, ["__import__('os').getpid()"] * 6) as outcomes:
        pids = {outcome.value() for outcome in outcomes}
    assert len(pids - {os.getpid()}) == 2


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_results_messages_and_errors_come_in_the_order_of_the_jobs(n_jobs):
    def work(job):
        time.sleep(0.01 * (5 - job))
        warn(f"job {job}")
        if job == 4:
            raise DataError("bad")
        return job

    with Executor(n_jobs).map(work, range(5)) as results:
        outcomes = list(results)
    assert [outcome.messages[0].text for outcome in outcomes] == [f"job {k}" for k in range(5)]
    assert [outcome.value() for outcome in outcomes[:4]] == [0, 1, 2, 3]
    with pytest.raises(DataError, match="bad"):
        outcomes[4].value()


def test_a_slow_job_does_not_let_a_stream_run_ahead():
    def work(job):
        time.sleep(0.2 * (job == 0))
        return job

    jobs = count()
    with Executor(2).map(work, jobs) as outcomes:
        assert [outcome.value() for outcome in islice(outcomes, 3)] == [0, 1, 2]
    assert next(jobs) <= 3 + 2 * JOBS_AHEAD + 2


def test_unordered_outcomes_do_not_wait_for_a_slow_job(tmp_path):
    def work(job):
        while job == 0 and not (tmp_path / "go").exists():
            time.sleep(0.01)
        return job

    with Executor(2).map(work, range(3), in_order=False) as outcomes:
        assert [outcome.value() for outcome in islice(outcomes, 2)] == [1, 2]
        (tmp_path / "go").touch()
        assert [outcome.value() for outcome in outcomes] == [0]


def test_a_worker_killed_halfway_through_its_result_ends_the_run():
    class Fatal:
        def __reduce__(self):
            os.kill(os.getpid(), signal.SIGKILL)

    results = Executor(2).map(lambda job: (bytes(2**20), Fatal()), range(2))
    with results as outcomes, pytest.raises(RunError, match="killed by signal 9"):
        next(outcomes)


def test_leaving_early_ends_the_thread_that_submits():
    before = set(threading.enumerate())
    with Executor(2).map(abs, count()) as outcomes:
        next(outcomes)
        (feeder,) = set(threading.enumerate()) - before
    feeder.join(60)
    assert not feeder.is_alive()
