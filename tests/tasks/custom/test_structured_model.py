import pickle
import re

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

import slpy
from slpy.tasks.custom.checked import CheckedTask
from slpy.tasks.custom.examples import TaskExamples
from slpy.tasks.custom.vectors import checked_vector
from tests.toy import Choice, choices


class Returning(Choice):
    """Passes each feature vector through `form`."""

    def __init__(self, form):
        self.form = form

    def features(self, x, y):
        return self.form(x[y])

    def dense(self, x, y):
        return x[y]


class Words(slpy.Task):
    def __init__(self, pairs):
        self.pairs, self.n_features = pairs, len(pairs)

    def features(self, x, y):
        return self.pairs.vector((word, y) for word in x.split())

    def loss(self, gold, y):
        return gold != y

    def decode(self, x, w):
        return max((0, 1), key=lambda y: sum(w[i] * n for i, n in self.features(x, y).items()))


TEXTS, LABELS = ["good good film", "bad film", "très bon", "bad"], [1, 0, 1, 0]


@pytest.fixture
def words_model():
    names = ((word, y) for text in TEXTS for word in text.split() for y in np.arange(2))
    return slpy.StructuredModel(Words(slpy.Lexicon(names)), solver="perceptron").fit(TEXTS, LABELS)


def in_two_halves(row):
    return sparse.coo_matrix((np.tile(row / 2, 2), ([0] * 10, [*range(5)] * 2)), (1, 5))


def in_one_buffer(row, buffer=np.zeros(5)):  # noqa: B008
    buffer[:] = row
    return buffer


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.atleast_2d,
        lambda row: {np.int16(k): row[k] for k in (3, 1, 4, 0, 2)},
        lambda row: sparse.csr_matrix([row]),
        lambda row: sparse.csr_array([row]),
        lambda row: sparse.csr_matrix([row]).todense(),
        lambda row: sparse.dok_matrix([row]),
        lambda row: (np.arange(5, dtype=np.uint8)[::-1], row[::-1]),
        lambda row: (range(5), list(row)),
        lambda row: (np.tile(np.arange(5), (2, 1)), np.tile(row / 2, (2, 1))),
        in_two_halves,
        in_one_buffer,
    ],
)
def test_every_form_of_features_gives_the_same_model(form):
    expected = slpy.StructuredModel(Choice(), epochs=2).fit(*choices())
    found = slpy.StructuredModel(Returning(form), epochs=2).fit(*choices())
    assert np.array_equal(found.coef_, expected.coef_)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({5: 1}, "index 5, which is out of range"),
        ({-1: 1}, "index -1, which is out of range"),
        ({2**32: 1}, "index 4294967296, which is out of range"),
        ({2**70: 1}, "a key that is not an index"),
        ({"word": 1}, "a key that is not an index"),
        ({1.5: 1}, "a key that is not an index"),
        ({None: 1}, "a key that is not an index"),
        ({1: float("nan")}, "nan at index 1"),
        ({1: 1e30}, "1e+30 at index 1"),
        ({1: "2"}, "values that are not real numbers"),
        ({1: 1j}, "values that are not real numbers"),
        ({1: [1, 2]}, "values that are not single numbers"),
        ([0, 0, -np.inf, 0, 0], "-inf at index 2"),
        ([1, 2], "shape (2,), but n_features is 5"),
        (np.ones((5, 1)), "shape (5, 1), but n_features is 5"),
        (sparse.eye(2, 5), "shape (2, 5), but n_features is 5"),
        (([0, 5], 1), "index 5, which is out of range"),
        (([2**32], 1), "index 4294967296, which is out of range"),
        (([0, 1], [1, np.nan]), "nan at index 1"),
        (([0.0, 1.0], 1), "indices of type float64"),
        (([True, False], 1), "indices of type bool"),
        (([[0], [1, 2]], 1), "indices whose rows differ"),
        (([0, 1], [1]), "indices of shape (2,) and values of shape (1,)"),
        ((0, 1), "shape (2,), but n_features is 5"),
        (None, "NoneType, and must return a NumPy vector"),
    ],
)
def test_bad_features_are_refused(features, message):
    with pytest.raises(slpy.TaskError, match=re.escape(f"example 0: features returned {message}")):
        slpy.StructuredModel(Returning(lambda row: features)).fit(*choices())


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        (([1, 0, 1], 1), {0: 1, 1: 2}),
        (([1, 0, 1], [2, 3, -2]), {0: 3}),
        (([], []), {}),
        ((1, 0), {0: 1}),
    ],
)
def test_repeated_indices_are_summed(features, expected):
    assert dict(zip(*checked_vector(features, 2), strict=True)) == expected


