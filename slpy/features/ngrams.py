"""A text as its n-grams, weighted by their rarity, in a vector of length 1."""

from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.ngrams import Slicer, Vocabulary, unit_values
from slpy._ext.features.rows import count_features
from slpy.base.arrays import Floats, Ids, Mask, Offsets
from slpy.base.state import State, require, stored_array
from slpy.data.corpus import Corpus
from slpy.features.alphabet import Alphabet
from slpy.features.weights import Items

_LONGEST_NGRAM = 16
# Where the compiled code stops counting an n-gram in one text.
_MOST_COUNT = 255
# Texts are long if they have so many distinct n-grams on average, which is about 40 words.
_LONG_TEXT_NGRAMS = 200
_SIGNS = {
    "^^": "<start>",
    "$$": "<end>",
    "~~": "<early>",
    "+-": "<Capital>",
    "++": "<CAPITALS>",
    "##": "<number>",
}


class Sizes(NamedTuple):
    """Which n-grams there are. A model stores its own, so these defaults are free to change."""

    # Up to so many tokens, or characters of a script without spaces.
    words: int = 2
    unspaced: int = 3
    # Characters inside a token, where the space at either end counts as one.
    shortest_piece: int = 4
    longest_piece: int = 4
    # Up to so many tokens, with capitalised words and numbers reduced to their shapes.
    shapes: int = 2
    # So many of the first tokens count again as early ones.
    early: int = 5


class Weighting(NamedTuple):
    """What an n-gram counts for, beside its rarity. A model stores its own."""

    # An n-gram that occurs n times in a text counts 1 + repeats * log(n) times.
    repeats: float
    # Beside a single token's 1. A text has many more of these, which would outvote its words.
    phrase: float
    piece: float
    # A phrase or a piece must occur in so many training texts.
    fewest_texts: int


# A question turns on its phrasing, and a document on the words that it repeats.
_SHORT_TEXTS = Weighting(repeats=0.0, phrase=1.0, piece=0.5, fewest_texts=1)
_LONG_TEXTS = Weighting(repeats=1.0, phrase=0.5, piece=0.25, fewest_texts=3)


