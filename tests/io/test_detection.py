import pytest

from slpy.base.errors import DataError, UsageError
from slpy.io.detection import format_class
from slpy.io.registry import TABLE

WORD = "1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n"
TWO_LINES = "Dogs bark loudly\nNNS VBP RB\nCats sleep\nNNS VBP\n"


def test_each_format_knows_its_name():
    assert [format_class(name).name for name in TABLE] == list(TABLE)


@pytest.mark.parametrize(
    ("text", "task", "preferred", "expected"),
    [
        (WORD, "pos", "columns", "conllu"),
        ("Dogs bark .\n", "pos", "conllu", "text"),
        ("Dogs bark .\n", "seq", "columns", "text"),
        ("Dogs bark .\nCats sleep .\n\n", "seq", "columns", "text"),
        ("the dog runs\n" * 20, "pos", "conllu", "text"),
        ("the\tdog\truns\n" * 20, "pos", "conllu", "text"),
        ("I saw him\nShe ran off\n\nWe left early today\n", "pos", "conllu", "text"),
        ("The at\njury nn\n\nIt pps\n", "pos", "conllu", "columns"),
        ("Hello\n", "pos", "conllu", "text"),
        ("# 1 in the charts\n", "pos", "conllu", "text"),
        ("1 dog barks\n", "pos", "conllu", "text"),
        ("at 12:30 we left\n", "pos", "conllu", "text"),
        ("( He left ) and/or stayed\n", "pos", "ptb", "text"),
        ("Dogs\nbark\n\nCats\nsleep\n", "pos", "conllu", "columns"),
        ("Dogs NNS\nbark VBP\n", "pos", "conllu", "columns"),
        ("Dogs NNS\n", "seq", "columns", "columns"),
        ("Dogs NNS B-NP\n\n", "seq", "columns", "columns"),
        ("Dogs/NNS\n", "pos", "columns", "slash"),
        ("Dogs bark\n", "pos", "slash", "text"),
        (TWO_LINES, "pos", "two-line", "two-line"),
        ("Dogs bark\nCats sleep too\n", "pos", "two-line", "text"),
        ("Dogs\tNNS\nbark\tVBP\n\n", "pos", "two-line", "columns"),
        ("A\tx\ty\n\n", "seq", "crfsuite", "crfsuite"),
        ("1:0.5 2:1\n", "multiclass", "svmlight", "svmlight"),
        ("1 1:0.5 2:1\n", "multiclass", "documents", "svmlight"),
        ("Is it raining ?\n", "multiclass", "documents", "text"),
        ("x\tIs it raining ?\n", "multiclass", "documents", "documents"),
        ("1 qid:1 1:1\n", "rerank", "nbest", "svmlight"),
    ],
)
def test_input_to_a_model(files, text, task, preferred, expected):
    assert files.read(text, task, preferred=preferred, labelled=False).format == expected


@pytest.mark.parametrize("text", [TWO_LINES, "Dogs bark .\nCats sleep all day .\n"])
def test_doubt_names_the_candidates(files, text):
    with pytest.raises(DataError, match=r"in.txt:1: cannot tell .*predicted_format.*two-line"):
        files.read(text, "pos", prefix="predicted_")


def test_a_guess_is_never_revised(files):
    with pytest.raises(DataError, match=r"in.txt:20001: the token '1' has no tag"):
        files.read("a/X b/Y\n" * 20_000 + WORD, "pos")


def test_the_extension_settles_it(files):
    assert files.read("a/X\nb/Y\n", "pos", name="in.pos").format == "ptb-pos"
    with pytest.raises(DataError, match="expected the 10 of CoNLL-U"):
        files.read("a X\nb Y\n\n", "pos", name="in.CONLLU")


def test_a_tsv_is_a_table_when_a_column_is_named(files):
    text = "topic\tbody\nx\tone two\nx\tthree\n"
    assert files.read(text, "multiclass", "a.tsv", named_columns=("topic",)).format == "table"
    with pytest.raises(DataError, match=r"a.tsv:1: the label 'topic' .*header.*format='documents'"):
        files.read(text, "multiclass", "a.tsv")
    with pytest.warns(UserWarning, match="the label 'topic' occurs nowhere else"):
        assert files.read(text, "multiclass", "a.tsv", format="documents").n_rows == 3


def test_a_format_that_the_task_cannot_use(files):
    with pytest.raises(DataError, match="conllu format, which holds no examples"):
        files.read(WORD, "multiclass")
    with pytest.raises(UsageError, match=r"format='slash' is not among .* nbest, svm"):
        files.read("a/X\n", "rerank", format="slash")
    with pytest.raises(UsageError, match="delimiter is for tables"):
        files.read("a/X\n", "pos", delimiter=",")
