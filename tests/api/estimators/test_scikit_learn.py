"""scikit-learn's conventions, for every estimator."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import slpy

ESTIMATORS = [slpy.Classifier, slpy.Tagger, slpy.Parser, slpy.Reranker, slpy.StructuredModel]
STOPS_EARLY = "the optimum is the same, but training stops at a duality gap, not within 1e-7 of it"
EXCUSED = {
    "check_sample_weight_equivalence_on_dense_data": STOPS_EARLY,
    "check_sample_weight_equivalence_on_sparse_data": STOPS_EARLY,
    "check_supervised_y_2d": "a y of one column is taken without scikit-learn's own warning",
}


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    results = check_estimator(slpy.Classifier(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() == EXCUSED.keys(), failed


def test_what_the_excused_checks_ask_for_holds_in_substance():
    rng = np.random.default_rng(0)
    X, y, times = rng.random((15, 4)), rng.integers(3, size=15), rng.integers(3, size=15)
    exact = slpy.Classifier(tol=1e-5, epochs=5000, no_scale=True)
    weighted = clone(exact).fit(X, y[:, None], times).decision_function(X)
    repeated = clone(exact).fit(X.repeat(times, 0), y.repeat(times)).decision_function(X)
    np.testing.assert_allclose(weighted, repeated, atol=0.02)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_untrained_estimator(kind):
    with pytest.raises(NotFittedError) as caught:
        kind(n_jobs=None).predict([])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), slpy.ModelError)
    assert inspect.signature(kind).parameters.keys() == kind().get_params().keys()


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_requests_survive_cloning(kind):
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        kind().set_fit_request(sample_weight=True)
    with config_context(enable_metadata_routing=True):
        copy = clone(kind().set_fit_request(sample_weight="w"))
        assert copy.get_metadata_routing().consumes("fit", ["w", "other"]) == {"w"}
        with pytest.raises(slpy.UsageError, match="takes no 'weight'"):
            copy.set_fit_request(weight=True)


def test_weights_are_routed():
    X, y, weights = [[1.0]] * 8, list("aaab") * 2, np.array([1, 1, 1, 9] * 2)
    with config_context(enable_metadata_routing=True):
        classifier = slpy.Classifier().set_fit_request(sample_weight=True)
        pipeline = make_pipeline(classifier.set_score_request(sample_weight=True))
        search = GridSearchCV(pipeline, {"classifier__C": [1]}, cv=2)
        search.fit(X, y, sample_weight=weights)
        assert (search.predict(X[:1])[0], search.best_score_) == ("b", 0.75)


def learned(estimator):
    return pickle.dumps(estimator.model_.state())


def assert_clone_trains_alike(estimator, path, *data):
    estimator.fit(*data).save(path)
    slpy.load(path).save(path)
    first = learned(slpy.load(path))
    clone(slpy.load(path)).fit(*data).save(path)
    assert learned(slpy.load(path)) == first


@pytest.mark.filterwarnings("ignore:.*duality gap")
@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (slpy.Tagger(target="feats", use="lemma", seed=3, epochs=2), "test.conllu"),
        (slpy.Tagger(task="pos", target=2, solver="sgd"), "entities.test.txt"),
        (slpy.Parser(order=1, use="upos", C=0.5, epochs=2), "test.conllu"),
        (slpy.Reranker(no_scale=True, tol=0.5), "rerank.test.txt"),
        (slpy.Classifier(costs={("outage", "billing"): 4}), "topics.test.tsv"),
    ],
)
def test_a_loaded_model_can_be_cloned(tmp_path, samples, estimator, name):
    assert_clone_trains_alike(estimator, tmp_path / "model", slpy.read(samples / name))


@pytest.mark.parametrize(
    ("estimator", "X", "y"),
    [
        (slpy.Tagger(), [["Ann", "ran"]], [["B-PER", "O"]]),
        (slpy.Tagger(), [["Ann", "ran"]], [["PROPN", "VERB"]]),
        (slpy.Tagger(), [[("Ann", "N"), ("ran", "V")]], [["B-PER", "O"]]),
        (slpy.Tagger(no_scale=True), [[{"n": 900}, {"n": -5}]], [["A", "B"]]),
        (slpy.Classifier(costs={(1, 2): 3}), [[3, 0], [0, 1]], [1, 2]),
        (slpy.Classifier(target="t", use="a"), [{"a": x, "b": x} for x in "pq"], [1, 2]),
    ],
)
def test_a_model_of_python_objects_can_be_cloned(tmp_path, estimator, X, y):
    assert_clone_trains_alike(estimator, tmp_path / "model", X, y)


def test_slpy_works_without_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
import slpy
assert slpy.Classifier().fit(["a", "b"], [1, 2]).predict(["b"]) == [2]
try:
    slpy.Classifier().predict(["a"])
except slpy.ModelError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"not trained" in done.stdout
