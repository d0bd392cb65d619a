"""A linear model that chooses among a word's candidates: its templates and hashed weights."""

from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Self

import numpy as np

from slpy._ext.features.edit_scripts import text_hashes
from slpy._ext.problems.choices import ChoiceProblem
from slpy.base.arrays import Floats, Offsets, offsets_of
from slpy.base.state import State, require, stored_array, stored_count, stored_strings
from slpy.data.column import Column
from slpy.features.attributes import ATTRIBUTES, column_and_name
from slpy.tasks.lemmatising.words import COLUMNS, Hashes, TaggedWords, mixed

_FEWEST_BITS, _MOST_BITS = 12, 24
_WEIGHTS_PER_EXAMPLE = 32


@dataclass(frozen=True, eq=False)
class Chooser:
    """Scores a candidate by the weights of the word's features, hashed with each of its parts."""

    # For each part of a candidate. A template joins attributes, as in "form:suffix2 tag".
    templates: list[list[str]]
    # Its length is a power of two.
    weights: Floats

    @classmethod
    def untrained(cls, templates: list[list[str]]) -> Self:
        return cls(templates, np.zeros(1 << _FEWEST_BITS, np.float32))

    def with_room_for(self, n_examples: int) -> Self:
        """Places are taken modulo the table's length, so copies of it score as it does."""
        size = 1 << min((n_examples * _WEIGHTS_PER_EXAMPLE).bit_length(), _MOST_BITS)
        return replace(self, weights=np.tile(self.weights, max(1, size // len(self.weights))))

    def problem(
        self, words: TaggedWords, offsets: Offsets, codes: list[Hashes], gold: Offsets | None = None
    ) -> ChoiceProblem:
        """`codes` has a hash of each candidate, for each part."""

        @cache
        def column(name: str) -> Column:
            return words[name].compact()

        @cache
        def hashes(attribute: str) -> Hashes:
            name, piece = column_and_name(attribute)
            return text_hashes(ATTRIBUTES[piece].of(column(name).strings))[column(name).ids]

        named = [(k, template) for k, part in enumerate(self.templates) for template in part]
        seeds = text_hashes([f"{k} {template}" for k, template in named])
        features = np.empty((len(words), len(named)), np.uint32)
        for k, (_, template) in enumerate(named):
            features[:, k] = reduce(mixed, map(hashes, template.split()), seeds[k : k + 1])
        parts = offsets_of(list(map(len, self.templates)))
        table = np.stack(codes, axis=1, dtype=np.uint32, casting="unsafe")
        return ChoiceProblem(len(self.weights), features, parts, offsets, table, gold)

    def state(self) -> State:
        is_used = self.weights != 0
        return {
            "templates": self.templates,
            "bits": len(self.weights).bit_length() - 1,
            "is_used": np.packbits(is_used),
            "values": self.weights[is_used],
        }

    @classmethod
    def from_state(cls, state: State, n_parts: int) -> Self:
        templates = list(map(stored_strings, state["templates"]))
        require(len(templates) == n_parts and all(templates))
        for attribute in " ".join(map(" ".join, templates)).split():
            name, piece = column_and_name(attribute)
            require(name in COLUMNS and piece in ATTRIBUTES)
        size = 1 << stored_count(state["bits"], _FEWEST_BITS, _MOST_BITS)
        is_used = np.unpackbits(stored_array(state["is_used"], np.uint8, (size // 8,))) > 0
        weights = np.zeros(size, np.float32)
        weights[is_used] = stored_array(state["values"], np.float32, (int(is_used.sum()),))
        require(np.isfinite(weights).all())
        return cls(templates, weights)
