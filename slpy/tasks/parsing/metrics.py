"""Attachment scores, under each of the usual conventions on punctuation."""

from collections.abc import Callable
from unicodedata import category

import numpy as np

from slpy.base.arrays import Ids, Mask, Offsets, first_true, run_sums
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.printable import quote
from slpy.base.wording import either, flag
from slpy.data.checks import checked_heads
from slpy.data.column import BLANK, Column, whole_numbers
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.labels import are_alien_relations
from slpy.data.diagnostics.predictions import check_aligned, warn_if_trees_copied
from slpy.reports.tables import percent, precision_recall_table, table
from slpy.tasks.metrics import Evaluation, Ratio, precision_recall, without_subtype
from slpy.tasks.parsing.options import ParserOptions

# The gold columns that a convention looks at, of which the first filled one counts, and its test.
_PUNCTUATION: dict[str, tuple[tuple[str, ...], Callable[[str], bool]]] = {
    "keep": ((), bool),
    "conllx": (("form",), lambda word: all(category(letter)[0] == "P" for letter in word)),
    "ptb": (("xpos", "upos"), {"``", "''", ",", ".", ":"}.__contains__),
    "upos": (("upos",), "PUNCT".__eq__),
}
_NAMES = {"uas": "UAS", "las": "LAS", "uem": "exact trees", "lem": "exact labelled trees"}


def compare(gold: Corpus, predicted: Corpus, options: ParserOptions) -> Evaluation:
    check_aligned(gold, predicted, gold.words, predicted.words)
    expected, found = checked_heads(gold, partial=True), _predicted_heads(predicted)
    warn_if_trees_copied(gold, predicted)
    is_unlabelled = "head" in predicted.answers and "deprel" not in predicted.answers
    relations = None if is_unlabelled else predicted.columns.get("deprel")
    return attachment_scores(gold, expected, found, relations, options)


def _predicted_heads(corpus: Corpus) -> Ids:
    """Another parser's heads need not form trees."""
    if (column := corpus.filled("head")) is None:
        remedy = either("run `slpy dep predict`", "annotate it with a Parser")
        raise DataError(f"{corpus.where(0)}: there are no heads; {remedy} first")
    heads, lengths = whole_numbers(column), np.diff(corpus.offsets)
    if (row := first_true((heads < 0) | (heads > np.repeat(lengths, lengths)))) is not None:
        raise DataError(f"{corpus.where(row)}: the head {quote(column.cell(row))} is out of range")
    return heads.astype(np.int32)


def _scored_words(gold: Corpus, punct: str) -> Mask:
    names, is_punctuation = _PUNCTUATION[punct]
    column = next(filter(None, (gold.filled(name) for name in names)), None)
    scored = ~column.matches(is_punctuation) if column else np.ones(gold.n_rows, np.bool_)
    if names and scored.all():
        warn(f"{gold.name}: {flag('punct', punct)} matches no token, so punctuation is scored too")
    if not scored.any():
        raise DataError(f"{gold.name}: {flag('punct', punct)} leaves no token to score")
    return scored


def attachment_scores(
    gold: Corpus, gold_heads: Ids, heads: Ids, relations: Column | None, options: ParserOptions
) -> Evaluation:
    """Only what is annotated counts: UAS needs a gold head, and LAS a gold relation too."""
    scored, subtypes = _scored_words(gold, options.punct or "keep"), options.subtypes
    has_head, is_known = heads == gold_heads, gold_heads >= 0
    uas, uem = _ratios(has_head, scored, is_known, gold.offsets)
    counts = {"words": int((scored & is_known).sum()), "sentences": int(uem.denominators.sum())}
    if not counts["words"]:
        raise DataError(f"{gold.name}: no word that is scored has a head")
    ratios, by_relation = {"uas": uas, "uem": uem}, {}
    if (expected := gold.filled("deprel")) and (
        is_known := is_known & expected.matches(BLANK.__ne__)
    ).any():
        found = relations or Column.repeat(BLANK, gold.n_rows)
        if not subtypes:
            expected, found = expected.map(without_subtype), found.map(without_subtype)
        if not found.is_filled():
            warn(f"{gold.name}: no relations were predicted, so only UAS means anything")
        elif are_alien_relations(expected.take(is_known), found.compact().strings):
            warn(
                f"{gold.name}: its relations are not among those predicted; are the sets the same?"
            )
        is_right = has_head & (found.ids_in(expected.strings) == expected.ids)
        las, lem = _ratios(is_right, scored, is_known, gold.offsets)
        scored &= is_known
        ratios = {"las": las, "uas": uas, "lem": lem, "uem": uem}
        by_relation = _by_relation(expected.take(scored), found.take(scored), is_right[scored])
    elif subtypes:
        warn(f"{gold.name}: there are no relations, so {flag('subtypes', True)} has no effect")
    values = {name: ratios[name].value if name in ratios else None for name in _NAMES}
    shown = [(_NAMES[name], percent(value)) for name, value in values.items() if value is not None]
    text = table([], [*shown, *counts.items()])
    if by_relation:
        text += "\n\n" + precision_recall_table("relation", by_relation)
    tested: dict[str, Ratio] = {name: ratios[name] for name in ("las", "uas") if name in ratios}
    return Evaluation({**values, **counts, "relations": by_relation}, text, tested)


def _ratios(is_right: Mask, scored: Mask, is_known: Mask, offsets: Offsets) -> tuple[Ratio, Ratio]:
    """The share of words that are right, and that of the sentences with any annotation."""
    scored, counts = scored & is_known, (run_sums(is_known, offsets) > 0).astype(np.float64)
    right, total = run_sums(is_right & scored, offsets), run_sums(scored, offsets)
    return Ratio(right, total), Ratio((right == total) * counts, counts)


def _by_relation(expected: Column, found: Column, is_right: Mask) -> dict[str, dict[str, float]]:
    right, predicted, gold = (
        _counts(column.ids, column.strings) for column in (expected.take(is_right), found, expected)
    )
    names = sorted(gold.keys() | predicted.keys(), key=lambda name: (-gold.get(name, 0), name))
    return {
        name: precision_recall(right.get(name, 0), predicted.get(name, 0), gold.get(name, 0))
        for name in names
    }


def _counts(ids: Ids, strings: list[str]) -> dict[str, int]:
    return {strings[k]: count for k, count in enumerate(np.bincount(ids).tolist()) if count}
