"""The compiled chain against the same chain written out in Python, and reference optima."""

import itertools

import numpy as np
import pytest

import slpy
from slpy._ext.problems import chain as compiled_chain
from slpy.base.arrays import offsets_of
from slpy.data.column import Column
from slpy.features.weights import Items
from slpy.io.reading import read
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.tagging import chain_training
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.chain_training import ChainTraining
from tests import models
from tests.toy import Listed, Objective

N_LABELS, N_FEATURES = 3, 4


class DenseChain(Listed):
    """x has a row of feature values for each token."""

    n_features = (N_FEATURES + N_LABELS + 1) * N_LABELS

    def outputs(self, x):
        return itertools.product(range(N_LABELS), repeat=len(x))

    def features(self, x, y):
        phi = np.zeros((N_FEATURES + N_LABELS + 1, N_LABELS))
        for row, before, label in zip(x, (N_LABELS, *y), y, strict=False):
            phi[:N_FEATURES, label] += row
            phi[N_FEATURES + before, label] += 1
        return phi.ravel()

    def loss(self, gold, y):
        return sum(a != b for a, b in zip(gold, y, strict=True))


def sentences(seed, count=6, longest=3):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest + 1, count)
    X = [
        rng.integers(-2, 3, (n, N_FEATURES)) * (rng.random((n, N_FEATURES)) < 0.6) for n in lengths
    ]
    Y = [tuple(rng.integers(0, N_LABELS, n).tolist()) for n in lengths]
    return [*X, np.ones((3, N_FEATURES))], [*Y, (0, 1, 2)]


def as_tagger_input(X, Y):
    tokens = [[{str(k): v for k, v in enumerate(row.tolist())} for row in x] for x in X]
    return tokens, [list(map(str, y)) for y in Y]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("shortcuts", [False, True])
def test_loss_augmented_decoding_equals_exhaustive_search(seed, sparse, shortcuts, monkeypatch):
    monkeypatch.setattr(compiled_chain, "FEW_LABELS", 0)
    monkeypatch.setattr(compiled_chain, "FEW_CELLS", 0)
    if sparse:
        monkeypatch.setattr(chain_training, "FULL_ROW_LABELS", 0)
        monkeypatch.setattr(chain_training, "FULL_TRANSITION_SHARE", 1)
    task, (X, Y) = DenseChain(), sentences(seed, count=3, longest=5)
    rows, gold = np.concatenate(X), np.concatenate(Y).astype(np.int32)
    offsets, features = offsets_of([len(x) for x in X]), np.nonzero(rows)[1].astype(np.int32)
    values = rows[rows != 0].astype(np.float32)
    items = Items(offsets_of(np.count_nonzero(rows, axis=1)), features, values)
    start = Chain.empty().widened(Column(gold, ["0", "1", "2"]), offsets, N_FEATURES)
    order = list(map(int, start.labels))
    Y = [tuple(map(order.index, y)) for y in Y]
    gold = np.concatenate(Y).astype(np.int32)
    training = ChainTraining(start, items, offsets, gold, 7 if sparse else 1, True)

    def dense(w):
        chain = training.chain(w)
        matrix = np.zeros((N_FEATURES + N_LABELS + 1, N_LABELS))
        for first, weights in (0, chain.emissions), (N_FEATURES, chain.transitions):
            row = first + np.repeat(np.arange(weights.n_features), np.diff(weights.offsets))
            matrix[row, weights.labels] = weights.values
        return matrix.ravel()

    w = np.zeros(training.problem.n_weights, np.float32)
    exists = dense(w + 1) != 0
    # The padding of a row is no weight, and stays 0.
    for k in range(len(w)):
        w[k] = np.random.default_rng([seed, k]).normal() * dense(np.eye(len(w), dtype="f")[k]).any()
    for (example, x), scale in itertools.product(enumerate(X), (0, 0.5, 1)):
        wanted = Y[example]
        best = max(
            task.outputs(x),
            key=lambda y: task.features(x, y) @ dense(w) + scale * task.loss(wanted, y),
        )
        training.problem.allow_shortcuts(False)
        loss, d = training.problem.probe(example, w, scale)
        if shortcuts:  # that search noted candidates, among which the best labels are
            training.problem.allow_shortcuts(True)
            loss, d = training.problem.probe(example, w, scale)
        expected = (task.features(x, wanted) - task.features(x, best)) * exists
        assert scale * loss - d @ w == pytest.approx(
            scale * task.loss(wanted, best) - expected @ dense(w), abs=1e-4
        )
        if not sparse:
            assert loss == task.loss(wanted, best)
            assert (dense(d) == expected).all()


def test_shortcuts_reach_the_same_optimum(monkeypatch):
    monkeypatch.setattr(compiled_chain, "FEW_LABELS", 0)
    monkeypatch.setattr(compiled_chain, "FEW_CELLS", 0)
    X, Y = sentences(1)
    tagger = slpy.Tagger(solver="dcd", C=3, tol=1e-4, epochs=3000).fit(*as_tagger_input(X, Y))
    optimum = Objective(DenseChain(), X, Y, 3, "l2").optimum()
    assert tagger.primal_ == pytest.approx(optimum, rel=2e-4)


@pytest.mark.parametrize(("solver", "n_jobs"), [("dcd", 1), ("sharded-dcd", 2), ("demi-dcd", 2)])
@pytest.mark.parametrize("slack", ["l2", "l1"])
def test_compiled_chain_python_chain_and_scipy_agree(solver, n_jobs, slack):
    X, Y = sentences(1)
    options = {"solver": solver, "n_jobs": n_jobs, "C": 0.3, "slack": slack, "tol": 1e-4}
    compiled = slpy.Tagger(**options, epochs=3000).fit(*as_tagger_input(X, Y))
    written = slpy.StructuredModel(DenseChain(), **options, epochs=3000).fit(X, Y)
    optimum = Objective(DenseChain(), X, Y, 0.3, slack).optimum()
    assert compiled.primal_ == pytest.approx(optimum, rel=2e-4)
    assert compiled.primal_ == pytest.approx(written.primal_, rel=2e-4)


@pytest.mark.parametrize(("solver", "n_jobs"), [("dcd", 1), ("sharded-dcd", 2), ("demi-dcd", 2)])
@pytest.mark.parametrize(
    ("C", "dual", "primal", "accuracy"),
    [(1, 4350.90, 4356.85, 0.847), (0.1, 2236.30, 2238.67, 0.833)],
)
def test_illinois_sl_optima(data, solver, n_jobs, C, dual, primal, accuracy):
    train, test = (
        read(data / "illinois-sl" / f"wsj.sub.{part}", models.reading("seq"))
        for part in ("train", "test")
    )
    trainer = Trainer(Settings(solver, C=C, tol=2e-3, n_jobs=n_jobs))
    model = models.train("seq", train, trainer=trainer)
    (report,) = model.training
    assert report["gap"] <= 2e-3
    assert report["dual"] <= primal
    assert report["primal"] >= dual
    assert models.evaluate(model, test)["accuracy"] == pytest.approx(accuracy, abs=0.005)
