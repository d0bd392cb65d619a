import pickle

import conllu
import pytest
from sklearn.model_selection import GridSearchCV

import slpy
from slpy.base import limits


def sentences_and_trees(path):
    parsed = conllu.parse(path.read_text(encoding="utf-8"))
    sentences = [[token for token in s if isinstance(token["id"], int)] for s in parsed]
    return sentences, [[(token["head"], token["deprel"]) for token in s] for s in sentences]


@pytest.fixture(scope="module")
def train(samples):
    return sentences_and_trees(samples / "train.conllu")


@pytest.fixture(scope="module")
def test(samples):
    return sentences_and_trees(samples / "test.conllu")


@pytest.fixture(scope="module")
def parser(train):
    return slpy.Parser(use="lemma,upos,feats").fit(*train)


def test_it_is_the_parser_of_the_commands(parser, test, run, samples, tmp_path):
    model, output = tmp_path / "model", tmp_path / "out.conllu"
    run("dep", "train", samples / "train.conllu", "-m", model, "--use", "feats,upos,lemma")
    loaded = slpy.load(model)
    assert loaded.get_params()["use"] == ("lemma", "upos", "feats")
    assert loaded.training_ == parser.training_
    parser.save(model)
    run("dep", "predict", "-m", model, samples / "test.conllu", "-o", output)
    assert parser.predict(test[0]) == loaded.predict(test[0]) == sentences_and_trees(output)[1]
    assert pickle.loads(pickle.dumps(parser)).score(*test) == parser.score(*test) > 0.85


@pytest.mark.parametrize("use", [None, ["upos"]])
def test_pairs_and_bare_heads(train, use):
    X = [[(token["form"], token["upos"]) for token in sentence] for sentence in train[0]]
    y = [[head for head, _ in tree] for tree in train[1]]
    parser = slpy.Parser(use=use, order=1).fit(X, y)
    sentence = [("The", "DET"), ("owl", "NOUN"), ("hoots", "VERB")]
    assert parser.predict([[], sentence, []]) == [[], [2, 3, 0], []]
    assert parser.predict([]) == []
    assert parser.score(X, y) > 0.95


def test_the_heavier_example_wins():
    X = [[("a", "X"), ("b", "Y")]] * 2
    y = [[(2, "left"), (0, "root")], [(0, "root"), (1, "right")]]
    assert slpy.Parser().fit(X, y, [20, 1]).predict(X[:1]) == y[:1]
    assert slpy.Parser().fit(X, y, [1, 20]).predict(X[:1]) == y[1:]


def test_a_weight_of_zero_leaves_an_example_out(train):
    X, y = train[0][:20], train[1][:20]
    weighted = slpy.Parser().fit(
        [[], X[0], *X], [[], [(0, "odd")] * len(X[0]), *y], [1, 0] + [1] * 20
    )
    assert weighted.training_ == slpy.Parser().fit(X, y).training_


def test_dev_and_init(parser, test):
    continued = slpy.Parser(patience=2).fit(*test, dev=test, init=parser)
    assert continued.score(*test) > parser.score(*test)


def test_grid_search(train):
    search = GridSearchCV(slpy.Parser(epochs=2), {"order": [1, 2]}, cv=2).fit(*train)
    assert search.cv_results_["mean_test_score"].min() > 0.6


def test_spawned_workers_train_the_same_model(train, monkeypatch):
    alone = slpy.Parser(solver="parallel-dcd", epochs=2).fit(*train)
    monkeypatch.setattr("slpy.parallel.workers.start_method", lambda: "spawn")
    spawned = slpy.Parser(solver="parallel-dcd", epochs=2, n_jobs=2).fit(*train)
    assert spawned.training_ == alone.training_


PAIR = [("a", "X"), ("b", "Y")]
LONG = limits.PARSED_SENTENCE_TOKENS + 1


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["a b"], [[0, 1]], "example 0 of X must be a list, not str"),
        ([[("a", 1)]], [[0]], "a token must be"),
        ([[{"upos": "X"}]], [[0]], "a token must be"),
        ([PAIR], [], "1 inputs but 0 outputs"),
        ([PAIR], None, "y must be a list"),
        ([PAIR], [[0]], "2 words but 1 heads"),
        ([PAIR], [[0, 1.0]], "whole number"),
        ([[], PAIR], [[], [0, 3]], "example 1: the head '3' is out of range"),
        ([PAIR], [[0, -1]], "out of range"),
        ([PAIR], [[2, 1]], "cycle"),
        ([PAIR], [[0, 2]], "cycle"),
        ([], [], "no examples"),
        ([PAIR[:1] * LONG], [list(range(LONG))], "longer than the limit"),
    ],
)
def test_bad_training_data(X, y, message):
    with pytest.raises(slpy.DataError, match=message):
        slpy.Parser().fit(X, y)


@pytest.mark.parametrize("options", [{"order": 3}, {"projective": "no"}, {"use": "pos"}])
def test_bad_options(options):
    with pytest.raises(slpy.UsageError):
        slpy.Parser(**options).fit([PAIR], [[0, 1]])


def test_bad_input_to_predict(parser, test):
    with pytest.raises(slpy.DataError, match="LEMMA"):
        parser.predict([["Dogs", "bark"]])
    with pytest.raises(slpy.DataError, match="longer than the limit"):
        parser.predict([test[0][0] * LONG])
    with pytest.raises(slpy.ModelError, match="not trained"):
        slpy.Parser().predict(test[0])
