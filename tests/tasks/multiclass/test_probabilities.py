"""The classifier's probabilities, its decisions under costs, and missing labels."""

import json
import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import slpy as api
from benchmarks.reliability import calibration_error
from slpy.tasks.multiclass.costs import Charges, Costs


def noisy(count, sharpness, seed):
    """Two classes with known probabilities, of which the second is the rarer."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 5))
    truth = expit(sharpness * (X @ [0.8, -0.5, 0.3, 0, 0] - 0.8))
    return X, (rng.random(count) < truth).astype(int), truth


@pytest.mark.parametrize("solver", [None, "perceptron", "crf"])
@pytest.mark.parametrize("sharpness", [1, 6])
@pytest.mark.parametrize("has_dev", [False, True])
def test_probabilities_are_near_the_true_ones(solver, sharpness, has_dev):
    dev = noisy(800, sharpness, 1)[:2] if has_dev else None
    model = api.Classifier(solver=solver).fit(*noisy(1500, sharpness, 0)[:2], dev=dev)
    X, _, truth = noisy(1000, sharpness, 2)
    found = model.predict_proba(X)
    assert np.abs(found[:, 1] - truth).mean() < 0.05
    assert (model.classes_[found.argmax(axis=1)] == model.predict(X)).all()


def test_trec_is_calibrated(data):
    train, test = (api.read(data / "trec" / f"{part}.tsv") for part in ("train", "test"))
    found = api.Classifier().fit(train).annotate(test, confidence=True)
    is_right = np.array(found.answers["label"].cells()) == test.columns["label"].cells()
    assert calibration_error(found.confidences["label"], is_right) <= 0.05


def test_confidence_changes_no_answer(slpy, scratch, samples):
    test = samples / "topics.test.tsv"
    slpy("multiclass", "train", samples / "topics.train.tsv", "-m", "m")
    lines = slpy("multiclass", "predict", "-m", "m", test, "--confidence").out.splitlines()
    answers, sure = zip(*(line.split("\t") for line in lines), strict=True)
    assert list(answers) == slpy("multiclass", "predict", "-m", "m", test).out.splitlines()
    expected = api.load("m").predict_proba(api.read(test)).max(axis=1)
    assert list(map(float, sure)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("solver", [None, "crf"])
@pytest.mark.parametrize("dear", [10, 100])
def test_uneven_costs_are_met_as_by_logistic_regression(dear, solver):
    (X, y, _), (test, _, truth) = noisy(2000, 3, 0), noisy(4000, 3, 1)

    def cost(answers):
        return np.where(answers, 1 - truth, dear * truth).mean()

    model = api.Classifier(costs={(1, 0): dear}, solver=solver).fit(X, y)
    peer = LogisticRegression().fit(X, y).predict_proba(test)[:, 1] > 1 / (1 + dear)
    assert cost(model.predict(test)) <= (1.02 if solver else 1.05) * cost(peer)
    assert (model.predict(test) == (model.predict_proba(test)[:, 1] > 1 / (1 + dear))).all()


def test_costs_do_not_make_the_default_worse(samples):
    train, test = (api.read(samples / f"topics.{part}.tsv") for part in ("train", "test"))
    costs = samples / "topics.cost"
    plain, costly = api.Classifier().fit(train), api.Classifier(costs=costs).fit(train)
    assert (plain.predict_proba(test) == costly.predict_proba(test)).all()
    assert api.evaluate(test, model=costly)["mean_cost"] <= 0.05


@pytest.mark.parametrize("options", [{}, {"solver": "dcd"}, {"solver": "crf"}, {"slack": "l1"}])
def test_a_clone_of_a_loaded_model_meets_costs_alike(options, tmp_path):
    X, y, _ = noisy(200, 3, 0)
    model = api.Classifier(costs={(1, 0): 5}, **options).fit(X, y)
    model.save(tmp_path / "m")
    again = clone(api.load(tmp_path / "m")).fit(X, y)
    assert again.predict(X, nbest=2) == model.predict(X, nbest=2)


@pytest.mark.parametrize("solver", [None, "dcd"])
def test_doubtful_cases_are_passed_on(solver, tmp_path):
    (X, y, _), (test, gold, _) = noisy(600, 3, 0), noisy(300, 3, 1)
    model = api.Classifier(costs={("*", "human"): 0.2}, solver=solver)
    model.fit(X, y, dev=noisy(300, 3, 2)[:2]).save(tmp_path / "m")
    model = api.load(tmp_path / "m")
    answers, sure = model.predict(test), model.predict_proba(test).max(axis=1)
    assert ((answers == "human") == (sure < 0.8)).all()
    assert {*answers} == {0, 1, "human"}
    assert model.classes_.tolist() == [0, 1]
    assert [found[0].labels for found in model.predict(test, nbest=3)] == answers.tolist()
    assert model.score(test, gold) == np.mean(answers == gold)


def test_a_cost_file_with_wildcards(slpy, scratch, samples):
    (scratch / "costs").write_text("outage * 9\n* human 0.05\n")
    test = samples / "topics.test.tsv"
    trained = slpy(
        "multiclass", "train", samples / "topics.train.tsv", "-m", "m", "--costs", "costs"
    )
    assert "warning" not in trained.err
    assert "add the answer 'human'" in trained.err
    slpy("multiclass", "predict", "-m", "m", test, "-o", "answers")
    pairs = zip(api.read(test), (scratch / "answers").read_text().split(), strict=True)
    paid = [
        0.05 if answer == "human" else (answer != row.label) * (9 if row.label == "outage" else 1)
        for row, answer in pairs
    ]
    assert 0.05 in paid
    for scored in ("-m", "m", test), (test, "answers", "--costs", "costs"):
        scores = json.loads(slpy("multiclass", "evaluate", *scored, "--json").out)
        assert scores["mean_cost"] == pytest.approx(np.mean(paid))
        assert [*scores["classes"]] == ["account", "billing", "delivery", "outage"]


def test_the_most_specific_line_counts():
    listed = {("*", "*"): 2, ("a", "*"): 3, ("*", "b"): 4, ("c", "b"): 5}
    ids = np.arange(3, dtype=np.int32)
    charged = Charges(Costs.given(listed, "abc"), list("abc"))(ids.repeat(3), np.tile(ids, 3))
    assert charged.reshape(3, 3).tolist() == [[0, 4, 3], [2, 0, 2], [2, 5, 0]]


def test_a_label_that_is_a_star_is_no_wildcard():
    offsets, answers, _ = Costs.given({("*", "a"): 3}, "*ab").rows(list("*ab"))
    assert (offsets.tolist(), answers.tolist()) == ([0, 1, 1, 1], [1])


def test_a_typo_is_no_answer():
    with pytest.warns(api.SlpyWarning, match="'hma' does not occur"):
        assert not Costs.given({("spam", "hma"): 0.1}, ["spam", "ham"]).other_answers
    with pytest.warns(api.SlpyWarning, match="'hma' .* misspelled"):
        Costs.given({("*", "hma"): 5}, ["spam", "ham"])


def test_missing_labels_are_passed_over(slpy, scratch):
    rows = ["a,wheat,x", ",oil,y", "b,oil,y", "_,wheat,z", "a,wheat corn,z", "b,oil gas,z"]
    (scratch / "t.csv").write_text("\n".join(["label,text,more", *rows]))
    assert "--partial" in slpy("multiclass", "train", "t.csv", "-m", "m", status=1).err
    assert "2 examples" in slpy("multiclass", "train", "t.csv", "-m", "m", "--partial").err
    assert api.load("m").classes_.tolist() == ["a", "b"]
    slpy("multiclass", "predict", "-m", "m", "t.csv", "-o", "out.csv")
    for scored in ("-m", "m", "t.csv"), ("t.csv", "out.csv"):
        scores = json.loads(slpy("multiclass", "evaluate", *scored, "--partial", "--json").out)
        assert (scores["examples"], scores["accuracy"]) == (4, 1)


def test_tuning_does_not_count_missing_labels_as_mistakes(slpy, scratch):
    (scratch / "t.tsv").write_text("a\twheat corn\nb\toil gas\n_\twheat\n" * 10)
    tuned = slpy("multiclass", "tune", "t.tsv", "-m", "m", "-C", 1, "--partial", "--json")
    assert json.loads(tuned.out)["score"] == 1


def test_missing_labels_in_python():
    X, y = ["wheat", "oil", "oil", "wheat"], [1, None, 2, np.nan]
    model = api.Classifier(partial=True).fit(X, y, [1, 5, 1, 5])
    assert (model.predict(X).tolist(), model.score(X, y)) == ([1, 2, 2, 1], 1)
    with pytest.raises(api.DataError, match="no example has a label"):
        model.fit(X, [None] * 4)


def test_a_corrected_table_does_not_teach_its_confidences(slpy, scratch):
    (scratch / "t.csv").write_text("label,text\na,wheat\nb,oil\na,wheat corn\nb,oil gas\n")
    slpy("multiclass", "train", "t.csv", "-m", "m")
    slpy("multiclass", "predict", "-m", "m", "t.csv", "--confidence", "-o", "out.csv")
    written = (scratch / "out.csv").read_text()
    for saved in written, re.sub(r"(?m)\d\d$", "", written):
        (scratch / "saved.csv").write_text(saved)
        slpy("multiclass", "train", "saved.csv", "-m", "m")
        assert api.load("m").use == ("text",)
