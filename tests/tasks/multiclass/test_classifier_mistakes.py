"""Input that would give a poor classifier, or answers that mislead, without a word."""

import json
from pathlib import Path

import pandas as pd
import pytest

from slpy import Classifier, DataError, Reranker, SlpyWarning


@pytest.fixture
def topics(scratch, trained):
    return trained("multiclass")


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_clean_files_draw_no_warning(topics, slpy):
    assert not slpy("multiclass", "train", topics.train, "--dev", topics.test, "-m", "m", "-q").err
    assert not slpy("multiclass", "predict", "-m", "m", topics.test, "-q").err
    assert not slpy("multiclass", "predict", "-m", "m", saved("a", "?\tone\n?\ttwo\n"), "-q").err


@pytest.mark.parametrize("task", ["multiclass", "rerank"])
@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_features_numbered_otherwise(scratch, slpy, task, command):
    def vectors(first):
        qid = "qid:1 " * (task == "rerank")
        return "".join(f"{k % 2} {qid}{first + k}:1\n" for k in range(8))

    slpy(task, "train", saved("a.svm", vectors(1)), "-m", "m")
    assert not slpy(task, command, "-m", "m", "a.svm", "-q").err
    assert "knows hardly any" in slpy(task, command, "-m", "m", saved("b.svm", vectors(100))).err


def test_feature_dicts_named_otherwise():
    reranker = Reranker().fit([[{"a": 1}, {"b": 1}]], [[1, 0]])
    with pytest.warns(SlpyWarning, match="knows hardly any"):
        reranker.predict([[{name: 1} for name in "ABCDE"]])


def test_csv_without_its_extension_keeps_its_header(topics, slpy):
    table = saved("piped", "id,text\n7,Where is my parcel?\n")
    out = slpy("multiclass", "predict", "-m", topics.model, table).out
    assert out == "id,text,predicted\n7,Where is my parcel?,delivery\n"
    words = saved("words", "Call, text, or write about my parcel\n")
    assert slpy("multiclass", "predict", "-m", topics.model, words).out == "delivery\n"


def test_a_predicted_table_needs_no_extension(scratch, slpy):
    gold = saved("gold.csv", "body,label\nlost parcel,a\nwrong fee,b\n")
    slpy("multiclass", "train", gold, "-m", "m")
    slpy("multiclass", "predict", "-m", "m", gold, "-o", "piped")
    assert json.loads(slpy("multiclass", "evaluate", gold, "piped", "--json").out)["accuracy"] == 1


@pytest.mark.parametrize("text", ["My parcel\tis late\n", "topic\tbody\ndelivery\tMy parcel\n"])
def test_what_stands_before_a_tab(topics, slpy, text):
    err = slpy("multiclass", "predict", "-m", topics.model, saved("in", text)).err
    assert "in:1: " in err
    assert "passed over as a label" in err


def test_answers_in_another_order(topics, slpy, refused):
    lines = topics.test.read_text().splitlines(keepends=True)
    slpy("multiclass", "evaluate", topics.test, saved("same", "".join(lines)))
    turned = saved("turned", "".join(reversed(lines)))
    assert "must hold the same text" in refused(
        "multiclass", "evaluate", topics.test, turned, status=1
    )


def test_gold_labels_that_training_lacked(topics, slpy):
    gold = saved("gold.tsv", topics.test.read_text().replace("billing\t", "fees\t"))
    assert "such as 'fees'" in slpy("multiclass", "evaluate", "-m", topics.model, gold).err


def test_a_label_in_another_case(topics, slpy):
    data = saved("data.tsv", topics.train.read_text() + "Billing\tA fee\n")
    err = slpy("multiclass", "train", data, "-m", "m").err
    assert "data.tsv:81: the label 'Billing' is a class apart from 'billing'" in err


def test_an_empty_cell_tells_something():
    rows, labels = [{"urgent": 1}, {"paid": 1}, {}] * 5, list("abc") * 5
    assert Classifier().fit(rows, labels).score(rows, labels) == 1


def test_codes_are_not_amounts():
    rows, labels = [{"zip": code} for code in ("02134", "10001", "94110")] * 5, list("aba") * 5
    assert Classifier().fit(rows, labels).score(rows, labels) == 1


def test_data_frames():
    frame = pd.DataFrame({"body": ["lost parcel", "fee"] * 3, "x": [1, None] * 3, "y": [0, 1] * 3})
    labels = pd.Series(["a", "b"] * 3)
    assert Classifier().fit(frame, labels).score(frame[["y", "x", "body"]], labels) == 1
    numbers = frame[["x", "y"]].fillna(0)
    classifier = Classifier().fit(numbers, labels)
    assert classifier.score(numbers.to_numpy(), labels) == 1
    with pytest.raises(DataError, match="in the same order"):
        classifier.predict(numbers[["y", "x"]])


def test_nbest_spells_labels_as_they_are(scratch, slpy):
    slpy("multiclass", "train", saved("a.tsv", "café\tone\nthé\ttwo\n"), "-m", "m")
    assert '"café"' in slpy("multiclass", "predict", "-m", "m", "a.tsv", "--nbest", 2).out
