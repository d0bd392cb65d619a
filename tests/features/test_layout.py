"""Rows of weights, full and short, against a dense matrix."""

import pickle

import numpy as np
import pytest

from slpy._ext.problems.classes import ClassProblem
from slpy.base.arrays import offsets_of
from slpy.features import layout as layout_module
from slpy.features.layout import Layout
from slpy.features.weights import Items, Weights

N_FEATURES, N_ITEMS = 40, 30


def random_items(rng, with_values):
    """Some are empty; features repeat, are skewed, and may be unknown."""
    offsets = offsets_of(rng.integers(0, 7, N_ITEMS))
    features = (N_FEATURES * rng.random(offsets[-1]) ** 3).astype(np.int32)
    features[rng.random(len(features)) < 0.1] = -1
    values = rng.normal(size=len(features)).astype(np.float32) if with_values else None
    dense = np.zeros((N_ITEMS, N_FEATURES + 1))
    rows = np.repeat(np.arange(N_ITEMS), np.diff(offsets))
    np.add.at(dense, (rows, features), 1 if values is None else values)
    return Items(offsets, features, values), dense[:, :-1], rows


def random_weights(rng, n_labels):
    dense = rng.normal(size=(N_FEATURES, n_labels)).astype(np.float32)
    dense[rng.random(dense.shape) > rng.random((N_FEATURES, 1)) ** 4] = 0
    rows, labels = dense.nonzero()
    offsets = offsets_of(np.bincount(rows, minlength=N_FEATURES))
    return Weights(n_labels, offsets, labels.astype(np.uint16), dense[rows, labels]), dense


def as_dense(weights):
    dense = np.zeros((weights.n_features, weights.n_labels), np.float32)
    rows = np.repeat(np.arange(weights.n_features), np.diff(weights.offsets))
    dense[rows, weights.labels] = weights.values
    return dense


@pytest.fixture(params=[1, 2, 8, 9, 50, 64, 65, 200])
def n_labels(request):
    return request.param


@pytest.fixture
def rng(n_labels):
    return np.random.default_rng(n_labels)


@pytest.mark.parametrize("with_values", [False, True])
def test_scores_equal_the_matrix_product(rng, n_labels, with_values):
    items, X, _ = random_items(rng, with_values)
    weights, W = random_weights(rng, n_labels)
    gold = rng.integers(0, n_labels, N_ITEMS).astype(np.int32)
    for layout in Layout.for_prediction(weights), Layout.for_training(items, gold, weights, 3):
        w = layout.vector(weights)
        emissions = pickle.loads(pickle.dumps(layout.bind(items)))
        np.testing.assert_allclose(emissions.scores(w, 0, N_ITEMS), X @ W, atol=1e-5)
        np.testing.assert_allclose(emissions.scores(w, 5, 9), X[5:9] @ W, atol=1e-5)
        np.testing.assert_array_equal(as_dense(layout.weights(w)), W)


@pytest.mark.parametrize("with_values", [False, True])
@pytest.mark.parametrize("rare_below", [1, 3, 1000])
def test_room_and_differences(rng, n_labels, rare_below, with_values):
    items, X, rows = random_items(rng, with_values)
    prior, W = random_weights(rng, n_labels)
    gold = rng.integers(0, n_labels, N_ITEMS).astype(np.int32)
    layout = Layout.for_training(items, gold, prior, rare_below)

    known = items.features >= 0
    has_room = W != 0
    has_room[items.features[known], gold[rows[known]]] = True
    has_room[np.bincount(items.features[known], minlength=N_FEATURES) >= rare_below] = True
    ones = np.ones(layout.size, np.float32)
    np.testing.assert_array_equal(as_dense(layout.weights(ones)), has_room)

    no_costs = np.zeros(n_labels + 1, np.int64), np.empty(0, np.int32), np.empty(0)
    problem = ClassProblem(layout.bind(items), gold, *no_costs)
    for item in range(N_ITEMS):
        other = rng.integers(n_labels)
        w = np.zeros(problem.n_weights, np.float32)
        w[layout.size + other] = 10  # a bias that forces the answer
        expected = np.zeros_like(W)
        expected[:, gold[item]] += X[item]
        expected[:, other] -= X[item]
        found = as_dense(layout.weights(problem.probe(item, w)[1]))
        np.testing.assert_allclose(found, expected * has_room, atol=1e-5)


def test_past_the_budget_the_rarest_features_get_short_rows(monkeypatch):
    monkeypatch.setattr(layout_module, "FULL_ROW_WEIGHTS", 16)
    items = Items(np.array([0, 6]), np.array([0, 1, 1, 2, 2, 2], np.int32))
    layout = Layout.for_training(items, np.array([1], np.int32), Weights.zero(3, 3), 1)
    room = as_dense(layout.weights(np.ones(layout.size, np.float32)))
    assert room.tolist() == [[0, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_no_features_at_all():
    weights = Weights.zero(0, 3)
    layout = Layout.for_prediction(weights)
    emissions = layout.bind(Items(np.array([0, 0, 1]), np.array([-1], np.int32)))
    assert emissions.scores(layout.vector(weights), 0, 2).tolist() == [[0, 0, 0]] * 2


def test_widening_and_pruning_keep_every_weight():
    weights, W = random_weights(np.random.default_rng(0), 5)
    wide = weights.widened(2 * np.arange(N_FEATURES), 2 * N_FEATURES, 7)
    np.testing.assert_array_equal(as_dense(wide)[::2, :5], W)
    pruned = wide.without_unused(wide.is_used())
    np.testing.assert_array_equal(as_dense(pruned)[:, :5], W[W.any(axis=1)])


def test_strongest_features():
    weights, W = random_weights(np.random.default_rng(0), 3)
    for k, found in enumerate(weights.strongest(4, "abc", str).values()):
        best = [f for f in np.argsort(-W[:, k])[:4] if W[f, k] > 0]
        assert found == [(str(f), W[f, k]) for f in best]
