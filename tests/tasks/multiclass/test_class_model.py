"""The classifier on files: what it reads, what it says of bad input, and how it scores."""

import numpy as np
import pytest
from sklearn import metrics

from slpy import DataError, SlpyWarning, UsageError
from slpy.base import limits
from slpy.data.diagnostics.inputs import check_input
from tests import models

pytestmark = pytest.mark.filterwarnings("error::slpy.SlpyWarning")

VECTORS = "+1 1:1\n-1 2:1\n1.0 1:2 0:1\n-1 2:2\n"
DOCUMENTS = "pet\ta cat\ncar\tfast wheels\npet\tthe cat\ncar\tred wheels\n"
# The size tells 0 from 1, and the note tells 2 from both.
TABLE = ",ticket_id,size,note,kind\n" + "".join(
    f"{k},T{k},{(1000, 9000, 5000)[k // 5] + k},{'odd' if k > 9 else 'plain'},{k // 5}\n"
    for k in range(15)
)
KIND = ("kind",)


def answers(model, corpus):
    return model.predict(corpus)["label"].cells()


def test_numbers_are_one_label_however_spelled(corpus, train, write):
    model = train(corpus(VECTORS), costs=write("1.0 -1 7\n"), no_scale=True)
    assert answers(model, corpus("1:1 99:5\n2:1\n", labelled=False)) == ["+1", "-1"]
    with pytest.warns(SlpyWarning, match="did not occur in training, such as '3'"):
        scores = models.evaluate(model, corpus("1 1:1\n1 2:1\n-1.0 2:1\n3 2:1\n"))
    assert (scores["accuracy"], scores["mean_cost"]) == (0.5, (7 + 1) / 4)
    assert (scores.main[0], scores.higher_is_better) == ("mean_cost", False)


def test_labels_of_documents_are_text(corpus, train):
    gold = corpus(DOCUMENTS.replace("pet", "1.1").replace("car", "1.10"))
    assert answers(train(gold), gold) == ["1.1", "1.10"] * 2


def test_examples_without_features_get_the_commonest_label(corpus, train):
    gold = corpus("a\nb\nb\n", format="svmlight")
    assert answers(train(gold), gold) == ["b"] * 3


def test_scores_equal_scikit_learn(corpus, write):
    rng = np.random.default_rng(0)
    gold, predicted = rng.choice(list("abcd"), 200), rng.choice(list("bcde"), 200)
    values = models.compare(
        "multiclass",
        corpus("".join(f"{label}\ttext\n" for label in gold)),
        corpus("\n".join(predicted), format="labels"),
        costs=write("a e 9\nb c 0\n"),
    )
    paid = [{"ae": 9, "bc": 0}.get(g + p, g != p) for g, p in zip(gold, predicted, strict=True)]
    assert values["mean_cost"] == pytest.approx(np.mean(paid))
    assert values["mean_cost_error"] == pytest.approx(np.std(paid, ddof=1) / 200**0.5)
    assert values["accuracy"] == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert values["macro_f1"] == pytest.approx(metrics.f1_score(gold, predicted, average="macro"))
    expected = metrics.precision_recall_fscore_support(gold, predicted, zero_division=0)
    found = [list(row.values()) for row in values["classes"].values()]
    np.testing.assert_allclose(found, np.transpose(expected))
    count = paid.count(9)
    costliest = {"gold": "a", "predicted": "e", "count": count, "cost": 9 * count}
    assert values["confusions"][0] == costliest


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        (VECTORS, "1\n-1 0.3 0.7\n1.0\n1\n"),
        (DOCUMENTS, "pet\ncar\tfast wheels\n__label__pet 0.9\npet\n"),
    ],
)
def test_predictions_of_other_tools(corpus, gold, predicted):
    scores = models.compare("multiclass", corpus(gold), corpus(predicted, format="labels"))
    assert scores["accuracy"] == 0.75


