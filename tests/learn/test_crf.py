"""The log loss and its solver, against enumeration, SciPy, CRFsuite and scikit-learn."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import slpy
from slpy.data.column import Column
from slpy.learn.trainer import Trainer
from slpy.parallel import workers
from tests.tasks.tagging.test_chain import DenseChain, as_tagger_input, sentences
from tests.toy import Chain, Choice, LatentChoice, chains, choices

TIGHT = {"solver": "crf", "tol": 1e-6, "epochs": 5000}


class LogLoss:
    """The objective with every output written out."""

    def __init__(self, task, X, Y, C, weights=1, prior=0):
        self.d = [
            np.array([task.dense(x, gold) - task.dense(x, y) for y in task.outputs(x)])
            for x, gold in zip(X, Y, strict=True)
        ]
        self.costs, self.prior, self.size = C * weights * np.ones(len(X)), prior, task.n_features

    def __call__(self, w):
        return np.sum((w - self.prior) ** 2) / 2 + self.costs @ [logsumexp(-d @ w) for d in self.d]

    def gradient(self, w):
        return w - self.prior - self.costs @ [softmax(-d @ w) @ d for d in self.d]

    def optimum(self):
        return minimize(self, np.zeros(self.size), jac=self.gradient, method="BFGS").fun


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    ("task", "data", "C"), [(Choice(), choices(), 100), (Chain(), chains(), 0.5)]
)
def test_a_users_task_reaches_the_optimum(task, data, C, n_jobs):
    weights = np.arange(len(data[0])) % 3
    slpy.check_task(task, data[0][:2], data[1][:2])
    model = slpy.StructuredModel(task, solver="crf", C=C, tol=1e-4, n_jobs=n_jobs)
    model.fit(*data, weights)
    objective = LogLoss(task, *data, C, weights)
    assert model.primal_ == pytest.approx(objective(model.coef_), rel=1e-6)
    assert model.dual_ <= objective.optimum() * (1 + 1e-6)
    assert model.primal_ <= model.dual_ * (1 + 1.1e-4)


def test_a_prior_is_regularised_toward():
    first = slpy.StructuredModel(Choice(), solver="crf").fit(*choices(seed=1))
    model = slpy.StructuredModel(Choice(), C=0.2, **TIGHT).fit(*choices(), init=first)
    optimum = LogLoss(Choice(), *choices(), 0.2, prior=first.coef_).optimum()
    assert (model.primal_, model.dual_) == pytest.approx((optimum, optimum), rel=1e-5)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_hidden_parts_are_completed(n_jobs):
    X, Y = choices()
    model = slpy.StructuredModel(LatentChoice(), n_jobs=n_jobs, **TIGHT).fit(X, Y)
    completed = [LatentChoice().complete(x, y, model.coef_) for x, y in zip(X, Y, strict=True)]
    assert completed != Y
    assert model.primal_ == pytest.approx(LogLoss(Choice(), X, completed, 1).optimum(), rel=1e-5)


def test_a_task_without_expected_features_is_refused():
    class Plain(Choice):
        expected_features = None

    with pytest.raises(slpy.UsageError, match="crf needs the task's expected_features"):
        slpy.StructuredModel(Plain(), solver="crf").fit(*choices())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log_z, mean: mean, "must return a finite log Z and a vector"),
        (lambda log_z, mean: (np.nan, mean), "must return a finite log Z and a vector"),
        (lambda log_z, mean: (log_z - 2, mean), "below one output's score"),
        (lambda log_z, mean: (log_z, mean / 2), "not the gradient"),
    ],
)
def test_wrong_expected_features_are_found(change, message):
    class Wrong(Choice):
        def expected_features(self, x, w):
            return change(*super().expected_features(x, w))

    with pytest.raises(slpy.TaskError, match=message):
        slpy.check_task(Wrong(), *choices())


@pytest.fixture(params=["words", "many labels", "classes"])
def problem(request, samples, monkeypatch):
    """A built-in task's problem, and weights part of the way to its optimum."""
    solved, solve = [], Trainer.solve

    def noted(self, problem, *arguments, **keywords):
        solved.append((problem, solve(self, problem, *arguments, **keywords)))
        return solved[-1][1]

    monkeypatch.setattr(Trainer, "solve", noted)
    settings = {"solver": "crf", "epochs": 1}
    if request.param == "classes":
        slpy.Classifier(**settings).fit(slpy.read(samples / "topics.test.tsv"))
    elif request.param == "many labels":  # whose transitions are sparse
        rng = np.random.default_rng(0)
        X, Y = rng.integers(0, 300, (90, 3)), rng.integers(0, 2, (90, 3))
        slpy.Tagger(**settings).fit(X.astype(str).tolist(), (X // 2 + Y).astype(str).tolist())
    else:
        slpy.Tagger(target="upos", **settings).fit(slpy.read(samples / "test.conllu")[:20])
    return solved[0]


def test_the_gradient_equals_finite_differences(problem):
    problem, w = problem
    rng = np.random.default_rng(0)
    for example in range(12):
        loss, entropy, d = problem.probe_log_loss(example, w)
        assert entropy - w @ d == pytest.approx(loss, abs=1e-4)
        step = (0.002 * rng.normal(size=len(w)) * (w != 0) + 0.002 * np.sign(d)).astype(np.float32)
        up, down = (problem.probe_log_loss(example, w + sign * step)[0] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx(-step @ d, rel=0.03, abs=1e-5)


def test_a_pruned_distribution_still_bounds_the_loss(problem):
    problem, w = problem
    rng = np.random.default_rng(0)
    for example in range(12):
        loss, entropy, d = problem.probe_log_loss(example, w, 1)
        assert entropy - w @ d <= loss + 1e-4
        for size in 0.01, 0.1, 1:
            other = (w + size * rng.normal(size=len(w)) * (w != 0)).astype(np.float32)
            assert entropy - other @ d <= problem.probe_log_loss(example, other)[0] + 1e-4


@pytest.mark.parametrize(("n_jobs", "start"), [(1, "fork"), (2, "fork"), (2, "spawn")])
def test_a_chain_reaches_the_optimum(n_jobs, start, monkeypatch):
    monkeypatch.setattr(workers, "start_method", lambda: start)
    X, Y = sentences(0, count=12)
    model = slpy.Tagger(C=2, no_scale=True, n_jobs=n_jobs, **TIGHT).fit(*as_tagger_input(X, Y))
    optimum = LogLoss(DenseChain(), X, Y, 2).optimum()
    assert (model.primal_, model.dual_) == pytest.approx((optimum, optimum), rel=1e-5)


@pytest.mark.parametrize("c2", [0.05, 1])
def test_the_optimum_is_crfsuites(c2, tmp_path):
    crfsuite = pytest.importorskip("pycrfsuite")
    rng = np.random.default_rng(0)
    words = rng.integers(0, 12, (40, 6))
    Y = ((words + np.roll(words, 1, 1) * (rng.random(words.shape) < 0.3)) % 4).astype(str).tolist()
    X = [[{f"w{word}": 1.0, "size": word / 6} for word in row] for row in words.tolist()]
    every_pair = {"feature.possible_states": True, "feature.possible_transitions": True}
    peer = crfsuite.Trainer(
        "lbfgs", {"c2": c2, "epsilon": 1e-8, "delta": 1e-9, **every_pair}, False
    )

    for x, y in zip(X, Y, strict=True):
        peer.append([x[0] | {"start": 1.0}, *x[1:]], y)  # slpy has a transition from the start
    peer.train(str(tmp_path / "model"))
    loss = peer.logparser.last_iteration["loss"]
    model = slpy.Tagger(C=1 / (2 * c2), no_scale=True, **TIGHT).fit(X, Y)
    assert model.primal_ * 2 * c2 == pytest.approx(loss, rel=1e-5)


@pytest.mark.parametrize("C", [0.1, 30])
def test_classes_are_logistic_regression(C):
    X, y = make_classification(150, 8, n_informative=5, n_classes=4, random_state=0)
    with_bias = np.column_stack([X, np.ones(len(X))])  # which slpy regularises
    peer = LogisticRegression(C=C, fit_intercept=False, tol=1e-10, max_iter=1000).fit(with_bias, y)
    model = slpy.Classifier(C=C, no_scale=True, **TIGHT).fit(X, y)
    expected = peer.predict_proba(with_bias)
    optimum = np.sum(peer.coef_**2) / 2 - C * np.log(expected[np.arange(len(y)), y]).sum()
    assert model.primal_ == pytest.approx(optimum, rel=1e-5)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=0.005)


def test_a_long_sentence_does_not_overflow():
    words = np.random.default_rng(0).integers(0, 5, 20_000).astype(str).tolist()
    tags = [f"t{word}" for word in words]
    tags[0] = "t0" if tags[0] != "t0" else "t1"
    model = slpy.Tagger(solver="crf", epochs=30).fit([[{word: 1.0} for word in words]], [tags])
    assert np.isfinite(model.primal_)
    assert model.predict([[{"3": 1.0}, {"1": 1.0}] * 2])[0][1:] == ["t1", "t3", "t1"]


@pytest.mark.parametrize(
    "estimator", [slpy.Tagger(target=["upos", "feats"]), slpy.Tagger(target="upos")]
)
def test_dense_features_are_learned(estimator, samples):
    """The words are all alike, so only their vectors can tell the tags."""
    corpus = slpy.read(samples / "test.conllu")[:20]
    tags = corpus.columns["upos"].compact()
    blank = Column.verbatim(["word"] * corpus.n_rows)
    given = corpus.with_columns({"form": blank}).with_embeddings(
        np.eye(len(tags.strings))[tags.ids]
    )
    model = estimator.set_params(solver="crf").fit(given)
    assert model.annotate(given).answers["upos"].cells() == tags.cells()


@pytest.mark.filterwarnings("ignore:.*has one token")
def test_a_heavy_tail_of_labels_is_not_pruned_away():
    rng = np.random.default_rng(0)
    X, Y = [[{"any": 1.0}]] * 600, np.where(rng.random(600) < 0.4, 0, rng.integers(1, 120, 600))
    model = slpy.Tagger(solver="crf", C=1, epochs=40).fit(X, Y[:, None].tolist())
    assert model.training_[0]["stopped_by"] == "tol"
    assert model.predict_marginals(X[:1])[0][0][0] == pytest.approx(0.4, abs=0.1)


def test_the_default_gap_does_not_depend_on_other_settings(samples):
    corpus, tagger = slpy.read(samples / "test.conllu"), slpy.Tagger(target="upos", solver="crf")
    usual = tagger.fit(corpus).training_[0]["epochs"]
    assert tagger.set_params(epochs=100).fit(corpus).training_[0]["epochs"] == usual


@pytest.mark.parametrize("target", [["upos", "xpos"], ["upos", "xpos", "feats"]], ids="+".join)
def test_joint_tags_go_on_from_a_model_with_a_true_gap(target, samples):
    corpus, tagger = slpy.read(samples / "train.conllu"), slpy.Tagger(target=target, solver="crf")
    old = slpy.Tagger(target=target, solver="crf").fit(corpus)
    usual = tagger.fit(corpus, init=old).training_[0]
    longer = tagger.set_params(tol=0, epochs=40).fit(corpus, init=old).training_[0]
    assert 0.9 * usual["primal"] <= usual["dual"] <= longer["primal"] < usual["primal"]
