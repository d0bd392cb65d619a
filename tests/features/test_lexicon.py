"""Lexicons: their files, their matches against a plain search, and what models gain by them."""

import gzip
import json
import random

import pytest

import slpy as api
from slpy.data.from_python.sentences import token_corpus
from slpy.features.lexicon import Lexicon
from slpy.io.lexicons import read_lexicon

pytestmark = pytest.mark.usefixtures("scratch")

PAIRS = [("New York", "LOC"), ("Zoë", "PER")]


def cells(lexicon, *sentences):
    corpus = token_corpus(list(sentences), ["form"])
    return [c.cells() for c in Lexicon.given(lexicon).columns(corpus.words, corpus.offsets)]


@pytest.mark.parametrize(
    ("name", "data", "pairs"),
    [
        ("a.tsv", "\ufeff# places\r\nNew York \tLOC\t\r\n\r\nZoe\u0308\tPER".encode(), PAIRS),
        ("a.txt", "New York\tLOC\r\nZoë\tPER\r\n".encode("utf-16"), PAIRS),
        ("a.tsv.gz", gzip.compress("New York\tLOC\nZoë\tPER\n".encode(), mtime=0), PAIRS),
        ("a.csv", '"New York",LOC\n,\nZoë,PER\n'.encode(), PAIRS),
        ("a.csv", "New York;LOC\nZoë;PER\n".encode(), PAIRS),
        ("towns.lst", b"Paris, Texas\n#1\n", [("Paris, Texas", "towns"), ("#1", "towns")]),
        ("paths", b"010\tdog\t52\n11\t#\t3\n", [("dog", "010"), ("#", "11")]),
        ("classes", b"dog 7\ncat 12\n", [("dog", "7"), ("cat", "12")]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(scratch, name, data, pairs):
    (scratch / name).write_bytes(data)
    assert read_lexicon(name) == pairs


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\tX\nNew York LOC\n", "list:2: found no class"),
        (b"a\tX\n\tY\n", "list:2: found no entry"),
        (b"sad\tjoy\t0\n", "list:1: found 3 columns"),
        (b"# nothing\n\n", "list: the lexicon has no entries"),
        (b"a\tX\nZo\xeb\tPER\n", "list:2: the bytes are not UTF-8 text; save the file as UTF-8"),
    ],
)
def test_a_faulty_file_gets_one_line(scratch, samples, refused, data, message):
    (scratch / "list").write_bytes(data)
    train = "seq", "train", samples / "entities.test.txt", "-m", "model"
    assert message in refused(*train, "--lexicon", "list", status=1)


def test_matches_are_those_of_a_plain_search():
    draw = random.Random(0)

    def words(most):
        return draw.choices(["a", "b", "ab"], k=draw.randint(1, most))

    for _ in range(30):
        entries = {" ".join(words(4)): draw.choice("XY") for _ in range(8)}
        sentences = [words(7) for _ in range(4)]
        wanted = []
        for sentence in sentences:
            marks = [set() for _ in sentence]
            for start in range(len(sentence)):
                for stop in range(start + 1, len(sentence) + 1):
                    if kind := entries.get(" ".join(sentence[start:stop])):
                        inner = ["I-"] * (stop - start - 2)
                        shape = ["B-", *inner, "E-"] if stop - start > 1 else [""]
                        for k, mark in enumerate(shape, start):
                            marks[k].add(mark + kind)
            wanted += ["|".join(sorted(found)) or "_" for found in marks]
        assert cells(entries, *sentences)[0] == wanted


def test_tokenisation_and_case_do_not_hide_an_entry():
    lexicon = {"St. John’s": "LOC", "John": "PER", "北京大学": "ORG", "US": "LOC", "us": "PRON"}
    every, longest = cells(lexicon, ["ST.", "John", "'s"], ["北京", "大学", "US", "us", "Us"])
    assert every == ["B-LOC", "I-LOC|PER", "E-LOC", "B-ORG", "E-ORG", "LOC", "PRON", "LOC|PRON"]
    assert longest[:3] == ["B-LOC", "I-LOC", "E-LOC"]


def test_a_tree_of_clusters_gives_coarser_ones_too():
    paths = {f"w{k}": f"{k:012b}" for k in range(4000, 4020)}
    path = paths["w4001"]
    assert cells(paths, ["w4001"]) == [[path], [path[:4]], [path[:6]], [path[:10]]]


@pytest.fixture
def names(scratch):
    """Made-up names, which only the two lists tell apart."""
    draw = random.Random(0)
    found = [" ".join("".join(draw.choices("abcdefgh", k=6)) for _ in "12") for _ in range(160)]
    (scratch / "towns.txt").write_text("\n".join(found[::2]))
    (scratch / "people.tsv").write_text("".join(f"{name}\tperson\n" for name in found[1::2]))
    return [(name, "PER" if k % 2 else "LOC") for k, name in enumerate(found)]


@pytest.mark.parametrize("task", ["seq", "multiclass"])
def test_a_model_keeps_its_lexicons_and_knows_new_entries(task, names, scratch, slpy, refused):
    def text(name, kind):
        if task == "multiclass":
            return f"{kind}\tWe saw {name}.\n"
        return "saw O\n{} B-{kind}\n{} I-{kind}\n\n".format(*name.split(), kind=kind)

    (scratch / "train").write_text("".join(text(*pair) for pair in names[:100]))
    (scratch / "test").write_text("".join(text(*pair) for pair in names[100:]))
    lists = "--lexicon", "towns.txt", "--lexicon", "people.tsv"
    refused(task, "train", "train", "-m", "people.tsv", *lists, status=2)
    slpy(task, "tune", "train", "-m", "first", *lists, "-C", 1, "--folds", 2)
    wildcard = "--lexicon", "towns.txt", "people.txt", "train"
    assert "repeat --lexicon" in slpy(task, "train", "-m", "x", *wildcard, status=2).err
    assert "no effect" in refused(
        task, "train", "train", "-m", "x", "--init", "first", *lists, status=2
    )
    for path in "towns.txt", "people.tsv":
        (scratch / path).unlink()
    slpy(task, "train", "train", "-m", "model", "--init", "first")
    assert json.loads(slpy(task, "evaluate", "-m", "model", "test", "--json").out)["accuracy"] == 1
    assert any("towns" in feature for feature, _ in api.load("model").weights(top=3))


def test_a_dict_serves_in_python(names):
    X, y = [name.split() for name, _ in names], [[f"B-{k}", f"I-{k}"] for _, k in names]
    assert api.Tagger(lexicon=dict(names)).fit(X[:100], y[:100]).predict(X[100:]) == y[100:]
    with pytest.warns(api.SlpyWarning, match="none of its entries"):
        api.Tagger(lexicon={"absent": ["A", "B"]}).fit(X, y)
