"""Which words of two corpora are the same, where they split one text in different ways.

The rules are those of the CoNLL 2018 shared task (Zeman et al. 2018). Words are the same if they
cover the same characters. Around multiword tokens, whose words have no characters of their own,
they are matched by the longest common subsequence of their forms.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np

from slpy.base.arrays import Mask, Offsets, first_true, offsets_of
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import BLANK, Column, whole_numbers
from slpy.data.corpus import Corpus

# In place of a row: the head of a root, and a word or head that there is not.
ROOT, NONE = -1, -2

# Unicode's category Zs.
_SPACES = dict.fromkeys([0x20, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000])
_TOKENS_QUOTED = 6


class _Word(NamedTuple):
    row: int
    start: int
    end: int
    is_multiword: bool
    form: str


@dataclass(frozen=True, eq=False)
class Segmentation:
    """How a corpus splits its text. Places count the characters of all tokens, without spaces."""

    corpus: Corpus
    characters: str
    # [word]: where its token starts and ends, and whether that has several words.
    starts: Offsets
    ends: Offsets
    is_multiword: Mask
    # [token]
    tokens: Column
    first_words: Offsets

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        tokens, first_words = _tokens_of(corpus)
        # NFD, since composing would depend on where tokens end.
        bare = tokens.map(lambda token: normalize("NFD", token.translate(_SPACES)))
        bounds = offsets_of(np.array(list(map(len, bare.strings)), np.int64)[bare.ids])
        sizes = np.diff(first_words, append=corpus.n_rows)
        starts, ends = bounds[:-1].repeat(sizes), bounds[1:].repeat(sizes)
        is_multiword = (sizes > 1).repeat(sizes)
        return cls(corpus, "".join(bare.cells()), starts, ends, is_multiword, tokens, first_words)

    @property
    def token_bounds(self) -> Offsets:
        """[token + 1]: where each starts, and the last ends."""
        return np.append(self.starts[self.first_words], len(self.characters))

    @property
    def sentence_bounds(self) -> Offsets:
        """[sentence + 1]: where each starts, and the last ends."""
        return np.append(self.starts[self.corpus.offsets[:-1]], len(self.characters))

    @cached_property
    def heads(self) -> Offsets:
        """[word]: the row of its head, ROOT, or NONE if it has none. They need not form trees."""
        corpus = self.corpus
        if (column := corpus.filled("head")) is None:
            return np.full(corpus.n_rows, NONE)
        heads, lengths = whole_numbers(column), np.diff(corpus.offsets)
        is_blank = column.matches(BLANK.__eq__)
        is_bad = ~is_blank & ((heads < 0) | (heads > lengths.repeat(lengths)))
        if (row := first_true(is_bad)) is not None:
            head = quote(column.cell(row))
            raise DataError(f"{corpus.where(row)}: the head {head} is out of range")
        rows = corpus.offsets[:-1].repeat(lengths) + heads - 1
        return np.select([is_blank, heads == 0], [NONE, ROOT], rows)

    def covering(self, starts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets]:
        """For each range of characters, the first word in it and the one after the last."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)

    def words(self, rows: Offsets) -> list[_Word]:
        forms = self.corpus.words
        assert forms
        fields = (a.tolist() for a in (rows, self.starts[rows], self.ends[rows]))
        cells = self.is_multiword[rows].tolist(), forms.take(rows).cells()
        return [
            _Word(row, start, end, is_part, (form if is_part else form.translate(_SPACES)).lower())
            for row, start, end, is_part, form in zip(*fields, *cells, strict=True)
        ]

    def text_from(self, place: int) -> tuple[str, str]:
        """For a message: the file and line that hold a character, and the text from there."""
        token = int(np.searchsorted(self.token_bounds, place, "right")) - 1
        shown = range(token, min(token + _TOKENS_QUOTED, len(self.first_words)))
        if not shown:
            return self.corpus.name, "no more text"
        text = quote(" ".join(map(self.tokens.cell, shown)))
        return self.corpus.where(int(self.first_words[token])), text


