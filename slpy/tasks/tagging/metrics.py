"""Accuracy of tags, and precision, recall and F1 of spans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slpy.base.arrays import Ids, Mask, Offsets, offsets_of, run_sums
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import warn
from slpy.base.wording import either, flag
from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.diagnostics.labels import SAME_SETS, are_alien, warn_of_strays
from slpy.data.diagnostics.predictions import check_aligned, warn_if_tags_copied
from slpy.data.kinds import TAG_COLUMNS, Naming
from slpy.data.labels import match_labels, respelled
from slpy.data.schema import tag_columns, with_words
from slpy.data.spans import SpanLabels, mark_spans
from slpy.data.unknown_tags import is_known, known_part, with_unknowns
from slpy.reports.tables import percent, precision_recall_table, table
from slpy.tasks.metrics import (
    CONFUSIONS_SHOWN,
    Evaluation,
    Ratio,
    confusions,
    fraction,
    precision_recall,
    universal_features,
)
from slpy.tasks.tagging.columns import choose_targets
from slpy.tasks.tagging.options import TaggerOptions

# For each gold column, its labels and the answers.
Pairs = Mapping[str, tuple[Column, Column]]


def compare(gold: Corpus, predicted: Corpus, options: TaggerOptions) -> Evaluation:
    if gold.vectors and predicted.n_groups == 1 and predicted.n_rows == gold.n_rows:
        predicted = replace(predicted, offsets=gold.offsets)  # SVM^hmm writes no blank lines
    if options.use:
        gold = with_words(gold, options.use[0])
        if predicted.naming is gold.naming and gold.word_column in predicted.columns:
            predicted = with_words(predicted, options.use[0])
    check_aligned(
        gold, predicted, gold.words, predicted.words if len(predicted.columns) > 1 else None
    )
    answers: Answers = {
        name: c for name, c in predicted.answers.items() if name not in ("lemma", "head", "deprel")
    }
    targets = choose_targets(gold, options, likely=answers)
    answers = answers or _answers_in_file(gold, predicted, targets)
    by_name = gold.naming is predicted.naming is Naming.CONLLU and all(
        name in gold.columns for name in answers
    )
    source = f"{predicted.name}: there is"
    wanted = {name: with_unknowns(gold, name, options.partial) for name in targets}
    pairs = pair_columns(gold, wanted, answers, by_name, source, bool(options.target))
    if by_name and targets[0] not in pairs:
        warn(f"{predicted.name}: column {targets[0]} is all _, so it is not scored")
    for name, pair in pairs.items():
        warn_if_tags_copied(predicted, name, gold.columns[name], pair[1])
    return score_tags(pairs, gold.offsets, strict=options.strict)


def compare_last_columns(corpus: Corpus, strict: bool | None = None) -> Evaluation:
    """conlleval's layout: the last two columns are gold and predicted."""
    corpus.check_not_empty("score")
    if corpus.naming is not Naming.NUMBERS or len(corpus.columns) < 2:
        raise DataError(
            f"{corpus.where(0)}: a single file must be in columns, the last two of them gold"
            f" and predicted; or give {either('a file of predictions, or -m', 'predictions')}"
        )
    gold, predicted = list(corpus.columns)[-2:]
    if corpus.roles.label not in (None, predicted) and gold == corpus.word_column:
        gold = corpus.roles.label or gold
    wanted, answers = {gold: corpus.columns[gold]}, {gold: corpus.columns[predicted]}
    return score_tags(
        pair_columns(corpus, wanted, answers, True, "", True), corpus.offsets, strict=strict
    )


def pair_columns(
    gold: Corpus,
    wanted: Mapping[str, Column],
    answers: Answers,
    by_name: bool,
    source: str,
    all_wanted: bool,
) -> Pairs:
    """A target with no answer is left out, unless all are wanted. `source` opens that message."""
    used = {name: column.compact().strings for name, column in answers.items()}
    names = match_labels(wanted, used, by_name)
    if missing := [name for name in wanted if name not in names and (all_wanted or not names)]:
        raise DataError(f"{source} no prediction for column {missing[0]} of {gold.name}")
    pairs = {
        name: (wanted[name], respelled(answers[other], wanted[name].strings, gold))
        for name, other in names.items()
    }
    for name, (column, found) in pairs.items():
        warn_of_strays(gold, column)
        if name != "feats" and are_alien(column, found.compact().strings):
            warn(
                f"{gold.name}: the labels of column {name} are not among those predicted;"
                f" {SAME_SETS}"
            )
    return pairs


