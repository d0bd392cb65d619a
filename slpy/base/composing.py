"""Unicode's NFC, in which all text is compared."""

import re
from unicodedata import category, normalize

from slpy.base import limits
from slpy.base.errors import DataError

_SYMBOLS = re.compile(r"[^\w\s]+")


def composed(text: str, where: str = "input") -> str:
    """Sorting a letter's marks takes quadratic time and cannot be interrupted, hence the limit."""
    limit = limits.COMBINING_MARKS
    if len(text) > limit and not text.isascii():
        for run in _SYMBOLS.findall(text):
            if len(run) > limit and sum(category(c)[0] == "M" for c in run) > limit:
                raise DataError(
                    f"{where}: a letter has more than the limit of {limit:,} combining marks"
                )
    return normalize("NFC", text)
