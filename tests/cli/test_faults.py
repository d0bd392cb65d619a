"""Signals, dead processes, full disks and odd files, on real processes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from slpy.learn.settings import SOLVERS
from slpy.reports.progress import Progress

ENDLESS = ["--epochs", 10**9, "--tol", 0, "-C", 1000, "-q"]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def is_untouched(path):
    return os.path.getmtime(path) == 0


@pytest.fixture
def busy(start, until, pos, large):
    """Starts a command that never ends, over an old `out`, and returns it with its workers."""

    def busy(command, jobs=2):
        shutil.copy(pos.test if command == "predict" else pos.model, "out")
        os.utime("out", (0, 0))
        if command == "train":
            flags = ["-m", "out", "--log", "log", *ENDLESS]
            process = start("pos", "train", large, *flags, "-j", jobs)
            until(lambda: os.path.exists("log"))
        elif command == "tune":
            process = start("pos", "tune", large, "-m", "out", *ENDLESS, "-j", jobs)
        else:
            process = start("pos", "predict", "-m", pos.model, "-o", "out", "-j", jobs)
            process.stdin.write(large.read_bytes())
            process.stdin.flush()
        until(lambda: len(process.children()) >= jobs - (command == "train"))
        return process, process.children()

    return busy


def finish(process):
    """Its status and messages. Standard input stays open, so that is not why it ended."""
    process.wait(60)
    return process.returncode, process.stderr.read().decode()


@pytest.mark.parametrize(
    ("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 2), (signal.SIGHUP, 3)]
)
def test_an_interrupted_training_saves_a_partial_model(busy, slpy, pos, number, jobs):
    process, workers = busy("train", jobs)
    os.killpg(process.pid, number)
    status, err = finish(process)
    assert (status, err.count("\n")) == (130, 1)
    assert "out.partial" in err
    assert all(map(is_gone, workers))
    assert is_untouched("out")
    out, err = slpy("pos", "evaluate", "-m", "out.partial", pos.test, "--json")
    assert json.loads(out)["upos"] > 0.6
    assert "interrupted" in err
    slpy("pos", "train", pos.train, "--init", "out.partial", "-m", "out")
    assert not json.loads(slpy("inspect", "out", "--json").out)["interrupted"]


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("after", ["upos", "misc:Tag"])
def test_an_interrupt_between_problems_loses_neither(slpy, pos, monkeypatch, solver, after):
    def interrupt(_, report):
        if report["name"] == after:
            signal.raise_signal(signal.SIGINT)

    # Unlike XPOS, an attribute of MISC is learned apart from UPOS.
    rows = [line.split("\t") for line in pos.train.read_text().split("\n")]
    lines = ("\t".join([*row[:9], f"Tag={row[4]}"] if len(row) == 10 else row) for row in rows)
    Path("data").write_text("\n".join(lines))
    command = ["pos", "train", "data", "--solver", solver, "--epochs", 2]
    command += ["--target", "upos,misc:Tag"]
    slpy(*command, "-m", "whole")
    monkeypatch.setattr(Progress, "finished", interrupt)
    slpy(*command, "-m", "m", status=130)
    assert sorted(os.listdir()) == ["data", "m.partial", "whole"]
    whole, partial = (
        json.loads(slpy("pos", "evaluate", "-m", model, "data", "--json").out)
        for model in ("whole", "m.partial")
    )
    assert partial["upos"] == whole["upos"]
    assert (partial["targets"] == whole["targets"]) == (after == "misc:Tag")


@pytest.mark.parametrize(("command", "kill"), [("tune", os.kill), ("predict", os.killpg)])
def test_an_interrupt_leaves_nothing(busy, command, kill):
    process, workers = busy(command)
    kill(process.pid, signal.SIGTERM)
    assert finish(process) == (130, "")
    assert all(map(is_gone, workers))
    assert os.listdir() == ["out"]
    assert is_untouched("out")


@pytest.mark.parametrize("command", ["train", "tune", "predict"])
def test_a_killed_worker_ends_the_run(busy, command):
    process, workers = busy(command)
    workers[-1].kill()
    assert finish(process) == (1, "a worker process was killed by signal 9 (out of memory?)\n")
    assert all(map(is_gone, workers))
    assert set(os.listdir()) <= {"out", "log"}
    assert is_untouched("out")


@pytest.mark.parametrize("command", ["train", "tune", "predict"])
def test_workers_follow_a_killed_parent(busy, until, command):
    process, workers = busy(command, 3)
    if sys.platform == "linux":
        assert not [m for m in process.memory_maps() if m.path.startswith("/dev/shm")]
    process.kill()
    until(lambda: all(map(is_gone, workers)))
    assert finish(process) == (-signal.SIGKILL, "")
    assert is_untouched("out")


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("train DATA -m out", "out"),
        ("train DATA -m out --log log", "log"),
        ("predict -m MODEL DATA -o out", "out"),
        ("predict -m MODEL DATA --output-dir .", "./train.conllu"),
    ],
)
def test_no_room_to_write(run, pos, line, path):
    shutil.copy(pos.test if line.startswith("predict") else pos.model, "out")
    os.utime("out", (0, 0))
    words = [{"DATA": pos.train, "MODEL": pos.model}.get(word, word) for word in line.split()]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    result = run("pos", *words, "-q", status=1, preexec_fn=limit_files, env=environment)
    assert result.stderr == f"{path}: cannot be written: File too large\n"
    assert set(os.listdir()) <= {"out", "log"}
    assert is_untouched("out")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_takes_only_part_is_an_error(start, pos, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with open("out", "wb") as out:
        process = start(
            "pos", "predict", "-m", pos.model, pos.test, "-q", stdout=out, preexec_fn=limit_files
        )
    assert finish(process) == (1, "<stdout>: cannot be written: File too large\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_reader_that_leaves_ends_the_run_quietly(start, pos, large, jobs):
    process = start("pos", "predict", "-m", pos.model, large, "-j", jobs)
    assert process.stdout.readline()
    process.stdout.close()
    assert finish(process) == (141, "")


def test_fifos_and_descriptors(slpy, pos):
    expected = slpy("pos", "predict", "-m", pos.model, pos.test).out
    script = """
        set -e -o pipefail
        mkfifo in out
        cat "$2" > in &
        "$0" -m slpy pos predict -m "$1" in -o out &
        cat out
        "$0" -m slpy pos predict -m "$1" <(cat "$2") -o /dev/stdout
        wait $!
    """
    command = ["bash", "-c", script, sys.executable, pos.model, pos.test]
    assert subprocess.check_output(command, text=True, timeout=60) == expected * 2


def test_runs_side_by_side_leave_one_whole_model(start, slpy, pos):
    flags = ["--solver", "parallel-dcd", "--epochs", 3, "-q"]
    slpy("pos", "train", pos.train, "-m", "alone", *flags)
    processes = [start("pos", "train", pos.train, "-m", "m", *flags, "-j", 2) for _ in range(2)]
    assert [finish(process) for process in processes] == [(0, "")] * 2
    assert sorted(os.listdir()) == ["alone", "m"]
    assert Path("m").read_bytes() == Path("alone").read_bytes()