def _answers_in_file(gold: Corpus, predicted: Corpus, targets: Sequence[str]) -> Answers:
    names = list(predicted.columns)
    if predicted.naming is not Naming.NUMBERS:
        own = [name for name in targets if name not in TAG_COLUMNS and name in predicted.columns]
        if own and not targets[0].isdigit():
            return {name: predicted.columns[name] for name in targets if name in predicted.columns}
        return {name: c for name in tag_columns(predicted) if (c := predicted.filled(name))}
    if gold.naming is not Naming.NUMBERS:
        names = [name for name in names if name != predicted.word_column] or names
    else:  # another tool may have put its answers in the gold column's place
        names = [names[-1], *targets[: len(names) == len(gold.columns)]]
    # The numbers of a file with further columns say nothing about the gold file's.
    return {f"column {name}": predicted.columns[name] for name in names}


def score_tags(
    pairs: Pairs, offsets: Offsets, unseen: Mask | None = None, strict: bool | None = None
) -> Evaluation:
    """Score each target's (gold, predicted) columns. The first target gives the headline."""
    scored = {
        name: _score_target(name, *pair, offsets, unseen, bool(strict))
        for name, pair in pairs.items()
    }
    if strict and not any("f1" in scores.figures for scores in scored.values()):
        raise UsageError(f"{flag('strict', True)} has no effect, as the labels mark no spans")
    first = next(iter(scored))
    counts = {"sentences": len(offsets) - 1, "tokens": int(offsets[-1])}
    if unseen is not None:
        counts["unseen_tokens"] = int(unseen.sum())
    values = {"target": first, **scored[first].figures, **counts}
    values |= {name: scored[name].figures["accuracy"] for name in scored if name in TAG_COLUMNS}
    values["targets"] = {name: scores.figures for name, scores in scored.items()}
    ratios = scored[first].ratios | {
        name: scores.ratios["accuracy"] for name, scores in scored.items() if name != first
    }
    keys = [key for key in ("accuracy", "sentence_accuracy", "unseen_accuracy") if key in values]
    summary = table(
        ["target", "accuracy", "whole sentences", "unseen words"][: len(keys) + 1],
        ([name, *(percent(s.figures[key]) for key in keys)] for name, s in scored.items()),
    )
    sizes = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
    sections = [summary, sizes, *(scores.text for scores in scored.values())]
    return Evaluation(values, "\n\n".join(filter(None, sections)), ratios)


def main_score(name: str, gold: Column, predicted: Column, offsets: Offsets) -> float:
    """F1 for spans, and else accuracy."""
    return _score_target(name, gold, predicted, offsets, None).main[1].value


def _score_target(
    name: str,
    gold: Column,
    predicted: Column,
    offsets: Offsets,
    unseen: Mask | None,
    strict: bool = False,
) -> Evaluation:
    """Words whose gold label is not known do not count."""
    values: dict[str, Any] = {}
    known, whole = is_known(gold), (gold, predicted)
    if not known.all():
        whole = gold.put(~known, "O"), predicted.put(~known, "O")
        gold, predicted = known_part(gold), predicted.take(known)
        unseen = None if unseen is None else unseen[known]
    starts = offsets_of(known)[offsets]
    if name == "feats":
        values["whole_accuracy"] = float(np.mean(predicted.ids_in(gold.strings) == gold.ids))
        gold, predicted = gold.map(universal_features), predicted.map(universal_features)
    gold = gold.compact()
    is_right = predicted.ids_in(gold.strings) == gold.ids
    accuracy = Ratio(run_sums(is_right, starts), np.diff(starts).astype(np.float64))
    values = {"accuracy": accuracy.value, **values}
    is_perfect = accuracy.numerators == accuracy.denominators
    values["sentence_accuracy"] = float(is_perfect[accuracy.denominators > 0].mean())
    if unseen is not None and unseen.any():
        values["unseen_accuracy"] = fraction(is_right[unseen].sum(), unseen.sum())
    ratios, sections = {"accuracy": accuracy}, []
    if mark_spans(gold.strings, gold.ids) or (gold.strings == ["O"] and name not in TAG_COLUMNS):
        spans = _score_spans(whole[0].compact(), whole[1], offsets, strict)
        values, ratios, sections = values | spans.figures, spans.ratios | ratios, [spans.text]
    commonest = confusions(gold, predicted)[:CONFUSIONS_SHOWN]
    keys = ("gold", "predicted", "count")
    values["confusions"] = [dict(zip(keys, row, strict=True)) for row in commonest]
    if commonest:
        sections.append(
            table([f"gold {name}" if name in TAG_COLUMNS else "gold", *keys[1:]], commonest, 2)
        )
    return Evaluation(values, "\n\n".join(sections), ratios)


def _score_spans(gold: Column, predicted: Column, offsets: Offsets, strict: bool) -> Evaluation:
    both = Column.join([gold, predicted.compact()])
    labels = SpanLabels.of(both.strings)
    wanted, found = (labels.spans(ids, offsets, strict) for ids in np.split(both.ids, 2))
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
