"""The features that templates find in the text around each token."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.attribute_hashes import AttributeHasher
from slpy._ext.features.rows import count_features
from slpy._ext.features.window_index import LONGEST_REACH, WindowIndex
from slpy.base.arrays import Ids, Mask, Offsets, offsets_of
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.attributes import ATTRIBUTES
from slpy.features.lexicon import Lexicon
from slpy.features.tag_dictionary import TagDictionary
from slpy.features.weights import Items
from slpy.features.window_templates import Part, Template, for_inflection, for_lexicons

# What a template finds before and after a sentence, under CRF++'s names.
OUTSIDE = [f"_B{k + (k >= 0):+}" for k in range(-LONGEST_REACH, LONGEST_REACH)]

Hashes = NDArray[np.uint64]


def _none() -> Ids:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class WindowFeatures:
    """A tagger's templates, and the numbered features that they found in training."""

    columns: Sequence[str]
    templates: Sequence[Template]
    # All text seen in training, and [column][string]: whether it was seen in that column.
    strings: list[str] = field(default_factory=list)
    seen: Sequence[Mask] = ()
    # [feature]: its template. And end to end, the strings of its parts; see window_index.pyx.
    feature_templates: Ids = field(default_factory=_none)
    feature_strings: Ids = field(default_factory=_none)
    # Templates find what these make of the words in further columns, after the corpus's own.
    lexicons: Sequence[Lexicon] = ()
    dictionary: TagDictionary | None = None

    def __len__(self) -> int:
        return len(self.feature_templates)

    @property
    def reads_one_column(self) -> bool:
        return len(self.columns) == 1 and not self.lexicons and not self.dictionary

    def items(self, corpus: Corpus) -> Items:
        strings, cells = self.cells(corpus)
        index, cells = self.index_for(self.templates), cells + len(OUTSIDE)
        return _items(index.extract(corpus.offsets, cells, self.hashes(strings), grow=False)[0])

    def cells(self, corpus: Corpus) -> tuple[list[str], Ids]:
        """The corpus's strings, and [column, token] positions among them."""
        columns = self._columns_of(corpus)
        starts = offsets_of([len(column.strings) for column in columns])
        cells = np.stack([c.ids + int(k) for c, k in zip(columns, starts, strict=False)])
        return [string for column in columns for string in column.strings], cells

    def index_for(self, templates: Sequence[Template]) -> WindowIndex:
        """Finds these features by some of the templates, which may be moved to other places."""
        return self._index.sharing(*self._compiled(templates))

    def extended(self, corpus: Corpus, tags: Column | None = None) -> tuple[Self, Items]:
        """These features and after them the corpus's new ones; and the corpus's items.

        `tags` are added to the dictionary, if there is one.
        """
        columns, dictionary = self._columns_of(corpus), self.dictionary
        if dictionary and tags:
            dictionary, columns[-1] = dictionary.extended(columns[0], tags)
        joined = Column.join([Column(_none(), self.strings), *columns])
        cells = joined.ids.reshape(len(columns), -1)
        own = cells[: len(self.columns)]
        seen = [np.bincount(ids, minlength=len(joined.strings)) > 0 for ids in own]
        for now, before in zip(seen, self.seen, strict=False):
            now[: len(before)] |= before
        hashes = self.hashes(joined.strings)
        features, templates, strings = self._new_index(hashes).extract(
            corpus.offsets, cells + len(OUTSIDE), hashes, grow=True
        )
        grown = replace(
            self,
            strings=joined.strings,
            seen=seen,
            dictionary=dictionary,
            feature_templates=np.concatenate([self.feature_templates, templates]),
            feature_strings=np.concatenate([self.feature_strings, strings]),
        )
        return grown, _items(features)

    def with_lexicons(self, lexicons: Sequence[Lexicon]) -> Self:
        """Before any features have been found."""
        names = [
            f"lexicon{number if len(lexicons) > 1 else ''}{suffix}"
            for number, lexicon in enumerate(lexicons, 1)
            for suffix in lexicon.column_names
        ]
        templates = [*self.templates, *for_lexicons(names, len(self.columns))]
        return replace(self, templates=templates, lexicons=lexicons)

    def with_inflection(self) -> Self:
        """With infixes and a tag dictionary. After any lexicons, and before features are found."""
        column = len(self.columns) + sum(len(each.column_names) for each in self.lexicons)
        templates = [*self.templates, *for_inflection(column)]
        return replace(self, templates=templates, dictionary=TagDictionary())

    def without_lone_contexts(self, items: Items) -> Items:
        """The same items, less the features of neighbours that occur only once among them."""
        looks_around = np.array([any(part.distance for part in t.parts) for t in self.templates])
        is_lone = count_features(items.features, len(self)) < 2
        is_dropped = np.append(is_lone & looks_around[self.feature_templates], True)
        return items._replace(features=np.where(is_dropped[items.features], -1, items.features))

    def take(self, kept: Mask) -> Self:
        return replace(
            self,
            feature_templates=self.feature_templates[kept],
            feature_strings=self.feature_strings[np.repeat(kept, self._part_counts)],
        )

    def name(self, feature: int) -> str:
        pieces, parts = self.templates[self.feature_templates[feature]]
        strings = self.feature_strings[self._string_offsets[feature] :][: len(parts)]
        texts = map(self._text, parts, strings.tolist())
        return "".join(piece + text for piece, text in zip_longest(pieces, texts, fillvalue=""))

    def state(self) -> State:
        is_short = len(OUTSIDE) + len(self.strings) <= 2**16
        return {
            "columns": list(self.columns),
            "templates": list(self.templates),
            "strings": self.strings,
            "seen": np.array(self.seen, np.uint8),
            "feature_templates": self.feature_templates.astype(np.uint16),
            "feature_strings": self.feature_strings.astype(np.uint16 if is_short else np.int32),
            "lexicons": [lexicon.state() for lexicon in self.lexicons],
            "dictionary": self.dictionary and self.dictionary.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        columns, strings = stored_strings(state["columns"]), stored_strings(state["strings"])
        templates = [
            Template(tuple(stored_strings(list(pieces))), tuple(Part(*part) for part in parts))
            for pieces, parts in state["templates"]
        ]
        lexicons = list(map(Lexicon.from_state, state["lexicons"]))
        stored = state["dictionary"]
        dictionary = None if stored is None else TagDictionary.from_state(stored)
        n_columns = len(columns) + sum(len(each.column_names) for each in lexicons) + bool(stored)
        for column, distance, attribute in (part for _, parts in templates for part in parts):
            require(type(column) is type(distance) is int and attribute in ATTRIBUTES)
            require(0 <= column < n_columns and abs(distance) <= LONGEST_REACH)
        seen = stored_array(state["seen"], np.uint8, (len(columns), len(strings))) > 0
        feature_templates = stored_array(state["feature_templates"], np.uint16).astype(np.int32)
        ids = stored_array(state["feature_strings"].astype(np.int32, casting="safe"), np.int32)
        features = cls(
            columns, templates, strings, list(seen), feature_templates, ids, lexicons, dictionary
        )
        require(columns and templates and features._part_counts.sum() == len(ids))
        require(ids.min(initial=0) >= 0 and ids.max(initial=0) < len(OUTSIDE) + len(strings))
        return features

    def _columns_of(self, corpus: Corpus) -> list[Column]:
        own = [corpus.columns[name] for name in self.columns]
        own += [c for each in self.lexicons for c in each.columns(own[0], corpus.offsets)]
        return [*own, self.dictionary.column(own[0])] if self.dictionary else own

    @cached_property
    def _part_counts(self) -> Ids:
        return np.array([len(parts) for _, parts in self.templates], np.int32).take(
            self.feature_templates
        )

    @cached_property
    def _string_offsets(self) -> Offsets:
        return offsets_of(self._part_counts)

    @cached_property
    def _attributes(self) -> list[str]:
        return sorted({part.attribute for _, parts in self.templates for part in parts})

    @cached_property
    def _index(self) -> WindowIndex:
        return self._new_index(self.hashes(self.strings))

    def _new_index(self, hashes: Hashes) -> WindowIndex:
        index = WindowIndex(*self._compiled(self.templates))
        index.restore(hashes, self.feature_templates, self.feature_strings)
        return index

    def _compiled(self, templates: Sequence[Template]) -> list[Offsets]:
        parts = [part for template in templates for part in template.parts]
        places = sorted({part[:2] for part in parts})
        names = [template.pieces for template in self.templates]
        arrays = (
            [names.index(template.pieces) + 1 for template in templates],
            offsets_of([len(template.parts) for template in templates]),
            [places.index(part[:2]) for part in parts],
            [self._attributes.index(part.attribute) for part in parts],
            [column for column, _ in places],
            [distance for _, distance in places],
        )
        return [np.array(array, np.int64) for array in arrays]

    def hasher(self) -> AttributeHasher:
        return AttributeHasher([ATTRIBUTES[name] for name in self._attributes])

    def hashes(self, strings: list[str]) -> Hashes:
        """[attribute, string], with the places outside a sentence first."""
        # Even, unlike the hash of any text, and far apart.
        outside = np.arange(1, len(OUTSIDE) + 1, dtype=np.uint64) * np.uint64(0xD1342543DE82EF96)
        return np.hstack(
            [np.tile(outside, (len(self._attributes), 1)), self.hasher().hashes(strings)]
        )

    def _text(self, part: Part, string: int) -> str:
        if string < len(OUTSIDE):
            return OUTSIDE[string]
        return ATTRIBUTES[part.attribute].of([self.strings[string - len(OUTSIDE)]])[0]


def _items(features: Ids) -> Items:
    n_tokens, n_templates = features.shape
    return Items(np.arange(n_tokens + 1) * n_templates, features.reshape(-1))
