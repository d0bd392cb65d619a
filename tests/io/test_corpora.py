"""Real corpora, read whole and compared with what other readers make of them."""

import gzip
import re
from functools import cache
from unicodedata import normalize

import numpy as np
import pytest

from slpy.io.costs import read_costs
from slpy.io.reading import read
from tests import models


def sentences(corpus, *names):
    rows = list(zip(*(corpus.columns[name].cells() for name in names), strict=True))
    return [rows[start:end] for start, end in zip(corpus.offsets, corpus.offsets[1:], strict=False)]


def test_treebanks_come_back_byte_for_byte(data, files):
    paths = sorted(data.rglob("*.conllu"))
    assert len(paths) > 20
    for path in paths:
        text = path.read_bytes()
        assert files.render([path], models.reading("convert"), "conllu") == text, path
        assert read(path, models.reading("dep")).n_rows == len(re.findall(rb"(?m)^\d+\t", text))


def test_treebanks_agree_with_conllu(data):
    conllu = pytest.importorskip("conllu")
    for path in sorted(data.rglob("dev.conllu")):
        expected = [
            [
                (normalize("NFC", word["form"]), word["upos"], str(word["head"]))
                for word in sentence
                if isinstance(word["id"], int)
            ]
            for sentence in conllu.parse(path.read_text("utf-8"))
        ]
        assert sentences(read(path, models.reading("dep")), "form", "upos", "head") == expected


@pytest.mark.parametrize("pattern", ["conll2000/t*.txt", "conll2002/esp.*"])
def test_column_files(data, pattern):
    paths = sorted(data.glob(pattern))
    blocks = [block for path in paths for block in path.read_text("utf-8").strip().split("\n\n")]
    expected = [[tuple(line.split()) for line in block.split("\n")] for block in blocks]
    assert sentences(read(paths, models.reading("seq")), "1", "2", "3") == expected


def test_brown_agrees_with_nltk(data):
    str2tuple = pytest.importorskip("nltk.tag").str2tuple
    paths = [data / "brown/train.txt", data / "brown/test.txt"]
    corpus = read(paths, models.reading("pos"))
    tokens = [token for path in paths for token in path.read_text().split()]
    expected = list(map(cache(str2tuple), tokens))
    assert (corpus.n_groups, corpus.n_rows) == (57_340, 1_161_192)
    assert corpus.columns["form"].cells() == [word for word, _ in expected]
    assert corpus.columns["xpos"].map(str.upper).cells() == [tag for _, tag in expected]


def test_penn_trees_agree_with_nltk_and_penn2malt(data):
    tree = pytest.importorskip("nltk").Tree
    paths = sorted(data.glob("ptb-sample/combined/*.mrg"))
    corpus = read(paths, models.reading("dep"))
    trees = [one for path in paths for one in tree.fromstring(f"(ALL {path.read_text()})")]
    expected = [[leaf for leaf in one.pos() if leaf[1] != "-NONE-"] for one in trees]
    assert sentences(corpus, "form", "xpos") == expected
    malt = read(sorted(data.glob("ptb-sample/dependency/*.dp")), models.reading("dep"))
    heads = [np.array(each.columns["head"].cells()) for each in (corpus, malt)]
    assert np.mean(heads[0] == heads[1]) >= 0.999


def test_penn_tagged_text_has_the_trees_sentences(data):
    paths = sorted(data.glob("ptb-sample/tagged/*.pos"))
    corpus = read(paths, models.reading("pos"))
    assert corpus.n_rows == sum("/" in word for path in paths for word in path.read_text().split())
    trees = read(sorted(data.glob("ptb-sample/combined/*.mrg")), models.reading("pos"))
    known = set(map(tuple, sentences(trees, "form")))
    # The two editions differ on headings, on quoted questions and on a few words.
    assert np.mean([tuple(sentence) in known for sentence in sentences(corpus, "form")]) > 0.95


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("trec/trec.train", "multiclass"),
        ("trec/trec.test", "multiclass"),
        ("illinois-sl/heart_scale.train", "multiclass"),
        ("illinois-sl/heart_scale.test", "multiclass"),
        ("illinois-sl/wsj.sub.train", "seq"),
        ("illinois-sl/wsj.sub.test", "seq"),
        ("ewt-svmhmm/test.txt.gz", "seq"),
    ],
)
def test_vectors_agree_with_scikit_learn(data, name, task):
    load = pytest.importorskip("sklearn.datasets").load_svmlight_file
    matrix, labels, qids = load(data / name, zero_based=True, query_id=True)
    corpus = read(data / name, models.reading(task))
    vectors = corpus.vectors
    assert corpus.n_groups == (len(set(qids)) or len(labels))
    assert list(map(float, corpus.columns["label"].cells())) == labels.tolist()
    assert np.array_equal(vectors.offsets, matrix.indptr)
    indices = np.array(list(map(int, vectors.features.strings)))[vectors.features.ids]
    assert np.array_equal(indices, matrix.indices)
    assert np.array_equal(vectors.values, matrix.data.astype(np.float32))


def test_sequences_of_vectors_match_their_treebank(data):
    path = data / "ewt-svmhmm/train.txt.gz"
    corpus = read(path, models.reading("seq"))
    words = read(data / "ewt/train.conllu", models.reading("pos"))
    assert np.array_equal(corpus.offsets, words.offsets)
    assert len(corpus.vectors.values) == gzip.decompress(path.read_bytes()).count(b":") - 204_577


def test_the_other_files(data):
    for name in ("big.train", "big.test"):
        path = data / "illinois-sl" / name
        assert 2 * read(path, models.reading("pos", "two-line")).n_rows == len(
            path.read_text().split()
        )
    path = data / "illinois-sl/rerank.test"
    corpus = read(path, models.reading("rerank"))
    assert corpus.n_groups + 2 * corpus.n_rows == len(path.read_text().splitlines())
    assert read(sorted(data.glob("trec/*.tsv")), models.reading("multiclass")).n_rows == 5452 + 500
    assert len(read_costs(data / "trec/trec.cost")) == 50 * 49
    assert read_costs(data / "illinois-sl/heart_scale.cost")["-1", "1"] == 1
