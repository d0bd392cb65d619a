"""Labels that are not annotated: in training, dev and gold data, and beside kept labels."""

import numpy as np
import pytest

import slpy
from slpy import SlpyWarning
from slpy.learn.settings import SOLVERS

ALL = ["upos", "xpos", "feats"]


@pytest.fixture(scope="module")
def train(samples):
    return slpy.read(samples / "train.conllu")


@pytest.fixture
def blanked(tmp_path):
    def blanked(corpus, names, share=1.0, seed=0):
        """As a file of its own."""
        chosen = np.random.default_rng(seed).random(corpus.n_rows) < share
        columns = {name: corpus.columns[name].put(chosen, "_") for name in names}
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.conllu"
        slpy.write(corpus.with_answers(columns, "xpos"), path)
        return slpy.read(path)

    return blanked


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_rest_of_a_sentence_teaches(train, blanked, solver):
    partial = blanked(train, ["upos"], 0.5)
    tagger = slpy.Tagger(target="upos", solver=solver).fit(partial, dev=partial[:9])
    assert "_" not in tagger.classes_
    assert tagger.score(train) > 0.9
    assert tagger.training_[0]["dev"] > 0.95


@pytest.mark.parametrize("names", [ALL, ["upos"], ["xpos"], ["upos", "feats"]], ids="+".join)
def test_joint_tags_are_learned_from_words_that_have_only_some(train, blanked, names):
    tagger = slpy.Tagger(target=ALL).fit(blanked(train, names, 0.4))
    assert list(tagger.model_.chains) == [tuple(ALL)]
    assert "_" not in [*tagger.model_.label_sets["upos"], *tagger.model_.label_sets["xpos"]]
    scores = slpy.evaluate(train, tagger.annotate(train), target=ALL)
    assert min(scores[name] for name in ALL) > 0.9


def test_a_file_without_feats_teaches_its_other_columns(train, blanked):
    first, rest = train[:8], train[8:]
    alone, both = (
        slpy.evaluate(rest, slpy.Tagger(target=ALL).fit(data).annotate(rest), target=ALL)
        for data in (first, first + blanked(rest, ["feats"]))
    )
    assert both["upos"] > 0.99 > alone["upos"]
    assert both["feats"] > alone["feats"]


def test_columns_that_never_meet_are_learned_apart(train, blanked):
    with pytest.warns(SlpyWarning, match="few words have them all"):
        tagger = slpy.Tagger().fit(blanked(train, ["upos"]) + blanked(train, ["xpos"]))
    scores = slpy.evaluate(train, tagger.annotate(train))
    assert min(scores["upos"], scores["xpos"]) > 0.99


def test_a_joint_model_goes_on_from_words_that_are_never_whole(train, blanked):
    old = slpy.Tagger().fit(train[:5])
    new = slpy.Tagger().fit(blanked(train, ["upos"]) + blanked(train, ["xpos"]), init=old)
    assert new.score(train) > old.score(train)


def test_other_formats_need_the_flag():
    X, y = [["a", "b", "c"], ["a", "b"], ["c"]], [["A", "_", "C"], ["_", "B"], ["_"]]
    tagger = slpy.Tagger(partial=True).fit(X, y, [1, 2, 3])
    assert tagger.predict(X) == [["A", "B", "C"], ["A", "B"], ["C"]]
    assert tagger.score(X, y) == 1
    with pytest.warns(SlpyWarning, match="partial=True"):
        assert "_" in slpy.Tagger().fit(X, y).classes_


def test_a_gap_breaks_no_scheme():
    X, y = [["New", "York", "is"]] * 5, [["_", "I-LOC", "O"]] * 4 + [["B-LOC", "_", "_"]]
    tagger = slpy.Tagger(partial=True).fit(X, y)
    assert tagger.model_.chain_of("2").scheme == "IOB2"
    assert tagger.predict(X[:1]) == [["B-LOC", "I-LOC", "O"]]


def test_only_annotated_words_are_scored(train):
    found = slpy.Tagger(target="upos").fit(train[:2]).annotate(train)
    is_wrong = np.array(found.columns["upos"].cells()) != train.columns["upos"].cells()
    gold = train.with_columns({"upos": train.columns["upos"].put(is_wrong, "_")})
    assert is_wrong.any()
    assert slpy.evaluate(gold, found)["accuracy"] == 1


def test_empty_feats_are_kept_unless_the_file_has_none(train, blanked):
    tagger = slpy.Tagger(target=ALL).fit(train)
    some, none = blanked(train, ["feats"], 0.5), blanked(train, ["feats"])
    found = tagger.annotate(some + none, keep_labels=True).columns["feats"].cells()
    assert found[: train.n_rows] == some.columns["feats"].cells()
    assert np.mean(np.array(found[train.n_rows :]) == train.columns["feats"].cells()) > 0.99


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_kept_feats_do_not_depend_on_where_chunks_end(
    train, blanked, tmp_path, monkeypatch, n_jobs
):
    tagger = slpy.Tagger(target=ALL).fit(train)
    none, bare = blanked(train, ["feats"]), blanked(train, ALL)
    files = {"late": none + train[:1] + none, "none": none, "bare": train[:1] + bare + none}
    paths = [tmp_path / f"{name}.conllu" for name in files]
    for path, corpus in zip(paths, files.values(), strict=True):
        slpy.write(corpus, path)
    whole = tagger.annotate(slpy.read(paths), keep_labels=True).columns["feats"].cells()
    monkeypatch.setattr("slpy.io.reading.BLOCK_BYTES", 64)
    monkeypatch.setattr("slpy.io.feats_ahead._HELD_BYTES", 1000)
    slpy.predict(tagger, paths, tmp_path / "out.conllu", keep_labels=True, n_jobs=n_jobs)
    assert slpy.read(tmp_path / "out.conllu").columns["feats"].cells() == whole
    assert {*whole[: none.n_rows]} == {"_"} < {*whole[files["late"].n_rows :][: none.n_rows]}


def test_lists_of_kept_labels_hide_the_corpus_s_own(train):
    tagger = slpy.Tagger().fit(train[:2])
    blanks = [["_"] * len(sentence) for sentence in train]
    assert tagger.predict(train, keep_labels=blanks) == tagger.predict(train)
