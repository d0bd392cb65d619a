"""The parallel solvers in real processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import traceback
from itertools import product

import numpy as np
import pytest

import slpy
from slpy.learn.solvers.decoder_pool import RING_WORDS
from slpy.learn.solvers.sharded_dcd import ShardedDcd
from tests.toy import Choice, LatentChoice, Objective, choices

DUAL = ["sharded-dcd", "demi-dcd", "parallel-dcd"]
PARALLEL = [*DUAL, "perceptron-ipm"]


@pytest.fixture(autouse=True)
def _no_worker_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def fit(task, solver, n_jobs, examples=None, **settings):
    model = slpy.StructuredModel(task, solver=solver, n_jobs=n_jobs, **settings)
    return model.fit(*(examples or choices()))


class Signing(Choice):
    def __init__(self, folder):
        self.folder = folder

    def decode_with_loss(self, x, gold, w):
        (self.folder / str(os.getpid())).touch()
        return super().decode_with_loss(x, gold, w)


class Failing(Choice):
    """Calls `fail` in any process but the one that made it."""

    def __init__(self, fail):
        self.home, self.fail = os.getpid(), fail

    def decode_with_loss(self, x, gold, w):
        if os.getpid() != self.home:
            self.fail()
        return super().decode_with_loss(x, gold, w)


def look_up_nothing():
    return {}["missing"]


class Restless(Choice):
    """Fails if the weights can be written, or move during a call."""

    def decode_with_loss(self, x, gold, w):
        before = w.copy()
        with pytest.raises(ValueError, match="WRITEABLE"):
            w.flags.writeable = True
        os.sched_yield()
        y = super().decode_with_loss(x, gold, w)
        assert np.array_equal(before, w)
        return y


class Wide(Choice):
    """The same problem, with each feature spread over more weights than a ring has cells."""

    copies = RING_WORDS // 4
    n_features = Choice.n_features * copies

    def features(self, x, y):
        return np.repeat(x[y], self.copies) / self.copies**0.5


@pytest.mark.parametrize(
    ("solver", "method"),
    [*product(PARALLEL, ["fork", "spawn"]), *product(DUAL[:2], ["forkserver"])],
)
def test_several_processes_decode(start_with, tmp_path, method, solver):
    start_with(method)
    model = fit(Signing(tmp_path), solver, 2)
    assert len(list(tmp_path.iterdir())) == 2
    if solver == "perceptron-ipm":
        start_with("fork")
        assert np.array_equal(model.coef_, fit(Choice(), solver, 2).coef_)
    else:
        assert model.primal_ == pytest.approx(Objective(Choice(), *choices(), 1).optimum(), 0.011)


@pytest.mark.parametrize("slack", ["l2", "l1"])
@pytest.mark.parametrize("task", [Choice(), LatentChoice()])
def test_parallel_dcd_gives_the_same_model_for_any_number_of_jobs(task, slack):
    alone, *others = (fit(task, "parallel-dcd", n, choices(30), slack=slack) for n in (1, 2, 5))
    for other in others:
        assert np.array_equal(alone.coef_, other.coef_)
        assert alone.training_ == other.training_


def test_spawned_workers_see_completed_outputs(start_with):
    start_with("spawn")
    alone, spawned = (fit(LatentChoice(), "parallel-dcd", n, rounds=2) for n in (1, 2))
    assert np.array_equal(alone.coef_, spawned.coef_)


@pytest.mark.parametrize("solver", DUAL)
@pytest.mark.parametrize("count", [1, 3, 12])
def test_more_jobs_than_cores_or_examples(solver, count):
    examples = choices(count)
    model = fit(Choice(), solver, 9, examples)
    assert model.primal_ == pytest.approx(Objective(Choice(), *examples, 1).optimum(), 0.011)


@pytest.mark.parametrize("slack", ["l2", "l1"])
@pytest.mark.parametrize("in_lockstep", [False, True])
def test_sixteen_learners_of_the_same_few_weights_converge(monkeypatch, slack, in_lockstep):
    monkeypatch.setattr(ShardedDcd, "in_lockstep", in_lockstep)
    examples, settings = choices(96), {"C": 0.1, "slack": slack, "tol": 0.002}
    model = fit(Choice(), "sharded-dcd", 16, examples, **settings)
    objective = Objective(Choice(), *examples, 0.1, slack)
    assert model.training_[0]["stopped_by"] == "tol"
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=1e-5)
    assert model.dual_ <= objective.optimum() * (1 + 1e-5) <= model.dual_ * 1.0021


@pytest.mark.parametrize("solver", DUAL)
def test_records_larger_than_a_ring(solver):
    examples = choices(3)
    model = fit(Wide(), solver, 2, examples, epochs=2)
    narrow = model.coef_.reshape(Choice.n_features, -1).sum(axis=1, dtype=float) / Wide.copies**0.5
    objective = Objective(Choice(), *examples, 1)
    assert model.primal_ == pytest.approx(objective(narrow), rel=1e-4)
    assert 0 < model.dual_ <= objective.optimum()


@pytest.mark.parametrize("solver", [*PARALLEL, "dcd", "sgd", "perceptron"])
def test_weights_are_read_only_and_hold_still(solver):
    model = fit(Restless(), solver, 3 if solver in PARALLEL else 1, choices(100), epochs=3)
    assert model.coef_.any()


@pytest.mark.parametrize(
    ("solver", "method"), [*((solver, "fork") for solver in PARALLEL), ("demi-dcd", "spawn")]
)
def test_a_workers_exception_arrives_with_its_traceback(start_with, solver, method):
    start_with(method)
    with pytest.raises(KeyError, match="missing") as caught:
        fit(Failing(look_up_nothing), solver, 2)
    text = "".join(traceback.format_exception(caught.value))
    assert "in look_up_nothing" in text
    assert "in example " in text


@pytest.mark.parametrize("solver", PARALLEL)
def test_a_killed_worker_is_reported(start_with, solver):
    start_with("fork")
    with pytest.raises(slpy.RunError, match="killed by signal 9"):
        fit(Failing(lambda: os.kill(os.getpid(), signal.SIGKILL)), solver, 2)


@pytest.mark.parametrize("solver", PARALLEL)
def test_a_task_that_cannot_be_pickled(start_with, solver):
    task = Failing(lambda: None)
    start_with("fork")
    assert fit(task, solver, 2).coef_.any()
    start_with("spawn")
    with pytest.raises(slpy.TaskError, match=r"cannot be pickled.*lambda.*n_jobs=1"):
        fit(task, solver, 2)


def test_a_class_that_spawned_workers_cannot_import():
    program = """
import multiprocessing, slpy
from tests.toy import Choice, choices
class Typed(Choice): pass
multiprocessing.set_start_method("spawn")
try:
    slpy.StructuredModel(Typed(), n_jobs=2).fit(*choices())
except slpy.TaskError as error:
    print(error)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "'Typed'" in result.stdout
    assert "top level of a module" in result.stdout
    assert not result.stderr
