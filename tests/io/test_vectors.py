"""The formats that hold vectors, and cost files."""

import numpy as np
import pytest
from scipy import sparse

from slpy.base.errors import DataError
from slpy.data.from_python.vectors import sequence_vectors, sparse_vectors
from slpy.data.labels import label_key
from slpy.io.costs import read_costs

BIG = str(2**64 - 1)


def test_svmlight_forms(files):
    text = f"# note\n+1 7:1e-3 0:2 # 9:9\n\n1.0\t{BIG}:-.5#x\nC#\n1 007:+1.E1\n"
    assert files.content(files.read(text, "multiclass")) == {
        "label": ["+1", "+1", "C#", "+1"],
        "lengths": [1, 1, 1, 1],
        "vectors": [{"7": np.float32(1e-3), "0": 2}, {BIG: -0.5}, {}, {"7": 10}],
    }


def test_spellings_merge_across_chunks(files, tiny_chunks):
    corpus = files.read("+1 1:1\n" * 50 + "1 1:1\n" * 50, "multiclass")
    assert corpus.columns["label"].strings == ["+1"]


def test_qids_group_lines(files, tiny_chunks):
    text = f"C# qid:{BIG} 1:1\n\n# note\nb qid:{BIG}\n" * 20 + f"a qid:{2**64 - 2} 1:1\n"
    assert files.content(files.read(text, "seq"))["lengths"] == [40, 1]
    assert files.read(text, "multiclass").n_groups == 41


def test_vectors_to_predict_need_no_label(files):
    assert files.predict("1:1 2:1\n? 1:1\n", "multiclass", label=["+1", "-1"]) == "+1\n-1\n"
    text = "qid:1 1:1\nqid:1 1:2\nqid:2 1:1\n"
    assert files.predict(text, "seq", label=["a", "b", "c"]) == "a\nb\n\nc\n\n"
    assert files.predict(text, "rerank", chosen=["0", "1", "1"]) == "1\n0\n"
    assert files.read("a\nb\n\nc\n\n", "seq", format="columns").offsets.tolist() == [0, 2, 3]
    assert files.read("1\n0\n", "rerank", format="labels").columns["label"].cells() == ["1", "0"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 qid:2 1:nan", "'nan' is not a finite number"),
        ("1 qid:2 1:-inf", "'-inf' is not a finite number"),
        ("1 qid:2 1:1e39", "'1e39' is too large"),
        ("1 qid:2 1:0,5", "'0,5' has a decimal comma"),
        ("1 qid:2 3:1 2:1 03:1", "the index 3 is repeated"),
        ("1 qid:2 3", "found '3', expected index:value"),
        ("1 qid:2 -3:1", "found '-3:1', expected index:value"),
        ("1 qid:2 :1", "found ':1', expected index:value"),
        ("1 1:1", "has no qid"),
        ("1 qid:x 1:1", "the qid 'x' is not a whole number"),
        ("qid:2 1:1", "has no label"),
        ("good qid:2 1:1", "'good' is not a finite number"),
        ("1 qid:0 1:1", "this qid came earlier"),
    ],
)
def test_svmlight_faults(files, line, cause):
    with pytest.raises(DataError, match=f"in.txt:3: .*{cause}"):
        files.read(f"1 qid:0 1:1\n1 qid:1 1:1\n{line}\n", "rerank")


def test_an_example_has_one_label(files):
    with pytest.raises(DataError, match=r"in.txt:1: the label has a comma"):
        files.read("1,2 1:1\n", "multiclass")


def test_crfsuite_attributes(files):
    text = "A\tw=:\tw=a\\:1\tn\\\\:0.5\tw=http://x\tw=a b:-2\nB\n"
    assert files.content(files.read(text, "seq", format="crfsuite"))["vectors"] == [
        {"w=:": 1, "w=a:1": 1, "n\\": 0.5, "w=http://x": 1, "w=a b": -2},
        {},
    ]
    for value in ("nan", "inf", "0,5"):
        with pytest.raises(DataError, match=f"in.txt:2: the value '{value}'"):
            files.read(f"A\tw=a\tn:1\nB\tw=b\tn:{value}\n", "seq")


