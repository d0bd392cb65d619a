"""Keeps a spreadsheet from running a label as a formula."""

import re

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Apostrophes
# that the label has already are matched too, so that taking one away always gives the label back.
_FORMULA = re.compile(r"'*\s*[-+=@]")
_NUMBER_OR_SIGN = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")


def as_text_cell(label: str) -> str:
    is_formula = _FORMULA.match(label) and not _NUMBER_OR_SIGN.fullmatch(label)
    return "'" + label if is_formula else label


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell
