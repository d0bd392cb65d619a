"""What a table's column holds, where the user has not said."""

import re

import numpy as np

from slpy.data.column import Column, whole_numbers
from slpy.features.numbers import holds_numbers

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z]I[dD]")
_CODE_NAME = re.compile(r"(?i:(.*[ _.-])?(zip|(zip|post|postal)?code|sku))|.*[a-z]Code")
_PRIVATE_NAME = re.compile(r"(?i)(.*[ _.-])?(address|street|e-?mail|(tele)?phone|date|timestamp)")
# Leading zeros mark postal codes and the like.
_PADDED = re.compile(r"0\d+")
_CALENDAR_WORD = re.compile(
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
    r"|[ap]m|[ecmp][sd]t|gmt|utc|st|nd|rd|th|[tz]"
)
_WORD = re.compile(r"[^\W\d]+")
# A key, or a mail, web or network address.
_KEY = re.compile(r"(?=.*([\d@]|://))[!-~]+")
_STREET = re.compile(
    r"\d+\w?,? (\S+ ){1,3}(st|street|ave|avenue|rd|road|lane|ln|drive|blvd|boulevard)\b(.{0,60})",
    re.DOTALL,
)
# Fewer rows than this may differ, or count up, by chance.
_TELLING_ROWS = 10
_SAMPLED_CELLS = 200
_LONGEST_IDENTIFIER = 200


def kind_of(name: str, column: Column) -> str:
    """One of "text", "number" and "category"."""
    if not holds_numbers(column):
        return "text"
    is_named = _ID_NAME.fullmatch(name) or _CODE_NAME.fullmatch(name)
    return "category" if is_named or any(map(_PADDED.fullmatch, column.strings)) else "number"


def holds_identifiers(name: str, column: Column) -> bool:
    """Whether it tells rows apart and says nothing of new ones. Its n-grams would be noise."""
    n_rows, is_id = len(column.ids), bool(_ID_NAME.fullmatch(name))
    if len(column.strings) == n_rows and (is_id or _counts_rows(column)):
        return True
    cells = [cell for cell in column.strings if cell]
    n_filled = np.count_nonzero(column.matches(bool))
    if n_filled < _TELLING_ROWS or len(cells) < 0.8 * n_filled:
        return False
    if is_id or _PRIVATE_NAME.fullmatch(name):
        return True
    if kind_of(name, column) == "number":
        return False
    sample = cells[:: 1 + len(cells) // _SAMPLED_CELLS]
    return sum(map(_is_identifier, map(str.lower, sample))) > 0.8 * len(sample)


def _is_identifier(cell: str) -> bool:
    if len(cell) > _LONGEST_IDENTIFIER:
        return False
    is_date = any(map(str.isdigit, cell)) and all(
        map(_CALENDAR_WORD.fullmatch, _WORD.findall(cell))
    )
    return is_date or bool(_KEY.fullmatch(cell) or _STREET.fullmatch(cell))


def _counts_rows(column: Column) -> bool:
    """In a file that is sorted by label, row numbers would give the answer away."""
    numbers = whole_numbers(column)
    if len(numbers) < _TELLING_ROWS or numbers[0] < 0:
        return False
    # Rows may have been taken out, as for a fold.
    return bool((np.diff(numbers) > 0).all() and np.ptp(numbers) < 4 * len(numbers))
