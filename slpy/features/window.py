"""The features that templates find in the text around each token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.window_index import LONGEST_REACH, WindowIndex
from slpy._ext.features.word_views import code_points, hash_views, view_text
from slpy.base.arrays import Ids, Mask, Offsets, offsets_of
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.features.weights import Items
from slpy.features.window_templates import VIEWS, Part, Template
from slpy.tasks.tagging.columns import input_column

# What a template finds before and after a sentence, under CRF++'s names.
OUTSIDE = [f"_B{k + (k >= 0):+}" for k in range(-LONGEST_REACH, LONGEST_REACH)]

Hashes = NDArray[np.uint64]
# From sentence offsets, cells and hashes to the tokens' features.
Finder = Callable[[Offsets, Ids, Hashes], Items]


def _none() -> Ids:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class WindowFeatures:
    columns: Sequence[str]
    templates: Sequence[Template]
    # All text seen in training, and for each column which of it was seen there.
    strings: list[str] = field(default_factory=list)
    seen: Sequence[Mask] = ()
    # Each feature's template, and end to end the strings of its parts; see window_index.pyx.
    feature_templates: Ids = field(default_factory=_none)
    feature_strings: Ids = field(default_factory=_none)

    def __len__(self) -> int:
        return len(self.feature_templates)

    def items(self, corpus: Corpus) -> Items:
        strings, cells = self.cells(corpus)
        return self.finder(self.templates)(corpus.offsets, cells, self.hashes(strings))

    def cells(self, corpus: Corpus) -> tuple[list[str], Ids]:
        """The corpus's strings, and [column, token] positions among their `hashes`."""
        columns = [input_column(corpus, name) for name in self.columns]
        starts = offsets_of([len(column.strings) for column in columns]) + len(OUTSIDE)
        cells = np.stack([c.ids + int(k) for c, k in zip(columns, starts, strict=False)])
        return [string for column in columns for string in column.strings], cells

    def finder(self, templates: Sequence[Template]) -> Finder:
        """For some of the templates, which may have been moved to other places."""
        index = self._index.sharing(*self._compiled(templates))
        return lambda offsets, cells, hashes: _items(
            index.extract(offsets, cells, hashes, False)[0]
        )

    def extended(self, corpus: Corpus) -> tuple[Self, Items]:
        """These features and after them the corpus's new ones; and the corpus's items."""
        old = Column(_none(), self.strings)
        joined = Column.join([old, *(input_column(corpus, name) for name in self.columns)])
        cells = joined.ids.reshape(len(self.columns), -1)
        seen = [np.bincount(ids, minlength=len(joined.strings)) > 0 for ids in cells]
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
            feature_templates=np.concatenate([self.feature_templates, templates]),
            feature_strings=np.concatenate([self.feature_strings, strings]),
        )
        return grown, _items(features)

    def take(self, kept: Mask) -> Self:
        return replace(
            self,
            feature_templates=self.feature_templates[kept],
            feature_strings=self.feature_strings[np.repeat(kept, self._part_counts)],
        )

    def is_unseen(self, corpus: Corpus, position: int = 0) -> Mask:
        """For each token, whether its cell in a column was not there in training."""
        ids = input_column(corpus, self.columns[position]).ids_in(self.strings)
        return ~np.append(self.seen[position], False)[ids]

    def is_filled(self, position: int) -> bool:
        """Whether a column never held `_` in training."""
        return BLANK not in self.strings or not self.seen[position][self.strings.index(BLANK)]

    def name(self, feature: int) -> str:
        pieces, parts = self.templates[self.feature_templates[feature]]
        strings = self.feature_strings[self._string_offsets[feature] :][: len(parts)]
        texts = map(self._text, parts, strings.tolist())
        return "".join(piece + text for piece, text in zip_longest(pieces, texts, fillvalue=""))

    def state(self) -> State:
        return {
            "columns": list(self.columns),
            "templates": list(self.templates),
            "strings": self.strings,
            "seen": np.array(self.seen, np.uint8),
            "feature_templates": self.feature_templates.astype(np.uint16),
            "feature_strings": self.feature_strings,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        columns, strings = stored_strings(state["columns"]), stored_strings(state["strings"])
        templates = [
            Template(tuple(stored_strings(list(pieces))), tuple(Part(*part) for part in parts))
            for pieces, parts in state["templates"]
        ]
        for column, distance, view in (part for _, parts in templates for part in parts):
            require(type(column) is type(distance) is int and view in VIEWS)
            require(0 <= column < len(columns) and abs(distance) <= LONGEST_REACH)
        seen = stored_array(state["seen"], np.uint8, (len(columns), len(strings))) > 0
        feature_templates = stored_array(state["feature_templates"], np.uint16).astype(np.int32)
        ids = stored_array(state["feature_strings"], np.int32)
        features = cls(columns, templates, strings, list(seen), feature_templates, ids)
        require(columns and templates and features._part_counts.sum() == len(ids))
        require(ids.min(initial=0) >= 0 and ids.max(initial=0) < len(OUTSIDE) + len(strings))
        return features

    @cached_property
    def _part_counts(self) -> Ids:
        return np.array([len(parts) for _, parts in self.templates], np.int32).take(
            self.feature_templates
        )

    @cached_property
    def _string_offsets(self) -> Offsets:
        return offsets_of(self._part_counts)

    @cached_property
    def _views(self) -> list[str]:
        return sorted({part.view for _, parts in self.templates for part in parts})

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
            [self._views.index(part.view) for part in parts],
            [column for column, _ in places],
            [distance for _, distance in places],
        )
        return [np.array(array, np.int64) for array in arrays]

    def hashes(self, strings: list[str]) -> Hashes:
        """[view, string], with the places outside a sentence first."""
        hashes = np.empty((len(self._views), len(OUTSIDE) + len(strings)), np.uint64)
        # Even, unlike the hash of any text, and far apart.
        hashes[:, : len(OUTSIDE)] = np.arange(1, len(OUTSIDE) + 1, dtype=np.uint64) << 41
        texts = {False: code_points(strings), True: code_points(list(map(str.lower, strings)))}
        for row, (kind, size, lower_case) in zip(
            hashes, map(VIEWS.__getitem__, self._views), strict=True
        ):
            hash_views(*texts[lower_case], kind, size, row[len(OUTSIDE) :])
        return hashes

    def _text(self, part: Part, string: int) -> str:
        if string < len(OUTSIDE):
            return OUTSIDE[string]
        kind, size, lower_case = VIEWS[part.view]
        text = self.strings[string - len(OUTSIDE)]
        return view_text(text.lower() if lower_case else text, kind, size)


def _items(features: Ids) -> Items:
    n_tokens, n_templates = features.shape
    return Items(np.arange(n_tokens + 1) * n_templates, features.reshape(-1))
