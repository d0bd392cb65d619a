"""A corpus in a notebook: as a sequence of sentences, and written back in parts."""

import pickle
from pathlib import Path

import conllu
import pytest
from sklearn.model_selection import GridSearchCV

import slpy

pytestmark = pytest.mark.usefixtures("scratch")

REST = "\t_" * 8


@pytest.fixture(scope="module")
def treebank(samples):
    return slpy.read(samples / "train.conllu")


def test_words_are_those_of_the_conllu_package(treebank, samples):
    names = ("form", "lemma", "upos", "xpos", "head", "deprel")
    expected = [
        [[word[name] for name in names] for word in sentence if isinstance(word["id"], int)]
        for sentence in conllu.parse((samples / "train.conllu").read_text())
    ]
    assert [[[getattr(word, name) for name in names] for word in s] for s in treebank] == expected
    assert len(treebank) == len(expected)
    assert [word.form for word in treebank[-1][:2]] == [word[0] for word in expected[-1][:2]]


def test_it_prints_readably(treebank):
    first = " ".join(word.form for word in treebank[0])
    assert repr(treebank).splitlines()[:2] == [
        f"Corpus of 100 sentences, {treebank.n_rows:,} tokens, with form, lemma, upos, xpos, feats,"
        " head, deprel, misc",
        f"  {first}",
    ]
    assert str(treebank[0]).splitlines()[1].split()[:2] == ["1", treebank[0][0].form]


@pytest.mark.parametrize(
    ("name", "groups", "header"),
    [
        (
            "a.conllu",
            [
                f"# id = {k}\n1-2\tab{REST}\n1\te\u0301{REST}\n2\t{k}{REST}\n2.1\tc{REST}\n\n"
                for k in range(4)
            ],
            "",
        ),
        ("a.txt", [f"a{k}  X\nb Y\n\n" for k in range(4)], ""),
        ("a.txt", [f"a{k}/X e\u0301/Y\n" for k in range(4)], ""),
        ("a.tsv", [f"x\ttext number {k}\n" for k in range(4)], ""),
        ("a.csv", [f'x;"one\ntwo; {k}"\n' for k in range(4)], "label;text\n"),
    ],
)
def test_parts_are_written_as_they_were_read(name, groups, header):
    Path(name).write_text(header + "".join(groups))
    corpus = slpy.read([name, name])
    for k, (part, chosen) in enumerate(
        [
            (corpus[1:3], [1, 2]),
            (corpus[[7, 0, 4]], [3, 0, 0]),
            (corpus[2:][::-4] + corpus[:1], [3, 3, 0]),
        ]
    ):
        slpy.write(pickle.loads(pickle.dumps(part)), f"out{k}")
        assert Path(f"out{k}").read_text() == header + "".join(groups[g] for g in chosen)


def test_a_part_names_its_own_lines(treebank):
    assert treebank[50:][[3, 1]].where(0) == treebank.where(treebank.offsets[53])


def test_writing_spares_the_file_that_a_part_came_from(samples):
    Path("gold.conllu").write_bytes(whole := (samples / "test.conllu").read_bytes())
    with pytest.raises(slpy.UsageError, match="would overwrite the input"):
        slpy.write(slpy.read("gold.conllu")[:3], "gold.conllu")
    assert Path("gold.conllu").read_bytes() == whole


def test_annotating_leaves_the_corpus_as_it_was(treebank):
    before = [word.upos for sentence in treebank for word in sentence]
    tagged = slpy.Tagger().fit(treebank[:2]).annotate(treebank)
    assert [word.upos for sentence in treebank for word in sentence] == before
    assert [word.upos for sentence in tagged for word in sentence] != before


def test_lists_of_words_become_conllu(treebank):
    tagger, parser = slpy.Tagger().fit(treebank), slpy.Parser(order=1).fit(treebank)
    slpy.write(parser.annotate(tagger.annotate([["The", "dog", "barks"]])), "out.conllu")
    (sentence,) = conllu.parse(Path("out.conllu").read_text())
    assert (sentence[0]["upos"], sentence[0]["head"], sentence[0]["deprel"]) == ("DET", 2, "det")


def test_scikit_learn_can_split_it(treebank):
    search = GridSearchCV(slpy.Tagger(epochs=3), {"C": [1e-6, 0.1]}, cv=2, error_score="raise")
    assert search.fit(treebank).best_score_ > 0.8


def test_a_model_finds_the_word_by_its_role():
    Path("data").write_text("X a\nY b\n\nY b\nX a\n\n")
    tagger = slpy.Tagger(target=1, use=2).fit(slpy.read("data"))
    for name, text in ("text", "b a\n"), ("columns", "b\na\n"), ("columns", "_ b\n_ a\n"):
        Path("input").write_text(text)
        assert tagger.predict(slpy.read("input", format=name)) == [["Y", "X"]]
