"""The tags that training saw with each word: its ambiguity class, as a feature.

A tagger trained on the whole dictionary would always find the right tag there, and trust it too
much. So in training a token gets the class that the other folds of the corpus give its word.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import BLANK, Column

_FOLDS = 10
_SEPARATOR = "\t"


@dataclass(frozen=True, eq=False)
class TagDictionary:
    # For each word in lower case, its tags in order, joined by tabs.
    classes: dict[str, str] = field(default_factory=dict)

    def column(self, words: Column) -> Column:
        """[token]: its word's class, or `_` if the word is new."""
        return words.map(lambda word: self.classes.get(word.lower(), BLANK))

    def extended(self, words: Column, tags: Column) -> tuple[Self, Column]:
        """With a corpus's tags added; and [token] the classes to train on. "" is no tag."""
        words = words.map(str.lower)
        folds = np.arange(len(words.ids)) * _FOLDS // len(words.ids)
        found: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for word, tag, fold in {*zip(words.cells(), tags.cells(), folds.tolist(), strict=True)}:
            found[word][tag].add(fold)

        def class_of(word: str, without: int = -1) -> str:
            # An old tag may have come from this very corpus, so the corpus has the last word on it.
            old = {*self.classes.get(word, "").split(_SEPARATOR)} - found[word].keys()
            new = {tag for tag, places in found[word].items() if places != {without}}
            return _SEPARATOR.join(sorted((old | new) - {""}))

        numbered = Column(folds.astype(np.int32), [*map(str, range(_FOLDS))])
        held_out = words.combine(numbered, lambda word, fold: class_of(word, int(fold)) or BLANK)
        added = {word: name for word in words.compact().strings if (name := class_of(word))}
        return type(self)(self.classes | added), held_out

    def state(self) -> State:
        classes = Column.verbatim(self.classes.values())
        return {"words": list(self.classes), "classes": classes.strings, "ids": classes.ids}

    @classmethod
    def from_state(cls, state: State) -> Self:
        words, classes = stored_strings(state["words"]), stored_strings(state["classes"])
        ids = stored_array(state["ids"], np.int32, (len(words),))
        require(((ids >= 0) & (ids < len(classes))).all())
        return cls(dict(zip(words, Column(ids, classes).cells(), strict=True)))
