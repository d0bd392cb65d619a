"""Which spellings are one label, and which columns hold one set of labels."""

import re
from collections.abc import Collection, Mapping, Sequence

from slpy.data.column import BLANK, Column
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


def match_labels(
    columns: Mapping[str, Column], known: Mapping[str, Collection[str]], by_name: bool
) -> dict[str, str]:
    """Which of the `known` sets of labels each column holds. No set is taken twice.

    Outside CoNLL-U a name such as `xpos` does not say what tags a column holds, but the tags do.
    """
    found = {name: name for name in columns if name in known and (by_name or name.isdigit())}
    fits = {
        (name, other): (_known_share(column, labels), name == other)
        for name, column in ({} if by_name else columns).items()
        for other, labels in known.items()
    }
    for name, other in sorted(fits, key=fits.__getitem__, reverse=True):
        if name not in found and other not in found.values():
            found[name] = other
    return {name: found[name] for name in columns if name in found}


def _known_share(column: Column, labels: Collection[str]) -> float:
    is_known = column.matches((set(labels) - {BLANK}).__contains__)
    return float(is_known.mean()) if len(is_known) else 0.0
