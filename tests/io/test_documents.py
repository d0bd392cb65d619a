"""The formats that hold whole texts."""

import pytest

from slpy.base.errors import DataError
from tests import models

EXPECTED = {"label": ["a b", "a b"], "text": ['One, "two"\nthree', "Four"], "lengths": [1, 1]}


def test_documents(files):
    assert files.content(files.read("a b\tone\ttwo\na b\t\n", "multiclass", "a.tsv")) == {
        "label": ["a b", "a b"],
        "text": ["one\ttwo", ""],
        "lengths": [1, 1],
    }
    fasttext = files.read("__label__x one two\n__label__y\tthree\n", "multiclass")
    assert fasttext.columns["label"].cells() == ["x", "y"]
    assert fasttext.columns["text"].cells() == ["one two", "three"]


def test_a_document_needs_a_label_only_for_training(files):
    text = "x\tone\nx\ttwo\nthree four\n"
    with pytest.raises(DataError, match=r"in.txt:3: the line has no label"):
        files.read(text, "multiclass")
    assert files.read(text, "multiclass", labelled=False).columns["text"].cell(2) == "three four"
    with pytest.raises(DataError, match=r"in.txt:1: the line has several labels"):
        files.read("__label__x __label__y one\n", "multiclass")


@pytest.mark.parametrize(
    "text",
    [
        'label,text\na b,"One, ""two""\nthree"\na b,Four\n',
        '"label";"text"\r\n"a b";"One, ""two""\r\nthree"\r\n;\r\n"a b";"Four"\r\n',
        'sep=|\nlabel|text\na b|"One, ""two""\nthree"\na b|Four',
        'label\ttext\na b\t"One, ""two""\nthree"\na b\tFour\n',
        ',,\nlabel , text,\na b , "One, ""two""\nthree",\na b, Four,\n,,\n',
    ],
)
def test_tables_as_spreadsheets_save_them(files, text):
    assert files.content(files.read(text, "multiclass", "a.csv")) == EXPECTED
    output = files.predict(text, "multiclass", name="a.csv", label=['x,;|"', "y"])
    found = files.content(files.read(output, "multiclass", "b.csv"))
    assert found == {**EXPECTED, "predicted": ['x,;|"', "y"]}


def test_a_table_keeps_its_spelling(files):
    output = files.predict('"id",text\n007,"=A1"\n', "multiclass", name="a.csv", label="x")
    assert output == '"id",text,predicted\n007,"=A1",x\n'


@pytest.mark.parametrize("in_pieces", [False, True])
def test_a_tsv_without_quoting(files, in_pieces, request):
    if in_pieces:
        request.getfixturevalue("tiny_chunks")
    texts = ["plain"] * 2000 + ['"Hi," he said', '"Bye', 'so"', "plain", '"Open', "plain", '"End']
    text = "label\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    corpus = files.read(text, "multiclass", named_columns=("label",))
    assert corpus.columns["text"].cells() == texts


def test_documents_as_spreadsheets_quote_them(files):
    text = '"a"\t"He ""won"", twice"\na\t"Hi," he said, "bye"\n'
    corpus = files.read(text, "multiclass")
    assert corpus.columns["label"].cells() == ["a", "a"]
    assert corpus.columns["text"].cells() == ['He "won", twice', '"Hi," he said, "bye"']


def test_a_named_delimiter(files):
    assert list(files.read("a,b:c\n1,2:3\n", "multiclass", delimiter=":").columns) == ["a,b", "c"]


@pytest.mark.parametrize("delimiter", ",\t")
def test_cells_of_several_lines_stay_whole_across_chunks(files, tiny_chunks, delimiter):
    text = "a,b\n" + 'x,"à\n\nb"\n' * 40
    corpus = files.read(text.replace(",", delimiter), "multiclass", "a.csv")
    assert corpus.columns["b"].cells() == ["à\n\nb"] * 40


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nx,one, two\n", "2: found 3 columns, expected the header's 2"),
        ("a,b\nx\n", "2: found 1 column, expected the header's 2"),
        ("My survey,\na,b\n", "2: .* the header must be the first row"),
        ('a,b\nx,"one\ny,two\n', "2: a quotation mark opens a cell"),
        ('a,b\nx,"one" two\n', "2: text follows the closing quotation mark"),
        ("a,a\nx,y\n", "1: 2 columns are named 'a'"),
        ("a,predicted\nx,y\n", "1: there is a column 'predicted' already"),
    ],
)
def test_table_faults(files, text, cause):
    with pytest.raises(DataError, match=f"a.csv:{cause}"):
        files.predict(text, "multiclass", name="a.csv", label="x")


def test_tables_share_an_output_only_if_they_share_a_header(files):
    one, other = files.write("a,b\n1,2\n", "a.csv"), files.write("b,a\n2,1\n", "b.csv")
    options = models.reading("multiclass", labelled=False)
    assert files.render([one, one], options, label="x") == b"a,b,predicted\n1,2,x\n1,2,x\n"
    with pytest.raises(DataError, match=r"b.csv:1: the header differs"):
        files.render([one, other], options, label="x")
