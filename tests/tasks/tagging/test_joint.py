"""Taggers with several targets, as users meet them."""

from pathlib import Path

import pytest

import slpy
from slpy import SlpyWarning
from slpy.learn.settings import SOLVERS

ALL = ["upos", "xpos", "feats"]
RELEASED = Path(__file__).parents[2] / "saved_models" / "0.1-pos"


@pytest.fixture(scope="module")
def train(samples):
    return slpy.read(samples / "train.conllu")


@pytest.fixture(scope="module")
def tagger(train):
    return slpy.Tagger(target=ALL).fit(train)


@pytest.fixture
def treebank(tmp_path):
    def treebank(*sentences):
        """Each word is form/UPOS/XPOS/FEATS."""
        line = "{}\t{}\t_\t{}\t{}\t{}\t_\t_\t_\t_\n"
        blocks = (
            "".join(line.format(k, *word.split("/")) for k, word in enumerate(words.split(), 1))
            for words in sentences
        )
        (tmp_path / "file.conllu").write_text("\n".join(blocks) + "\n")
        return slpy.read(tmp_path / "file.conllu")

    return treebank


def tags(corpus, names=ALL):
    return list(zip(*(corpus.columns[name].cells() for name in names), strict=True))


def test_strange_words_get_combinations_that_training_had(tagger, train, treebank, tmp_path):
    words = sorted({*train.columns["form"].cells()} - {"/"})
    text = treebank(*(f"{a[::-1]}{b}/_/_/_ {b}{a}/_/_/_" for a in words[:30] for b in words[-30:]))
    found = tags(tagger.annotate(text))
    assert len({*found}) > 5
    assert {*found} <= {*tags(train)}
    tagger.save(tmp_path / "model")
    assert tags(slpy.load(tmp_path / "model").annotate(text)) == found


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_learns_joint_tags(train, solver):
    n_jobs = 2 if SOLVERS[solver].is_parallel else 1
    found = slpy.Tagger(target=ALL, solver=solver, n_jobs=n_jobs).fit(train).annotate(train)
    assert sum(map(tuple.__eq__, tags(found), tags(train))) > 0.95 * train.n_rows


def test_the_other_columns_follow_kept_labels(treebank):
    data = ["run/VERB/VB/Mood=Imp dogs/NOUN/NNS/Number=Plur", "cat/NOUN/NN/Number=Sing"] * 3
    tagger = slpy.Tagger(target=ALL).fit(treebank(*data))
    text = treebank("run/_/NN/_", "dogs/VERB/_/_", "run/VERB/NN/_", "run/NEW/NNS/_")
    assert [tagger.predict(text, target=name, keep_labels=True) for name in ALL] == [
        [["NOUN"], ["VERB"], ["VERB"], ["NEW"]],
        [["NN"], ["VB"], ["NN"], ["NNS"]],
        [["Number=Sing"], ["Mood=Imp"], ["Mood=Imp"], ["Number=Plur"]],
    ]
    lists = tagger.predict(text, target="xpos", keep_labels=True, nbest=5)
    assert [[labels for labels, _ in found] for found in lists] == [
        [[name]] for name in ("NN", "VB", "NN", "NNS")
    ]


@pytest.mark.parametrize("target", [ALL, ["xpos", "upos"], ["feats", "upos"], ["upos"]])
def test_continuing_from_joint_tags_keeps_what_they_knew(tagger, train, target, recwarn):
    new = slpy.Tagger(target=target, C=1e-6).fit(train.take(train.offsets[:1]), init=tagger)
    for name in target:
        assert {*new.model_.label_sets[name]} == {*tagger.model_.label_sets[name]}
    same = map(tuple.__eq__, *(tags(model.annotate(train), target) for model in (new, tagger)))
    assert sum(same) >= (1 if target == ALL else 0.9) * train.n_rows


def test_continuing_from_one_target_joins_it_to_the_new_ones(train):
    old = slpy.Tagger(target="xpos").fit(train)
    new = slpy.Tagger(target=ALL, C=1e-9).fit(train, init=old)
    assert list(new.model_.chains) == [tuple(ALL)]
    assert new.predict(train, target="xpos") == old.predict(train)


def test_separate_chains_are_joined_only_if_no_label_is_lost(train):
    old = slpy.load(RELEASED / "model.slpy")
    assert all(len(columns) == 1 for columns in old.model_.chains)
    assert len(slpy.Tagger().fit(train, init=old).model_.chains) == 1
    with pytest.warns(SlpyWarning, match="are learned apart"):
        new = slpy.Tagger(C=1e-9).fit(train.take(train.offsets[:1]), init=old)
    assert tags(new.annotate(train)) == tags(old.annotate(train))


def test_a_column_of_spans_keeps_its_scheme(treebank):
    data = treebank(*["New/PROPN/B-LOC/_ York/PROPN/I-LOC/_ sleeps/VERB/O/_"] * 3)
    assert slpy.Tagger().fit(data).predict([["York"]], target="xpos") != [["I-LOC"]]


def test_weights_are_named_for_labels_and_attributes(tagger):
    assert "NOUN" in {label for _, label in tagger.weights("upos", top=1)}
    assert {"with Number=Sing", "Number=Sing"} <= {label for _, label in tagger.weights("feats")}
    assert tagger.transitions("upos")["DET", "NOUN"] > 0
