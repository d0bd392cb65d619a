"""Which spellings are one label."""

import re

_NUMBER = re.compile(r"[-+]?([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})([eE][-+]?[0-9]{1,2})?")


def label_key(label: str) -> str:
    """What labels are compared by: `+1`, `1` and `1.0` are one label."""
    if not _NUMBER.fullmatch(label):
        return label
    from decimal import Decimal

    number = Decimal(label)
    if number == int(number):
        return str(int(number))
    return f"{number:f}".rstrip("0")
