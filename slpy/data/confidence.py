"""How the probabilities of answers are named and spelled in files, and known again there."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from slpy.base.arrays import Doubles
from slpy.data.column import Column

# By the name of an answer, [row]: the probability that the row's answer is right.
Confidences = Mapping[str, Doubles]

# A table's column, and a key in JSON.
CONFIDENCE = "confidence"
# Among confidences, [row]: that of the whole span in which the row lies.
SPAN = "span"

_STEPS = 10_000
_SPELLING = r"[01]\.[0-9]{4}"
_CELL = re.compile(_SPELLING)
_LAST_CELLS = re.compile(rf"(?:[\t ,;|]{_SPELLING}){{1,16}}$")


def as_column(probabilities: Doubles) -> Column:
    """To four decimals."""
    steps = np.rint(np.clip(probabilities, 0, 1) * _STEPS).astype(np.int32)
    is_used = np.bincount(steps, minlength=1) > 0
    strings = [f"{step / _STEPS:.4f}" for step in np.flatnonzero(is_used).tolist()]
    return Column((np.cumsum(is_used) - 1).astype(np.int32)[steps], strings)


def are_probabilities(cells: Iterable[str]) -> bool:
    """Whether the cells are all spelled as `as_column` spells them."""
    return all(map(_CELL.fullmatch, cells))


def without_last_probabilities(line: str) -> str:
    return _LAST_CELLS.sub("", line)
