"""What a classifier reads in lexicons: how often a document has entries of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Offsets, offsets_of, run_members
from slpy.base.state import State, require, stored_strings
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.lexicon import Lexicon, atoms, given_lexicons
from slpy.features.weights import Items

# The length of a document's counts, where that of its n-grams is 1.
LENGTH = 0.5


@dataclass(frozen=True, eq=False)
class LexiconCounts:
    """A feature for each class of each lexicon, in all the columns of text together."""

    kind = "lexicon"

    lexicons: Sequence[Lexicon]
    columns: Sequence[str]

    @classmethod
    def given(cls, sources: Sequence[Any], corpus: Corpus, columns: Sequence[str]) -> Self:
        return cls(given_lexicons(sources, *_atoms_of(corpus, columns)), columns)

    def __len__(self) -> int:
        return len(self._names)

    def items(self, corpus: Corpus, column: str) -> Items:
        words, offsets = _atoms_of(corpus, self.columns)
        documents = np.repeat(np.arange(len(offsets) - 1) % corpus.n_rows, np.diff(offsets))
        cells, first = [np.empty(0, np.int64)], 0
        for lexicon in self.lexicons:
            numbers = {name: first + k for k, name in enumerate(lexicon.classes.strings)}
            for _, starts, classes in lexicon.matches(words, offsets):
                lists = [[numbers[n] for n in cell.split("|") if n] for cell in classes.strings]
                places, bounds = run_members(offsets_of(list(map(len, lists))), classes.ids)
                features = np.array([k for each in lists for k in each], np.int64)[places]
                cells.append(np.repeat(documents[starts], np.diff(bounds)) * len(self) + features)
            first += len(numbers)
        found, counts = np.unique(np.concatenate(cells), return_counts=True)
        rows, features = np.divmod(found, len(self))
        values = np.sqrt(counts / np.bincount(rows, counts)[rows]) * LENGTH
        bounds = offsets_of(np.bincount(rows, minlength=corpus.n_rows))
        return Items(bounds, features.astype(np.int32), values.astype(np.float32))

    def extended(self, corpus: Corpus, column: str) -> tuple[Self, Items]:
        return self, self.items(corpus, column)

    def name(self, feature: int) -> str:
        return self._names[feature]

    def state(self) -> State:
        return {"lexicons": [each.state() for each in self.lexicons], "columns": list(self.columns)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        require(state["lexicons"] and state["columns"])
        lexicons = list(map(Lexicon.from_state, state["lexicons"]))
        return cls(lexicons, stored_strings(state["columns"]))

    @cached_property
    def _names(self) -> list[str]:
        return [name for lexicon in self.lexicons for name in lexicon.classes.strings]


def _atoms_of(corpus: Corpus, columns: Sequence[str]) -> tuple[Column, Offsets]:
    """Each column's cells as sentences of atoms, one column after another. None is empty."""
    texts = [atoms(cell) or [""] for name in columns for cell in corpus.columns[name].cells()]
    words = Column.verbatim(atom for text in texts for atom in text)
    return words, offsets_of(list(map(len, texts)))
