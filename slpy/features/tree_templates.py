"""Feature templates as a model stores them, and the table of weights into which they hash.

A template joins attributes of a head `h`, a dependent `d` and a third word `x`, or of words near
them: "h.upos d.form:lower d+1.upos". Its family says which parts of a tree it is applied to.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slpy._ext.features.tree_templates import MAX_CLASSES, MAX_OFFSET, TemplateHasher
from slpy.base.arrays import Floats, offsets_of, zero_weights
from slpy.base.state import State, require, stored_array, stored_count, stored_strings
from slpy.features.attributes import Words, is_attribute

_ROLES = "hdx"
_FACTOR = re.compile(rf"([{_ROLES}])([-+][1-{MAX_OFFSET}])?\.(\S+)")
_MOST_FACTORS = 4096
# A hash has 24 bits, and a feature's small codes must stay inside the table.
_TABLE_BITS = 10, 24
# No sum of weights below this can overflow, and the decoders count on finite scores.
LARGEST_WEIGHT = 1e25


@dataclass(frozen=True)
class Templates:
    """The templates of one stage of the parser, and the size of the table that they hash into."""

    # In the order of the compiled module that applies them.
    families: Mapping[str, list[str]]
    table_bits: int
    # The words between a head and its dependent are known by their place among these values of
    # one attribute; the rest share a last class.
    class_attribute: str
    classes: list[str]

    def __len__(self) -> int:
        return sum(map(len, self.families.values()))

    @property
    def table_size(self) -> int:
        return 1 << self.table_bits

    def bind(self, words: Words, votes: Floats | None = None) -> TemplateHasher:
        factors, attributes = self._factors()
        places = words.values(self.class_attribute).ids_in(self.classes)
        return TemplateHasher(
            np.stack([words.hashes(attribute) for attribute in attributes], axis=1),
            np.where(places < 0, len(self.classes), places).astype(np.uint8),
            words.corpus.offsets,
            factors,
            offsets_of(list(map(len, self.families.values()))).astype(np.int32),
            self.table_size,
            votes,
        )

    def _factors(self) -> tuple[list[tuple[int, int, int, int]], list[str]]:
        """Rows of (template, role, offset, attribute), and the attributes that they number."""
        attributes = {self.class_attribute: 0}
        factors = []
        templates = (template for family in self.families.values() for template in family)
        for number, template in enumerate(templates):
            for factor in template.split():
                if not (match := _FACTOR.fullmatch(factor)):
                    raise ValueError(f"{factor!r} is not part of a template")
                role, offset, attribute = match.groups("0")
                place = attributes.setdefault(attribute, len(attributes))
                factors.append((number, _ROLES.index(role), int(offset), place))
        return factors, list(attributes)

    def state(self) -> State:
        return {**vars(self), "families": dict(self.families)}

    @classmethod
    def from_state(cls, state: State, families: Sequence[str], use: tuple[str, ...]) -> Self:
        templates = cls(
            {name: stored_strings(state["families"][name]) for name in families},
            stored_count(state["table_bits"], *_TABLE_BITS),
            state["class_attribute"],
            stored_strings(state["classes"]),
        )
        factors, attributes = templates._factors()
        require(len(templates.classes) < MAX_CLASSES)
        require(0 < len(templates) <= len(factors) <= _MOST_FACTORS)
        require(all(is_attribute(attribute, use) for attribute in attributes))
        return templates


@dataclass(frozen=True)
class HashedWeights:
    """Templates with their weights, [table_size]. More may follow the table; see relations.py."""

    templates: Templates
    weights: Floats

    @classmethod
    def zero(cls, templates: Templates) -> Self:
        return cls(templates, zero_weights(templates.table_size))

    def grown(self, table_bits: int, extra: int = 0) -> Self:
        """The same scores from a table at least this large: an index only gains high bits."""
        old = self.templates
        new = replace(old, table_bits=max(table_bits, old.table_bits))
        weights = zero_weights(new.table_size + extra)
        weights[: new.table_size].reshape(-1, old.table_size)[:] = self.weights[: old.table_size]
        weights[new.table_size :][: len(self.weights) - old.table_size] = self.weights[
            old.table_size :
        ]
        return type(self)(new, weights)

    def prior(self) -> Floats | None:
        return self.weights if self.weights.any() else None

    def state(self) -> State:
        is_used = self.weights != 0
        return {
            "templates": self.templates.state(),
            "used": np.packbits(is_used),
            "values": self.weights[is_used],
        }

    @classmethod
    def from_state(
        cls, state: State, families: Sequence[str], use: tuple[str, ...], extra: int = 0
    ) -> Self:
        templates = Templates.from_state(state["templates"], families, use)
        weights = zero_weights(templates.table_size + extra)
        used = stored_array(state["used"], np.uint8, ((len(weights) + 7) // 8,))
        places = np.flatnonzero(np.unpackbits(used, count=len(weights)).view(np.bool_))
        values = stored_array(state["values"], np.float32, places.shape)
        require(np.abs(values).max(initial=0) < LARGEST_WEIGHT)
        weights[places] = values
        return cls(templates, weights)
