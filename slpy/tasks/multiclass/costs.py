"""What each mistake costs: 1 unless it is listed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Ids, Offsets, offsets_of
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.paths import FilePath
from slpy.base.printable import quote
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.labels import label_key
from slpy.io.costs import ANY, read_costs

# Pairs of labels as `label_key` gives them.
Pairs = Mapping[tuple[str, str], float]

# Past this, float32 weights overflow.
HIGHEST_COST = 1e12
# Of pairs of labels, after * is spelled out.
_MOST_PAIRS = 2**24


@dataclass(frozen=True, eq=False)
class Costs:
    """Predicting `keys[pairs[k, 1]]` for the gold label `keys[pairs[k, 0]]` costs `values[k]`."""

    keys: list[str]
    pairs: Ids
    values: Doubles
    # Whether * stands for any label. It does unless it is a label itself.
    has_wildcard: bool = False
    # Answers that are never right, such as passing the example on to a person.
    other_answers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, listed: Pairs) -> Self:
        index: dict[str, int] = {}
        ids = [index.setdefault(key, len(index)) for key in chain.from_iterable(listed)]
        pairs = np.array(ids, np.int32).reshape(-1, 2)
        return cls(list(index), pairs, np.array(list(listed.values()), np.float64))

    @classmethod
    def given(cls, source: FilePath | Pairs, labels: Iterable[str]) -> Self:
        """The user's costs, checked against the labels of the data."""
        name = "costs" if isinstance(source, Mapping) else os.fspath(source)
        costs = cls.of(source if isinstance(source, Mapping) else read_costs(source))
        known = {label_key(label): label for label in labels}
        costs = costs.among(known)
        meant = {*known, *costs.other_answers, *[ANY] * costs.has_wildcard}
        lacking = [key for key in costs.keys if key not in meant]
        if not costs.keys:
            warn(f"{name}: no cost is listed, so every mistake costs 1")
        elif lacking == costs.keys:
            raise DataError(
                f"{name}: none of its labels, such as {quote(lacking[0])}, occur in the data,"
                f" which has labels such as {quote(next(iter(known.values())))}"
            )
        if costs.values.max(initial=0) > HIGHEST_COST:
            raise DataError(f"{name}: a cost is above the limit of {HIGHEST_COST:g}; scale them")
        for key in lacking:
            warn(f"{name}: the label {quote(key)} does not occur in the data")
        for answer in filter(costs._is_never_cheapest, costs.other_answers):
            warn(
                f"{name}: the answer {quote(answer)} does not occur in the data, and costs too much"
                " ever to be given; is it misspelled?"
            )
        return costs

    def _is_never_cheapest(self, answer: str) -> bool:
        is_its = self.pairs[:, 1] == self.keys.index(answer)
        return bool(self.values[is_its].min() >= self.values[~is_its].max(initial=1))

    def among(self, labels: Iterable[str]) -> Self:
        """An answer that no example has needs a cost for every label, so a typo is never one."""
        known, listed = set(map(label_key, labels)), self.listed()
        has_wildcard = ANY in self.keys and ANY not in known
        others = [
            key
            for key in self.keys
            if key not in known
            and key != ANY
            and ((has_wildcard and (ANY, key) in listed) or all((k, key) in listed for k in known))
        ]
        return replace(self, has_wildcard=has_wildcard, other_answers=others)

    def __len__(self) -> int:
        return len(self.values)

    def listed(self) -> Pairs:
        pairs = ((self.keys[gold], self.keys[wrong]) for gold, wrong in self.pairs.tolist())
        return dict(zip(pairs, self.values.tolist(), strict=True))

    def highest(self, labels: Sequence[str]) -> Doubles:
        """For each gold label, the cost of its dearest mistake."""
        offsets, _, costs = self.rows(labels)
        n_listed = np.diff(offsets)
        highest = (n_listed < len(labels) - 1).astype(np.float64)
        np.maximum.at(highest, np.repeat(np.arange(len(labels)), n_listed), costs)
        return highest

    def usual(self, labels: Sequence[str]) -> float:
        """The cost of a cheap mistake: the lower quartile of those that cost anything."""
        _, _, costs = self.rows(labels)
        n_unlisted = len(labels) * (len(labels) - 1) - len(costs)
        paid = np.append(costs[costs > 0], 1)
        counts = np.append(np.ones(len(paid) - 1), n_unlisted)
        order = np.argsort(paid)
        return float(paid[order][np.searchsorted(np.cumsum(counts[order]), counts.sum() / 4)])

    def rows(self, labels: Sequence[str]) -> tuple[Offsets, Ids, Doubles]:
        """For each gold label, the wrong ones that are listed with it: offsets, labels, costs."""
        spellings: dict[str, list[int]] = {}
        for k, label in enumerate(labels):
            spellings.setdefault(label_key(label), []).append(k)
        is_any = [self.has_wildcard and key == ANY for key in self.keys]
        ids = [
            np.array(range(len(labels)) if is_wild else spellings.get(key, []), np.int64)
            for key, is_wild in zip(self.keys, is_any, strict=True)
        ]
        # Where lines overlap, the first in this order counts: it names the answer, then the gold.
        lines = sorted(
            zip(self.pairs.tolist(), self.values.tolist(), strict=True),
            key=lambda line: (is_any[line[0][1]], is_any[line[0][0]]),
        )
        lines = [(pair, cost) for pair, cost in lines if pair[0] != pair[1] or is_any[pair[0]]]
        sizes = [len(ids[gold]) * len(ids[answer]) for (gold, answer), _ in lines]
        if sum(sizes) > _MOST_PAIRS:
            raise DataError(f"the costs cover over {_MOST_PAIRS:,} pairs, which is the limit")
        blocks = [(ids[g][:, None] * len(labels) + ids[a]).ravel() for (g, a), _ in lines]
        codes, first = np.unique(np.concatenate([np.empty(0, int), *blocks]), return_index=True)
        golds, answers = np.divmod(codes, max(len(labels), 1))
        costs = np.repeat(np.array([cost for _, cost in lines], np.float64), sizes)[first]
        is_mistake = golds != answers
        lengths = np.bincount(golds[is_mistake], minlength=len(labels))
        return offsets_of(lengths), answers[is_mistake].astype(np.int32), costs[is_mistake]

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        keys, values = stored_strings(state["keys"]), stored_array(state["values"], np.float64)
        pairs = stored_array(state["pairs"], np.int32, (len(values), 2))
        require(((pairs >= 0) & (pairs < len(keys))).all())
        require(((values >= 0) & (values <= HIGHEST_COST)).all())
        others = stored_strings(state["other_answers"])
        return cls(keys, pairs, values, bool(state["has_wildcard"]), others)


class Charges:
    """The cost of answers, by the positions of their labels in a list."""

    def __init__(self, costs: Costs, labels: Sequence[str]) -> None:
        offsets, others, values = costs.rows(labels)
        self._width = len(labels)
        listed = np.repeat(np.arange(self._width), np.diff(offsets)) * self._width + others
        self._codes, self._values = np.append(listed, self._width**2), np.append(values, 1)

    def __call__(self, gold: Ids, predicted: Ids) -> Doubles:
        codes = gold.astype(np.int64) * self._width + predicted
        places = np.searchsorted(self._codes, codes)
        return np.where(self._codes[places] == codes, self._values[places], gold != predicted)