def test_predictions_must_line_up(corpus):
    with pytest.raises(DataError, match=r"file0.txt:3: .*ends before this example"):
        models.compare("multiclass", corpus(DOCUMENTS), corpus("pet\ncar\n", format="labels"))
    gold = corpus("text,kind\none,a\ntwo,b\n", ".csv")
    with pytest.raises(DataError, match=r"csv:2: found 'two' where .* has 'one'"):
        models.compare(
            "multiclass", gold, corpus("text,predicted\ntwo,b\none,a\n", ".csv"), target=KIND
        )
    with pytest.raises(DataError, match="no column 'predicted'"):
        models.compare("multiclass", gold, gold, target=KIND)
    with pytest.warns(SlpyWarning, match="no label matches"):
        models.compare("multiclass", gold, corpus("1\n2\n", format="labels"), target=KIND)


def test_a_table_has_numbers_and_text_and_its_ids_are_left_out(corpus, train):
    model = train(corpus(TABLE, ".csv"), target=KIND)
    assert model.describe()["use"] == {"size": "number", "note": "text"}
    rows = corpus("note,size\nplain,1.2e3\nplain,8000\nodd,\n", ".csv")
    assert answers(model, rows) == ["0", "1", "2"]
    assert model.strongest(1)["kind"]["1"][0][0] == "size: <number>"
    with pytest.raises(DataError, match=r"csv:3: found '1,5' in the column of numbers 'size'"):
        model.predict(corpus("note;size\nodd;1\nodd;1,5\n", ".csv"))
    with pytest.raises(DataError, match=r"csv:1: there is no column 'size', which the model reads"):
        check_input(corpus("note,other\nodd,1\n", ".csv"), model)
    with pytest.raises(DataError, match="the model reads a table"):
        check_input(corpus(DOCUMENTS), model)


def test_a_model_of_one_column_reads_plain_text(corpus, train):
    model = train(corpus(TABLE, ".csv"), target=KIND, use=("note",))
    assert answers(model, corpus("odd\n", labelled=False)) == ["2"]


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        (TABLE, {}, DataError, r"csv:1: .*target; the header names '1', 'ticket_id'"),
        (TABLE, {"target": ("Kind",)}, DataError, "no column 'Kind', which target names"),
        (TABLE, {"target": ("ticket_id",)}, DataError, "csv:2: 15 of the 15 labels occur only"),
        (TABLE, {"target": ("kind", "note")}, UsageError, "one column"),
        (TABLE, {"target": KIND, "use": KIND}, UsageError, "the column to predict"),
        (TABLE, {"target": KIND, "use": ("x",)}, DataError, "no column 'x', which use names"),
        ("label\na\nb\n", {}, DataError, "nothing to learn from"),
        ("label,text\na,x\n,y\n", {}, DataError, "csv:3: the column 'label' is empty"),
        ("label,text\n_,x\n_,y\n", {}, DataError, "all _"),
        ("label,text\n", {}, DataError, "no examples to train on"),
    ],
)
def test_faulty_tables(corpus, train, text, options, error, message):
    with pytest.raises(error, match=message):
        train(corpus(text, ".csv"), **options)


def test_table_options_need_a_table(corpus, train):
    with pytest.raises(UsageError, match=r"use names a table's column.* read as svmlight"):
        train(corpus(VECTORS), use=("1",))


def test_doubtful_labels(corpus, train, monkeypatch):
    with pytest.warns(SlpyWarning, match="the only label is 'a'"):
        train(corpus("a 1:1\na 2:1\n"))
    with pytest.warns(SlpyWarning, match=":21: 9 of the 11 labels occur only once"):
        train(corpus(5 * VECTORS + "".join(f"c{k} 3:1\n" for k in range(9))))
    monkeypatch.setattr(limits, "CLASSES", 1)
    with pytest.raises(DataError, match="2 labels, and the limit is 1"):
        train(corpus(VECTORS))


def test_vectors_and_text_do_not_mix(corpus, train):
    vectors, documents = corpus(VECTORS), corpus(DOCUMENTS)
    with pytest.raises(
        DataError, match=":1: this is feature vectors, but the model was trained on text"
    ):
        check_input(vectors, train(documents))
    with pytest.raises(
        DataError, match=":1: this is text, but the model was trained on feature vectors"
    ):
        models.evaluate(train(vectors), documents)
    with pytest.raises(DataError, match="this is feature vectors"):
        train(documents, dev=vectors)
    with pytest.raises(DataError, match="this is text"):
        train(documents, init=train(vectors))


