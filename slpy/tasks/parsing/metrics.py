"""Attachment scores, under each of the usual conventions on punctuation."""

from collections.abc import Callable
from unicodedata import category

import numpy as np

from slpy.base.arrays import Ids, Mask, Offsets, run_sums
from slpy.base.errors import DataError, UsageError, warn
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.reports.tables import percent, precision_recall_table, table
from slpy.tasks.metrics import Evaluation, Ratio, precision_recall
from slpy.tasks.parsing.columns import filled_column

# The gold columns that a convention looks at, of which the first filled one counts, and its test.
_PUNCTUATION: dict[str, tuple[tuple[str, ...], Callable[[str], bool]]] = {
    "keep": ((), bool),
    "conllx": (("form",), lambda word: all(category(letter)[0] == "P" for letter in word)),
    "ptb": (("xpos", "upos"), {"``", "''", ",", ".", ":"}.__contains__),
    "upos": (("upos",), "PUNCT".__eq__),
}
# So few may all be wrong by chance.
_FEW_RELATIONS = 4
_NAMES = {"uas": "UAS", "las": "LAS", "uem": "exact trees", "lem": "exact labelled trees"}


def scored_words(gold: Corpus, punct: str) -> Mask:
    if punct not in _PUNCTUATION:
        raise UsageError(f"punct must be one of {', '.join(_PUNCTUATION)}, not {punct!r}")
    names, is_punctuation = _PUNCTUATION[punct]
    column = next(filter(None, (filled_column(gold, name) for name in names)), None)
    scored = ~column.matches(is_punctuation) if column else np.ones(gold.n_rows, np.bool_)
    if names and scored.all():
        warn(f"{gold.name}: --punct {punct} matches no token, so punctuation is scored too")
    if not scored.any():
        raise DataError(f"{gold.name}: --punct {punct} leaves no token to score")
    return scored


def attachment_scores(
    gold: Corpus, scored: Mask, has_head: Mask, relations: Column | None, subtypes: bool
) -> Evaluation:
    """`has_head` marks the words whose predicted head is right. Without gold relations, no LAS."""
    uas, uem = _ratios(has_head, scored, gold.offsets)
    ratios, by_relation = {"uas": uas, "uem": uem}, {}
    if expected := filled_column(gold, "deprel"):
        found = relations or Column(np.zeros(gold.n_rows, np.int32), [BLANK])
        if not subtypes:
            expected, found = expected.map(_without_subtype), found.map(_without_subtype)
        if not found.is_filled():
            warn(f"{gold.name}: no relations were predicted, so only UAS means anything")
        elif are_alien(expected, found.compact().strings):
            warn(
                f"{gold.name}: its relations are not among those predicted; are the sets the same?"
            )
        is_right = has_head & (found.ids_in(expected.strings) == expected.ids)
        las, lem = _ratios(is_right, scored, gold.offsets)
        ratios = {"las": las, "uas": uas, "lem": lem, "uem": uem}
        by_relation = _by_relation(expected.take(scored), found.take(scored), is_right[scored])
    elif subtypes:
        warn(f"{gold.name}: there are no relations, so --subtypes has no effect")
    values = {name: ratios[name].value if name in ratios else None for name in _NAMES}
    counts = {"words": int(scored.sum()), "sentences": gold.n_groups}
    shown = [(_NAMES[name], percent(value)) for name, value in values.items() if value is not None]
    text = table([], [*shown, *counts.items()])
    if by_relation:
        text += "\n\n" + precision_recall_table("relation", by_relation)
    tested: dict[str, Ratio] = {name: ratios[name] for name in ("las", "uas") if name in ratios}
    return Evaluation({**values, **counts, "relations": by_relation}, text, tested)


def are_alien(relations: Column, known: list[str]) -> bool:
    """Two sets of relations may share a few names, such as `root` and `punct`."""
    used = relations.compact().strings
    return len(used) > _FEW_RELATIONS and len({*used} & {*known}) < len(used) / 4


def _without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def _ratios(is_right: Mask, scored: Mask, offsets: Offsets) -> tuple[Ratio, Ratio]:
    """The share of words that are right, and that of sentences."""
    right, total = run_sums(is_right & scored, offsets), run_sums(scored, offsets)
    return Ratio(right, total), Ratio((right == total).astype(np.float64), np.ones(len(total)))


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
