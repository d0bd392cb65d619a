import io
import json
from pathlib import Path

import pytest

import slpy as api

pytestmark = pytest.mark.usefixtures("scratch")

WORDS = "dogs cats birds cows cities ladies ponies bodies the a".split()  # noqa: SIM905
LEMMAS = "dog cat bird cow city lady pony body the a".split()  # noqa: SIM905


def write(name, *sentences):
    """Each sentence is words like form/lemma/upos, which all depend on the first."""
    Path(name).write_text(
        "".join(
            "".join(
                "\t".join([str(k + 1), *word.split("/"), "_\t_", str(min(k, 1)), "dep\t_\t_\n"])
                for k, word in enumerate(sentence.split())
            )
            + "\n"
            for sentence in sentences
        )
    )
    return name


def test_unseen_words():
    model = api.Lemmatizer().fit([WORDS], [LEMMAS])
    assert model.predict([["owls", "babies", "中", "s"], []]) == [["owl", "baby", "中", "s"], []]


def test_tags_decide_edit_and_casing():
    names = [(word.title(), "PROPN") for word in WORDS]
    nouns = [(word.title(), "NOUN") for word in WORDS]
    model = api.Lemmatizer().fit([names, nouns], [[word for word, _ in names], LEMMAS])
    assert model.predict([[("Banks", "PROPN"), ("Banks", "NOUN")]]) == [["Banks", "bank"]]


def test_context_decides_among_a_words_lemmas():
    X, y = [["it", "'s", "red"], ["it", "'s", "got"]], [["it", "be", "red"], ["it", "have", "get"]]
    assert api.Lemmatizer().fit(X * 3, y * 3).predict(X) == y


def test_seen_words_are_right_and_init_keeps_them():
    words, lemmas = ["went", "iphone", "x" * 500, "_"], ["go", "iPhone", "y", "_"]
    first = api.Lemmatizer().fit([words], [lemmas])
    second = api.Lemmatizer().fit([WORDS], [LEMMAS], init=first)
    assert second.predict([words, WORDS, ["owls"]]) == [lemmas, LEMMAS, ["owl"]]


def test_a_missing_lemma_and_a_weight_of_zero_teach_nothing():
    api.Lemmatizer().fit([WORDS], [LEMMAS]).save("whole")
    X, y = [WORDS, ["owls", "dogs"], ["cats"]], [LEMMAS, ["_", None], ["lion"]]
    model = api.Lemmatizer().fit(X, y, [1, 1, 0])
    assert model.predict([["owls", "dogs", "cats", "_s"]]) == [["owl", "dog", "cat", "_s"]]
    assert model.describe()["edits"] == api.load("whole").describe()["edits"]


def test_kept_lemmas_and_no_others(slpy):
    slpy("lemma", "train", write("train", "dogs/dog/N cats/cat/N"), "-m", "m")
    for flags, expected in ([], "dog cat"), (["--keep-labels"], "hound cat"):
        out = slpy("lemma", "predict", "-m", "m", write("x", "dogs/hound/N cats/_/N"), *flags).out
        assert [line.split("\t")[2] for line in out.strip().splitlines()] == expected.split()


def test_other_formats_are_answered_in_conllu(slpy):
    slpy("lemma", "train", write("train", "dogs/dog/N cats/cat/N"), "-m", "m", "--use", "form")
    for text in "the dogs\n", "the/D dogs/N\n", "the\ndogs\n\n":
        Path("x").write_text(text)
        assert "\tdogs\tdog\t" in slpy("lemma", "predict", "-m", "m", "x").out


def test_refusals(refused, trained):
    blank, model = write("blank", "dogs/_/_"), trained("lemma").model
    assert "LEMMA column is all _" in refused("lemma", "train", blank, "-m", "m", status=1)
    assert "slpy pos predict" in refused("lemma", "predict", "-m", model, blank, status=1)
    train = ["lemma", "train", trained("lemma").train, "-m", "m", "--use"]
    assert "cannot use 'lemma'" in refused(*train, "lemma", status=2)
    assert "cannot change" in refused(*train, "upos", "--init", model, status=2)


def test_the_score_is_udevals(slpy):
    udeval = pytest.importorskip("udtools.udeval")
    files = write("gold", "a/a/X b/_/X c/C/X", "d/d/X"), write("x", "a/a/X b/b/X c/c/X", "d/d/X")
    loaded = (udeval.load_conllu(io.StringIO(Path(f).read_text()), f, {}) for f in files)
    scores = json.loads(slpy("lemma", "evaluate", *files, "--json").out)
    assert scores["lemmas"] == udeval.evaluate(*loaded)["Lemmas"].f1 == 0.75


def test_jackknifed_lemmas_are_scored_beside_tags(samples):
    gold = api.read(samples / "train.conllu")
    tagged = api.Tagger().fit(gold).annotate(gold)
    scores = api.evaluate(gold, api.jackknife(api.Lemmatizer(), tagged, folds=2))
    assert 0.8 < scores["lemmas"] < 1
    assert scores["upos"] == api.evaluate(gold, tagged)["upos"]


def test_turkish(data):
    train, dev = (api.read(data / f"ud-2.5/Turkish-IMST/{n}.conllu") for n in ("train", "dev"))
    assert api.Lemmatizer().fit(train).score(dev) > 0.95
