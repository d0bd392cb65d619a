"""Every solver, under each slack that it has, trains every task."""

import json

import pytest

from slpy import StructuredModel
from slpy.learn.settings import SLACKS, SOLVERS
from tests.toy import Choice, choices

# For each task, a score and what it must reach on the held-out sample.
FLOORS = {
    "pipeline": ("las", 0.7),
    "tok": ("words", 0.98),
    "pos": ("accuracy", 0.9),
    "seq": ("f1", 0.9),
    "lemma": ("lemmas", 0.9),
    "dep": ("las", 0.8),
    "multiclass": ("accuracy", 0.7),
    "rerank": ("score", 0.52),  # the first candidates score 0.40, and the best 0.56
}


def variants():
    for solver, entry in SOLVERS.items():
        jobs = {"n_jobs": 2} if "n_jobs" in entry.options else {}
        for slack in SLACKS if "slack" in entry.options else [None]:
            settings = {"solver": solver, **jobs, **({"slack": slack} if slack else {})}
            yield pytest.param(settings, id=f"{solver} {slack or ''}".strip())


pytestmark = pytest.mark.parametrize("settings", list(variants()))


def check_reports(reports, settings):
    assert reports
    for report in reports:
        assert report["solver"] == settings["solver"]
        assert report.get("slack") == settings.get("slack")
        if "slack" in settings and not report["gap_is_estimate"]:
            assert 0 <= report["dual"] <= report["primal"] * (1 + 1e-6)


def test_built_in_tasks(slpy, scratch, each, settings):
    flags = [f"--{name.removeprefix('n_')}={value}" for name, value in settings.items()]
    if settings["solver"] == "crf" and each.task not in ("pos", "seq", "multiclass"):
        err = slpy(each.task, "train", each.train, "-m", "model", *flags, status=2).err
        assert "crf is for pos, seq, multiclass" in err
        assert "read " not in err
        return
    slpy(each.task, "train", each.train, "-m", "model", *flags)
    scores = json.loads(slpy(each.task, "evaluate", "-m", "model", each.test, "--json").out)
    name, floor = FLOORS[each.task]
    assert scores[name] >= floor
    check_reports(json.loads(slpy("inspect", "model", "--json").out)["training"], settings)


def test_a_users_task(settings):
    X = choices(40)[0]
    Y = [int(x[:, 0].argmax()) for x in X]
    for x, y in zip(X, Y, strict=True):
        x[y, 0] += 1
    model = StructuredModel(Choice(), **settings).fit(X, Y)
    assert model.predict(X) == Y
    check_reports(model.training_, settings)
