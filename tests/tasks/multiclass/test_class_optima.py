"""The classifier's objective, against IllinoisSL's optima, LIBLINEAR and exhaustive search."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import LinearSVC

import slpy
from slpy._ext.problems.classes import ClassProblem
from slpy.features.layout import Layout
from slpy.features.weights import Items, Weights
from slpy.parallel import workers
from slpy.tasks.multiclass.costs import Charges, Costs
from tests import models

TIGHT = {"tol": 1e-6, "epochs": 20_000}


@pytest.fixture(scope="module")
def blobs():
    X, y = make_classification(120, 8, n_informative=5, n_classes=4, random_state=0)
    return X.astype(np.float32) / 2, y


@pytest.mark.parametrize(("solver", "n_jobs"), [("dcd", 1), ("sharded-dcd", 2), ("demi-dcd", 2)])
@pytest.mark.parametrize(("C", "optimum"), [(1, 341.1008), (0.1, 35.8970)])
def test_heart_scale_reaches_illinois_optimum(data, corpus, train, solver, n_jobs, C, optimum):
    files = data / "illinois-sl" / "heart_scale"
    training, costs = corpus(files.with_suffix(".train")), files.with_suffix(".cost")
    model = train(training, costs=costs, solver=solver, n_jobs=n_jobs, C=C, **TIGHT)
    (report,) = model.training
    assert report["primal"] == pytest.approx(optimum, rel=3e-6)
    assert report["dual"] == pytest.approx(optimum, rel=3e-6)
    scores = models.evaluate(model, corpus(files.with_suffix(".test")))
    assert scores["mean_cost"] == pytest.approx(18 / 70)


@pytest.mark.parametrize("C", [0.05, 1])
def test_l1_slack_is_crammer_singer(blobs, C):
    X, y = blobs
    peer = LinearSVC(
        multi_class="crammer_singer", C=C, tol=1e-5, max_iter=10**5, random_state=0
    ).fit(X, y)
    scores = peer.decision_function(X)
    slacks = (scores + 1 - np.eye(4)[y]).max(axis=1) - scores[np.arange(len(y)), y]
    optimum = (np.sum(peer.coef_**2) + np.sum(peer.intercept_**2)) / 2 + C * slacks.sum()
    model = slpy.Classifier(C=C, slack="l1", **TIGHT).fit(X, y)
    assert model.primal_ == pytest.approx(optimum, rel=1e-5)
    np.testing.assert_allclose(model.decision_function(X), scores, atol=0.02)


def test_reported_primal_belongs_to_the_weights(blobs):
    X, y = blobs
    matrix = np.array([[0, 1, 4, 0], [2, 0, 1, 1], [1, 0.5, 0, 1], [1, 1, 1, 0]])
    costs = {pair: cost for pair, cost in np.ndenumerate(matrix) if cost != 1}
    importance = np.arange(len(y)) % 3
    model = slpy.Classifier(C=0.3, costs=costs, solver="dcd").fit(X, y, importance)
    biases = model.decision_function(np.zeros((1, 8)))
    W = model.decision_function(np.eye(8)) - biases
    scores = X @ W + biases
    slacks = (scores + matrix[y]).max(axis=1) - scores[np.arange(len(y)), y]
    primal = (np.sum(W**2) + np.sum(biases**2)) / 2 + 0.3 * importance @ slacks**2
    assert model.primal_ == pytest.approx(primal, rel=1e-4)


def test_a_weight_of_two_is_two_copies(blobs):
    X, y = blobs
    copies = np.arange(len(y)) % 3
    weighted = slpy.Classifier(C=0.1, **TIGHT).fit(X, y, copies)
    repeated = slpy.Classifier(C=0.1, **TIGHT).fit(X.repeat(copies, 0), y.repeat(copies))
    assert weighted.primal_ == pytest.approx(repeated.primal_, rel=1e-5)


@pytest.mark.parametrize("n_labels", [2, 8, 11])
@pytest.mark.parametrize("loss_scale", [0, 0.3, 1])
def test_decoding_equals_exhaustive_search(n_labels, loss_scale):
    rng = np.random.default_rng(n_labels)
    matrix = rng.choice([0, 0.5, 1, 1, 3], (n_labels, n_labels)) * (1 - np.eye(n_labels))
    labels = [f"c{k}" for k in range(n_labels)]
    costs = Costs.of({(f"c{g}", f"c{p}"): c for (g, p), c in np.ndenumerate(matrix) if c != 1})
    gold = np.arange(n_labels, dtype=np.int32)
    items = Items(np.zeros(n_labels + 1, np.int64), np.empty(0, np.int32))
    emissions = Layout.for_prediction(Weights.zero(0, n_labels)).bind(items)
    problem = ClassProblem(emissions, gold, *costs.rows(labels))
    for example in gold.repeat(20):
        w = rng.integers(-6, 1, n_labels).astype(np.float32) / 2
        loss, d = problem.probe(example, w, loss_scale)
        chosen = d.argmin() if d.any() else example
        augmented = w + loss_scale * matrix[example]
        assert loss == matrix[example, chosen]
        assert augmented[chosen] == pytest.approx(augmented.max())
    charged = Charges(costs, labels)(gold.repeat(n_labels), np.tile(gold, n_labels))
    np.testing.assert_array_equal(charged, matrix.ravel())


def test_trec_from_text(data, corpus, train):
    model = train(corpus(data / "trec" / "train.tsv"))
    assert models.evaluate(model, corpus(data / "trec" / "test.tsv"))["accuracy"] >= 0.83


def test_continuing_beats_the_old_model_and_the_new_data_alone(data, corpus, train):
    whole = corpus(data / "trec" / "train.tsv")
    old, new, held_out = (whole.take(np.arange(k, whole.n_rows, 3)) for k in range(3))
    first = train(old)
    before, alone, continued = (
        models.evaluate(model, held_out)["accuracy"]
        for model in (first, train(new), train(new, init=first))
    )
    assert continued > max(before, alone) + 0.01


def test_spawned_workers_give_the_same_models(blobs, monkeypatch):
    X, y = blobs
    options = {"solver": "parallel-dcd", "epochs": 3}
    cases = [
        (slpy.Classifier(costs={(0, 1): 2}, **options), X, y),
        (slpy.Reranker(**options), X.reshape(30, 4, 8), y.reshape(30, 4)),
    ]
    monkeypatch.setattr(workers, "start_method", lambda: "spawn")
    for model, inputs, outputs in cases:
        alone = model.fit(inputs, outputs).primal_
        assert model.set_params(n_jobs=2).fit(inputs, outputs).primal_ == alone
