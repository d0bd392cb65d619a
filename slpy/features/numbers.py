"""A table's column of numbers as a standardised value, and a feature for its absence."""

import math
import re
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, first_true
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.base.state import State, require
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.weights import Items

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# With a decimal comma, grouped digits or a unit, as spreadsheets show numbers.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(]?[$€£¥]?\s?-?\d+([.,\s'\u2019]\d{3})*([.,]\d+)?\s?[%$€£]?\)?"
)
_MISSING = frozenset({"", "?", "-", "_", "na", "<na>", "n/a", "#n/a", "nan", "null", "none"})
_LARGEST = 1e30
_NAMES = ("<number>", "<missing>")


def holds_numbers(column: Column) -> bool:
    """Whether nearly all filled cells look like numbers, so that any others are slips."""
    filled = ~column.matches(lambda cell: len(cell) < 5 and cell.lower() in _MISSING)
    numbers = column.matches(_looks_like_number)
    return bool(numbers.sum() > 0.9 * filled.sum())


@dataclass(frozen=True)
class NumberFeatures:
    """A column's value in standard deviations from its mean, held to the range seen in training.

    Training says nothing of values beyond that range, and one of them could outvote every other
    column. With a spread of 0, the value tells nothing yet.
    """

    kind = "number"

    mean: float = 0.0
    spread: float = 0.0
    # In deviations: the range, and where the scale starts to level off, to end one further out.
    lowest: float = 0.0
    highest: float = 0.0
    linear_within: float = 2.0
    # Unless marked, a missing value is the mean.
    marks_missing: bool = True

    def __len__(self) -> int:
        return 1 + self.marks_missing

    def items(self, corpus: Corpus, column: str) -> Items:
        return self._items(_numbers(corpus, column))

    def extended(self, corpus: Corpus, column: str) -> tuple[Self, Items]:
        numbers = _numbers(corpus, column)
        filled = numbers[~np.isnan(numbers)]
        grown = self
        if not self.spread and len(filled) and np.ptp(filled):
            grown = replace(self, mean=float(filled.mean()), spread=float(filled.std()))
        deviations = grown._deviations(filled)
        grown = replace(
            grown,
            lowest=float(deviations.min(initial=self.lowest)),
            highest=float(deviations.max(initial=self.highest)),
        )
        return grown, grown._items(numbers)

    def name(self, feature: int) -> str:
        return _NAMES[feature]

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        names = "mean", "spread", "lowest", "highest", "linear_within"
        mean, spread, lowest, highest, linear_within = (float(state[name]) for name in names)
        require(math.isfinite(mean) and 0 <= spread < math.inf and 0 < linear_within <= _LARGEST)
        require(-_LARGEST <= lowest <= highest <= _LARGEST)
        return cls(mean, spread, lowest, highest, linear_within, state["marks_missing"] is True)

    def _deviations(self, numbers: Doubles) -> Doubles:
        return ((numbers - self.mean) / (self.spread or math.inf)).clip(-_LARGEST, _LARGEST)

    def _items(self, numbers: Doubles) -> Items:
        deviations = self._deviations(numbers).clip(self.lowest, self.highest)
        values = deviations.clip(-self.linear_within, self.linear_within)
        # In a skewed column, the range itself may end dozens of deviations out.
        excess = deviations - values
        values += excess / (1 + np.abs(excess))
        is_missing = np.isnan(numbers)
        values[is_missing] = self.marks_missing
        features = (is_missing & self.marks_missing).astype(np.int32)
        return Items(np.arange(len(numbers) + 1), features, values.astype(np.float32))


def _looks_like_number(cell: str) -> bool:
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell) or _DRESSED_NUMBER.fullmatch(cell))


def _numbers(corpus: Corpus, name: str) -> Doubles:
    """Each cell's value, or NaN where it is missing."""
    column = corpus.columns[name]
    values = np.array([_value(cell) for cell in column.strings], np.float64)[column.ids]
    if (row := first_true(np.abs(values) > _LARGEST)) is not None:
        raise DataError(
            f"{corpus.where(row)}: found {quote(column.cell(row))} in the column of numbers"
            f" {quote(name)}; write a plain number such as 1234.5, with a decimal point and no"
            f" comma, space or unit, or train with {flag('categories')} if these are codes, or"
            f" with a {flag('use')} that leaves the column out"
        )
    return values


def _value(cell: str) -> float:
    if len(cell) < 40 and _NUMBER.fullmatch(cell):
        return float(cell)
    return math.nan if cell.lower() in _MISSING else math.inf
