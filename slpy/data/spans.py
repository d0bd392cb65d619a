"""Labels that mark spans (B-NP, I-NP, O): which may follow which, and the spans they denote."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from slpy._ext.decode.viterbi import FORBIDDEN
from slpy.base.arrays import Floats, Ids, Mask, Offsets

SCHEMES = ("IOB2", "IOB1", "IOBES", "BILOU")

_LABEL = re.compile(r"([BIESLUM])(?:[-_](.+))?|O", re.DOTALL)
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}
# A scheme that more of the training spans break than this is not the data's.
_STRAY_SHARE = 0.25


class Spans(NamedTuple):
    starts: Offsets
    ends: Offsets
    types: Ids


class SpanLabels(NamedTuple):
    """Each label's role (one of BIOES) and type, and last those of a sentence's edge."""

    roles: np.ndarray
    types: Ids
    type_names: list[str]

    @classmethod
    def of(cls, labels: Sequence[str]) -> Self:
        """Any label of another form is outside every span."""
        matches = [_LABEL.fullmatch(label) for label in [*labels, "O"]]
        pairs = [match.groups("") if match and match[1] else ("O", "") for match in matches]
        names = sorted({name for role, name in pairs if role != "O"})
        number = {name: k for k, name in enumerate(names)}
        types = [-1 if role == "O" else number[name] for role, name in pairs]
        roles = [_SYNONYMS.get(role, role) for role, _ in pairs]
        return cls(np.array(roles), np.array(types, np.int32), names)

    def has_role(self, roles: str) -> Mask:
        return np.isin(self.roles, list(roles))

    def continuations(self) -> Mask:
        """[previous, label]: whether the two lie in one span, as conlleval reads them."""
        same_type = self.types[:, None] == self.types
        return same_type & self.has_role("BI")[:, None] & self.has_role("IE")  # type: ignore[no-any-return]

    def allowed(self, scheme: str) -> Mask:
        """[previous, label]: what the scheme permits."""
        if scheme == "IOB1":
            return ~self.has_role("B") | (self.types[:, None] == self.types)  # type: ignore[no-any-return]
        may_close = ~self.has_role("" if scheme == "IOB2" else "BI")
        return self.continuations() | (may_close[:, None] & ~self.has_role("IE"))

    def spans(self, ids: Ids, offsets: Offsets) -> Spans:
        inside = self.types[ids] >= 0
        joined = np.append(self.continuations()[labels_before(ids, offsets, -1), ids], False)
        starts = np.flatnonzero(inside & ~joined[:-1])
        return Spans(starts, np.flatnonzero(inside & ~joined[1:]), self.types[ids[starts]])


def is_span_label(label: str) -> bool:
    return bool(_LABEL.fullmatch(label))


def mark_spans(labels: Sequence[str]) -> bool:
    """Whether the whole label set is one of spans. Bare letters could be many things."""
    if not all(map(is_span_label, labels)):
        return False
    letters = set(labels)
    return any(len(label) > 1 for label in labels) or {*"BI"} <= letters or {*"BME"} <= letters


def labels_before(ids: Ids, offsets: Offsets, at_start: int) -> Ids:
    before = np.roll(ids, 1)
    before[offsets[:-1]] = at_start
    return before


def find_scheme(
    labels: Sequence[str], ids: Ids, offsets: Offsets, likely: str | None
) -> str | None:
    """The scheme that the data breaks least, if it has one. `likely` wins a tie."""
    if not mark_spans(labels):
        return None
    letters = {label[0] for label in labels}
    names = ["BILOU"] if letters & set("LU") else ["IOBES"] if letters & set("ES") else SCHEMES[:2]
    table, before = SpanLabels.of(labels), labels_before(ids, offsets, -1)

    def strays(scheme: str) -> int:
        refused = ~table.allowed(scheme)
        return int(refused[before, ids].sum() + refused[ids[offsets[1:] - 1], -1].sum())

    best = min(names, key=lambda scheme: (strays(scheme), scheme != likely))
    return best if strays(best) <= _STRAY_SHARE * len(table.spans(ids, offsets).starts) else None


def penalties(labels: Sequence[str], scheme: str | None) -> Floats | None:
    """What keeps a Viterbi to the scheme."""
    if scheme is None:
        return None
    return np.where(SpanLabels.of(labels).allowed(scheme), 0, FORBIDDEN).astype(np.float32)
