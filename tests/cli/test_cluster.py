"""A real Dask scheduler and two workers, all on the loopback interface.

The tests share the cluster, so those that destroy a part of it come last.
"""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

Client = pytest.importorskip("distributed").Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
ENDLESS = ["-m", "m", "--epochs", 10**9, "--tol", 0, "-q"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, until):
    directory = tmp_path_factory.mktemp("cluster")
    file, processes = directory / "scheduler.json", []

    def start(role, *flags):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *flags]
        command += ["--scheduler-file", file]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(directory)}
        with open(directory / f"{len(processes)}.log", "w") as log:
            processes.append(subprocess.Popen(command, cwd=directory, stderr=log, env=environment))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1")
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_tuning_equals_the_local_run(slpy, cluster, trained, samples):
    Path("costs").write_bytes((samples / "topics.cost").read_bytes())
    command = ["multiclass", "tune", trained("multiclass").train, "--costs", "costs", "--folds", 2]
    remote = slpy(*command, "-m", "remote", "--scheduler", cluster.address)
    assert remote.out == slpy(*command, "-m", "local").out
    assert Path("remote").read_bytes() == Path("local").read_bytes()


def test_jackknifing_and_streaming_equal_the_local_run(slpy, cluster, pos, large):
    for words in ["jackknife", pos.train, "--folds", 3], ["predict", "-m", pos.model, large]:
        assert slpy("pos", *words, "--scheduler", cluster.address).out == slpy("pos", *words).out


def test_a_pipeline_reads_raw_text_there(slpy, cluster, trained):
    Path("story.txt").write_text("The dog sleeps. Cats don't.\n")
    command = ["pipeline", "predict", "-m", trained("pipeline").model, "story.txt"]
    slpy(*command, "--output-dir", "out", "--scheduler", cluster.address)
    assert Path("out/story.conllu").read_text() == slpy(*command).out


def test_a_workers_error_is_one_line(refused, cluster, pos, large):
    Path("bad.conllu").write_text(large.read_text() + "1\tbroken\n")
    command = ["pos", "predict", "-m", pos.model, "bad.conllu", "--output-dir", "out"]
    assert "bad.conllu:" in refused(*command, "--scheduler", cluster.address, status=1)
    assert os.listdir("out") == []
    assert "-j has no effect" in refused(
        *command, "--scheduler", cluster.address, "-j", 2, status=2
    )


def test_an_address_where_nothing_listens(refused, pos, monkeypatch):
    monkeypatch.setattr("slpy.parallel.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*reserved.getsockname())
        line = refused("pos", "jackknife", pos.test, "--scheduler", address, status=1)
    assert line == f"{address}: no Dask scheduler answers there\n"


def answer(process, sentence):
    process.stdin.write(f"{sentence}\n".encode())
    process.stdin.flush()
    assert select.select([process.stdout], [], [], 60)[0]
    return json.loads(process.stdout.readline())["form"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_paused_pipe_is_answered_and_no_model_stays(start, until, cluster, pos, is_killed):
    flags = ["--output-format", "jsonl", "--scheduler", cluster.address]
    process = start("pos", "predict", "-m", pos.model, *flags)
    for sentence in "The dog barks .", "Yes":
        assert answer(process, sentence) == sentence.split()

    def on_scheduler(dask_scheduler):
        return [*dask_scheduler.plugins, *dask_scheduler.worker_plugins]

    with Client(cluster.address, set_as_default=False) as client:

        def plugins():
            on_workers = client.run(lambda dask_worker: list(dask_worker.plugins))
            places = [client.run_on_scheduler(on_scheduler), *on_workers.values()]
            return [name for names in places for name in names if name.startswith("Client-")]

        until(lambda: len(plugins()) == 4)
        if is_killed:
            process.kill()
        process.communicate(timeout=60)
        assert process.returncode == (-9 if is_killed else 0)
        until(lambda: not plugins())


def test_killing_a_worker_midway_loses_nothing(slpy, start, until, cluster, pos, large):
    names = [f"{k}.conllu" for k in range(8)]
    for name in names:
        os.symlink(large, name)
    flags = ["--output-dir", "out", "--scheduler", cluster.address, "-q"]
    process = start("pos", "predict", "-m", pos.model, *names, *flags)
    victim = psutil.Process(cluster.workers[0].pid)

    def is_stopped_while_writing():
        victim.suspend()
        if any(".slpy-" in file.path for file in victim.open_files()):
            return True
        victim.resume()
        return False

    until(is_stopped_while_writing)
    victim.kill()
    assert process.communicate(timeout=120) == (b"", b"")
    assert process.returncode == 0
    assert sorted(os.listdir("out")) == names
    expected = slpy("pos", "predict", "-m", pos.model, large).out
    assert all(Path("out", name).read_text() == expected for name in names)


def test_the_last_workers_death_ends_the_run(slpy, until, cluster, pos, monkeypatch):
    def kill_workers():
        until(lambda: any(client.processing().values()))
        for worker in cluster.workers:
            worker.kill()

    monkeypatch.setattr("slpy.parallel.cluster.WATCH_SECONDS", 0.05)
    monkeypatch.setattr("slpy.parallel.cluster.RESTART_SECONDS", 0.2)
    with Client(cluster.address, set_as_default=False) as client:
        threading.Thread(target=kill_workers).start()
        err = slpy("pos", "tune", pos.train, *ENDLESS, "--scheduler", cluster.address, status=1).err
    assert err.splitlines() == [
        f"warning: {cluster.address}: the last worker is gone; waiting 0.2 s for one",
        f"{cluster.address}: the cluster has no workers left",
    ]
    assert os.listdir() == []


def count_tasks(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def test_a_lost_scheduler_is_one_line(start, until, cluster, pos):
    with Client(cluster.address, set_as_default=False) as client:
        until(lambda: not count_tasks(client))
        process = start("pos", "tune", pos.train, *ENDLESS, "--scheduler", cluster.address)
        until(lambda: count_tasks(client))
    cluster.scheduler.kill()
    err = process.communicate(timeout=120)[1].decode()
    assert [line for line in err.splitlines() if "no workers yet" not in line] == [
        f"{cluster.address}: the connection to the scheduler was lost"
    ]
    assert (process.returncode, os.listdir()) == (1, [])
