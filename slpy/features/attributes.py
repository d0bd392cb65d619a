"""What a template may say of a word: the one table of attributes, for tagger and parser.

Models name these attributes, so what one means must never change. Add another instead.
"""

import re
import zlib
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.attribute_hashes import PIECES, piece_of
from slpy.data.column import Column
from slpy.data.corpus import Corpus

_DIGIT = re.compile(r"\d")


class Attribute(NamedTuple):
    """A word, or another cell, is rewritten, and then a piece of it is kept."""

    rewrite: Callable[[str], str] = str
    piece: int = PIECES["whole"]
    # The length of a prefix or suffix. An infix is 3 characters inside the word, and this many
    # follow it. A shorter word has none.
    size: int = 0

    def of(self, words: list[str]) -> list[str]:
        rewritten = list(map(self.rewrite, words))
        if self.piece == PIECES["whole"]:
            return rewritten
        return [piece_of(word, self.piece, self.size) for word in rewritten]


def _normalised(word: str) -> str:
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def _initial(word: str) -> str:
    first = word[:1]
    if first.isalpha():
        return "a" if not first.isupper() else "AA" if word.isupper() else "A"
    return "0" if first.isdigit() else first


def _values_of(*names: str) -> Callable[[str], str]:
    starts = tuple(f"{name}=" for name in names)
    return lambda feats: "|".join(pair for pair in feats.split("|") if pair.startswith(starts))


ATTRIBUTES = {
    "word": Attribute(),
    "lower": Attribute(str.lower),
    # In lower case, with 0 for every digit.
    "normalised": Attribute(_normalised),
    # The runs of each class of character: McDonald's is XxXx'x.
    "shape": Attribute(piece=PIECES["shape"]),
    # How the word starts: a, A, AA if it is all capitals, 0, or any other character itself.
    "initial": Attribute(_initial),
    **{
        f"{piece}{size}": Attribute(str.lower, PIECES[piece], size)
        for piece in ("prefix", "suffix", "infix")
        for size in range(1, 9)
    },
    # Unlike a prefix or suffix, these are the whole of a shorter word.
    "first2": Attribute(lambda cell: cell[:2].lower()),
    "first4": Attribute(lambda cell: cell[:4].lower()),
    "last1": Attribute(lambda cell: cell[-1:].lower()),
    "last2": Attribute(lambda cell: cell[-2:].lower()),
    "last3": Attribute(lambda cell: cell[-3:].lower()),
    # Of a FEATS cell.
    "case": Attribute(_values_of("Case")),
    "agreement": Attribute(_values_of("Case", "Gender", "Number")),
    "person": Attribute(_values_of("Number", "Person")),
    "kind": Attribute(_values_of("Case", "Mood", "PronType", "VerbForm", "Voice")),
}


def is_attribute(attribute: str, use: tuple[str, ...]) -> bool:
    column, name = column_and_name(attribute)
    return column in ("form", *use) and name in ATTRIBUTES


def column_and_name(attribute: str) -> tuple[str, str]:
    """The parts of "form:lower". A column alone stands for its whole cell."""
    column, _, name = attribute.partition(":")
    return column, name or "word"


class Words:
    """A corpus's attributes, asked for as "form:lower", or as "upos" for a column as it is.

    Each is worked out once for each distinct cell.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._hashes: dict[str, NDArray[np.uint32]] = {}

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(np.bincount(self.corpus.columns["form"].ids)))

    def values(self, attribute: str) -> Column:
        """Its strings may repeat."""
        column_name, name = column_and_name(attribute)
        column = self.corpus.columns[column_name]
        return Column(column.ids, ATTRIBUTES[name].of(column.strings))

    def hashes(self, attribute: str) -> NDArray[np.uint32]:
        """[word]"""
        if attribute not in self._hashes:
            column = self.values(attribute)
            distinct = [zlib.crc32(s.encode(errors="surrogatepass")) for s in column.strings]
            self._hashes[attribute] = np.array(distinct, np.uint32)[column.ids]
        return self._hashes[attribute]
