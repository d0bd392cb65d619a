import enum
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import slpy

Colour = enum.Enum("Colour", "RED BLUE")
TEXTS = ["red rose", "blue sky", "red wine", "blue sea"]
X, y = load_iris(return_X_y=True)


@pytest.fixture(scope="module")
def topics(samples):
    rows = [line.split("\t") for line in (samples / "topics.train.tsv").read_text().splitlines()]
    return [text for _, text in rows], [label for label, _ in rows]


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), slpy.Classifier(costs={(0, 1): 2}))
    search = GridSearchCV(pipeline, {"classifier__C": [1e-6, 1]}, cv=3).fit(X, y)
    assert search.best_params_ == {"classifier__C": 1}
    assert search.best_score_ > 0.9
    assert search.classes_.tolist() == [0, 1, 2]


def test_texts_with_and_without_a_vectorizer(topics):
    for model in slpy.Classifier(), make_pipeline(TfidfVectorizer(), slpy.Classifier()):
        assert cross_val_score(model, *topics, cv=3, error_score="raise").mean() > 0.55


def test_decision_function_serves_scikit_learn():
    assert cross_val_score(slpy.Classifier(), X, y == 0, scoring="roc_auc", cv=2).min() > 0.99
    names = np.array(["z", "10", "9"])[y]
    model = slpy.Classifier().fit(X, names)
    assert model.classes_.tolist() == ["10", "9", "z"]
    assert (model.classes_[model.decision_function(X).argmax(axis=1)] == model.predict(X)).all()
    assert CalibratedClassifierCV(slpy.Classifier(), cv=2).fit(X, names).score(X, names) > 0.8


def test_clone_and_pickle():
    model = slpy.Classifier(C=0.5, costs={(0, 1): 2}).fit(X, y)
    assert is_classifier(model)
    assert clone(model).get_params() == model.get_params()
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)).all()
    with pytest.raises(slpy.ModelError, match="not trained"):
        clone(model).predict(X)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, np.ndarray.tolist])
def test_sparse_equals_dense(form):
    expected = slpy.Classifier().fit(X, y).decision_function(X)
    found = slpy.Classifier().fit(form(X), y).decision_function(form(X))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("labels", "survives_saving"),
    [
        (["1", "1.0"], True),
        (["", "_"], True),
        ([7, -2], True),
        ([2**70, 1], True),
        ([0.5, 1e-9], True),
        ([True, False], True),
        (["e\u0301", "b"], False),
        ([(1, "a"), (1, "b")], False),
        ([b"a", b"b"], False),
        (list(Colour), False),
    ],
)
@pytest.mark.parametrize("inputs", [TEXTS, np.array(TEXTS), [[1, 0], [0, 1]] * 2])
def test_labels_of_any_type(tmp_path, inputs, labels, survives_saving):
    model = slpy.Classifier().fit(inputs, labels * 2)
    model.save(tmp_path / "model")
    loaded = slpy.load(tmp_path / "model")
    for estimator in [model, loaded] if survives_saving else [model]:
        found = estimator.predict(inputs).tolist()
        assert (found, list(map(type, found))) == (labels * 2, list(map(type, labels * 2)))
    assert model.score(inputs, labels * 2) == loaded.score(inputs, labels * 2) == 1


def test_equal_labels_are_one_in_dev_init_costs_and_score():
    costs, half_wrong = {(1.0, 2.0): 3, (2.0, 1.0): 3}, (["red", "red"], [1.0, 2.0])
    first = slpy.Classifier(costs=costs).fit(TEXTS, [1, 2] * 2, dev=half_wrong)
    assert first.training_[0]["dev"] == 1.5
    second = slpy.Classifier().fit(["green tea", "red rose"], np.array([3.0, 1.0]), init=first)
    assert second.classes_.tolist() == [1, 2, 3]
    assert second.score(["green tea", "red rose", "red"], [3, 1.0, 9], [1, 1, 2]) == 0.5


def test_models_are_shared_with_the_commands(tmp_path, run):
    (tmp_path / "vectors").write_text("+1 0:1\n-1 1:1\n")
    run("multiclass", "train", tmp_path / "vectors", "-m", tmp_path / "model")
    assert slpy.load(tmp_path / "model").predict(np.eye(2)).tolist() == [1, -1]
    slpy.Classifier().fit(TEXTS, ["r", "b"] * 2).save(tmp_path / "model")
    result = run("multiclass", "predict", "-m", tmp_path / "model", input="blue moon\nred\n")
    assert result.stdout == "b\nr\n"


def test_a_command_may_add_labels_of_another_type(tmp_path, run):
    slpy.Classifier().fit(TEXTS, [1, 2] * 2).save(tmp_path / "old")
    arguments = ["--init", tmp_path / "old", "-m", tmp_path / "new"]
    run("multiclass", "train", *arguments, input="tea\tgreen tea\n1\tred rose\n")
    assert slpy.load(tmp_path / "new").classes_.tolist() == ["1", "2", "tea"]


def test_rows_as_dicts():
    rows = [{"size": 1000 * k, "note": "same"} for k in (1, 9, 2, 8)]
    model = slpy.Classifier().fit(rows, ["small", "big"] * 2)
    assert model.predict([{"size": "8500", "note": None}]).tolist() == ["big"]
    with pytest.raises(slpy.DataError, match="no column 'note'"):
        model.predict([{"size": 1}])


def test_nothing_to_predict():
    model = slpy.Classifier().fit(X, y)
    assert model.predict([]).shape == (0,)
    assert model.decision_function(X[:0]).shape == (0, 3)


@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        ("abcd", "abab", "must be a list"),
        (TEXTS, [1, 2], "4 inputs but 2 outputs"),
        (["a", None], [1, 2], "example 1: expected a text, found NoneType"),
        ([["a"], ["b"]], [1, 2], "2-D matrix of numbers"),
        ([1, 2], [1, 2], "2-D matrix of numbers"),
        ([[1], [np.nan]], [1, 2], "example 1: .* must be finite"),
        (TEXTS, np.eye(4), "one label for each example"),
        (TEXTS, [1, 2, 1, np.nan], "NaN"),
        (TEXTS, ["a", "b", "a", None], "y holds None"),
        (TEXTS, np.array([1, 2, 1, np.inf]), "y holds inf"),
        (TEXTS, pd.Series(["a", "b", "a", None], dtype="string"), "y holds <NA>"),
        (TEXTS, [1, "1", 2, 2], "spelled alike"),
        (X, X.sum(axis=1) + np.arange(150), "occur only once"),
        ([], [], "no examples"),
    ],
)
def test_bad_data(inputs, labels, message):
    with pytest.raises(slpy.DataError, match=message):
        slpy.Classifier().fit(inputs, labels)


@pytest.mark.parametrize(
    "costs", [[[0, 1], [1, 0]], {0: 1}, {(0, 1): -1}, {(0, 1): np.nan}, {(0, 1): "2"}, {(1, 1): 2}]
)
def test_bad_costs(costs):
    with pytest.raises(slpy.UsageError, match="cost"):
        slpy.Classifier(costs=costs).fit(X, y)


def test_input_must_be_like_that_of_training(tmp_path):
    slpy.Classifier().fit(X, y).save(tmp_path / "model")
    model = slpy.load(tmp_path / "model")
    with pytest.raises(slpy.DataError, match="3 features, but slpy is expecting 4"):
        model.predict(X[:, :3])
    with pytest.raises(slpy.DataError, match="trained on feature vectors"):
        model.predict(TEXTS)