@pytest.mark.parametrize("loss", [-1, np.nan, np.inf, 10**400, None, "1", np.ones(2)], ids=type)
def test_a_bad_loss_is_refused(loss):
    task = Choice()
    task.loss = lambda gold, y: 0 if gold == y else loss
    task.decode_with_loss = lambda x, gold, w: (gold + 1) % 4
    with pytest.raises(slpy.TaskError, match=r"example \d+: loss returned"):
        slpy.StructuredModel(task).fit(*choices())


@pytest.mark.parametrize("loss_scale", [0, 0.2, 1, 5])
def test_the_problem_decodes_under_a_scaled_loss(loss_scale):
    X, Y = choices()
    problem = TaskExamples(CheckedTask(Choice()), X, Y).problem()
    w = np.random.default_rng(0).normal(size=5).astype(np.float32)
    for example, (x, gold) in enumerate(zip(X, Y, strict=True)):
        best = np.argmax(x @ w + loss_scale * abs(gold - np.arange(4)))
        loss, d = problem.probe(example, w, loss_scale)
        assert loss == abs(gold - best)
        assert d == pytest.approx(x[gold] - x[best], abs=1e-6)


def test_the_score_is_minus_the_mean_loss():
    X = choices()[0]
    model = slpy.StructuredModel(Choice()).fit(*choices())
    Y = model.predict(X)
    assert model.score(X, Y) == 0
    assert model.score(X, [y + 2 for y in Y]) == -2


def test_an_svm_needs_decode_with_loss(words_model):
    with pytest.raises(slpy.UsageError, match="needs the task's decode_with_loss"):
        words_model.set_params(solver="dcd").fit(TEXTS, LABELS)


def test_saving_keeps_weights_and_lexicons_but_no_code(words_model, tmp_path):
    words_model.save(tmp_path / "words.slpy")
    loaded = slpy.load(tmp_path / "words.slpy")
    assert np.array_equal(loaded.coef_, words_model.coef_)
    assert loaded.lexicons_ == {"pairs": words_model.task.pairs}
    with pytest.raises(slpy.ModelError, match=re.escape("model.task = Words(**model.lexicons_)")):
        loaded.predict(TEXTS)
    loaded.task = Words(**loaded.lexicons_)
    assert loaded.predict([*TEXTS, "bon film inconnu"]) == [*LABELS, 1]


def test_a_task_with_other_indices_is_refused(words_model):
    names = words_model.task.pairs.names
    reordered = slpy.StructuredModel(Words(slpy.Lexicon(reversed(names))), solver="perceptron")
    with pytest.raises(slpy.ModelError, match="lexicon 'pairs' differs"):
        reordered.fit(TEXTS, LABELS, init=words_model)
    with pytest.raises(slpy.ModelError, match="lexicon 'pairs' differs"):
        words_model.set_params(task=reordered.task).predict(TEXTS)
    with pytest.raises(slpy.ModelError, match="has 5 features, but the model was trained with 10"):
        words_model.set_params(task=Choice()).predict(TEXTS)


def test_lexicon():
    lexicon = slpy.Lexicon(["b", ("a", 1, None), "b", 7])
    assert dict(lexicon) == {"b": 0, ("a", 1, None): 1, 7: 2}
    assert lexicon.names == ("b", ("a", 1, None), 7)
    assert lexicon.vector([7, "c", 7, "b"]) == {2: 2, 0: 1}
    assert lexicon.indices([7, "c", "b"], unknown=3).tolist() == [2, 3, 0]
    with pytest.raises(KeyError, match="c"):
        lexicon.indices([7, "c"])
    for names in "word", [0.5], [("a", b"b")]:
        with pytest.raises(slpy.DataError):
            slpy.Lexicon(names)


def test_it_works_with_pickle_and_scikit_learn():
    X, Y = choices(30)
    search = GridSearchCV(slpy.StructuredModel(Choice()), {"C": [0.01, 0.1]}, cv=2).fit(X, Y)
    best = search.best_estimator_
    assert best.training_[0]["C"] == search.best_params_["C"]
    assert pickle.loads(pickle.dumps(best)).predict(X) == best.predict(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, X, Y: m.predict(X), "not trained"),
        (lambda m, X, Y: m.fit(X, Y[1:]), "12 inputs but 11 outputs"),
        (lambda m, X, Y: m.fit([], []), "no examples"),
        (lambda m, X, Y: m.fit(X, Y, dev=X), "dev must be a pair"),
        (lambda m, X, Y: m.fit(X, Y, [1]), "sample_weight has shape"),
        (lambda m, X, Y: m.fit(X, Y, init=m), "not trained"),
        (lambda m, X, Y: m.set_params(rounds=0).fit(X, Y), "rounds must be"),
        (lambda m, X, Y: m.set_params(task=Choice).fit(X, Y), "must be an instance"),
        (lambda m, X, Y: m.set_params(task=Words({})).fit(X, Y), "n_features must be"),
    ],
)
def test_misuse_gets_a_message(call, message):
    with pytest.raises(slpy.SlpyError, match=message):
        call(slpy.StructuredModel(Choice()), *choices())
