"""Taggers on files: the columns that they learn, read and score, and what they refuse."""

import io
import itertools
import json

import numpy as np
import pytest
from udtools import udeval

import slpy
from slpy import DataError, SlpyError, SlpyWarning
from slpy.data.diagnostics.inputs import check_input
from slpy.io.reading import read
from slpy.tasks.tagging.options import TaggerOptions
from tests import models

KEEPING = TaggerOptions(keep_labels=True)
CHUNKS = "The DT B-NP\ndog NN I-NP\nran VBD B-VP\n. . O\n\nDogs NNS B-NP\nrun VBP B-VP\n\n"


@pytest.fixture
def corpus(tmp_path):
    def corpus(text, name="file", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read(tmp_path / name, models.reading("seq", **options))

    return corpus


train = models.train


@pytest.fixture(scope="module")
def treebank(samples):
    return [read(samples / f"{part}.conllu", models.reading("pos")) for part in ("train", "test")]


@pytest.fixture(scope="module")
def tagger(treebank):
    return train("pos", treebank[0])


def test_default_columns(corpus, tagger):
    assert (tagger.schema.inputs, tagger.schema.targets) == (("form",), ("upos", "xpos"))
    chunker = train("seq", corpus(CHUNKS))
    assert (chunker.schema.inputs, chunker.schema.targets) == (("1", "2"), ("3",))
    assert train("pos", corpus(CHUNKS), target=["3"]).schema.inputs == ("1",)


@pytest.mark.parametrize(
    ("model", "text", "options", "message"),
    [
        ("pos", CHUNKS, {}, "has 3 columns; say which"),
        ("seq", CHUNKS, {"target": ["1"]}, "the target is the word column"),
        ("seq", CHUNKS, {"target": ["4"]}, "file:1: there is no column 4, which target names"),
        ("seq", CHUNKS, {"use": ["1", "3"]}, "in both use and target"),
        ("seq", "a _\nb _\n\n", {}, "file:1: the target column 2 is all _"),
        ("seq", "".join(f"a {k}\nb x{k}\n\n" for k in range(40)), {"target": "2"}, "occur once"),
        (
            "seq",
            "".join(f"a {k}\nb {k}\n\n" for k in range(5000)),
            {"target": "2"},
            "limit of 4,096",
        ),
        ("seq", "1 qid:1 1:1\n", {"use": ["1"]}, "use has no effect"),
        ("pos", "a/X b/Y\n", {"target": ["form"]}, "the target is the word column"),
        ("pos", "a/X b/Y\n", {"target": ["upos"]}, "there is no column upos, which target names"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is it the right target")
def test_training_refuses(corpus, model, text, options, message):
    with pytest.raises(SlpyError, match=message):
        train(model, corpus(text), **options)


def test_input_that_lacks_what_the_model_reads(corpus):
    chunker = train("seq", corpus(CHUNKS))
    for text in "The dog ran .\n", "The _\ndog _\n\n":
        with pytest.raises(DataError, match=r"file:1: the model reads column 2.*use=1"):
            check_input(corpus(text, labelled=False), chunker)
    with pytest.warns(SlpyWarning, match="is a column missing"):
        check_input(corpus("a B-NP\nb I-NP\nc O\n\n" * 2), chunker)
    with pytest.raises(DataError, match="feature vectors, but the model was trained on text"):
        check_input(corpus("1 qid:1 1:1\n"), chunker)


def test_templates_stay_in_the_model_and_may_not_read_the_answer(corpus, tmp_path):
    template = tmp_path / "template"
    template.write_text("U1:%x[0,1]\n")
    model = train("seq", corpus(CHUNKS), templates=template)
    assert not len(model.chain_of("3").transitions.values)
    assert model.strongest(1)["3"]["I-NP"][0][0] == "U1:NN"
    template.write_text("U1:%x[0,1]\nU2:%x[-1,2]\n")
    assert model.predict(corpus("x DT\ny NN\n\n"))["3"].cells() == ["B-NP", "I-NP"]
    with pytest.raises(DataError, match="template:2: column 2, counting from 0, is the target"):
        train("seq", corpus(CHUNKS), templates=template)


def test_kept_labels_are_fixed_and_steer_their_neighbours(corpus):
    model = train("seq", corpus(CHUNKS))
    given = corpus("Dogs NNS _\nrun VBP I-NP\n\nran VBD _\ndog NN I-NP\n. . NEW\n\n. . I-NP\n\n")
    expected = ["B-NP", "I-NP", "B-NP", "I-NP", "NEW", "I-NP"]
    assert model.predict(given, KEEPING)["3"].cells() == expected
    lists = model.candidates(given, 5, KEEPING)
    assert [label for best, *_ in lists for label in best.labels] == expected
    assert [len(found) for found in lists] == [1, 1, 1]
    assert abs(lists[2][0].score) < 100


def test_nbest_lists_every_sequence_once(corpus):
    model = train("pos", corpus("a/X b/Y c/Z\nb/Y a/X\n"))
    (found,) = model.candidates(corpus("a c b\n", labelled=False), 100, TaggerOptions())
    assert sorted(tuple(one.labels) for one in found) == list(itertools.product("XYZ", repeat=3))
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    assert found[0].labels == model.predict(corpus("a c b\n", labelled=False))["xpos"].cells()


@pytest.mark.parametrize(("tag", "kept"), [("MD", "xpos"), ("AUX", "upos")])
def test_one_column_of_labels_is_kept_for_the_target_that_it_fits(corpus, tagger, tag, kept):
    answers = tagger.predict(corpus(f"The/_ dog/{tag} sleeps/_\n", labelled=False), KEEPING)
    assert answers[kept].cells()[1] == tag
    assert answers["upos"].cells() == ["DET", "AUX", "VERB"]


def test_continuing_adds_words_and_labels_and_keeps_the_old(corpus):
    old = train("pos", corpus("cats/N sleep/V\n" * 3))
    more, text = corpus("very/R quickly/R\n"), corpus("cats sleep\nvery quickly\n", labelled=False)
    with pytest.warns(SlpyWarning, match="new to the init model"):
        bold, timid = (train("pos", more, init=old, settings={"C": C}) for C in (1, 1e-4))
    assert bold.chain_of("xpos").labels == ["N", "V", "R"]
    assert bold.predict(text)["xpos"].cells()[2:] == ["R", "R"]
    assert timid.predict(text)["xpos"].cells()[:2] == ["N", "V"]


def test_continuing_beats_both_halves(data):
    whole, dev = (
        read(data / "ewt" / f"{n}.conllu", models.reading("pos")) for n in ("train", "dev")
    )
    first, second = whole.take(np.arange(0, 12000, 12)), whole.take(np.arange(6, 12000, 12))
    old = train("pos", first, target=["xpos"])
    three = old, train("pos", second, target=["xpos"]), train("pos", second, init=old)
    *halves, both = (models.evaluate(model, dev)["accuracy"] for model in three)
    assert both > max(halves) + 0.01


def test_tags_are_matched_by_content_where_columns_have_no_names(corpus, tagger, treebank):
    test = treebank[1]
    for name in "upos", "xpos":
        lines = list(
            map("{}\t{}\n".format, test.columns["form"].cells(), test.columns[name].cells())
        )
        text = "".join("".join(lines[a:b]) + "\n" for a, b in itertools.pairwise(test.offsets))
        expected = models.evaluate(tagger, test)[name]
        assert models.evaluate(tagger, corpus(text))["accuracy"] == expected


def test_files_that_differ_or_were_copied(corpus):
    gold = corpus(CHUNKS, "gold")
    with pytest.raises(DataError, match=r"file:2: found 'cat' where .*gold:2 has 'dog'"):
        models.compare("seq", gold, corpus(CHUNKS.replace("dog", "cat")))
    with pytest.warns(SlpyWarning, match="probably copied"):
        assert models.compare("seq", gold, gold)["f1"] == 1


def test_conllevals_single_file(corpus):
    values = slpy.evaluate(corpus("a B-X B-X\nb I-X B-X\nc B-Y B-Y\n\n"), task="seq")
    assert [values[key] for key in ("accuracy", "precision", "recall")] == [2 / 3, 1 / 3, 1 / 2]


def test_unseen_words_are_those_not_in_training(tagger, treebank):
    known = set(treebank[0].columns["form"].cells())
    test = treebank[1]
    rows = zip(
        *(test.columns[name].cells() for name in ("form", "upos")),
        tagger.predict(test)["upos"].cells(),
        strict=True,
    )
    outcomes = [gold == found for word, gold, found in rows if word not in known]
    assert models.evaluate(tagger, test)["unseen_accuracy"] == sum(outcomes) / len(outcomes)


def test_scores_equal_udevals(run, data, tmp_path):
    gold, model = data / "ewt" / "test.conllu", tmp_path / "model"
    targets = ["--target", "upos,xpos,feats"]
    run("pos", "train", data / "ewt" / "dev.conllu", "-m", model, *targets, "--epochs", 2)
    tagged = run("pos", "predict", "-m", model, gold).stdout
    ours = json.loads(run("pos", "evaluate", gold, "-", "--json", *targets, input=tagged).stdout)
    files = (io.StringIO(text) for text in (gold.read_text("utf-8"), tagged))
    theirs = udeval.evaluate(*(udeval.load_conllu(file, "file", {}) for file in files))
    for key, name in ("upos", "UPOS"), ("xpos", "XPOS"), ("feats", "UFeats"):
        assert 0.8 < ours[key] == pytest.approx(theirs[name].f1)
