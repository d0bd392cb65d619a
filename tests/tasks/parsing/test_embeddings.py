"""A parser that reads a vector for each word."""

from dataclasses import replace

import numpy as np
import pytest

import slpy
from slpy.base.arrays import places_in_groups
from slpy.data.checks import checked_heads
from slpy.data.column import Column
from slpy.data.embeddings import Embeddings
from slpy.learn.reports import Observer
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.parsing.bilinear import gradient, log_probabilities
from tests.trees import is_tree

RELATIONS = ["det", "nsubj", "obj", "case", "amod", "punct"]


def only_vectors_tell(corpus):
    """Every word is the same, and its vector has its place, its head's, and its relation."""
    relations = corpus.columns["deprel"].map(lambda r: r if r in [*RELATIONS, "root"] else "dep")
    codes = np.random.default_rng(0).normal(size=(100, 12))
    parts = places_in_groups(corpus.offsets), checked_heads(corpus), relations.ids_in(RELATIONS)
    vectors = np.hstack([codes[part] for part in parts]).astype(np.float32)
    same = Column.of(["x"] * corpus.n_rows)
    blind = corpus.with_columns({"form": same, "upos": same, "xpos": same, "deprel": relations})
    return replace(blind, embeddings=Embeddings(vectors))


@pytest.fixture(scope="module")
def data(treebank, held_out):
    return only_vectors_tell(treebank), only_vectors_tell(held_out)


@pytest.fixture(scope="module")
def parser(data):
    return slpy.Parser().fit(data[0])


def test_the_gradient_is_that_of_the_log_loss():
    rng = np.random.default_rng(0)
    weights, dense = rng.normal(0, 0.3, (4, 43)), rng.normal(size=(2, 6, 3))
    heads, shares = np.array([[2, 0, 2, -1, 1, 1], [6, 6, -1, 3, 0, 5]]), np.array([1, 0.5])

    def loss(w):
        found = np.take_along_axis(log_probabilities(w, dense), heads[..., None], 2)[..., 0]
        return -(np.where(heads >= 0, found, 0) * shares[:, None]).sum()

    steps = 0.01 * np.eye(weights.size).reshape(-1, *weights.shape)
    expected = [(loss(weights + step) - loss(weights - step)) / 0.02 for step in steps]
    assert np.allclose(gradient(weights, dense, heads, shares).ravel(), expected, atol=2e-3)


def test_without_the_vectors_little_can_be_told(data):
    blind, test = (replace(corpus, embeddings=None) for corpus in data)
    assert slpy.Parser().fit(blind).score(test) < 0.6


@pytest.mark.parametrize(
    "options",
    [{}, {"order": 1}, {"projective": True}, {"solver": "perceptron"}, {"n_jobs": 2}],
    ids=str,
)
def test_heads_and_relations_are_learned_from_vectors(data, options):
    assert slpy.Parser(**options).fit(data[0], dev=data[0][:10]).score(data[1]) > 0.85


def test_partial_trees_and_weights_of_zero(data):
    rng = np.random.default_rng(0)
    heads = np.where(rng.random(data[0].n_rows) < 0.3, "_", data[0].columns["head"].cells())
    partial = data[0].with_columns({"head": Column.of(heads.tolist())})
    weights = np.arange(len(partial)) % 10 > 0
    assert slpy.Parser().fit(partial, sample_weight=1.0 * weights).score(data[1]) > 0.8


def test_one_sentence_is_enough_to_train_on(data):
    trees = slpy.Parser().fit(data[0][:1]).predict(data[1])
    assert all(is_tree([head for head, _ in tree]) for tree in trees)


def test_a_saved_model_answers_alike_and_needs_the_vectors(parser, data, scratch):
    parser.save("dep.slpy")
    loaded, test = slpy.load("dep.slpy"), data[1]
    assert loaded.predict_marginals(test) == parser.predict_marginals(test)
    assert loaded.predict(test) == parser.predict(test)
    assert loaded.predict(test[3:5]) == parser.predict(test)[3:5]
    with pytest.raises(slpy.DataError, match="36 dimensions"):
        loaded.predict(replace(test, embeddings=None))


def test_continued_training_keeps_what_the_vectors_taught(parser, data):
    few = data[0][:2]
    assert slpy.Parser().fit(few, init=parser).score(data[1]) > parser.score(data[1]) - 0.02
    renamed = few.with_columns({"deprel": few.columns["deprel"].map(str.upper)})
    more = slpy.Parser().fit(renamed, init=parser)
    assert more.model_.labeller.dense.shape[1] > parser.model_.labeller.dense.shape[1]
    assert slpy.evaluate(data[1], more.annotate(data[1]))["uas"] > 0.85


def test_tokens_bring_their_own_vectors(parser, data):
    vectors = iter(data[1].embeddings.values)
    X = [[{"form": "x", "upos": "x", "xpos": "x", "v": next(vectors)} for _ in s] for s in data[1]]
    trees = parser.predict([[], *X])[1:]
    assert trees == parser.predict(data[1])
    pairs = [[("x", "x", token["v"]) for token in sentence] for sentence in X]
    assert slpy.Parser().fit(pairs, trees).score(pairs, trees) > 0.8


def test_an_interrupt_in_the_bilinear_stage_leaves_a_model(data, train):
    class Impatient(Observer):
        def passed(self, entry):
            if entry["name"] == "arcs-1":
                raise KeyboardInterrupt

    trainer = Trainer(Settings(), Impatient(), survive_interrupt=True)
    model = train(data[0], trainer=trainer)
    assert trainer.interrupted
    assert model.bilinear.weights.any()
    assert model.annotate(data[1]).filled("deprel")