def test_cost_files_are_checked_against_the_data(corpus, train, write):
    documents = corpus(DOCUMENTS)
    with pytest.warns(SlpyWarning) as caught:
        train(documents, costs=write("pet cars 2\npets car 2\npets cars 2\n"))
    assert [str(warning.message).split("'")[1] for warning in caught] == ["cars", "pets"]
    with pytest.raises(DataError, match="none of its labels"):
        train(documents, costs=write("1 2 3\n"))
    with pytest.raises(DataError, match="above the limit"):
        train(documents, costs=write("pet car 1e300\n"))
    with pytest.warns(SlpyWarning, match="no cost is listed"):
        train(documents, costs=write("# none\n"))


def test_costs_change_the_answer(corpus, train, write):
    gold = corpus("a 1:1\na 1:1\nb 1:1\n")
    assert answers(train(gold), gold)[0] == "a"
    model = train(gold, costs=write("b a 9\n"))
    assert answers(model, gold)[0] == "b"
    assert models.evaluate(model, gold, costs=write("a b 3\n"))["mean_cost"] == 2


@pytest.mark.parametrize("score", ["accuracy", "mean_cost"])
def test_dev_keeps_the_best_pass(samples, corpus, train, score):
    dev = corpus((samples / "topics.test.tsv").read_text() + "new\tan unseen label\n")
    costs = samples / "topics.cost" if score == "mean_cost" else None
    training = corpus(samples / "topics.train.tsv")
    model = train(training, dev=dev, costs=costs, epochs=4, tol=0)
    passes = [
        models.evaluate(train(training, costs=costs, epochs=n, tol=0), dev) for n in range(1, 5)
    ]
    best = (min if costs else max)(scores[score] for scores in passes)
    assert model.training[0]["dev"] == pytest.approx(best)
    assert models.evaluate(model, dev)[score] == pytest.approx(best)


@pytest.mark.parametrize(
    ("old", "new", "suffix", "target"),
    [
        (VECTORS, "7 5:1\n7 6:1 5:1\n1 1:1\n", ".txt", None),
        (DOCUMENTS, "tea\tзелёный чай\ntea\tчай\npet\ta dog\n", ".txt", None),
        (TABLE, "note,size,kind\nfresh,5000,3\nplain,1000,0\n", ".csv", KIND),
    ],
)
def test_init_takes_new_features_and_labels(corpus, train, old, new, suffix, target):
    old, new = corpus(old, suffix), corpus(new, suffix)
    first = train(old, target=target)
    scores = first.score_matrix(old)
    barely = train(new, init=first, C=1e-9)
    assert barely.labels[:-1] == first.labels
    np.testing.assert_allclose(barely.score_matrix(old)[:, :-1], scores, atol=1e-5)
    assert models.evaluate(train(new, init=first), new)["accuracy"] == 1
    np.testing.assert_array_equal(first.score_matrix(old), scores)


def test_init_keeps_its_columns_and_costs(corpus, train, write):
    table = corpus(TABLE, ".csv")
    first = train(table, target=KIND, costs=write("0 1 5\n"))
    assert train(table, init=first).costs.values.tolist() == [5]
    with pytest.raises(UsageError, match="use cannot change"):
        train(table, init=first, use=("note",))


def test_candidates_are_all_labels_in_order(samples, corpus, train):
    model, test = train(corpus(samples / "topics.train.tsv")), corpus(samples / "topics.test.tsv")
    rows = zip(
        models.estimator(model).predict(test, nbest=9), model.score_matrix(test), strict=True
    )
    for found, scores in rows:
        assert found == sorted(zip(model.labels, scores, strict=True), key=lambda c: -c[1])
    assert [only.labels for (only,) in models.estimator(model).predict(test, nbest=1)] == answers(
        model, test
    )


def test_overflowing_scores_are_refused(corpus, train):
    training = corpus("a 1:0.2\nb 1:-0.2\n")
    assert answers(train(training, C=20), corpus("a 1:-3e38\na 1:3e38\n")) == ["b", "a"]
    model = train(training, C=20, no_scale=True)
    with pytest.raises(DataError, match=":2: the scores overflow"):
        model.predict(corpus("a 1:1\na 1:3e38\n"))
