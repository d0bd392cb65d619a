"""Labels that mark spans (B-NP, I-NP, O): which may follow which, and the spans they denote."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from slpy._ext.decode.viterbi import FORBIDDEN
from slpy.base.arrays import Floats, Ids, Mask, Offsets

SCHEMES = ("IOB2", "IOB1", "IOBES", "BILOU")

_PREFIXED = re.compile(r"([BIESLUM])(?:[-_:](.+))?", re.DOTALL | re.IGNORECASE | re.ASCII)
_SUFFIXED = re.compile(r"(.+)[-_]([BIESLUM])", re.DOTALL)
# `_` is what a word without a MISC attribute has.
_OUTSIDE = frozenset("Oo0_-*")
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}
# A scheme that more of the training spans break than this is not the data's.
_STRAY_SHARE = 0.25
# Up to this share of tokens without a span label are slips, and not another kind of label.
_SLIP_SHARE = 0.2


class Spans(NamedTuple):
    """[span]: the row of its first word and of its last, and its place in `type_names`."""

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
        pairs = [_parts(label) for label in [*labels, "O"]]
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

    def spans(self, ids: Ids, offsets: Offsets, strict: bool = False) -> Spans:
        """With `strict`, only those that are well formed in IOB2, or in IOBES if it is in use."""
        inside = self.types[ids] >= 0
        joined = np.append(self.continuations()[labels_before(ids, offsets, -1), ids], False)
        starts = np.flatnonzero(inside & ~joined[:-1])
        ends = np.flatnonzero(inside & ~joined[1:])
        if strict:
            is_sound = self.has_role("BS")[ids[starts]]
            if self.has_role("ES").any():
                is_sound &= self.has_role("ES")[ids[ends]]
            starts, ends = starts[is_sound], ends[is_sound]
        return Spans(starts, ends, self.types[ids[starts]])


def _parts(label: str) -> tuple[str, str]:
    """Its letter and its type, from B-X, b_x or X-B."""
    if found := _PREFIXED.fullmatch(label):
        return found[1].upper(), found[2] or ""
    found = _SUFFIXED.fullmatch(label)
    return (found[2], found[1]) if found else ("O", "")


def is_span_label(label: str) -> bool:
    return label in _OUTSIDE or _parts(label)[0] != "O"


def mark_spans(labels: Sequence[str], ids: Ids | None = None) -> bool:
    """Whether the labels are those of spans. Bare letters could be many things.

    Given each token's label in `ids`, a few of another form are slips, outside every span.
    """
    pairs = [_parts(label) for label in labels]
    letters = {letter for letter, _ in pairs}
    is_stray = np.array([not is_span_label(label) for label in labels], np.bool_)
    if is_stray.any():
        if ids is None or not letters & {*"BI"}:
            return False
        n_inside = np.array([letter != "O" for letter, _ in pairs])[ids].sum()
        if is_stray[ids].sum() > min(_SLIP_SHARE * len(ids), n_inside):
            return False
    return any(name for _, name in pairs) or {*"BI"} <= letters or {*"BME"} <= letters


def labels_before(ids: Ids, offsets: Offsets, at_start: int) -> Ids:
    before = np.roll(ids, 1)
    before[offsets[:-1]] = at_start
    return before


def find_scheme(
    labels: Sequence[str], ids: Ids, offsets: Offsets, likely: str | None
) -> str | None:
    """The scheme that the data breaks least, if it has one. `likely` wins a tie.

    A label of -1 is not known, and so breaks nothing.
    """
    is_known = ids >= 0
    if not mark_spans(labels, ids[is_known]):
        return None
    letters = {_parts(label)[0] for label in labels}
    names = ["BILOU"] if letters & set("LU") else ["IOBES"] if letters & set("ES") else SCHEMES[:2]
    table, before = SpanLabels.of(labels), labels_before(ids, offsets, -1)
    is_pair, lasts = is_known & (labels_before(ids, offsets, 0) >= 0), ids[offsets[1:] - 1]

    def strays(scheme: str) -> int:
        refused = ~table.allowed(scheme)
        return int(refused[before, ids][is_pair].sum() + refused[lasts[lasts >= 0], -1].sum())

    best = min(names, key=lambda scheme: (strays(scheme), scheme != likely))
    return best if strays(best) <= _STRAY_SHARE * len(table.spans(ids, offsets).starts) else None


def penalties(labels: Sequence[str], scheme: str | None) -> Floats | None:
    """What keeps a Viterbi to the scheme."""
    if scheme is None:
        return None
    return np.where(SpanLabels.of(labels).allowed(scheme), 0, FORBIDDEN).astype(np.float32)
