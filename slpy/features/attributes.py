"""What a template may say of a word: a column, as it is or through a function, as in "form:lower".

Models name these functions, so what one does must never change. Add another instead.
"""

import re
import zlib
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from slpy.data.column import Column
from slpy.data.corpus import Corpus

_DIGIT = re.compile(r"\d")


def _lower(word: str) -> str:
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def _shape(word: str) -> str:
    first = word[:1]
    if first.isalpha():
        return "a" if not first.isupper() else "AA" if word.isupper() else "A"
    return "0" if first.isdigit() else first


def _values_of(*names: str) -> Callable[[str], str]:
    starts = tuple(f"{name}=" for name in names)
    return lambda feats: "|".join(pair for pair in feats.split("|") if pair.startswith(starts))


FUNCTIONS: dict[str, Callable[[str], str]] = {
    "": str,
    "lower": _lower,
    "shape": _shape,
    "first2": lambda cell: cell[:2].lower(),
    "first4": lambda cell: cell[:4].lower(),
    "last1": lambda cell: cell[-1:].lower(),
    "last2": lambda cell: cell[-2:].lower(),
    "last3": lambda cell: cell[-3:].lower(),
    "case": _values_of("Case"),
    "agreement": _values_of("Case", "Gender", "Number"),
    "person": _values_of("Number", "Person"),
    "kind": _values_of("Case", "Mood", "PronType", "VerbForm", "Voice"),
}


def is_attribute(attribute: str, use: tuple[str, ...]) -> bool:
    column, _, function = attribute.partition(":")
    return column in ("form", *use) and function in FUNCTIONS


class Words:
    """A corpus's attributes. Each is worked out once for each distinct cell."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._hashes: dict[str, NDArray[np.uint32]] = {}

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(np.bincount(self.corpus.columns["form"].ids)))

    def values(self, attribute: str) -> Column:
        """Its strings may repeat."""
        name, _, function = attribute.partition(":")
        column = self.corpus.columns[name]
        return Column(column.ids, list(map(FUNCTIONS[function], column.strings)))

    def hashes(self, attribute: str) -> NDArray[np.uint32]:
        if attribute not in self._hashes:
            column = self.values(attribute)
            distinct = [zlib.crc32(s.encode(errors="surrogatepass")) for s in column.strings]
            self._hashes[attribute] = np.array(distinct, np.uint32)[column.ids]
        return self._hashes[attribute]
