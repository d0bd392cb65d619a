"""Accuracy, mean cost, scores by class, and the costliest confusions."""

import re
from statistics import fmean
from typing import Any

import numpy as np

from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.labels import warn_of_unknown_classes
from slpy.data.diagnostics.predictions import check_aligned
from slpy.data.kinds import LABEL, PREDICTED, Naming
from slpy.data.labels import label_key, respelled
from slpy.data.schema import no_such_column
from slpy.io.formats.fasttext import PREFIX
from slpy.io.formats.formulas import from_text_cell
from slpy.reports.tables import percent, precision_recall_table, table
from slpy.tasks.metrics import CONFUSIONS_SHOWN, Evaluation, Ratio, confusions, precision_recall
from slpy.tasks.multiclass.columns import choose_target, gold_labels, labelled_rows
from slpy.tasks.multiclass.costs import Charges, Costs
from slpy.tasks.multiclass.labels import label_order
from slpy.tasks.multiclass.options import ClassifierOptions


def score_labels(gold: Column, predicted: Column, costs: Costs) -> Evaluation:
    labels = sorted({*gold.compact().strings, *predicted.compact().strings}, key=label_order)
    gold_ids, predicted_ids = gold.ids_in(labels), predicted.ids_in(labels)
    charges = Charges(costs, labels)
    is_right, paid = gold_ids == predicted_ids, charges(gold_ids, predicted_ids)
    ones = np.ones(len(paid))
    accuracy, mean_cost = Ratio(is_right.astype(np.float64), ones), Ratio(paid, ones)
    tallies = (gold_ids[is_right], predicted_ids, gold_ids)
    counts = zip(*(np.bincount(ids, minlength=len(labels)) for ids in tallies), strict=True)
    classes = {label: precision_recall(*row) for label, row in zip(labels, counts, strict=True)}
    classes = {
        label: row
        for label, row in classes.items()
        if row["support"] or label_key(label) not in costs.other_answers
    }
    values = {
        "accuracy": accuracy.value,
        "macro_f1": fmean(row["f1"] for row in classes.values()),
        "mean_cost": mean_cost.value,
        "mean_cost_error": float(paid.std() / np.sqrt(max(len(paid) - 1, 1))),
        "examples": len(paid),
        "classes": classes,
        "confusions": _costliest(gold, predicted, labels, charges),
    }
    if len(costs):
        return Evaluation(
            values, _text(values), {"mean_cost": mean_cost, "accuracy": accuracy}, False
        )
    return Evaluation(values, _text(values), {"accuracy": accuracy})


def compare(gold: Corpus, predicted: Corpus, options: ClassifierOptions) -> Evaluation:
    target = choose_target(gold, options.target)
    check_aligned(gold, predicted)
    if options.partial:
        rows = labelled_rows(gold, target)
        gold, predicted = gold.take(rows), predicted.take(rows)
    labels = gold_labels(gold, target)
    for name in gold.columns:
        if name in predicted.columns and name not in (target, LABEL, PREDICTED):
            check_aligned(gold, predicted, gold.columns[name], predicted.columns[name])
    if predicted.naming is Naming.HEADER and PREDICTED not in predicted.columns:
        predicted = predicted.with_columns({PREDICTED: _last_column(gold, predicted)})
    answers = gold_labels(predicted, PREDICTED)
    if list(predicted.columns) == [LABEL] and not predicted.vectors:  # a line for each answer
        known = set(labels.strings)
        _check_echoed_texts(gold, predicted)
        answers = answers.map(lambda line: line if line in known else _leading_label(line, gold))
    answers = respelled(answers, labels.strings, gold)
    if set(answers.strings).isdisjoint(labels.strings):
        warn_of_unknown_classes(predicted, labels, answers.strings)
    costs = Costs.of({})
    if options.costs is not None:
        costs = Costs.given(options.costs, labels.strings + answers.strings).among(labels.strings)
    return score_labels(labels, answers, costs)


def _last_column(gold: Corpus, predicted: Corpus) -> Column:
    """The answers in a table with no header."""
    last = str(len(gold.columns) + 1)
    if list(predicted.columns) != [*gold.columns, last]:
        raise no_such_column(predicted, PREDICTED, "which a classifier adds")
    return predicted.columns[last].map(from_text_cell)


def _leading_label(line: str, gold: Corpus) -> str:
    """Other tools go on after the label, with its score or the example."""
    if gold.vectors or line.startswith(PREFIX):
        return re.split("[ \t]", line, maxsplit=1)[0].removeprefix(PREFIX)
    return line.partition("\t")[0].rstrip(" ")


def _check_echoed_texts(gold: Corpus, predicted: Corpus) -> None:
    """Answers that come with their texts show whether they are in the gold file's order."""
    if gold.naming is Naming.LOOSE and "text" in gold.columns:
        texts = gold.columns["text"]
        echoed = predicted.columns[LABEL].map(lambda line: line.partition("\t")[2].strip(" "))
        found = echoed.ids_in(texts.strings)
        if np.mean(found >= 0) > 0.5:
            # The rest may be quoted otherwise, or have a score after them.
            echoed = Column(np.where(found >= 0, found, texts.ids), texts.strings)
            check_aligned(gold, predicted, texts, echoed)


def _costliest(
    gold: Column, predicted: Column, labels: list[str], charges: Charges
) -> list[dict[str, Any]]:
    found = confusions(gold, predicted)
    golds = Column.verbatim(right for right, _, _ in found).ids_in(labels)
    answers = Column.verbatim(wrong for _, wrong, _ in found).ids_in(labels)
    rows: list[dict[str, Any]] = [
        {"gold": right, "predicted": wrong, "count": count, "cost": count * cost}
        for (right, wrong, count), cost in zip(found, charges(golds, answers).tolist(), strict=True)
    ]
    return sorted(rows, key=lambda row: -row["cost"])[:CONFUSIONS_SHOWN]


def _text(values: dict[str, Any]) -> str:
    summary = [
        ("examples", values["examples"]),
        ("accuracy", percent(values["accuracy"])),
        ("macro F1", percent(values["macro_f1"])),
        ("mean cost", f"{values['mean_cost']:.4f}"),
        ("  standard error", f"{values['mean_cost_error']:.4f}"),
    ]
    parts = [table([], summary), precision_recall_table("class", values["classes"])]
    if rows := values["confusions"]:
        cells = ([row["gold"], row["predicted"], row["count"], f"{row['cost']:g}"] for row in rows)
        parts.append(table(["gold", "predicted", "count", "cost"], cells, n_names=2))
    return "\n\n".join(parts)
