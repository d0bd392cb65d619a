import numpy as np
import pytest
from scipy.optimize import minimize

import slpy
from slpy.io.reading import read
from tests import models

LISTS = "0.5 qid:1 2:1\n1 qid:1 1:1\n0 qid:1 3:1\n0.25 qid:2 1:1\n0.75 qid:2 2:1\n0.5 qid:3 9:1\n"


@pytest.fixture
def corpus(tmp_path):
    def corpus(text, name="gold", **options):
        (tmp_path / name).write_text(text)
        return read(tmp_path / name, models.reading("rerank", **options))

    return corpus


@pytest.fixture(scope="module")
def sample(samples):
    return [read(samples / f"rerank.{p}.txt", models.reading("rerank")) for p in ("train", "test")]


def train(corpus, init=None, dev=None, **settings):
    return models.train("rerank", corpus, dev, init, settings)


@pytest.mark.parametrize("slack", ["l1", "l2"])
def test_optimum_equals_scipy(slack):
    rng = np.random.default_rng(0)
    X = [rng.normal(size=(n, 4)) * (rng.random((n, 4)) < 0.6) for n in rng.integers(1, 5, 10)]
    y = [rng.integers(0, 3, len(x)) / 2 for x in X]  # with ties for the best
    importance, power = rng.integers(1, 4, 10), int(slack[1])

    def margins(v):
        rows = zip(X, y, v[4:], strict=True)
        return np.concatenate([(x[s.argmax()] - x) @ v[:4] - s.max() + s + xi for x, s, xi in rows])

    best = minimize(
        lambda v: v[:4] @ v[:4] / 2 + 0.5 * importance @ v[4:] ** power,
        np.ones(14),
        method="SLSQP",
        constraints={"type": "ineq", "fun": margins},
        tol=1e-10,
    )
    model = slpy.Reranker(C=0.5, slack=slack, tol=1e-6, epochs=9999).fit(X, y, importance)
    assert model.primal_ == pytest.approx(best.fun, rel=1e-5)
    np.testing.assert_allclose(model.decision_function([np.eye(4)])[0], best.x[:4], atol=5e-3)


def test_illinois_lists_converge_and_are_fitted(data):
    lists = read(data / "illinois-sl" / "rerank.test", models.reading("rerank"))
    model = train(lists)
    values = models.evaluate(model, lists)
    assert model.training[0]["stopped_by"] == "tol"
    assert (values["first"] + values["oracle"]) / 2 < values["score"] <= values["oracle"]


def test_a_large_shared_value_does_no_harm():
    X = [np.array([[1e6, 0], [1e6, 1]])] * 3
    model = slpy.Reranker().fit(X, [[0, 1]] * 3)
    assert model.training_[0]["stopped_by"] == "tol"
    assert model.predict(X).tolist() == [1] * 3


def test_scores_of_choices(corpus):
    values = models.compare("rerank", corpus(LISTS), corpus("2\n1\n0\n", "out", format="labels"))
    expected = {"score": 1.25 / 3, "first": 1.25 / 3, "oracle": 0.75, "accuracy": 2 / 3, "lists": 3}
    assert dict(values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ("0\n2\n0\n", r"out:2: found '2', expected an index from 0 to 1 for the list at .*gold:4"),
        ("0\n-1\n0\n", "out:2: found '-1'"),
        ("0\n1\n", "gold:6: .* has 3 lists, but .* has 2 choices"),
        ("0\n1\n0\n0\n", "out:4: .* has 3 lists, but .* has 4 choices"),
    ],
)
def test_choices_must_fit(corpus, choices, message):
    with pytest.raises(slpy.DataError, match=message):
        models.compare("rerank", corpus(LISTS), corpus(choices, "out", format="labels"))


def test_prediction_reads_no_scores_and_ties_go_to_the_first(corpus):
    model = train(corpus("0 qid:1 2:1\n1 qid:1 1:1\n"))
    lists = corpus("qid:1 2:1\nqid:1 7:1\nqid:1 1:1\nqid:2 7:1\nqid:2 8:1\n", labelled=False)
    assert models.estimator(model).predict(lists).tolist() == [2, 0]
    ranked = [
        [c.labels for c in found] for found in models.estimator(model).predict(lists, nbest=2)
    ]
    assert ranked == [[2, 1], [0, 1]]
    top = model.strongest(5)["score"]
    assert [[name for name, _ in top[side]] for side in ("for", "against")] == [["1"], ["2"]]


def test_candidates_equal_sorting(sample):
    model, test = train(sample[0]), sample[1]
    lists = np.split(model.scores(test), test.offsets[1:-1])
    expected = [sorted(enumerate(scores), key=lambda c: -c[1])[:3] for scores in lists]
    assert models.estimator(model).predict(test, nbest=3) == expected


def test_dev_keeps_the_best_pass(sample):
    training, dev = sample
    settings = {"solver": "perceptron"}
    passes = [models.evaluate(train(training, epochs=n, **settings), dev) for n in range(1, 5)]
    model = train(training, dev=dev, epochs=4, **settings)
    best = max(scores["score"] for scores in passes)
    assert model.training[0]["dev"] == pytest.approx(best)
    assert models.evaluate(model, dev)["score"] == best


def test_init_keeps_old_features_and_learns_new_ones(corpus):
    old, new = corpus("0 qid:1 2:1\n1 qid:1 1:1\n"), corpus("0 qid:1 3:1\n1 qid:1 4:1\n")
    first = train(old)
    second = train(new, init=first)
    assert second.scores(old).tolist() == first.scores(old).tolist()
    assert second.choose(new).tolist() == [1]


def test_lists_that_teach_nothing(corpus):
    equal = corpus("1 qid:1 1:1\n1 qid:1 2:1\n")
    with pytest.warns(slpy.SlpyWarning, match="all scores are equal"):
        assert train(equal).choose(equal).tolist() == [0]
    with pytest.raises(slpy.DataError, match="no candidate has a feature"):
        train(corpus("1 qid:1\n0 qid:1\n"))
