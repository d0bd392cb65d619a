"""The formats that hold words."""

import re

import pytest

from slpy.base.errors import DataError
from slpy.base.messages import listening
from slpy.data.checks import checked_heads

RICH = """\
# sent_id = 1
# a comment that ends in a space\x20
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\t_\t_\t3\tcase\t3:case\t_
2\t_\t_\tDET\t_\t_\t0\ttop\t_\tA=b c
2.1\tis\t_\tAUX\t_\t_\t_\t_\t3:cop\t_
3\tNew York\t_\tPROPN\t_\t_\t0\tROOT\t0:root\t_
4\t#\t_\tSYM\t_\t_\t3\tdep\t_\t_

"""


def refuses(cause):
    return pytest.raises(DataError, match=re.escape("in.txt:" + cause))


def test_conllu_words(files):
    corpus = files.read(RICH, "dep")
    assert corpus.columns["form"].cells() == ["de", "_", "New York", "#"]
    assert corpus.columns["head"].cells() == ["3", "0", "0", "3"]
    assert corpus.origin.lines.tolist() == [4, 5, 7, 8]


def test_conllu_changes_only_where_answered(files):
    expected = re.sub(r"\t(ADP|DET|PROPN|SYM)\t_", "\tX\tYÉ", RICH)
    assert files.predict(RICH, "pos", xpos="YÉ", upos="X") == expected
    assert files.predict(RICH, "seq", label="O") == files.predict(RICH, "pos", xpos="O")


def test_a_new_parse_drops_the_enhanced_graph(files):
    output = files.predict(RICH, "dep", head=["0", "1", "1", "1"], deprel="r")
    assert output.splitlines()[:3] == RICH.splitlines()[:3]
    assert output.splitlines()[3:] == [
        "1\tde\tde\tADP\t_\t_\t0\tr\t_\t_",
        "2\t_\t_\tDET\t_\t_\t1\tr\t_\tA=b c",
        "3\tNew York\t_\tPROPN\t_\t_\t1\tr\t_\t_",
        "4\t#\t_\tSYM\t_\t_\t1\tr\t_\t_",
        "",
    ]
    only_nodes = RICH.replace("3:case", "_").replace("0:root", "_")
    for text, expected in ((RICH, True), (only_nodes, True), (output, False)):
        notes = []
        with listening(notes.append):
            files.predict(text, "dep", head="0")
        assert len(notes) == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\tSYM\t_", "\tSYM", "8: found 9 columns, expected the 10"),
        ("\t", " ", "3: found 1 column, expected the 10 of CoNLL-U, with tabs"),
        ("4\t#", "1\t#", "8: found the id 1, expected 4: ids restart"),
        ("4\t#", "5\t#", "8: found the id 5, expected 4"),
        ("4\t#", "four\t#", "8: the id 'four' is not"),
        ("4\t#", "4\t", "8: the FORM column is empty"),
        ("3\tdep", "5\tdep", "8: the head '5' is out of range"),
        ("3\tdep", "_\tdep", "8: the head '_' is out of range"),
        ("3\tdep", "4\tdep", "8: the heads form a cycle"),
        ("0\tROOT", "4\tROOT", "7: the heads form a cycle"),
    ],
)
def test_conllu_faults(files, old, new, cause):
    with refuses(cause):
        checked_heads(files.read(RICH.replace(old, new), "dep"))


def test_the_gold_answer_is_not_checked_before_predicting(files):
    assert files.read(RICH.replace("3\tdep", "4\tdep"), "dep", labelled=False).n_rows == 4


def test_a_parser_needs_trees(files):
    with refuses("1: the HEAD column is all _"):
        checked_heads(files.read(files.conllu("a X _, b X _"), "dep"))
    with refuses("1: the slash format holds no trees"):
        checked_heads(files.read("a/X b/X\n", "dep"))
    with refuses("1: found 2 columns, expected the 3 or 4 of Malt-TAB"):
        files.read("a X\nb X\n\n", "dep")


@pytest.mark.parametrize(
    ("text", "words", "output"),
    [
        ("#   #  O\nb NN\tO\n", ["#", "b"], "#   #  O L\nb NN\tO L\n\n"),
        ("New York\tNNP\n#\t#\n", ["New York", "#"], "New York\tNNP\tL\n#\t#\tL\n\n"),
        ("a\nb\n\n", ["a", "b"], "a\tL\nb\tL\n\n"),
        (
            "-DOCSTART- -X- -X- O\n\na O\n-DOCSTART-S O\n-DOCSTART-\nb O\n",
            ["a", "-DOCSTART-S", "b"],
            "-DOCSTART- -X- -X- O\n\na O L\n-DOCSTART-S O L\n-DOCSTART-\nb O L\n\n",
        ),
    ],
)
def test_columns(files, text, words, output):
    options = {"preferred": "columns"}
    assert files.read(text, "seq", labelled=False, **options).columns["1"].cells() == words
    assert files.predict(text, "seq", options=options, label="L") == output


def test_column_labels_are_opaque(files):
    assert files.read("a 1\nb +1\nc 1.0\n\n", "seq").columns["2"].strings == ["1", "+1", "1.0"]


