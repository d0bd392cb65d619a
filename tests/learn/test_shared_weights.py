"""Processes that share the weights of rare features, and keep their own copies of the rest."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array
from sklearn.svm import LinearSVC

import slpy
from slpy.learn.solvers.replicas import Replicas
from slpy.learn.solvers.sharded_dcd import ShardedDcd

C, N_EXAMPLES, N_FEATURES = 0.1, 2000, 6000


@cache
def documents():
    """Zipf's law gives a few common features and many rare ones."""
    rng = np.random.default_rng(0)
    columns = (N_FEATURES ** rng.random(N_EXAMPLES * 10)).astype(np.int32)
    rows = np.arange(N_EXAMPLES, dtype=np.int32).repeat(10)
    X = csr_array((np.ones(len(rows), np.float32), (rows, columns)), (N_EXAMPLES, N_FEATURES))
    return X, (X @ rng.normal(size=(N_FEATURES, 3)) + rng.normal(size=(N_EXAMPLES, 3))).argmax(
        axis=1
    )


def objective(model):
    """Crammer and Singer's, for slpy's weights or scikit-learn's."""
    X, y = documents()
    # The scores of each feature alone, and last of none.
    alone = model.decision_function(eye_array(N_FEATURES + 1, N_FEATURES, format="csr"))
    weights, biases = alone[:-1] - alone[-1], alone[-1]
    scores = X @ weights + biases
    slacks = (scores + 1 - np.eye(3)[y]).max(axis=1) - scores[np.arange(len(y)), y]
    return ((weights**2).sum() + (biases**2).sum()) / 2 + C * slacks.sum()


@cache
def optimum():
    peer = LinearSVC(multi_class="crammer_singer", C=C, tol=1e-4, max_iter=10**5, random_state=0)
    return objective(peer.fit(*documents()))


def fit(solver, n_jobs, tol, init=None):
    model = slpy.Classifier(solver=solver, n_jobs=n_jobs, C=C, slack="l1", tol=tol, no_scale=True)
    return model.fit(*documents(), init=init)


def check_gap(model, tol):
    assert model.training_[0]["stopped_by"] == "tol"
    assert model.primal_ == pytest.approx(objective(model), rel=1e-4)
    assert model.dual_ <= optimum() * (1 + 1e-5)
    assert objective(model) * (1 - tol) <= optimum() * (1 + 1e-4)


@pytest.fixture(autouse=True)
def _some_weights_are_shared_and_some_copied(monkeypatch):
    seen, start_logs = [], Replicas.start_logs

    def noting(replicas, n_writers):
        seen.append(replicas.shared)
        start_logs(replicas, n_writers)

    monkeypatch.setattr(Replicas, "start_logs", noting)
    yield
    assert seen
    assert all(0 < shared.start < shared.stop for shared in seen)


@pytest.mark.parametrize(
    ("solver", "method"),
    list(product(["sharded-dcd", "demi-dcd"], ["fork", "spawn", "forkserver"])),
)
def test_the_optimum_is_that_of_liblinear(start_with, solver, method):
    start_with(method)
    check_gap(fit(solver, 2, 1e-3), 1e-3)


@pytest.mark.parametrize("in_lockstep", [False, True])
def test_sixteen_processes(monkeypatch, in_lockstep):
    monkeypatch.setattr(ShardedDcd, "in_lockstep", in_lockstep)
    check_gap(fit("sharded-dcd", 16, 0.05), 0.05)


def test_the_gap_is_true_though_steps_are_lost(monkeypatch):
    run_pass = ShardedDcd.run_pass

    def losing(solver):
        objectives = run_pass(solver)
        if solver.passes == 1:
            solver.w[solver.replicas.shared.start : solver.replicas.shared.stop] = 0
        return objectives

    monkeypatch.setattr(ShardedDcd, "run_pass", losing)
    check_gap(fit("sharded-dcd", 2, 0.05), 0.05)


@pytest.mark.parametrize("solver", ["sharded-dcd", "demi-dcd"])
def test_training_goes_on_from_a_model_as_in_one_process(solver):
    start = fit("dcd", 1, 0.5)
    alone, together = fit("dcd", 1, 1e-3, start), fit(solver, 3, 0.02, start)
    assert together.dual_ <= alone.primal_
    assert alone.dual_ <= together.primal_ <= alone.primal_ / 0.98


@pytest.mark.parametrize("step", ["add_shared_support", "take_shared_sum"])
def test_an_interrupt_while_summing_keeps_the_weights(monkeypatch, step):
    on_shards, kept = ShardedDcd.on_shards, []

    def interrupting(solver, method, *arguments):
        if method == step:
            raise KeyboardInterrupt
        return on_shards(solver, method, *arguments)

    def noting(solver):
        kept.append(last_weights(solver))
        assert not np.shares_memory(kept[0], solver.w)
        return kept[0]

    last_weights = ShardedDcd.last_weights
    monkeypatch.setattr(ShardedDcd, "on_shards", interrupting)
    monkeypatch.setattr(ShardedDcd, "last_weights", noting)
    model = slpy.Classifier(n_jobs=2, C=C, slack="l1", tol=0.02, no_scale=True)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*documents(), survive_interrupt=True)
    assert kept
    assert objective(model) < 1.05 * optimum()
