"""The dense block and users' own vectors, which need no encoder."""

import io
import pickle

import numpy as np
import pytest

import slpy
from slpy._ext.problems.classes import ClassProblem
from slpy.data.from_python.sentences import token_corpus
from slpy.features.dense import DenseFeatures
from slpy.features.layout import Layout
from slpy.features.weights import Items, Weights
from slpy.learn.settings import SOLVERS
from slpy.tasks.multiclass.costs import Costs

LABELS = ["A", "B", "C"]


def sentences(seed, count=60):
    """Only the vectors tell the labels, and their units are odd."""
    random = np.random.default_rng(seed)
    gold = random.integers(3, size=(count, 5))
    vectors = (np.eye(4)[gold] + 0.05 * random.normal(size=(count, 5, 4))) * [1e4, 1, 1e-3, 0] + 0.5
    return [[("w", v) for v in rows] for rows in vectors], np.take(LABELS, gold).tolist()


def one_hot(corpus, column):
    cells = corpus.columns[column].compact()
    return corpus.with_embeddings(np.eye(len(cells.strings))[cells.ids])


@pytest.mark.parametrize(("n_labels", "n_dense"), [(2, 1), (17, 7), (70, 12)])
def test_scores_and_differences_are_those_of_a_matrix(n_labels, n_dense):
    random = np.random.default_rng(0)
    dense = random.normal(size=(9, n_dense)).astype(np.float32)
    items = Items(np.arange(10), np.arange(9, dtype=np.int32) % 2, None, dense)
    gold = random.integers(n_labels, size=9, dtype=np.int32)
    layout = Layout.for_training(items, gold, Weights.zero(2, n_labels), 1)
    costs = Costs.of({}).rows(list(map(str, range(n_labels))))
    problem = pickle.loads(pickle.dumps(ClassProblem(layout.bind(items), gold, *costs)))
    w = random.normal(size=problem.n_weights).astype(np.float32)
    weights = layout.weights(w)
    scores = dense @ weights.dense + weights.values.reshape(2, -1)[items.features]
    np.testing.assert_allclose(layout.bind(items).scores(w, 0, 9), scores, atol=1e-5)
    for item, best in enumerate((scores + w[layout.size :]).argmax(axis=1)):
        signs = np.eye(n_labels)[gold[item]] - np.eye(n_labels)[best]
        found = layout.weights(problem.probe(item, w, 0)[1]).dense
        np.testing.assert_allclose(found, np.outer(dense[item], signs))


def test_features_are_centred_decorrelated_and_of_the_length_asked_for():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(500, 6)) @ random.normal(size=(6, 6)) * 40 + 900
    corpus = token_corpus([["w"] * 500], ["form"]).with_embeddings(vectors)
    values = DenseFeatures.fit(corpus, 3).values(corpus)
    np.testing.assert_allclose(values.mean(axis=0), 0, atol=1e-3)
    np.testing.assert_allclose(np.corrcoef(values.T), np.eye(6), atol=0.05)
    assert np.square(values).sum(axis=1).mean() == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_learns_from_vectors(solver, samples):
    options = {"solver": solver, "n_jobs": 2 if SOLVERS[solver].is_parallel else None}
    assert slpy.Tagger(**options).fit(*sentences(0)).score(*sentences(1)) > 0.98
    corpus = one_hot(slpy.read(samples / "train.conllu"), "xpos")
    assert slpy.Tagger(**options).fit(corpus[:30]).score(corpus[30:]) > 0.9
    corpus = one_hot(slpy.read(samples / "topics.train.tsv", task="multiclass"), "label")
    assert slpy.Classifier(**options).fit(corpus[::3]).score(corpus[1::3]) > 0.95


def test_a_vector_may_be_a_value_among_a_token_s_features():
    def as_dicts(X, y):
        return [[{"word": word, "vector": v} for word, v in tokens] for tokens in X], y

    tagger = slpy.Tagger().fit(*as_dicts(*sentences(0)), dev=as_dicts(*sentences(2)))
    assert tagger.score(*as_dicts(*sentences(1))) > 0.98


@pytest.mark.parametrize("target", ["upos", "upos,xpos,feats"])
def test_dense_weights_are_saved_and_trained_further(samples, target):
    corpus = one_hot(slpy.read(samples / "train.conllu"), "upos")
    tagger = slpy.Tagger(target=target).fit(corpus[:20])
    tagger.save(file := io.BytesIO())
    loaded = slpy.load(io.BytesIO(file.getvalue()))
    assert loaded.predict(corpus, nbest=2) == tagger.predict(corpus, nbest=2)
    further = slpy.Tagger(C=1e-9).fit(corpus[20:40], init=loaded, dev=corpus[40:])
    assert further.score(corpus[40:]) == pytest.approx(tagger.score(corpus[40:]), abs=0.01)


def test_vectors_that_do_not_fit_are_refused(samples):
    X, y = sentences(0, 5)
    tagger = slpy.Tagger().fit(X, y)
    for tokens in ["w"], [("w", np.ones(3))]:
        with pytest.raises(slpy.DataError, match="embeddings of 4 dimensions"):
            tagger.predict([tokens])
    with pytest.raises(slpy.DataError, match="sentence 1"):
        tagger.predict([X[0], ["w"]])
    with pytest.raises(slpy.DataError, match="NaN"):
        tagger.predict([[("w", np.full(4, np.nan))]])
    corpus = slpy.read(samples / "test.conllu")[:2]
    with pytest.raises(slpy.DataError, match="one for each token"):
        corpus.with_embeddings(np.ones((3, 2)))
    with pytest.raises(slpy.DataError, match="example 0"):
        corpus.with_embeddings([np.ones((1, 2)), np.ones((corpus.n_rows - 1, 2))])
    with pytest.raises(slpy.DataError, match="same kind of embeddings"):
        corpus + one_hot(corpus, "upos")
