"""Cost files: `gold predicted cost` lines and `#` comments."""

import math
import os
import re

from slpy.base.errors import DataError
from slpy.base.paths import FilePath
from slpy.base.printable import quote
from slpy.base.wording import counted
from slpy.data.labels import label_key
from slpy.io.lines import split_line
from slpy.io.source import read_lines

# In place of a label: any.
ANY = "*"

_TRAILING_COMMENT = re.compile(r"(?<=[0-9.])[ \t]+#.*")


def read_costs(path: FilePath) -> dict[tuple[str, str], float]:
    """The cost of each listed (gold, predicted) pair, with labels as `label_key` gives them."""
    costs: dict[tuple[str, str], float] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        where = f"{os.fspath(path)}:{number}"
        gold, predicted, cost = _parse_line(line, where)
        pair = label_key(gold), label_key(predicted)
        if cost and pair[0] == pair[1] != ANY:
            raise DataError(f"{where}: a cost on the correct label {quote(gold)}; it must be 0")
        if costs.setdefault(pair, cost) != cost:
            raise DataError(
                f"{where}: two costs for the pair {quote(gold)}, {quote(predicted)}: "
                f"{costs[pair]:g} and {cost:g}"
            )
    return costs


def _parse_line(line: str, where: str) -> tuple[str, str, float]:
    cells = split_line(line)
    if len(cells) != 3 or "#" in cells[2]:
        cells = split_line(_TRAILING_COMMENT.sub("", line))
    if len(cells) != 3:
        raise DataError(
            f"{where}: found {counted(len(cells), 'column')}, expected 3 (gold, predicted, cost); "
            "separate them with tabs if labels hold spaces"
        )
    try:
        cost = float(cells[2])
    except ValueError:
        cost = math.nan
    if not math.isfinite(cost):
        advice = "write a decimal point, not a comma" if "," in cells[2] else "# starts a comment"
        raise DataError(f"{where}: the cost {quote(cells[2])} is not a finite number; {advice}")
    if cost < 0:
        raise DataError(f"{where}: the cost {cells[2]} is negative; costs must be 0 or more")
    return cells[0], cells[1], cost
