import json
from pathlib import Path

import pytest

KEYS = {
    "pipeline": ["words", "upos", "lemmas", "las"],
    "tok": ["tokens", "sentences", "words"],
    "pos": ["accuracy", "target", "upos", "xpos"],
    "seq": ["accuracy", "precision", "recall", "f1"],
    "lemma": ["lemmas", "words"],
    "dep": ["uas", "las"],
    "multiclass": ["accuracy", "macro_f1", "mean_cost"],
    "rerank": ["score", "first", "oracle"],
}


def assert_both_ways_agree(slpy, task, model, gold, *flags, reading=()):
    slpy(task, "predict", "-m", model, gold, "-o", "out", *reading)
    direct = json.loads(slpy(task, "evaluate", "-m", model, gold, "--json", *reading).out)
    by_file = json.loads(slpy(task, "evaluate", gold, "out", "--json", *flags, *reading).out)
    for key in KEYS[task] if gold != "data" else ["accuracy"]:
        assert by_file[key] == direct[key]


def test_a_model_scores_as_its_predictions_do(slpy, each):
    assert_both_ways_agree(slpy, each.task, each.model, each.test)


@pytest.mark.parametrize(
    ("task", "text", "flags", "reading"),
    [
        ("multiclass", "y;x\na;one\nb;two\na;one\nb;one\n", "--target y", "--delimiter ;"),
        ("multiclass", "y,x\na,one\nb,two\na,one\nb,one\n", "--target y", ""),
        ("multiclass", "+1 1:1\n-1 2:1\n+1 1:1\n-1 1:1\n", "", ""),
        ("seq", "1 qid:1 1:1\n2 qid:2 2:1\n1 qid:3 1:1\n2 qid:4 1:1\n", "", ""),
        ("seq", "A\tw=a\nB\tw=b\n\nA\tw=a\nB\tw=a\n", "", "--format crfsuite"),
        ("pos", "a b\nX Y\na b a\nX Y Y\n", "", "--format two-line"),
        ("pos", "a/X b/Y\na/X b/Y a/Y\n", "", ""),
        ("seq", "é X\nb Y\n\né X\né Y\n", "", "--encoding latin-1"),
    ],
)
def test_predictions_are_read_back_in_every_format(slpy, task, text, flags, reading):
    Path("data").write_text(text, "latin-1")
    slpy(task, "train", "data", "-m", "m", *flags.split(), *reading.split())
    assert_both_ways_agree(slpy, task, "m", "data", *flags.split(), reading=reading.split())


def test_predictions_have_their_own_encoding(slpy, refused):
    Path("a").write_text("é X\nb Y\n\n", "latin-1")
    command = ["seq", "evaluate", "a", "a", "--encoding", "latin-1"]
    assert "--predicted-encoding" in refused(*command, status=1)
    assert json.loads(slpy(*command, "--predicted-encoding", "latin-1", "--json").out)["accuracy"]


def test_conllevals_single_file(slpy):
    Path("both").write_text("Ann B-PER B-PER\nof O O\nYork B-LOC B-PER\nleft O O\n")
    slpy("seq", "evaluate", "both", "--json", "-o", "scores")
    scores = json.loads(Path("scores").read_text())
    assert (scores["accuracy"], scores["f1"]) == (0.75, 0.5)


def test_a_file_does_not_differ_from_itself(slpy, each):
    slpy(each.task, "predict", "-m", each.model, each.test, "-o", "out")
    command = [each.task, "evaluate", each.test, "out", "--compare", "out"]
    tests = json.loads(slpy(*command, "--json").out)["compare"]["scores"]
    assert tests
    for test in tests.values():
        assert [test[key] for key in ("difference", "low", "high", "p")] == [0, 0, 0, 1]
    assert "95% interval" in slpy(*command).out


def test_a_weak_model_differs_from_a_good_one(slpy, pos):
    Path("few.conllu").write_text("\n\n".join(pos.train.read_text().split("\n\n")[:8]))
    slpy("pos", "train", "few.conllu", "-m", "weak")
    for model, name in (pos.model, "a"), ("weak", "b"):
        slpy("pos", "predict", "-m", model, pos.test, "-o", name)
    weak = json.loads(slpy("pos", "evaluate", pos.test, "b", "--json").out)
    both = json.loads(slpy("pos", "evaluate", pos.test, "a", "--compare", "b", "--json").out)
    test = next(iter(both["compare"]["scores"].values()))
    assert test["difference"] == both["accuracy"] - weak["accuracy"]
    assert 0 < test["low"] < test["difference"] < test["high"]
    assert test["p"] < 0.01


def test_piped_costs_cannot_serve_two_scorings(refused):
    command = ["multiclass", "evaluate", "gold", "a", "--compare", "b", "--costs", "-"]
    assert "must be a plain file" in refused(*command, status=2)
