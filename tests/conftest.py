import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from slpy.cli import app
from slpy.tasks.registry import TASKS
from tests.encoders import tiny_bert

ROOT = Path(__file__).parents[1]
SAMPLES = {
    "pipeline": ("train.conllu", "test.conllu"),
    "tok": ("train.conllu", "test.conllu"),
    "pos": ("train.conllu", "test.conllu"),
    "seq": ("entities.train.txt", "entities.test.txt"),
    "lemma": ("train.conllu", "test.conllu"),
    "dep": ("train.conllu", "test.conllu"),
    "multiclass": ("topics.train.tsv", "topics.test.tsv"),
    "rerank": ("rerank.train.txt", "rerank.test.txt"),
}


class Printed(NamedTuple):
    out: str
    err: str


class Trained(NamedTuple):
    task: str
    model: object
    train: object
    test: object


def pytest_itemcollected(item):
    if "bert" in item.fixturenames:
        item.add_marker("encoder")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("SLPY_DATA"):
        pytest.skip("SLPY_DATA does not name a folder of corpora")
    return Path(os.environ["SLPY_DATA"]).resolve()


@pytest.fixture(scope="session")
def samples():
    return ROOT / "data_samples"


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny encoder. Without the extra, the test is skipped."""
    return tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session", autouse=True)
def _children_import_this_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def run():
    """Runs `slpy ARGUMENTS...` as a process and checks its exit status."""

    def run(*arguments, status=0, **options):
        options.setdefault("input", "")
        if isinstance(options["input"], str):
            options.setdefault("encoding", "utf-8")
        command = [sys.executable, "-m", "slpy", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, timeout=300, **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in str(result.stderr)
        return result

    return run


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty directory to work in."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_here(arguments):
    return app.run([str(argument) for argument in arguments])


@pytest.fixture
def attempt(capfd):
    """Runs a command in this process, many times quicker than `run`: its status and output."""

    def attempt(*arguments):
        status = run_here(arguments)
        printed = Printed(*capfd.readouterr())
        assert "internal error" not in printed.err, arguments
        return status, printed

    return attempt


@pytest.fixture
def slpy(attempt):
    def slpy(*arguments, status=0):
        actual, printed = attempt(*arguments)
        assert actual == status, printed.err
        return printed

    return slpy


@pytest.fixture
def refused(slpy):
    """The one line with which a quiet command fails."""

    def refused(*arguments, status):
        out, err = slpy(*arguments, "-q", status=status)
        assert not out
        assert err.count("\n") == 1
        return err

    return refused


@pytest.fixture(scope="session")
def trained(samples, tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")

    def trained(task):
        model = directory / f"{task}.slpy"
        train, test = (samples / name for name in SAMPLES[task])
        if not model.exists():
            assert run_here([task, "train", train, "-m", model, "-q"]) == 0
        return Trained(task, model, train, test)

    return trained


@pytest.fixture(params=list(SAMPLES))
def each(request, trained):
    return trained(request.param)


@pytest.fixture(params=[task for task in SAMPLES if "tune" in TASKS[task].commands])
def tunable(request, trained):
    return trained(request.param)