class TextFeatures:
    """Turns a column of text into sparse vectors. `scales` has a weight for each known n-gram."""

    kind = "text"

    def __init__(
        self,
        sizes: Sizes,
        weighting: Weighting,
        alphabet: Alphabet,
        vocabulary: Vocabulary,
        scales: Floats,
    ) -> None:
        self.sizes, self.weighting, self.alphabet = sizes, weighting, alphabet
        self.vocabulary, self.scales = vocabulary, scales

    @classmethod
    def empty(cls) -> Self:
        vocabulary = Vocabulary(np.empty(0, np.uint8))
        return cls(Sizes(), _SHORT_TEXTS, Alphabet.common(), vocabulary, np.empty(0, np.float32))

    def __len__(self) -> int:
        return len(self.scales)

    def items(self, corpus: Corpus, column: str) -> Items:
        slicer = Slicer(*self.alphabet.table, *self.sizes)
        texts = corpus.columns[column].cells()
        return self._weighted(*self.vocabulary.look_up(slicer, texts, grow=False))

    def extended(self, corpus: Corpus, column: str) -> tuple[Self, Items]:
        """These features followed by the new ones, and the column's items."""
        texts = corpus.columns[column].cells()
        alphabet = self.alphabet.extended(texts)
        vocabulary = Vocabulary(self.vocabulary.names())
        slicer = Slicer(*alphabet.table, *self.sizes)
        offsets, ids, counts = vocabulary.look_up(slicer, texts, grow=True)
        weighting = self.weighting
        if not len(self) and len(ids) > _LONG_TEXT_NGRAMS * len(texts):
            weighting = _LONG_TEXTS

        n_texts = count_features(ids, vocabulary.size)
        names, starts = _lines_of(vocabulary)
        is_piece, is_phrase = _pieces_and_phrases(names, starts)
        scales = (1 + np.log((1 + len(texts)) / (1 + n_texts))).astype(np.float32)
        scales[is_piece] *= weighting.piece
        scales[is_phrase] *= weighting.phrase
        scales[: len(self)] = self.scales

        is_kept = (n_texts >= weighting.fewest_texts) | ~(is_piece | is_phrase)
        is_kept[: len(self)] = True
        if not is_kept.all():
            vocabulary = Vocabulary(names[np.repeat(is_kept, np.diff(starts))])
            stays = is_kept[ids]
            offsets = offsets - np.searchsorted(np.flatnonzero(~stays), offsets)
            ids, counts = (np.cumsum(is_kept, dtype=np.int32) - 1)[ids[stays]], counts[stays]
        grown = type(self)(self.sizes, weighting, alphabet, vocabulary, scales[is_kept])
        return grown, grown._weighted(offsets, ids, counts)

    def unaware_of(self, is_unknown: Mask) -> Self:
        """As if these n-grams were not in the vocabulary: they add nothing to a text's length."""
        scales = np.where(is_unknown, np.float32(1e-6), self.scales)
        return type(self)(self.sizes, self.weighting, self.alphabet, self.vocabulary, scales)

    def name(self, feature: int) -> str:
        """The n-gram, with `…` where a word goes on."""
        names, starts = self._lines
        text = names[starts[feature] : starts[feature + 1] - 1].tobytes().decode(errors="replace")
        text = " ".join(_SIGNS.get(token, token) for token in f"…{text}…".split(" "))
        return text.removeprefix("… ").removesuffix(" …")

    def state(self) -> State:
        return {
            "sizes": self.sizes._asdict(),
            "weighting": self.weighting._asdict(),
            "alphabet": self.alphabet.state(),
            "names": self.vocabulary.names(),
            "scales": self.scales,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        sizes = Sizes(*(state["sizes"][name] for name in Sizes._fields))
        require(all(type(size) is int and 0 <= size <= _LONGEST_NGRAM for size in sizes))
        weighting = Weighting(**state["weighting"])
        require(all(0 <= number <= _MOST_COUNT for number in weighting))
        require(weighting.phrase and weighting.piece)
        vocabulary = Vocabulary(stored_array(state["names"], np.uint8))
        scales = stored_array(state["scales"], np.float32, (vocabulary.size,))
        require(np.isfinite(scales).all() and (scales > 0).all())
        return cls(sizes, weighting, Alphabet.from_state(state["alphabet"]), vocabulary, scales)

    def _weighted(self, offsets: Offsets, ids: Ids, counts: NDArray[np.uint8]) -> Items:
        count_scales = _count_scales(self.weighting.repeats)
        return Items(offsets, ids, unit_values(offsets, ids, counts, self.scales, count_scales))

    @cached_property
    def _lines(self) -> tuple[NDArray[np.uint8], Offsets]:
        return _lines_of(self.vocabulary)


@cache
def _count_scales(repeats: float) -> Floats:
    """For an n-gram that occurs once, twice, and so on."""
    return (1 + repeats * np.log(np.arange(1, _MOST_COUNT + 1))).astype(np.float32)


def _lines_of(vocabulary: Vocabulary) -> tuple[NDArray[np.uint8], Offsets]:
    """The n-grams as they are stored, one a line, and where each line starts."""
    names = vocabulary.names()
    return names, np.append(0, np.flatnonzero(names == ord("\n")) + 1)


def _pieces_and_phrases(names: NDArray[np.uint8], starts: Offsets) -> tuple[Mask, Mask]:
    """A piece lacks the space at one of its ends, and a phrase has a third between them."""
    is_space = names == ord(" ")
    is_piece = ~(is_space[starts[:-1]] & is_space[starts[1:] - 2])
    return is_piece, np.diff(np.searchsorted(np.flatnonzero(is_space), starts)) > 2
