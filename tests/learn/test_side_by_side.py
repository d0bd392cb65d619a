"""Several problems at once, against the same problems one after another."""

import os
from functools import partial

import numpy as np
import pytest

import slpy
from slpy._ext.problems.relations import RelationProblem
from slpy.base.messages import warn
from slpy.learn.reports import Observer
from slpy.learn.settings import Defaults, Settings
from slpy.learn.trainer import Trainer


def learn(name, trainer, epochs=3):
    rng = np.random.default_rng(ord(name))
    gold, features = (rng.integers(n, size=k, dtype=np.int32) for n, k in [(3, 40), (50, 160)])
    heads, allowed = np.ones(40, np.int32), np.ones((2, 3), np.uint8)
    problem = RelationProblem(np.arange(41) * 4, features, 64, heads, allowed, gold, None, None)
    return trainer.solve(problem, name, Defaults(C=1e3, tol=0, epochs=epochs)), os.getpid()


class Recorder(Observer):
    def __init__(self):
        self.calls = []

    def started(self, name, epochs):
        self.calls.append((name, epochs))

    def passed(self, entry):
        self.calls.append({**entry, "seconds": None})

    def finished(self, report):
        self.calls.append(report)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_nothing_differs_but_the_processes(monkeypatch, method):
    monkeypatch.setattr("slpy.parallel.workers.start_method", lambda: method)
    jobs = [partial(learn, "a", epochs=30), partial(learn, "b"), partial(learn, "c")]
    one, two = (Trainer(Settings(n_jobs=n), Recorder()) for n in (1, 2))
    expected, _ = zip(*one.side_by_side(jobs), strict=True)
    found, processes = zip(*two.side_by_side(jobs), strict=True)
    assert np.array_equal(expected, found)
    assert len({*processes} - {os.getpid()}) == 2
    assert (one.reports, one.observer.calls) == (two.reports, two.observer.calls)


def test_spare_processes_go_to_the_solvers():
    trainer = Trainer(Settings(n_jobs=4))
    trainer.side_by_side([partial(learn, name) for name in "ab"])
    assert [report["solver"] for report in trainer.reports] == ["sharded-dcd"] * 2


def test_warnings_and_errors_arrive():
    trainer = Trainer(Settings(n_jobs=2))
    with pytest.warns(slpy.SlpyWarning, match="careful"):
        assert trainer.side_by_side([lambda _: 1, lambda _: warn("careful")]) == [1, None]
    with pytest.raises(KeyError):
        trainer.side_by_side([lambda _: 1, lambda _: {}[0]])


def test_an_interrupt_keeps_what_was_learned():
    class Impatient(Observer):
        def passed(self, entry):
            if (entry["name"], entry["epoch"]) == ("a", 2):
                raise KeyboardInterrupt

    jobs = [partial(learn, name, epochs=10**9) for name in "abc"]
    with pytest.raises(KeyboardInterrupt):
        Trainer(Settings(n_jobs=2), Impatient()).side_by_side(jobs)
    trainer = Trainer(Settings(n_jobs=2), Impatient(), survive_interrupt=True)
    (first, _), _, (unstarted, _) = trainer.side_by_side(jobs)
    assert trainer.interrupted
    assert {report["stopped_by"] for report in trainer.reports} == {"interrupt"}
    assert first.any()
    assert not unstarted.any()
