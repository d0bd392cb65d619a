"""Which spellings are one label."""

import re
from collections.abc import Sequence

from slpy.data.column import Column
from slpy.data.corpus import Corpus

_NUMBER = re.compile(r"[-+]?([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})([eE][-+]?[0-9]{1,2})?")


def is_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(label))


def label_key(label: str) -> str:
    """What labels are compared by: `+1`, `1` and `1.0` are one label."""
    if not _NUMBER.fullmatch(label):
        return label
    from decimal import Decimal

    number = Decimal(label)
    if number == int(number):
        return str(int(number))
    return f"{number:f}".rstrip("0")


def respelled(labels: Column, known: Sequence[str], corpus: Corpus) -> Column:
    """Among vectors, `+1` and `1.0` are one label. In text, `1.1` and `1.10` may be two."""
    if corpus.vectors is None:
        return labels
    exact, spellings = set(known), {label_key(label): label for label in known}
    return labels.map(lambda s: s if s in exact else spellings.get(label_key(s), s))
