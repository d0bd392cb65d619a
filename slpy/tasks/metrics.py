"""The result of an evaluation, and the pieces that every task builds one from."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from slpy.base.arrays import Doubles
from slpy.base.errors import DataError
from slpy.data.column import Column
from slpy.data.corpus import Corpus


class Ratio(NamedTuple):
    """A score as one sum over another, with a term for each group, so that it can be resampled."""

    numerators: Doubles
    denominators: Doubles

    @property
    def value(self) -> float:
        return fraction(self.numerators.sum(), self.denominators.sum())


@dataclass(frozen=True)
class Evaluation:
    # What --json prints, and what is printed without it.
    values: dict[str, Any]
    text: str
    # The scores that --compare tests. The first is the one that `tune` chooses by.
    ratios: dict[str, Ratio]
    higher_is_better: bool = True

    @property
    def main(self) -> tuple[str, Ratio]:
        return next(iter(self.ratios.items()))


def fraction(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def precision_recall(correct: float, predicted: float, gold: float) -> dict[str, float]:
    return {
        "precision": fraction(correct, predicted),
        "recall": fraction(correct, gold),
        "f1": fraction(2 * correct, predicted + gold),
        "support": int(gold),
    }


def confusions(gold: Column, predicted: Column) -> list[tuple[str, str, int]]:
    """Each (gold, predicted, count) of unequal labels, commonest first."""
    wrong = predicted.ids_in(gold.strings) != gold.ids
    width = len(predicted.strings)
    pairs, counts = np.unique(
        gold.ids[wrong].astype(np.int64) * width + predicted.ids[wrong], return_counts=True
    )
    found = [
        (gold.strings[pair // width], predicted.strings[pair % width], count)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)
    ]
    return sorted(found, key=lambda row: (-row[2], row[0], row[1]))


def check_aligned(
    gold: Corpus, predicted: Corpus, words: tuple[Column, Column] | None, unit: str = "sentence"
) -> None:
    """Name the first place where two files differ in their words or in where groups end."""
    gold.check_not_empty("score")
    shared = min(gold.n_groups, predicted.n_groups) + 1
    uneven = np.flatnonzero(gold.offsets[:shared] != predicted.offsets[:shared])
    last = int(uneven[0]) if len(uneven) else shared - 1
    rows = min(gold.offsets[last], predicted.offsets[last])
    if words:
        ours, theirs = words
        for row in np.flatnonzero(theirs.ids_in(ours.strings)[:rows] != ours.ids[:rows])[:1]:
            raise DataError(
                f"{predicted.where(row)}: found {theirs.cell(row)!r} where {gold.where(row)}"
                f" has {ours.cell(row)!r}; the files must hold the same text"
            )
    if len(uneven):
        start = int(gold.offsets[last - 1])
        raise DataError(
            f"{predicted.where(start)}: this {unit} has {predicted.offsets[last] - start} tokens,"
            f" but the one at {gold.where(start)} has {gold.offsets[last] - start}"
        )
    if gold.n_groups != predicted.n_groups:
        shorter, longer = sorted((gold, predicted), key=lambda corpus: corpus.n_groups)
        raise DataError(
            f"{longer.where(rows)}: {shorter.name} ends before this {unit};"
            f" it has {shorter.n_groups} and this file has {longer.n_groups}"
        )
