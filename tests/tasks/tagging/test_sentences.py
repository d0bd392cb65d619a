"""Plain lists, which skip the corpus, against the same sentences by way of one."""

import unicodedata

import pytest

import slpy

WORDS = [["un", "café", "noir"], ["le", "thé"], ["café", "le", "cafe"]]
TAGS = [["D", "N", "A"], ["D", "N"], ["N", "D", "X"]]


def as_dicts(words):
    return [{"w": word, "size": 2, "starts": [word[:1], word[:1]]} for word in words]


@pytest.mark.parametrize("tokens", [list, as_dicts])
def test_lists_get_the_labels_of_a_corpus(tokens):
    tagger = slpy.Tagger().fit(list(map(tokens, WORDS)), TAGS)
    decomposed = [unicodedata.normalize("NFD", word) for word in WORDS[2]]
    X = list(map(tokens, [[], *WORDS, [], decomposed, ["new", "", "thé"]]))
    found = tagger.model_.label_lists(X, tagger.model_.schema.targets[0])
    assert found == tagger.predict(X) == tagger.predict(tuple(X))
    assert found[:6] == [[], *TAGS, [], TAGS[2]]


@pytest.mark.parametrize(
    ("tokens", "bad", "cause"),
    [
        (list, ["le", 3], "must be a string"),
        (list, "le thé", "must be a list"),
        (as_dicts, [{"w": "le", "size": float("nan")}], "finite"),
        (as_dicts, [{"w": None}], "text or a number"),
    ],
)
def test_bad_lists_get_their_message(tokens, bad, cause):
    tagger = slpy.Tagger().fit(list(map(tokens, WORDS)), TAGS)
    with pytest.raises(slpy.DataError, match=cause):
        tagger.predict([tokens(WORDS[0]), bad])