def test_nbest(files):
    assert files.content(files.read("2 s:1\n0.5 a\n\n1 b\n2:1\n1 t\n0 a", "rerank", "a.nbest")) == {
        "label": ["0.5", "1", "0"],
        "lengths": [2, 1],
        "vectors": [{}, {"2": 1}, {}],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 s\n1 a\n1:1\n", "1: found 1 candidates, expected 2"),
        ("1 s\n1 a\n1:1\n0.5 b\n1:1\n", "4: found '0.5 b', expected the number of candidates"),
        ("2 s\n1 a\n1:1\n1 t\n1 a\n1:1\n", "6: .* is the count of the list before it right"),
        ("1 s\nnan a\n1:1\n", "2: the value 'nan'"),
    ],
)
def test_nbest_faults(files, text, cause):
    with pytest.raises(DataError, match=f"in.txt:{cause}"):
        files.read(text, "rerank")


def test_label_keys():
    assert {label_key(label) for label in ("1", "+1", "1.0", "01", "1.", "10e-1")} == {"1"}
    assert label_key("-0.0") == "0"
    assert label_key(".50") == "0.5"
    for label in (BIG, "100", "nan", "1_0", "B-NP", "1e999999", "١"):
        assert label_key(label) == label


def test_costs(files):
    text = "\ufeff# note\r\n+1 -1  2 # dear\r\n\r\nnot spam\tC#\t0.5\n1 1.0 0\n1 -1 2\n"
    assert read_costs(files.write(text)) == {("1", "-1"): 2, ("not spam", "C#"): 0.5, ("1", "1"): 0}


def test_costs_need_no_flag_for_their_encoding(tmp_path):
    (path := tmp_path / "costs").write_text("é\tb\t2\n", "utf-16")
    assert read_costs(path) == {("é", "b"): 2}
    path.write_text("é\tb\t2\n", "latin-1")
    with pytest.raises(DataError, match="save the file as UTF-8"):
        read_costs(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a b -1", "negative"),
        ("+1 1 2", "a cost on the correct label"),
        ("1.0 2 3", "two costs for the pair"),
        ("a b 0,5", "decimal point"),
        ("a b nan", "not a finite number"),
        ("a b", "found 2 columns, expected 3"),
    ],
)
def test_cost_faults(files, line, cause):
    with pytest.raises(DataError, match=f"in.txt:2: .*{cause}"):
        read_costs(files.write(f"1 2 1\n{line}\n"))


def test_feature_dicts_mean_what_they_do_to_crfsuite(files):
    token = {"w": "dog", "bias": 1, "cap": False, "n": {"x": 0.5, "y": "z"}, "l": ["a"], "s": {"b"}}
    vectors = files.content(sequence_vectors([[token, ["p", "q"]], [{}]]))["vectors"]
    first = {"w:dog": 1, "bias": 1, "cap": 0, "n:x": 0.5, "n:y:z": 1, "l:a": 1, "s:b": 1}
    assert vectors == [first, {"p": 1, "q": 1}, {}]
    assert pytest.importorskip("pycrfsuite").ItemSequence([token]).items() == [first]


@pytest.mark.parametrize("sentence", ["dog", ["dog"], [], [{"a": None}], [{1: 1}], [{"a": np.nan}]])
def test_bad_feature_dicts(sentence):
    with pytest.raises(DataError, match="example 1: "):
        sequence_vectors([[{"a": 1}], sentence])


@pytest.mark.parametrize("kind", [list, np.array, sparse.csc_matrix, sparse.coo_array])
def test_matrices(kind):
    vectors = sparse_vectors(kind([[0, 0, 2], [0, 0, 0], [1, 0, 3]]))
    assert vectors.offsets.tolist() == [0, 1, 1, 3]
    assert vectors.features.cells() == ["2", "0", "2"]
    assert vectors.values.tolist() == [2, 1, 3]


@pytest.mark.parametrize("matrix", [[1, 2], [["a"]], [[1], [1, 2]], [[np.inf]], [[1e39]], [[None]]])
def test_bad_matrices(matrix):
    with pytest.raises(DataError):
        sparse_vectors(matrix)
