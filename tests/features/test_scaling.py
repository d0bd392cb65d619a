"""No result depends on a feature's unit, and data that is already scaled is left alone."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_breast_cancer, load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler, normalize

import slpy
from slpy import Classifier, load
from slpy.features.scaling import Scaling
from slpy.features.weights import Items

X, y = load_wine(return_X_y=True)
UNITS = 2.0 ** np.random.default_rng(0).integers(-30, 30, X.shape[1])


def accuracy(inputs, labels):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(Classifier(), inputs, labels, cv=folds, error_score="raise").mean()


@pytest.mark.parametrize("dataset", [load_wine, load_breast_cancer])
def test_raw_measurements(dataset):
    assert accuracy(*dataset(return_X_y=True)) >= 0.96


@pytest.mark.parametrize(
    "change", [lambda x: x * UNITS, lambda x: x * 1e-9, lambda x: x + 2000, sparse.csr_array]
)
def test_units_and_offsets_change_no_score(change):
    expected = Classifier(tol=1e-5).fit(X, y).decision_function(X)
    found = Classifier(tol=1e-5).fit(change(X), y).decision_function(change(X))
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_timestamps_and_stray_values():
    rng = np.random.default_rng(0)
    noisy = np.c_[X, 1.7e9 + 1e7 * rng.random(len(X))]
    noisy[rng.integers(len(X), size=3), [0, 4, 7]] = 1e9
    assert accuracy(noisy, y) >= 0.94


def test_files_and_the_flag(scratch, slpy):
    dump_svmlight_file(X, y, "wine")
    slpy("multiclass", "train", "wine", "-m", "scaled")
    slpy("multiclass", "train", "wine", "-m", "raw", "--no-scale", "--epochs", 5)
    for path, options in ("scaled", {}), ("raw", {"no_scale": True, "epochs": 5}):
        expected = Classifier(**options).fit(X, y).decision_function(X)
        np.testing.assert_allclose(load(path).decision_function(X), expected, atol=1e-3)
    assert load("scaled").score(X, y) > 0.99 > load("raw").score(X, y)


@pytest.mark.parametrize(
    "scaled",
    [
        StandardScaler().fit_transform(X),
        MinMaxScaler().fit_transform(X),
        MinMaxScaler((-1, 1)).fit_transform(X),
        normalize(sparse.random(len(y), 500, density=0.05, random_state=0)),
    ],
)
def test_scaled_data_keeps_the_textbook_objective(scaled):
    assert Classifier().fit(scaled, y).primal_ == Classifier(no_scale=True).fit(scaled, y).primal_


def test_no_scale_gives_the_textbook_objective():
    """With x = ±10, the weights are ±w and the objective is w² + 2 (1 - 20 w)²."""
    model = Classifier(no_scale=True, tol=1e-6).fit([[10], [-10]], [0, 1])
    assert model.primal_ == pytest.approx(2 / 801, rel=1e-4)


def test_init_keeps_the_scales():
    first = Classifier().fit(X, y)
    second = Classifier(C=1e-12).fit(X[::9] * 3, y[::9], init=first)
    np.testing.assert_allclose(second.decision_function(X), first.decision_function(X), atol=1e-4)
    with pytest.raises(slpy.UsageError, match="scales its features"):
        Classifier(no_scale=True).fit(X, y, init=first)


def test_sparse_data_stays_sparse():
    rows = sparse.random(400, 300, density=0.05, format="csr", random_state=0) * 5000
    items = Items(rows.indptr.astype(np.int64), rows.indices, rows.data.astype(np.float32))
    scaled = Scaling().extended(items, 300, None).apply(items)
    assert len(scaled.values) == rows.nnz
    assert 0.5 < np.median(scaled.values) < 2


def test_reranking_in_any_unit():
    rng = np.random.default_rng(0)
    lists = rng.normal(size=(200, 5, 3))
    scores = lists @ [1, -1, 1]
    shared = 1e5 * rng.normal(size=(200, 1, 3)) * [1, 0, 0]
    for changed in lists * [1e3, 1e-6, 1] + shared, lists * 1e-5:
        model = slpy.Reranker().fit(changed[:100], scores[:100])
        assert np.mean(model.predict(changed[100:]) == scores[100:].argmax(axis=1)) > 0.9


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_taggers_number_is_heard_and_drowns_nothing(unit):
    rng = np.random.default_rng(0)
    words, sizes = rng.integers(2, size=(80, 5)), rng.integers(1, 21, size=(80, 5))
    sentences = [
        [{"word": str(word), "size": unit * size} for word, size in zip(*pair, strict=True)]
        for pair in zip(words, sizes, strict=True)
    ]
    tags = np.where(words, "word", np.where(sizes > 10, "long", "short")).tolist()
    assert slpy.Tagger().fit(sentences[:60], tags[:60]).score(sentences[60:], tags[60:]) > 0.93
