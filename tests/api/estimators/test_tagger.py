import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import slpy

X = [["Dogs", "bark", "."], [], ["A", "cat", "sleeps"], ["Cats", "sleep", "."]]
Y = [["NOUN", "VERB", "PUNCT"], [], ["DET", "NOUN", "VERB"], ["NOUN", "VERB", "PUNCT"]]
TOKENS = {
    "words": lambda word: word,
    "columns": lambda word: (word, word[-1]),
    "dicts": lambda word: {"word": word, "length": len(word) / 5, "title": word.istitle()},
    "lists": lambda word: [f"w={word}", "bias"],
}


@pytest.mark.parametrize("token", TOKENS.values(), ids=TOKENS)
def test_each_kind_of_token_is_learned_saved_and_pickled(token, tmp_path):
    sentences = [list(map(token, sentence)) for sentence in X]
    tagger = slpy.Tagger(C=1).fit(sentences, Y, dev=(sentences, Y))
    tagger.save(tmp_path / "model")
    for copy in tagger, slpy.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger)):
        assert copy.predict(sentences) == Y
        assert copy.predict([]) == []
    assert tagger.score(sentences, [["X", *tags[1:]] if tags else [] for tags in Y]) == 6 / 9


def test_models_pass_between_python_and_the_commands(run, samples, tmp_path):
    model = tmp_path / "model"
    slpy.Tagger().fit(X, Y).save(model)
    assert (
        "\tbark\t_\tVERB\t_\t" in run("pos", "predict", "-m", model, input="Dogs bark .\n").stdout
    )
    assert "bark\tVERB\n" in run("seq", "predict", "-m", model, input="Dogs bark .\n").stdout
    run("pos", "train", samples / "train.conllu", "-m", model)
    tagger = slpy.load(model)
    assert tagger.predict([["The", "dog"]]) == [["DET", "NOUN"]]
    assert tagger.predict([["The", "dog"]], target="xpos") == [["DT", "NN"]]
    assert tagger.score([["The", "dog"]], [["DT", "NN"]]) == 1


@pytest.mark.filterwarnings("ignore:.*new to the init model")
def test_weights_and_continuing():
    sentences, tags = [["a"], [], ["a"]], [["X"], [], ["Y"]]
    for weights, winner in ([1, 9, 3], "Y"), ([3, 0, 1], "X"):
        assert slpy.Tagger().fit(sentences, tags, weights).predict([["a"]]) == [[winner]]
    new = slpy.Tagger().fit([["Oh"]], [["INTJ"]], init=slpy.Tagger(C=1).fit(X, Y))
    assert new.predict([["Oh"], X[2]]) == [["INTJ"], Y[2]]


def test_scikit_learn_can_tune_it():
    search = GridSearchCV(clone(slpy.Tagger(epochs=5)), {"C": [0.1, 1]}, cv=2).fit(X * 2, Y * 2)
    assert search.best_score_ == 1


def test_numpy_strings_and_decomposed_accents():
    tagger = slpy.Tagger().fit(np.array([["é", "e"]]), np.array([["A", "B"]]))
    assert tagger.predict([["e\u0301", "e"]]) == [["A", "B"]]


@pytest.mark.parametrize(
    ("sentences", "tags", "message"),
    [
        (["Dogs bark"], [["N", "V"]], "sentence 0 must be a list, not str"),
        ([["a", "b"]], ["NV"], "labels of sentence 0 must be a list"),
        ([["a", "b"]], [["N"]], "2 tokens but 1 labels"),
        ([["a"]], [["N"], ["V"]], "1 inputs but 2 outputs"),
        ([["a", None]], [["N", "V"]], "a word must be a string"),
        ([["a"]], [[None]], "a label must be a string or an integer"),
        ([["a"]], [[float("inf")]], "a label must be a string or an integer"),
        ([["a", "b"]], [[1, "1"]], "the label '1' stands among integers"),
        ([[{"v": [0.5, "x"]}]], [["N"]], "'v' mixes numbers with str"),
        ([[("a", "b"), ("c",)]], [["N", "V"]], "tuple of 2 strings"),
        ([[{"x": float("nan")}]], [["N"]], "must be finite"),
        ([[]], [[]], "no examples"),
    ],
)
def test_bad_input(sentences, tags, message):
    with pytest.raises(slpy.DataError, match=message):
        slpy.Tagger().fit(sentences, tags)


def test_bad_input_to_predict():
    with pytest.raises(slpy.ModelError, match="not trained"):
        slpy.Tagger().predict(X)
    for sentences in "Dogs bark", ["Dogs", "bark"], [[{"word": "Dogs"}]]:
        with pytest.raises(slpy.DataError, match="must be a"):
            slpy.Tagger().fit(X, Y).predict(sentences)


def test_saving_spares_a_file_of_another_kind(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("Dogs/NNS bark/VBP\n")
    with pytest.raises(slpy.UsageError, match="holds something else"):
        slpy.Tagger().fit(X, Y).save(corpus)
    assert corpus.read_text() == "Dogs/NNS bark/VBP\n"


@pytest.mark.parametrize("form", [list, np.array])
def test_integer_labels_come_back_as_integers(tmp_path, form):
    words, tags = [["a", "b", "c"]], [[10, -1, 2]]
    tagger = slpy.Tagger().fit(words, [form(row) for row in tags])
    tagger.save(tmp_path / "model")
    for each in tagger, slpy.load(tmp_path / "model"):
        assert each.predict(words) == [each.predict(words, nbest=2)[0][0].labels] == tags
        assert each.predict(words, keep_labels=[["_", 2, "_"]])[0][1] == 2
        assert (each.classes_, each.score(words, tags)) == ([-1, 2, 10], 1)
    assert slpy.Tagger().fit(words, [["1", "2", "3"]]).predict(words) == [["1", "2", "3"]]


@pytest.mark.parametrize("form", [list, tuple])
def test_a_list_of_floats_is_a_feature_for_each_place(form):
    rows, tags = [[0.5, -1.0], [-0.25, 2.0]], [["A", "B"]]
    given = [[{"v": form(row)} for row in rows]]
    tagger = slpy.Tagger().fit(given, tags)
    spelled = slpy.Tagger().fit([[{"v:0": a, "v:1": b} for a, b in rows]], tags)
    assert (tagger.weights(), tagger.predict(given)) == (spelled.weights(), tags)


def test_item_sequences_are_their_feature_dicts():
    crfsuite = pytest.importorskip("pycrfsuite")
    dicts, tags = [[{"n": 0.5, "w": "Dogs"}, {"n": 2, "w": "bark"}]], [["N", "V"]]
    items = list(map(crfsuite.ItemSequence, dicts))
    tagger = slpy.Tagger().fit(items, tags)
    assert tagger.weights() == slpy.Tagger().fit(dicts, tags).weights()
    assert tagger.predict(items) == tagger.predict(dicts) == tags
