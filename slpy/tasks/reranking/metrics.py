"""The candidates' own scores: whose is highest, and how well choices do by them."""

import numpy as np

from slpy.base.arrays import Doubles, Offsets, first_true
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import whole_numbers
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.predictions import check_aligned
from slpy.data.kinds import CHOSEN, LABEL
from slpy.reports.tables import percent, table
from slpy.tasks.metrics import Evaluation, Ratio
from slpy.tasks.reranking.options import RerankerOptions


def compare(gold: Corpus, predicted: Corpus, options: RerankerOptions) -> Evaluation:
    gold.check_not_empty("score")
    if CHOSEN not in predicted.answers:
        return score_choices(gold, _chosen_rows(gold, predicted))
    check_aligned(gold, predicted)
    return score_choices(gold, np.flatnonzero(predicted.answers[CHOSEN].matches("1".__eq__)))


def gold_scores(corpus: Corpus) -> Doubles:
    """Each candidate's own score."""
    if not corpus.vectors:
        raise DataError(f"{corpus.name}:1: expected lists of candidates, each with its features")
    column = corpus.columns[LABEL]
    scores = np.array(list(map(_number, column.strings)))[column.ids]
    if (row := first_true(~np.isfinite(scores))) is not None:
        raise DataError(f"{corpus.where(row)}: the score {quote(column.cell(row))} is not a number")
    return scores


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def first_best(scores: Doubles, lists: Offsets) -> Offsets:
    """The row of each list's highest score; of equal ones, the first."""
    highest = np.repeat(np.maximum.reduceat(scores, lists[:-1]), np.diff(lists))
    rows = np.flatnonzero(scores == highest)
    return rows[np.searchsorted(rows, lists[:-1])]


def _chosen_rows(gold: Corpus, predicted: Corpus) -> Offsets:
    """The rows that a file of indices chooses."""
    if predicted.vectors:
        raise DataError(
            f"{predicted.name}:1: these are candidates, not choices; expected one index a line,"
            " as `slpy rerank predict` writes"
        )
    column, sizes = predicted.columns[LABEL], np.diff(gold.offsets)
    shared = min(gold.n_groups, predicted.n_rows)
    places = whole_numbers(column)[:shared]
    if (k := first_true((places < 0) | (places >= sizes[:shared]))) is not None:
        raise DataError(
            f"{predicted.where(k)}: found {quote(column.cell(k))}, expected an index from 0 to"
            f" {sizes[k] - 1} for the list at {gold.where(int(gold.offsets[k]))}"
        )
    if gold.n_groups != predicted.n_rows:
        is_short = shared < gold.n_groups
        where = gold.where(int(gold.offsets[shared])) if is_short else predicted.where(shared)
        raise DataError(
            f"{where}: {gold.name} has {gold.n_groups} lists, but {predicted.name} has"
            f" {predicted.n_rows} choices"
        )
    return gold.offsets[:-1] + places


def score_choices(gold: Corpus, rows: Offsets) -> Evaluation:
    scores, ones = gold_scores(gold), np.ones(gold.n_groups)
    chosen, best = scores[rows], scores[first_best(scores, gold.offsets)]
    ratio = Ratio(chosen, ones)
    values = {
        "score": ratio.value,
        "first": Ratio(scores[gold.offsets[:-1]], ones).value,
        "oracle": Ratio(best, ones).value,
        "accuracy": float(np.mean(chosen == best)),
        "lists": gold.n_groups,
    }
    lines = [
        ("lists", gold.n_groups),
        ("mean score", f"{values['score']:.4f}"),
        ("  of the first", f"{values['first']:.4f}"),
        ("  of the oracle", f"{values['oracle']:.4f}"),
        ("best chosen, %", percent(values["accuracy"])),
    ]
    return Evaluation(values, table([], lines), {"score": ratio})
