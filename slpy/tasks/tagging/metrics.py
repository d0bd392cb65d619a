"""Accuracy of tags, and precision, recall and F1 of spans."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from slpy.base.arrays import Ids, Mask, Offsets, run_sums
from slpy.data.column import Column
from slpy.data.spans import SpanLabels, mark_spans
from slpy.reports.tables import percent, precision_recall_table, table
from slpy.tasks.metrics import Evaluation, Ratio, confusions, fraction, precision_recall
from slpy.tasks.tagging.columns import TAG_COLUMNS

# The features that the CoNLL 2018 shared task's UFeats counts.
_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person"  # noqa: SIM905
    " Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
_CONFUSIONS_SHOWN = 10


def score_tags(
    pairs: Mapping[str, tuple[Column, Column]], offsets: Offsets, unseen: Mask | None = None
) -> Evaluation:
    """Score each target's (gold, predicted) columns. The first target gives the headline."""
    scored = {name: _score_target(name, *pair, offsets, unseen) for name, pair in pairs.items()}
    first = next(iter(scored))
    counts = {"sentences": len(offsets) - 1, "tokens": int(offsets[-1])}
    if unseen is not None:
        counts["unseen_tokens"] = int(unseen.sum())
    values = {"target": first, **scored[first].values, **counts}
    values |= {name: scored[name].values["accuracy"] for name in scored if name in TAG_COLUMNS}
    values["targets"] = {name: scores.values for name, scores in scored.items()}
    ratios = scored[first].ratios | {
        name: scores.ratios["accuracy"] for name, scores in scored.items() if name != first
    }
    keys = [key for key in ("accuracy", "sentence_accuracy", "unseen_accuracy") if key in values]
    summary = table(
        ["target", "accuracy", "whole sentences", "unseen words"][: len(keys) + 1],
        ([name, *(percent(s.values[key]) for key in keys)] for name, s in scored.items()),
    )
    sizes = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
    sections = [summary, sizes, *(scores.text for scores in scored.values())]
    return Evaluation(values, "\n\n".join(filter(None, sections)), ratios)


def main_score(name: str, gold: Column, predicted: Column, offsets: Offsets) -> float:
    """F1 for spans, and else accuracy."""
    return _score_target(name, gold, predicted, offsets, None).main[1].value


def _score_target(
    name: str, gold: Column, predicted: Column, offsets: Offsets, unseen: Mask | None
) -> Evaluation:
    values: dict[str, Any] = {}
    if name == "feats":
        values["whole_accuracy"] = float(np.mean(predicted.ids_in(gold.strings) == gold.ids))
        gold, predicted = gold.map(_universal_features), predicted.map(_universal_features)
    gold = gold.compact()
    is_right = predicted.ids_in(gold.strings) == gold.ids
    accuracy = Ratio(run_sums(is_right, offsets), np.diff(offsets).astype(np.float64))
    values = {"accuracy": accuracy.value, **values}
    values["sentence_accuracy"] = float(np.mean(accuracy.numerators == accuracy.denominators))
    if unseen is not None and unseen.any():
        values["unseen_accuracy"] = fraction(is_right[unseen].sum(), unseen.sum())
    ratios, sections = {"accuracy": accuracy}, []
    if mark_spans(gold.strings) or (gold.strings == ["O"] and name not in TAG_COLUMNS):
        spans = _score_spans(gold, predicted, offsets)
        values, ratios, sections = values | spans.values, spans.ratios | ratios, [spans.text]
    commonest = confusions(gold, predicted)[:_CONFUSIONS_SHOWN]
    keys = ("gold", "predicted", "count")
    values["confusions"] = [dict(zip(keys, row, strict=True)) for row in commonest]
    if commonest:
        sections.append(
            table([f"gold {name}" if name in TAG_COLUMNS else "gold", *keys[1:]], commonest, 2)
        )
    return Evaluation(values, "\n\n".join(sections), ratios)


def _score_spans(gold: Column, predicted: Column, offsets: Offsets) -> Evaluation:
    both = Column.join([gold, predicted.compact()])
    labels = SpanLabels.of(both.strings)
    wanted, found = (labels.spans(ids, offsets) for ids in np.split(both.ids, 2))
    _, here, there = np.intersect1d(wanted.starts, found.starts, True, return_indices=True)
    matches = (wanted.ends[here] == found.ends[there]) & (wanted.types[here] == found.types[there])
    right = here[matches]

    def by_type(types: Ids) -> list[int]:
        return list(map(int, np.bincount(types, minlength=len(labels.type_names))))

    def by_sentence(starts: Offsets) -> Any:
        return np.diff(np.searchsorted(starts, offsets)).astype(np.float64)

    counts = map(by_type, (wanted.types[right], found.types, wanted.types))
    types = dict(zip(labels.type_names, map(precision_recall, *counts), strict=True))
    total = precision_recall(len(right), len(found.starts), len(wanted.starts))
    f1 = Ratio(
        2 * by_sentence(wanted.starts[right]),
        by_sentence(wanted.starts) + by_sentence(found.starts),
    )
    named = {name: row for name, row in types.items() if name}
    text = precision_recall_table("type", {"all spans": total, **named})
    return Evaluation({**total, "types": types}, text, {"f1": f1})


def _universal_features(cell: str) -> str:
    kept = (pair for pair in cell.split("|") if pair.partition("=")[0] in _UNIVERSAL_FEATURES)
    return "|".join(sorted(kept)) or "_"
