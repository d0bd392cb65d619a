import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

import slpy

rng = np.random.default_rng(0)
X = [rng.normal(size=(n, 3)) for n in rng.integers(1, 6, 40)]
y = [x @ [1, -2, 0] for x in X]


def as_dicts(matrix):
    return [dict(zip("abc", row, strict=True)) for row in matrix]


@pytest.mark.parametrize("form", [sparse.csr_matrix, np.ndarray.tolist, as_dicts])
def test_every_form_gives_the_same_scores(form):
    lists = list(map(form, X))
    found = slpy.Reranker().fit(lists, y).decision_function(lists)
    expected = slpy.Reranker().fit(X, y).decision_function(X)
    assert [row.tolist() for row in found] == [row.tolist() for row in expected]


def test_grid_search_and_saving(tmp_path):
    search = GridSearchCV(slpy.Reranker(), {"C": [0.1, 10]}, cv=2, error_score="raise").fit(X, y)
    search.best_estimator_.save(tmp_path / "model")
    model = slpy.load(tmp_path / "model")
    chosen = model.predict(X)
    assert np.mean(chosen == [scores.argmax() for scores in y]) > 0.9
    assert model.score(X, y) == pytest.approx(np.mean(list(map(np.take, y, chosen))))
    assert model.predict([]).tolist() == model.decision_function([]) == []
    with pytest.raises(slpy.DataError, match="2 features, but slpy is expecting 3"):
        model.predict([np.eye(2)])


def test_dev_and_init():
    first = slpy.Reranker(patience=1).fit(X[:20], y[:20], dev=(X[20:], y[20:]))
    assert first.training_[0]["dev"] == pytest.approx(first.score(X[20:], y[20:]))
    barely = slpy.Reranker(C=1e-9).fit(X, [-scores for scores in y], init=first)
    assert barely.predict(X).tolist() == first.predict(X).tolist()


@pytest.mark.parametrize(
    ("lists", "scores", "message"),
    [
        (np.eye(2), [[0, 1]] * 2, "example 0: expected a matrix with a row for each candidate"),
        ([np.eye(2), np.empty((0, 2))], [[0, 1], []], "example 1: expected a matrix"),
        (["ab"], [[0, 1]], "example 0: expected a matrix of numbers"),
        ([np.eye(2), np.eye(3)], [[0, 1], [0, 1, 2]], "example 1: found 3 columns, expected 2"),
        ([np.eye(2), [[1, np.inf]]], [[0, 1], [0]], "example 1: .* must be finite"),
        ([np.eye(2)], [1], "example 0: expected a score for each of 2 candidates"),
        ([np.eye(2)], [[0, np.nan]], "must be finite"),
        ([np.eye(2)], [["a", "b"]], "must be numbers"),
        ([np.eye(2)], [], "1 inputs but 0 outputs"),
        ([], [], "no examples"),
    ],
)
def test_bad_data(lists, scores, message):
    with pytest.raises(slpy.DataError, match=message):
        slpy.Reranker().fit(lists, scores)


def test_scores_beside_a_corpus_are_refused_and_not_passed_over(tmp_path):
    (tmp_path / "lists.svm").write_text("1 qid:1 1:1\n0 qid:1 2:1\n")
    corpus = slpy.read(tmp_path / "lists.svm", task="rerank")
    with pytest.raises(slpy.UsageError, match="give no y"):
        slpy.Reranker().fit(corpus).score(corpus, [[0, 1]])


def test_tuning_refuses_zero_folds(tmp_path):
    (tmp_path / "lists.svm").write_text(
        "".join(f"1 qid:{k} 1:1\n0 qid:{k} 2:1\n" for k in range(6))
    )
    with pytest.raises(slpy.UsageError, match="folds must be"):
        slpy.tune(slpy.Reranker(), slpy.read(tmp_path / "lists.svm", task="rerank"), folds=0)
