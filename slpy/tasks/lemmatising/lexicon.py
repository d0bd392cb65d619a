"""The lemmas that each word had in training, under each combination of tags."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from slpy._ext.features.edit_scripts import lowered, text_hashes
from slpy.base.arrays import Doubles, Offsets, runs_of
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import Column
from slpy.tasks.lemmatising.words import Hashes, TaggedWords, distinct, hashes_of, mixed

# A lemma with less than this share of the count of a word's commonest is taken for a slip.
_RIVAL_SHARE = 0.1
_COLUMNS = ("forms", "tags", "lemmas")


class _Counter:
    """How often each hash occurs."""

    def __init__(self, keys: Hashes) -> None:
        self.keys, self.counts = np.unique(keys, return_counts=True)

    def places(self, keys: Hashes) -> tuple[Offsets, Offsets]:
        """Each key's place among the distinct ones, and its count, which may be 0."""
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return at, np.where(self.keys[at] == keys, self.counts[at], 0)

    def __getitem__(self, keys: Hashes) -> Offsets:
        return self.places(keys)[1]


class _Keys(NamedTuple):
    """For each word, the hashes by which it is looked up."""

    exact: Hashes
    lower: Hashes
    tag: Hashes

    @classmethod
    def of(cls, forms: Column, tags: Column) -> Self:
        forms = forms.compact()
        return cls(
            _exact(forms, tags),
            text_hashes(list(map(lowered, forms.strings)))[forms.ids],
            text_hashes([cell.partition("\t")[0] for cell in tags.strings])[tags.ids],
        )

    def with_lemmas(self, lemmas: Hashes, words: Offsets) -> list[Hashes]:
        exact, lower, tag = (mixed(lemmas, keys[words]) for keys in self)
        return [exact, lower, tag, mixed(lower, tag)]


@dataclass(frozen=True, eq=False)
class LemmaLexicon:
    """An entry is a word, its tags and a lemma, with a count. There is at least one."""

    # All are [entry].
    forms: Column
    tags: Column
    lemmas: Column
    counts: Doubles

    @classmethod
    def of(cls, words: TaggedWords, lemmas: Column, weights: Doubles, old: Self | None) -> Self:
        columns = [words["form"], words["tags"], lemmas]
        if old:
            columns = [
                Column.join([getattr(old, name), new])
                for name, new in zip(_COLUMNS, columns, strict=True)
            ]
            weights = np.append(old.counts, weights)
        rows, places = distinct(*columns)
        forms, tags, lemmas = (column.take(rows).compact() for column in columns)
        return cls(forms, tags, lemmas, np.bincount(places, weights).astype(np.float64))

    def look_up(self, words: TaggedWords) -> tuple[Offsets, Offsets]:
        """Where each word's lemmas start in `rivals`, and how many it has: 0 if it is unseen."""
        _, index, starts = self._index
        rows, places = distinct(forms := words["form"], tags := words["tags"])
        at, counts = index.places(_exact(forms.take(rows), tags.take(rows)))
        return starts[at][places], counts[places]

    @property
    def rivals(self) -> Column:
        """The lemmas of one word and tags after another, commonest first."""
        return self._index[0]

    def evidence(self, words: TaggedWords, offsets: Offsets, lemmas: Hashes) -> Offsets:
        """For each word's candidate lemmas, a code for how other entries bear them out.

        The word's own entries do not count, so in training it looks as an unseen word will.
        """
        codes, by_lemma = np.zeros(len(lemmas), np.int64), self._evidence[0][lemmas]
        known = np.flatnonzero(by_lemma)
        owners = runs_of(offsets, known)
        keys = _Keys.of(words["form"], words["tags"]).with_lemmas(lemmas[known], owners)
        own, by_word, by_tag, by_both = (
            counter[key] for counter, key in zip(self._evidence[1:], keys, strict=True)
        )
        # From other words: none, one entry or more, and whether any has this tag.
        others = np.minimum(by_lemma[known] - by_word, 2) + 2 * (by_tag > by_both)
        # From this word with other capitals or tags, and whether any has this first tag.
        codes[known] = others + 5 * (by_word > own) + 5 * (by_both > own)
        return codes

    @cached_property
    def _index(self) -> tuple[Column, _Counter, Offsets]:
        keys = _exact(self.forms, self.tags)
        order = np.lexsort((-self.counts, keys))
        keys, counts = keys[order], self.counts[order]
        is_kept = counts >= _RIVAL_SHARE * counts[np.searchsorted(keys, keys)]
        index = _Counter(keys[is_kept])
        return self.lemmas.take(order[is_kept]), index, np.cumsum(index.counts) - index.counts

    @cached_property
    def _evidence(self) -> list[_Counter]:
        lemmas = hashes_of(self.lemmas)
        keys = _Keys.of(self.forms, self.tags).with_lemmas(lemmas, np.arange(len(lemmas)))
        return list(map(_Counter, [lemmas, *keys]))

    def state(self) -> State:
        return {"counts": self.counts, **{name: vars(getattr(self, name)) for name in _COLUMNS}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        counts = stored_array(state["counts"], np.float64)
        require(len(counts) and np.isfinite(counts).all() and counts.min() > 0)
        forms, tags, lemmas = (_stored_column(state[name], len(counts)) for name in _COLUMNS)
        return cls(forms, tags, lemmas, counts)


def _exact(forms: Column, tags: Column) -> Hashes:
    return mixed(hashes_of(forms), hashes_of(tags))


def _stored_column(state: State, size: int) -> Column:
    ids, strings = stored_array(state["ids"], np.int32, (size,)), stored_strings(state["strings"])
    require(ids.min() >= 0 and ids.max() < len(strings))
    return Column(ids, strings)
