import logging

import pytest

from slpy import DataError, SlpyWarning
from tests import models

GOLD = (
    "``/``/3/punct My/PRON/3/nmod:poss cat/NOUN/0/root %/SYM/3/dep ./PUNCT/3/punct",
    "Go/VERB/0/root home/ADV/1/advmod",
)
# The heads of `` and % are wrong, and so is a subtype.
PREDICTED = ("``/X/2/punct My/X/3/nmod cat/X/0/root %/X/2/dep ./X/3/punct", GOLD[1])


@pytest.fixture
def files(corpus_of):
    return corpus_of(*GOLD, name="gold"), corpus_of(*PREDICTED, name="predicted")


@pytest.mark.parametrize(
    ("options", "uas", "las"),
    [
        ({}, 5 / 7, 5 / 7),
        ({"subtypes": True}, 5 / 7, 4 / 7),
        ({"punct": "upos"}, 4 / 6, 4 / 6),
        ({"punct": "ptb"}, 5 / 6, 5 / 6),
        ({"punct": "conllx", "subtypes": True}, 4 / 5, 3 / 5),
    ],
)
def test_conventions(files, options, uas, las):
    scores = models.compare("dep", *files, **options)
    assert (scores["uas"], scores["las"]) == (uas, las)
    assert (scores.main[0], scores.main[1].value) == ("las", las)


def test_exact_match_and_the_table(files):
    values = models.compare("dep", *files)
    assert (values["uem"], values["lem"], values["sentences"]) == (0.5, 0.5, 2)
    assert values["relations"]["punct"] == {
        "precision": 0.5,
        "recall": 0.5,
        "f1": 0.5,
        "support": 2,
    }
    relations = models.compare("dep", *files, subtypes=True)["relations"]
    assert (relations["nmod"]["support"], relations["nmod:poss"]["recall"]) == (0, 0)


def test_a_rule_that_matches_nothing_draws_a_warning(corpus_of):
    gold, predicted = corpus_of("a/X/0/root b/X/1/x"), corpus_of("a/X/2/x b/X/0/root", name="p")
    with pytest.warns(SlpyWarning, match="punct='upos' matches no token"):
        assert models.compare("dep", gold, predicted, punct="upos")["words"] == 2


def test_copied_columns_are_pointed_out(files, corpus_of, caplog):
    with pytest.warns(SlpyWarning, match="HEAD and DEPREL; probably copied"):
        models.compare("dep", files[0], files[0])
    with caplog.at_level(logging.INFO, "slpy"):
        models.compare("dep", corpus_of("a/X/0 b/Y/1"), corpus_of("a/X/2 b/Y/0", name="p"))
    assert "UPOS; these are probably scores with gold tags" in caplog.text


def test_evaluate_says_which_columns_were_read(model, held_out):
    assert "FORM, UPOS, XPOS" in models.evaluate(model, held_out).text


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a/X/0 c/X/1", "p:2: found 'c'"),
        ("a/X b/X", "p:1: there are no heads"),
        ("a/X/0 b/X/3", "p:2: the head '3' is out of range"),
    ],
)
def test_unusable_predictions(corpus_of, predicted, message):
    with pytest.raises(DataError, match=message):
        models.compare(
            "dep", corpus_of("a/X/0 b/X/1"), corpus_of(predicted, name="p", labelled=False)
        )
