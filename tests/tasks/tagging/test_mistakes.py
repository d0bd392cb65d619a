"""Slips in data and flags that would give a poor tagger, or poor tags, without a word."""

import json
from pathlib import Path

import pytest

from slpy import Reranker, SlpyWarning, Tagger, load


@pytest.fixture(autouse=True)
def _files(scratch, samples, slpy):
    """The samples, and their sentences with UPOS alone: as CoNLL-U and as word/TAG."""
    for sample in samples.iterdir():
        Path(sample.name).write_bytes(sample.read_bytes())
    rows = [line.split("\t") for line in Path("test.conllu").read_text().split("\n")]
    lines = ("\t".join([*row[:4], "_", *row[5:]] if len(row) == 10 else row) for row in rows)
    Path("upos.conllu").write_text("\n".join(lines))
    slpy("convert", "train.conllu", "--output-format", "slash", "-o", "upos.txt")


@pytest.fixture
def warned(slpy):
    return lambda command: slpy(*command.split(), "-q").err


def test_clean_files_draw_no_warning(warned):
    assert not warned("pos train train.conllu -m pos --dev test.conllu --target UPOS,XPOS")
    assert not warned("pos train test.conllu -m more --init pos")
    assert not warned("seq train entities.train.txt -m seq --dev entities.test.txt")
    assert not warned("seq evaluate -m seq entities.test.txt")


def test_a_stray_label_among_spans(warned, trained):
    Path("typo").write_text("word pos tag\n" + Path("entities.train.txt").read_text())
    for command in "train typo -m model", f"evaluate typo -m {trained('seq').model}":
        assert "typo:1: 'tag' is no span label" in warned(f"seq {command}")


def test_bmes_labels_are_spans(slpy):
    Path("both").write_text("a B-X B-X\nb M-X M-X\nc E-X E-X\nd S-Y O\n")
    scores = json.loads(slpy("seq", "evaluate", "both", "--json").out)
    assert (scores["precision"], scores["recall"]) == (1, 0.5)


def test_a_treebank_without_xpos_among_others(warned):
    assert not warned("pos train train.conllu upos.conllu -m m")
    assert "_" not in load("m").model_.label_sets["xpos"]


def test_dev_is_scored_on_the_column_that_has_the_same_tags(warned, refused):
    assert not warned("pos train upos.txt --dev test.conllu -m model")
    assert load("model").training_[0]["dev"] > 0.9
    arguments = "pos train train.conllu --target xpos --dev upos.txt -m model"
    assert "are the tag sets the same?" in refused(*arguments.split(), status=1)


def test_of_equal_dev_scores_the_last_pass_is_kept():
    X, y = [["a", "b"], ["b", "a"]], [["A", "B"], ["B", "A"]]
    (report,) = Tagger(solver="perceptron", patience=3).fit(X, y, dev=(X, y)).training_
    assert report["stopped_by"] == "patience"
    assert report["best_epoch"] == report["epochs"] > 3


def test_init_takes_the_target_that_has_the_same_tags(warned, trained):
    old = trained("pos").model
    assert "will not predict xpos" in warned(f"pos train upos.txt --init {old} -m model")
    assert load("model").classes_ == load(old).classes_
    assert "new to the --init model" in warned("pos train test.conllu --init model -m mixed")


def test_a_column_that_is_read_is_not_a_default_target(warned):
    assert not warned("pos train train.conllu --use xpos -m model")
    assert list(load("model").model_.label_sets) == ["upos"]


def test_one_label(warned):
    Path("one").write_text("a/X b/X\n")
    assert "the only label is 'X'" in warned("pos train one -m model")


def test_a_short_sentence_that_looks_like_columns(warned, trained):
    predict = f"seq predict line -m {trained('seq').model}"
    Path("line").write_text("Ravi lives here\n")
    assert "give --format text" in warned(predict)
    Path("line").write_text("Ravi NNP B-PER\n")
    assert not warned(predict)


def test_features_that_the_model_never_saw(warned):
    tagger = Tagger().fit([[{"w": "a"}, {"w": "b"}]], [["A", "B"]])
    with pytest.warns(SlpyWarning, match="knows hardly any of these features, such as 'word:a'"):
        tagger.predict([[{"word": word} for word in "ababa"]])
    Path("own.crfsuite").write_text("A\tw=a\nB\tw=b\n")
    Path("plain").write_text(Path("entities.test.txt").read_text().replace(" ", "\t"))
    assert not warned("seq train own.crfsuite -m model")
    assert "knows hardly any" in warned("seq predict plain -m model")


def test_token_numbers_are_not_taken_for_words(warned):
    Path("numbered").write_text("1 The DT\n2 dog NN\n3 barks VBZ\n\n1 Dogs NNS\n")
    assert not warned("pos train numbered -m model --target 3")
    assert load("model").describe()["use"] == ["2"]
    for use in "2", "1,2":
        assert not warned(f"seq train numbered -m model --use {use}")
        assert not warned("seq predict numbered -m model")


def test_words_as_the_target(refused, warned):
    rows = map(str.split, Path("entities.train.txt").read_text().split("\n"))
    Path("swapped").write_text("\n".join(" ".join(reversed(row)) for row in rows))
    assert "--target 1 --use 2" in refused("seq", "train", "swapped", "-m", "model", status=1)
    assert "for only 6 different" in warned("seq train swapped -m model --use 1 --target 3")


@pytest.mark.parametrize(
    ("line", "is_raw"),
    [("It barks.", True), ("If so, go", True), ("It barks .", False), ("Ask Mr. Li", False)],
)
def test_untokenised_text(warned, trained, line, is_raw):
    Path("line").write_text(line)
    assert ("must be tokenised" in warned(f"pos predict line -m {trained('pos').model}")) == is_raw


def test_a_macro_without_its_sign(refused):
    Path("templates").write_text("U0:%x[0,0]\nU1:x[1,0]\n")
    command = "seq train entities.train.txt -m model --templates templates"
    assert refused(*command.split(), status=1).startswith("templates:2: ")


def test_crfsuite_lines_need_a_place_for_the_label(refused, warned):
    Path("own.crfsuite").write_text("A\tw=a\tx\nB\tw=b\tx\n")
    warned("seq train own.crfsuite -m model")
    Path("bare").write_text("w=a\tx\nw=b\tx\n")
    assert "'w=a' is a feature" in refused("seq", "predict", "bare", "-m", "model", status=1)
    Path("bare").write_text("\tw=a\tx\n_\tw=b\tx\n")
    assert not warned("seq predict bare -m model")


def test_a_token_a_sentence(warned):
    Path("tall").write_text(Path("upos.txt").read_text().replace(" ", "\n"))
    assert "every sentence has one token" in warned("pos train tall -m model")


def test_features_that_tell_no_labels_apart():
    with pytest.warns(SlpyWarning, match="nothing was learned"):
        Reranker().fit([[{"a": 1}, {"a": 1}]], [[0, 1]])
