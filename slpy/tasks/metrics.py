"""The result of an evaluation, and the pieces that every task builds one from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from slpy.base.arrays import Doubles
from slpy.data.column import Column
from slpy.reports.tables import score_text

# The features that the CoNLL 2018 shared task's UFeats counts.
_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person"  # noqa: SIM905
    " Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
CONFUSIONS_SHOWN = 10
# The scores that are no share of a whole.
_AMOUNTS = ("mean_cost", "score")


class Ratio(NamedTuple):
    """A score as one sum over another, with a term for each group, so that it can be resampled."""

    numerators: Doubles
    denominators: Doubles

    @property
    def value(self) -> float:
        return fraction(self.numerators.sum(), self.denominators.sum())


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, Any]):
    """Scores by name, as unrounded fractions. Printed, it is the table that `evaluate` shows."""

    figures: dict[str, Any]
    text: str
    # The scores that a comparison tests. The first is the one that `tune` chooses by.
    ratios: dict[str, Ratio]
    higher_is_better: bool = True

    def __getitem__(self, name: str) -> Any:
        return self.figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)

    def __repr__(self) -> str:
        return self.text

    @property
    def main(self) -> tuple[str, Ratio]:
        return next(iter(self.ratios.items()))


def shown_score(name: str, value: float) -> str:
    return score_text(value, is_share=name not in _AMOUNTS)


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


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def universal_features(cell: str) -> str:
    """A FEATS cell as UFeats compares it."""
    kept = (pair for pair in cell.split("|") if pair.partition("=")[0] in _UNIVERSAL_FEATURES)
    return "|".join(sorted(kept)) or "_"
