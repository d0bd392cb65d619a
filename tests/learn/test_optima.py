"""The SVM solvers against SciPy, on problems with every constraint written out."""

from functools import cache

import numpy as np
import pytest

import slpy
from tests.toy import Chain, Choice, LatentChoice, Objective, chains, choices

DUAL_SOLVERS = [("dcd", 1), ("sharded-dcd", 2), ("demi-dcd", 2), ("parallel-dcd", 2)]
CASES = ["plain", "chain", "weighted", "prior", "zero d"]
C = 0.5


@cache
def case(name, slack):
    """The task, the arguments of `fit`, the objective and its optimum."""
    task, (X, Y) = (Chain(), chains()) if name == "chain" else (Choice(), choices())
    arguments, known = {"X": X, "Y": Y}, {}
    if name == "weighted":
        arguments["sample_weight"] = known["sample_weight"] = np.resize([3, 0, 0.2, 1], len(X))
    if name == "prior":
        other = choices(seed=1)
        arguments["init"] = slpy.StructuredModel(task, solver="perceptron").fit(*other)
        known["prior"] = arguments["init"].coef_
    if name == "zero d":
        X[0][:] = X[0][0]  # all candidates look alike
        for x, y in zip(X[1:4], Y[1:4], strict=True):
            x[y - 1] = x[y]  # one wrong candidate looks like the right one
    objective = Objective(task, X, Y, C, slack, **known)
    return task, arguments, objective, objective.optimum()


@pytest.mark.parametrize(("solver", "n_jobs"), DUAL_SOLVERS)
@pytest.mark.parametrize("slack", ["l2", "l1"])
@pytest.mark.parametrize("name", CASES)
def test_dual_solvers_reach_the_optimum(name, slack, solver, n_jobs):
    task, arguments, objective, optimum = case(name, slack)
    model = slpy.StructuredModel(
        task, solver=solver, n_jobs=n_jobs, C=C, slack=slack, tol=1e-4, epochs=3000
    ).fit(**arguments)
    assert model.training_[0]["stopped_by"] == "tol"
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=1e-5)
    assert model.primal_ == pytest.approx(optimum, rel=1.2e-4)
    assert optimum * (1 - 1.2e-4) <= model.dual_ <= optimum * (1 + 1e-5)


@pytest.mark.parametrize("slack", ["l2", "l1"])
@pytest.mark.parametrize("name", CASES)
def test_sgd_comes_close(name, slack):
    task, arguments, objective, optimum = case(name, slack)
    model = slpy.StructuredModel(task, solver="sgd", C=C, slack=slack, epochs=100).fit(**arguments)
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=1e-5)
    assert model.primal_ <= 1.03 * optimum
    assert 0.8 * optimum <= model.dual_ <= optimum * (1 + 1e-5)


@pytest.mark.parametrize(("solver", "n_jobs"), [*DUAL_SOLVERS, ("sgd", 1)])
@pytest.mark.parametrize("slack", ["l2", "l1"])
@pytest.mark.parametrize(
    ("settings", "has_dev", "stopped_by"),
    [
        ({"epochs": 2}, False, "epochs"),
        ({"epochs": 4}, True, "epochs"),
        ({"epochs": 50, "patience": 2}, True, "patience"),
    ],
)
def test_objectives_belong_to_the_returned_weights(
    solver, n_jobs, slack, settings, has_dev, stopped_by
):
    task, arguments, objective, optimum = case("plain", slack)
    dev = choices(count=5, seed=2) if has_dev else None
    model = slpy.StructuredModel(
        task, solver=solver, n_jobs=n_jobs, C=C, slack=slack, tol=0, **settings
    ).fit(**arguments, dev=dev)
    report = model.training_[0]
    assert report["stopped_by"] == stopped_by
    # DEMI-DCD's learner piles up rounding for as long as it waits for a worker.
    rounding = 1e-3 if solver == "demi-dcd" else 1e-5
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=rounding)
    assert model.dual_ <= optimum * (1 + rounding)
    if has_dev:
        assert report["dev"] == model.score(*dev)
    if stopped_by == "patience":  # a later pass that only equals the best is the one kept
        assert report["epochs"] - 2 <= report["best_epoch"] <= report["epochs"] < 50


def test_a_gap_that_was_not_reached_draws_a_warning():
    with pytest.warns(slpy.SlpyWarning, match="duality gap of 1e-06 was not reached"):
        slpy.StructuredModel(Choice(), tol=1e-6, epochs=1).fit(*choices())


class Watched(LatentChoice):
    """Remembers each example's latest completion."""

    def __init__(self):
        self.given, self.returned = {}, {}

    def complete(self, x, gold, w):
        self.given[id(x)], self.returned[id(x)] = gold, super().complete(x, gold, w)
        return self.returned[id(x)]


@pytest.mark.parametrize(("solver", "n_jobs"), DUAL_SOLVERS)
@pytest.mark.parametrize("slack", ["l2", "l1"])
def test_latent_training_ends_at_the_optimum_for_its_own_completions(solver, n_jobs, slack):
    task, X = Watched(), choices(24)[0]
    Y = [int(x[:, 0].argmax()) ^ (i % 5 == 0) for i, x in enumerate(X)]  # some first guesses miss
    model = slpy.StructuredModel(
        task, solver=solver, n_jobs=n_jobs, C=C, slack=slack, tol=1e-4, epochs=3000
    ).fit(X, Y)
    completed = [task.given[id(x)] for x in X]
    assert completed != Y
    for x in X:
        gain = (x[task.returned[id(x)]] - x[task.given[id(x)]]) @ model.coef_
        assert gain < 1e-3
    objective = Objective(task, X, completed, C, slack)
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=1e-5)
    assert model.primal_ == pytest.approx(objective.optimum(), rel=1.2e-4)
    assert model.primal_ < Objective(task, X, Y, C, slack).optimum()


@pytest.mark.parametrize("solver", ["dcd", "sgd", "perceptron"])
def test_one_round_completes_nothing(solver):
    task, examples = Watched(), choices()
    one = slpy.StructuredModel(task, solver=solver, rounds=1).fit(*examples)
    assert not task.given
    more = slpy.StructuredModel(task, solver=solver, rounds=2).fit(*examples)
    assert more.training_[0]["epochs"] > one.training_[0]["epochs"]
    assert not np.allclose(one.coef_, more.coef_)