def test_column_faults(files):
    with refuses("3: found 2 columns, expected 3"):
        files.read("a X O\nb X O\nc X\n\n", "seq")
    with refuses("3: found 1 column, expected 2, separated by tabs"):
        files.read("a\tO\nb\tO\nNew York\n\n", "seq")
    with refuses("1: the label 'a b' cannot be written as space-separated columns"):
        files.predict("a X\nb Y\n\n", "seq", label="a b")


def test_malt_tab(files):
    text = "Dogs\tNNS\t2\tSUB\nbark\tVBP\t0\tROOT\n\n"
    for task in ("pos", "dep", "convert"):
        assert list(files.read(text, task).columns) == ["form", "xpos", "head", "deprel"]
    assert list(files.read(text, "seq").columns) == ["1", "2", "3", "4"]
    assert list(files.read(text, "pos", named_columns=("2",)).columns) == ["1", "2", "3", "4"]
    assert files.predict("Dogs\tNNS\nbark\tVBP\n\n", "dep", head=["2", "0"]) == (
        "# sent_id = 1\n# text = Dogs bark\n"
        "1\tDogs\t_\t_\tNNS\t_\t2\t_\t_\t_\n2\tbark\t_\t_\tVBP\t_\t0\t_\t_\t_\n\n"
    )


def test_slash(files):
    assert files.content(files.read("\t1/2/CD  //SYM 1\\/2/CD going/VBG|NN (/(\n", "pos")) == {
        "form": ["1/2", "/", "1\\/2", "going", "("],
        "xpos": ["CD", "SYM", "CD", "VBG", "("],
        "lengths": [5],
    }
    assert files.predict("a/X b/Y\nc/Z\n", "pos", upos="U", xpos="T") == "a/T b/T\nc/T\n"


@pytest.mark.parametrize("token", ["dog", "dog/", "/NN"])
def test_a_token_with_no_tag(files, token):
    text = f"a/X b/Y\nc/Z {token}\n"
    with refuses(f"2: the token '{token}' has no tag"):
        files.read(text, "pos")
    assert files.read(text, "pos", labelled=False).columns["form"].cell(3) == token


def test_penn_tagged_text(files):
    text = "*x* notice *x*\n====\n[ Title/NN ]\n====\n(/( Go/VB\n\n!/.\n''/'' )/) He/PRP\n./.\n"
    assert files.content(files.read(text, "pos")) == {
        "form": ["Title", "-LRB-", "Go", "!", "''", "-RRB-", "He", "."],
        "xpos": ["NN", "-LRB-", "VB", ".", "''", "-RRB-", "PRP", "."],
        "lengths": [1, 5, 2],
    }


@pytest.mark.parametrize("top", ["( {} )", "(ROOT {})", "(TOP\n{})", "{}", "*x* (c *x*\n({})"])
def test_penn_trees(files, top):
    tree = (
        "(S-1 (NP-SBJ=2 (DT The)\n\n(NN dog)) (VP (VBD tried)"
        " (S (NP (-NONE- *-1)) (VP (-NONE- *?*)))) (. .))"
    )
    assert files.content(files.read(top.format(tree) + " (NP (NN End))", "dep")) == {
        "form": ["The", "dog", "tried", ".", "End"],
        "xpos": ["DT", "NN", "VBD", ".", "NN"],
        "head": ["2", "3", "0", "3", "0"],
        "lengths": [4, 1],
    }


def test_without_a_rule_the_head_is_not_punctuation(files):
    corpus = files.read("( (`` ``) (FRAG (, ,) (NN Rain)) (. .) )", "dep")
    assert corpus.columns["head"].cells() == ["3", "3", "0", "3"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("( (NP (NN a)) )\n( (NP (NN b))\n( (NP (NN c)) )", "2: unbalanced brackets"),
        ("(NP (NN a))\n(NP (NN b)", "2: unbalanced brackets"),
        ("(NP (NN a))\n(NP (NN b)))", "2: unbalanced brackets"),
        ("(NP (NN a)\nb)", "2: the token 'b' has no tag"),
        ("(S " * 100_000 + "(NN a)" + ")" * 100_000, "1: brackets are nested deeper than the"),
    ],
    ids=["next tree", "end of file", "extra", "no tag", "depth"],
)
def test_penn_tree_faults(files, text, cause):
    with refuses(cause):
        files.read(text, "pos")


def test_text_splits_at_tabs_if_it_has_any(files):
    corpus = files.read("Hà Nội\tđẹp\n a  b c\t\n", "pos", labelled=False)
    assert files.content(corpus) == {"form": ["Hà Nội", "đẹp", "a", "b", "c"], "lengths": [2, 3]}


def test_text_becomes_conllu_or_columns(files):
    assert files.predict("Go !\n", "seq", label="O") == "Go\tO\n!\tO\n\n"
    assert files.predict("Go\n", "pos", upos="VERB") == (
        "# sent_id = 1\n# text = Go\n1\tGo\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"
    )


def test_two_lines(files):
    options = {"format": "two-line"}
    assert files.predict("a\tb\nX\tY\n", "pos", options=options, xpos="T") == "a\tb\nT\tT\n"
    with refuses("4: found 1 tags, expected 2"):
        files.read("a\nX\nb c\nY\n", "pos", **options)
    with refuses("3: these words have no line of tags"):
        files.read("a\nX\nb c\n", "pos", **options)
