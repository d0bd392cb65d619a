"""Wherever several labels for an example are refused, the message says what does take them."""

import numpy as np
import pytest
from scipy import sparse

import slpy

REMEDY = "OneVsRestClassifier.*examples/multi_label.py"


@pytest.mark.parametrize(
    "y", [np.eye(2, dtype=int), sparse.eye(2).tocsr(), [["a", "b"], ["a"]], [{"a", "b"}, {"a"}]]
)
def test_in_python(y):
    with pytest.raises(slpy.DataError, match=REMEDY):
        slpy.Classifier().fit(["good film", "bad film"], y)


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("in.txt", "__label__a __label__b good film\n", None),
        ("in.svm", "1,2 1:1 2:1\n", None),
        ("in.csv", "text,a,b\ngood film,0,1\nbad film,1,0\n", ["a", "b"]),
    ],
)
def test_in_files(tmp_path, name, text, target):
    (tmp_path / name).write_text(text)
    with pytest.raises(slpy.SlpyError, match=REMEDY):
        slpy.Classifier(target=target).fit(slpy.read(tmp_path / name, task="multiclass"))
