"""Input that lacks what a parser reads never gets a poor parse in silence."""

from dataclasses import replace

import numpy as np
import pytest

from slpy import DataError, SlpyWarning, UsageError
from slpy.data.checks import checked_heads
from slpy.data.column import Column
from slpy.data.diagnostics.inputs import check_input
from slpy.io.reading import read
from slpy.tasks.parsing.sentences import Sentences
from tests import models


def filled_with(corpus, **cells):
    zeros = np.zeros(corpus.n_rows, np.int32)
    new = {name: Column(zeros, [cell]) for name, cell in cells.items()}
    return replace(corpus, columns={**corpus.columns, **new})


def test_the_filled_tag_columns_are_the_default(train, model, treebank):
    assert model.describe()["use"] == ["form", "upos", "xpos"]
    assert train(filled_with(treebank, xpos="_")).describe()["use"] == ["form", "upos"]
    with pytest.warns(SlpyWarning, match="there are no tags"):
        bare = train(filled_with(treebank, upos="_", xpos="_"))
    assert bare.describe()["use"] == ["form"]


@pytest.mark.parametrize("use", [("form",), ("xpos",), ("lemma",), ("upos", "feats")])
def test_no_other_column_is_read(train, parse, treebank, held_out, use):
    model = train(treebank, use=use)
    heads = checked_heads(held_out)
    others = {"lemma", "upos", "xpos", "feats", "head", "deprel"} - set(use)
    assert parse(model, filled_with(held_out, **dict.fromkeys(others, "?"))) == parse(
        model, held_out
    )
    for name in use:
        changed = filled_with(held_out, **{name: "?"})
        before, after = (model.finder._problem(Sentences(c), heads) for c in (held_out, changed))
        weights = model.finder.table.weights
        assert (before.probe(0, weights, 9)[1] != after.probe(0, weights, 9)[1]).any()


def test_use_is_checked(train, treebank):
    with pytest.raises(UsageError, match="cannot use 'head'"):
        train(treebank, use=("upos", "head"))
    with pytest.raises(DataError, match=r"train.conllu:\d+: .* LEMMA column, which is all _"):
        train(filled_with(treebank, lemma="_"), use=("lemma",))


def test_untagged_input_is_sent_to_the_tagger(train, model, treebank, held_out, tmp_path):
    untagged = filled_with(held_out, xpos="_")
    parser = models.estimator(model)
    for refused in parser.annotate, parser.score, lambda dev: train(treebank, dev):
        with pytest.raises(DataError, match=r"test.conllu:\d+: .*XPOS.*annotate the input first"):
            refused(untagged)
    (tmp_path / "words").write_text("Dogs bark .\n")
    text = read(tmp_path / "words", models.reading("dep", "text", labelled=False))
    with pytest.raises(DataError, match=r"words:1: .*UPOS, which is missing"):
        model.predict(text)


def test_another_tag_set_draws_a_warning(model, held_out):
    with pytest.warns(SlpyWarning, match="most of XPOS, such as 'Ncmsn', did not occur"):
        check_input(filled_with(held_out, xpos="Ncmsn"), model)


def test_only_a_few_words_may_lack_feats(train, treebank, held_out, corpus_of):
    model = train(treebank, use=("upos", "feats"))
    with pytest.warns(SlpyWarning, match="FEATS"):
        check_input(corpus_of("Yes/INTJ !/PUNCT", labelled=False), model)
    with pytest.raises(DataError, match="target has feats"):
        check_input(filled_with(held_out, feats="_"), model)
