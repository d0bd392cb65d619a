"""Training on partial trees, completing them, and saying how sure each arc is."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import slpy
from slpy.data.checks import checked_heads
from slpy.data.column import Column
from slpy.learn.settings import SOLVERS
from tests.decode.test_trees import all_trees
from tests.trees import is_tree

KINDS = [{}, {"order": 1}, {"projective": True}, {"order": 1, "projective": True}]


def blanked(corpus, is_blank, names=("head", "deprel")):
    cells = {name: np.where(is_blank, "_", corpus.columns[name].cells()) for name in names}
    return corpus.with_columns({name: Column.of(c.tolist()) for name, c in cells.items()})


@pytest.fixture(scope="module", params=KINDS, ids=str)
def parser(request, treebank):
    return slpy.Parser(epochs=3, **request.param).fit(treebank)


SVM_AND_PERCEPTRONS = [name for name in SOLVERS if name != "crf"]


@pytest.mark.parametrize(
    "options", [*KINDS, *({"solver": s} for s in SVM_AND_PERCEPTRONS)], ids=str
)
def test_partial_trees_alone_teach(treebank, held_out, options):
    partial = blanked(treebank, np.random.default_rng(0).random(treebank.n_rows) < 0.5)
    parser = slpy.Parser(**options).fit(partial, dev=partial[:20])
    assert "_" not in parser.model_.labeller.labels
    assert parser.score(held_out) > 0.8


def test_only_annotated_words_are_scored(held_out):
    parsed = slpy.Parser(epochs=1).fit(held_out[:2]).annotate(held_out)
    is_wrong = checked_heads(parsed) != checked_heads(held_out)
    scores = slpy.evaluate(blanked(held_out, is_wrong), parsed)
    assert is_wrong.any()
    assert (scores["uas"], scores["words"]) == (1, (~is_wrong).sum())
    is_wrong |= np.array(parsed.columns["deprel"].cells()) != held_out.columns["deprel"].cells()
    assert slpy.evaluate(blanked(held_out, is_wrong, ["deprel"]), parsed)["las"] == 1


def test_any_partial_tree_is_completed_and_kept(parser, held_out):
    rng, trees = np.random.default_rng(0), all_trees(5, True, False)
    sentence = [{"form": w.form, "upos": w.upos, "xpos": w.xpos} for s in held_out for w in s][:5]
    given = [
        [(h if rng.random() < 0.6 else None, "new" if rng.random() < 0.3 else None) for h in tree]
        for tree in trees
    ]
    found = parser.predict([sentence] * len(given), keep_labels=given)
    marginals = parser.predict_marginals([sentence] * len(given), keep_labels=given)
    for partial, tree, words in zip(given, found, marginals, strict=True):
        assert is_tree([head for head, _ in tree])
        for (head, relation), arc, word in zip(partial, tree, words, strict=True):
            assert head in (None, arc[0])
            assert relation in (None, arc[1])
            assert sum(word.values()) == pytest.approx(1)
            assert head is None or word[head] == pytest.approx(1)


def test_a_head_past_the_pruners_reach_is_kept(parser):
    sentence = [{"form": "dog", "upos": "NOUN", "xpos": "NN"}] * 130
    ((first, *rest),) = parser.predict([sentence], keep_labels=[[125] + [None] * 129])
    assert first[0] == 125
    assert is_tree([head for head, _ in (first, *rest)])


def test_a_relation_alone_says_which_word_is_the_root(parser):
    sentence = [{"form": "dog", "upos": "NOUN", "xpos": "NN"}] * 2
    given = [[(None, "root"), None], [None, (None, "root")], [(None, "det"), None]]
    found = parser.predict([sentence] * 3, keep_labels=given)
    assert [[head for head, _ in tree] for tree in found] == [[0, 1], [2, 0], [2, 0]]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ([2, 1, None], "cycle"),
        ([0, 0, None], "several roots"),
        ([9, None, None], "out of range"),
        ([(None, "det")] * 3, "no word can be the root"),
    ],
)
def test_labels_that_form_no_tree(parser, given, fault):
    with pytest.raises(slpy.DataError, match=fault):
        parser.predict([[{"form": "a", "upos": "DET", "xpos": "DT"}] * 3], keep_labels=[given])


def test_confidence_changes_no_answer_and_agrees_with_the_marginals(parser, held_out):
    plain, sure = parser.annotate(held_out), parser.annotate(held_out, confidence=True)
    assert all(plain.answers[name].equals(sure.answers[name]) for name in ("head", "deprel"))
    heads, relations = (parser.predict_marginals(held_out, target=t) for t in ("head", "deprel"))
    for k, (start, end) in enumerate(pairwise(sure.offsets[:20])):
        for word, head, relation in zip(sure[k], heads[k], relations[k], strict=True):
            expected = {"head": head[word.head], "deprel": head[word.head] * relation[word.deprel]}
            assert word.confidences == pytest.approx(expected)
        assert sure.confidences["head"][start:end].min() > 0


@pytest.mark.parametrize("name", ["0.1-dep", "0.1-dep-first-order"])
def test_confidence_from_a_model_of_version_1(name, scratch):
    folder = Path(__file__).parents[2] / "saved_models" / name
    slpy.predict(folder / "model.slpy", folder / "input.conllu", "out.conllu", confidence=True)
    assert "ConfHead=0." in Path("out.conllu").read_text(encoding="utf-8")
