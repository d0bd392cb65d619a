"""Input that differs from that of training, or that holds the answers, gets no quiet result."""

import conllu
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

import slpy

X, y = load_iris(return_X_y=True)
COLUMNS = dict(zip("abcd", X.T, strict=True))


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table], ids=["pandas", "polars", "pyarrow"])
def frame(request):
    return request.param


@pytest.fixture
def reloaded(tmp_path):
    def reloaded(estimator):
        estimator.save(tmp_path / "model")
        return slpy.load(tmp_path / "model")

    return reloaded


def test_a_saved_classifier_knows_its_columns(frame, reloaded):
    model = reloaded(slpy.Classifier().fit(frame(COLUMNS), y))
    assert model.score(frame(COLUMNS), y) == model.score(X, y) > 0.95
    other = frame({name: COLUMNS[name] for name in "abdc"})
    for attempt in (
        lambda: model.predict(other),
        lambda: slpy.Classifier().fit(other, y, init=model),
        lambda: slpy.Classifier().fit(frame(COLUMNS), y, dev=(other, y)),
    ):
        with pytest.raises(slpy.DataError, match="'d' in the place of 'c'"):
            attempt()


def test_a_frame_with_text_is_a_table_read_by_name(frame, reloaded):
    columns = {"note": ["red", "blue"] * 75, **COLUMNS}
    model = reloaded(slpy.Classifier().fit(frame(columns), y))
    assert model.score(frame(dict(reversed(columns.items()))), y) > 0.9


def test_a_saved_reranker_knows_its_columns(frame, reloaded):
    right, wrong = frame({"a": [0, 1], "b": [1, 0]}), frame({"b": [1, 0], "a": [0, 1]})
    model = reloaded(slpy.Reranker().fit([right], [[0, 1]]))
    assert model.predict([right]).tolist() == [1]
    for lists in [wrong], [right, wrong]:
        with pytest.raises(slpy.DataError, match="columns"):
            model.predict(lists)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("width", [3, 5])
def test_a_matrix_of_another_width(form, width, reloaded):
    other, message = form(np.ones((2, width))), f"{width} features, but slpy is expecting 4"
    with pytest.raises(slpy.DataError, match=message):
        reloaded(slpy.Classifier().fit(form(X), y)).predict(other)
    with pytest.raises(slpy.DataError, match=message):
        reloaded(slpy.Reranker().fit([form(X)], [y])).predict([other])


def test_a_file_has_no_width(scratch, run):
    run("multiclass", "train", "-m", "model", input="1 0:1\n2 1:1\n")
    assert slpy.load("model").predict(sparse.eye(2, 5)).tolist() == [1, 2]


@pytest.mark.parametrize("kind", [lambda token: token, dict])
def test_conllu_tokens_are_read_by_their_form(samples, kind):
    parsed = conllu.parse((samples / "train.conllu").read_text(encoding="utf-8"))
    tokens = [[kind(t) for t in sentence if isinstance(t["id"], int)] for sentence in parsed]
    words, tags = ([[t[key] for t in sentence] for sentence in tokens] for key in ("form", "upos"))
    tagger, expected = slpy.Tagger().fit(tokens, tags), slpy.Tagger().fit(words, tags)
    assert tagger.primal_ == expected.primal_
    misleading = [[{**t, "upos": "X"} for t in sentence] for sentence in tokens]
    assert tagger.predict(misleading) == tagger.predict(words) == expected.predict(words)


@pytest.mark.parametrize(
    ("token", "leak"),
    [
        (lambda word, tag: (word, tag), "column 2"),
        (lambda word, tag: {"word": word, "pos": tag}, "the feature 'pos'"),
        (lambda word, tag: [word, f"tag={tag}"], "the feature 'tag'"),
    ],
)
def test_input_that_is_the_labels_is_refused(token, leak):
    words, tags = ["Dogs", "chase", "cats"], ["N", "V", "N"]
    sentences = [list(map(token, words, tags))]
    with pytest.raises(slpy.DataError, match=f"{leak} is identical to the labels"):
        slpy.Tagger().fit(sentences, [tags])
    assert slpy.Tagger().fit(sentences, [["N", "V", "V"]]).predict(sentences) == [["N", "V", "V"]]
