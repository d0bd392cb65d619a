"""A linear score for cases that stand at pieces of text, and how the solvers learn it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from slpy._ext.features.conjunctions import KeyIndex, conjoin
from slpy._ext.problems.lists import TERM, ListProblem
from slpy.base.arrays import Doubles, Floats, Ids, Mask, Offsets, offsets_of
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.metrics import fraction
from slpy.tasks.tokenising.pieces import ATTRIBUTES, Hashes, Pieces
from slpy.tasks.tokenising.vocabulary import Keys

_BATCH = 2**12
_FARTHEST = 8


class Cases(NamedTuple):
    """Things that could be done to a text. Of those at one piece, at most one is chosen."""

    pieces: Pieces
    # [case], its piece, in order.
    places: Offsets
    # [case, attribute], beside those of the pieces.
    own: Hashes


class GoldCases(NamedTuple):
    """Cases, with those that the treebank chose."""

    cases: Cases
    # [case]
    is_right: Mask
    # [piece]
    weights: Doubles | None = None


@dataclass(frozen=True, eq=False)
class Scorer:
    """A template such as `word@0 shape@1 rule` joins attributes of pieces and of the case."""

    templates: Sequence[str]
    own_attributes: Sequence[str]
    # [feature]
    keys: Keys
    weights: Floats

    @classmethod
    def untrained(cls, templates: str, own_attributes: Sequence[str]) -> Self:
        listed = [" ".join(template.split()) for template in templates.split(",")]
        return cls(listed, own_attributes, np.empty(0, np.uint64), np.empty(0, np.float32))

    def choose(self, cases: Cases) -> Mask:
        weights, scores = np.append(self.weights, np.float32(0)), np.zeros(len(cases.places))
        for start in range(0, len(scores), _BATCH):
            batch = slice(start, start + _BATCH)
            scores[batch] = _sums(weights, _features(self._index, self._keys(cases, batch)))
        return _chosen(cases.places, scores)

    def trained(
        self,
        trainer: Trainer,
        name: str,
        defaults: Defaults,
        gold: GoldCases,
        dev: GoldCases | None,
    ) -> Self:
        """Starting from these weights."""
        places = gold.cases.places
        if not len(places):
            return self
        found = self._keys(gold.cases)
        keys = _distinct(np.concatenate([self.keys, found.ravel()]))
        index, prior = KeyIndex(keys), np.zeros(len(keys), np.float32)
        features = _features(index, found)
        del found
        prior[index.find(self.keys)] = self.weights
        weights = trainer.solve(
            _problem(features, gold, len(keys)),
            name,
            defaults,
            prior=prior if len(self.keys) else None,
            example_weights=None if gold.weights is None else gold.weights[np.unique(places)],
            dev=self._dev(index, dev) if dev and dev.is_right.any() else None,
        )
        return replace(self, keys=keys[weights != 0], weights=weights[weights != 0])

    def state(self) -> State:
        return {"templates": list(self.templates), "keys": self.keys, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State, own_attributes: Sequence[str]) -> Self:
        keys = stored_array(state["keys"], np.uint64)
        weights = stored_array(state["weights"], np.float32, (len(keys),))
        scorer = cls(stored_strings(state["templates"]), own_attributes, keys, weights)
        require(np.isfinite(weights).all() and (abs(scorer._slots[0][:, 1]) <= _FARTHEST).all())
        return scorer

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def _slots(self) -> tuple[Ids, Offsets]:
        names = [*ATTRIBUTES, *self.own_attributes]
        parts = [[slot.partition("@") for slot in each.split()] for each in self.templates]
        slots = [(names.index(name), int(at or 0)) for each in parts for name, _, at in each]
        return np.array(slots, np.int32).reshape(-1, 2), offsets_of(list(map(len, parts)))

    def _keys(self, cases: Cases, batch: slice = slice(None)) -> Keys:
        pieces, places, own = cases
        return conjoin(pieces.attributes, pieces.passages, places[batch], own[batch], *self._slots)

    def _dev(self, index: KeyIndex, dev: GoldCases) -> Dev:
        features = _features(index, self._keys(dev.cases))

        def f1(weights: Floats) -> float:
            chosen = _chosen(dev.cases.places, _sums(np.append(weights, np.float32(0)), features))
            return fraction(2 * (chosen & dev.is_right).sum(), chosen.sum() + dev.is_right.sum())

        return Dev(f1)


def _distinct(keys: Keys) -> Keys:
    keys.sort()
    return keys.compress(np.append(True, keys[1:] != keys[:-1]))


def _features(index: KeyIndex, keys: Keys) -> Ids:
    return index.find(keys.ravel()).reshape(keys.shape)


def _sums(weights: Floats, features: Ids) -> Doubles:
    """The last weight is 0, for the features that are unknown."""
    return np.asarray(weights.take(features).sum(axis=1, dtype=np.float64))


def _chosen(places: Offsets, scores: Doubles) -> Mask:
    """At each place the best case, if it beats doing nothing, which scores 0."""
    good = np.flatnonzero(scores > 0)
    good = good[np.lexsort((-scores[good], places[good]))]
    is_chosen = np.zeros(len(places), np.bool_)
    is_chosen[good[np.diff(places[good], prepend=-1) != 0]] = True
    return is_chosen


def _problem(features: Ids, gold: GoldCases, n_weights: int) -> ListProblem:
    """A list for each place: doing nothing, which has no features, and then its cases."""
    places, is_right = gold.cases.places, gold.is_right
    is_first = np.diff(places, prepend=-1) != 0
    owners = np.cumsum(is_first) - 1
    rows = np.arange(len(places)) + owners + 1
    lists = np.append(rows[is_first] - 1, rows[-1] + 1)
    cases = np.full(lists[-1], -1)
    cases[rows] = np.arange(len(places))
    right = lists[:-1].copy()
    right[owners[is_right]] = rows[is_right]
    is_wrong = np.ones(lists[-1], np.bool_)
    is_wrong[right] = False
    # [row, 2]: a wrong row's d adds the right case's features, and takes away its own.
    sides = np.column_stack([np.repeat(cases[right], np.diff(lists)), cases])
    is_used = (sides >= 0) & is_wrong[:, None]
    terms = np.empty((is_used.sum(), features.shape[1]), TERM)
    terms["index"] = features[sides[is_used]]
    terms["value"] = 1 - 2 * is_used.nonzero()[1][:, None]
    starts = offsets_of(is_used.sum(axis=1) * features.shape[1])
    losses = is_wrong.astype(np.float64)
    return ListProblem(n_weights, lists, right, losses, starts, terms.ravel())