@dataclass(frozen=True, eq=False)
class Alignment:
    """The words that a gold and a predicted corpus share."""

    gold: Segmentation
    predicted: Segmentation
    # [pair], both rising.
    gold_rows: Offsets
    predicted_rows: Offsets

    @classmethod
    def of(cls, gold: Segmentation, predicted: Segmentation) -> Self:
        _check_same_text(gold, predicted)
        # Most words are whole tokens in both. Only the stretches between those need a search.
        twins = np.searchsorted(predicted.starts, gold.starts).clip(max=len(predicted.starts) - 1)
        is_plain = (predicted.starts[twins] == gold.starts) & (predicted.ends[twins] == gold.ends)
        is_plain &= ~gold.is_multiword & ~predicted.is_multiword[twins]
        ours, theirs = _stretches(gold, is_plain), _stretches(predicted, twins[is_plain])
        partners = np.where(is_plain, twins, NONE)
        for number in ours.keys() & theirs.keys():
            for gold_word, word in _pairs(ours[number], theirs[number]):
                partners[gold_word.row] = word.row
        rows = np.flatnonzero(partners != NONE)
        return cls(gold, predicted, rows, partners[rows])

    @cached_property
    def to_predicted(self) -> Offsets:
        """[gold word]: the predicted word's row, or NONE."""
        return _partners(self.gold_rows, self.predicted_rows, self.gold.corpus.n_rows)

    @cached_property
    def to_gold(self) -> Offsets:
        """[predicted word]: the gold word's row, or NONE."""
        return _partners(self.predicted_rows, self.gold_rows, self.predicted.corpus.n_rows)

    def agree(self, gold: Column, predicted: Column) -> Mask:
        """[pair]: whether the two cells are equal."""
        return np.equal(
            predicted.ids_in(gold.strings)[self.predicted_rows], gold.ids[self.gold_rows]
        )

    @cached_property
    def gold_heads(self) -> Offsets:
        """[pair]: the gold head as a predicted word's row, ROOT or NONE."""
        heads = self.gold.heads[self.gold_rows]
        return np.where(heads < 0, heads, self.to_predicted[heads.clip(min=0)])

    @property
    def has_right_head(self) -> Mask:
        """[pair]"""
        is_same = np.equal(self.gold_heads, self.predicted.heads[self.predicted_rows])
        return is_same & np.not_equal(self.gold_heads, NONE)


def _tokens_of(corpus: Corpus) -> tuple[Column, Offsets]:
    """Each token's text, and the row of its first word."""
    text, rows = corpus.surface.text, np.flatnonzero(corpus.surface.opens_token)
    starts, ends = (places[rows].tolist() for places in corpus.surface.places())
    return Column.verbatim(map(text.__getitem__, map(slice, starts, ends))), rows


def _check_same_text(gold: Segmentation, predicted: Segmentation) -> None:
    if gold.characters != predicted.characters:
        pairs = zip_longest(gold.characters, predicted.characters)
        place = next(k for k, (ours, theirs) in enumerate(pairs) if ours != theirs)
        (here, found), (there, expected) = predicted.text_from(place), gold.text_from(place)
        raise DataError(
            f"{here}: found {found} where {there} has {expected}; the files must hold the same"
            " text, apart from spaces"
        )


def _partners(rows: Offsets, others: Offsets, size: int) -> Offsets:
    partners = np.full(size, NONE)
    partners[rows] = others
    return partners


def _stretches(side: Segmentation, plain: Offsets | Mask) -> dict[int, list[_Word]]:
    """The runs of words that are not plain, by the number of plain words before them."""
    is_left = np.ones(len(side.starts), np.bool_)
    is_left[plain] = False
    found: dict[int, list[_Word]] = {}
    for k, word in enumerate(side.words(np.flatnonzero(is_left))):
        found.setdefault(word.row - k, []).append(word)
    return found


def _pairs(gold: list[_Word], predicted: list[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """Each step is the shared task's, down to its ties, since the scores must be the same."""
    g = p = 0
    while g < len(gold) and p < len(predicted):
        ours, theirs = gold[g], predicted[p]
        if not (ours.is_multiword or theirs.is_multiword):
            g, p = (g + 1, p) if ours.start <= theirs.start else (g, p + 1)
            continue
        first_g = g + (not ours.is_multiword and ours.start < theirs.start)
        first_p = p + (not theirs.is_multiword and theirs.start < ours.start)
        end = ours.end if ours.is_multiword else theirs.end
        g, p = _region_end(gold, first_g, predicted, first_p, end)
        yield from _common_forms(gold[first_g:g], predicted[first_p:p])


def _region_end(
    gold: list[_Word], g: int, predicted: list[_Word], p: int, end: int
) -> tuple[int, int]:
    """Pass the words up to `end`, which each multiword token that straddles it moves on."""

    def is_inside(words: list[_Word], k: int) -> bool:
        if k == len(words):
            return False
        return words[k].start < end if words[k].is_multiword else words[k].end <= end

    while is_inside(gold, g) or is_inside(predicted, p):
        if p == len(predicted) or (g < len(gold) and gold[g].start <= predicted[p].start):
            word, g = gold[g], g + 1
        else:
            word, p = predicted[p], p + 1
        if word.is_multiword:
            end = max(end, word.end)
    return g, p


def _common_forms(gold: list[_Word], predicted: list[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """A longest common subsequence. In a tie, a gold word is passed over first."""
    # [g][p]: its length for the words from g and from p on.
    longest = [[0] * (len(predicted) + 1) for _ in range(len(gold) + 1)]
    for g in reversed(range(len(gold))):
        row, below = longest[g], longest[g + 1]
        for p in reversed(range(len(predicted))):
            is_same = gold[g].form == predicted[p].form
            row[p] = below[p + 1] + 1 if is_same else max(below[p], row[p + 1])
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g].form == predicted[p].form:
            yield gold[g], predicted[p]
            g, p = g + 1, p + 1
        elif longest[g][p] == longest[g + 1][p]:
            g += 1
        else:
            p += 1
