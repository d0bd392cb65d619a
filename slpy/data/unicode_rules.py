"""Tokens and sentences by the rules of Unicode's Annex 29, for when there is no tokeniser."""

import re

import numpy as np
from unicode_segmentation_rs import split_word_bounds, unicode_sentences

from slpy.base.arrays import Offsets, offsets_of
from slpy.data.corpus import Corpus
from slpy.data.surface import lengths_of
from slpy.data.tokens import code_points, sentence_corpus

# The rules end a sentence at a line break, and keep a narrow space inside a word.
_OTHER_SPACE = re.compile(r"[^\S ]")
# The annex leaves these to be tailored: a hyphen inside a word, and the full stop of an initial or
# of an abbreviation such as U.S.
_HYPHEN = re.compile(r"[-\u2010\u2011](?<=\w.)(?=\w)")
_SHORT_FORM = re.compile(r"\.(?:(?<=\b[^\W\d]\.)|(?<=\.[^\W\d]{2}\.))")


def tokenised(text: Corpus) -> Corpus:
    """A corpus of passages as sentences."""
    whole = _OTHER_SPACE.sub(" ", text.surface.text)
    is_cut, opens_sentence = np.zeros((2, len(whole) + 1), np.bool_)
    firsts, lasts = text.surface.places()
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        passage, place = whole[first:last], 0
        is_cut[first + _word_bounds(passage)] = True
        # A sentence with no letter or digit is not listed, and so joins its neighbour.
        for number, sentence in enumerate(unicode_sentences(passage)):
            place = passage.index(sentence, place)
            opens_sentence[first + place] = number > 0
            place += len(sentence)
    is_space = np.concatenate([[True], code_points(whole) == ord(" "), [True]])
    is_cut |= is_space[:-1] | is_space[1:]
    starts, ends = np.flatnonzero(is_cut & ~is_space[1:]), np.flatnonzero(is_cut & ~is_space[:-1])
    return sentence_corpus(text, starts, ends, np.roll(opens_sentence[starts], -1))


def _word_bounds(passage: str) -> Offsets:
    inner = [place for found in _HYPHEN.finditer(passage) for place in found.span()]
    stops = (found.start() for found in _SHORT_FORM.finditer(passage))
    inner += [stop for stop in stops if passage[stop - 1].isupper()]
    bounds = offsets_of(lengths_of(split_word_bounds(passage)))
    return bounds.compress(~np.isin(bounds, inner))
