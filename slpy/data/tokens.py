"""From the places where a tokeniser cuts a text to a corpus of sentences."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from slpy._ext.text.interning import intern
from slpy.base import limits
from slpy.base.arrays import Ids, Mask, Offsets, offsets_of, places_in_groups, run_members, runs_of
from slpy.base.composing import composed
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import Naming
from slpy.data.origin import Origin
from slpy.data.surface import LazySurface, Surface


def code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def pieces_of(text: str, *spans: tuple[Offsets, Offsets]) -> list[Column]:
    """For each (starts, ends), in code points, those pieces of the text as they are spelled."""
    data = text.encode()
    if len(data) > len(text):
        places = np.flatnonzero(np.frombuffer(data + b" ", np.uint8) & 0xC0 != 0x80)
        spans = tuple((places[starts], places[ends]) for starts, ends in spans)
    return [Column(*intern(data, starts, ends)) for starts, ends in spans]


def as_form(token: str) -> str:
    """A word with spaces may have been broken across lines."""
    return " ".join(token.split())


def sentence_corpus(
    text: Corpus,
    starts: Offsets,
    ends: Offsets,
    is_last: Mask,
    words: tuple[Ids, Sequence[Sequence[str]]] | None = None,
) -> Corpus:
    """The passages of `text` as sentences.

    starts, ends: [token], in `text.surface.text`. Only white space lies outside the tokens.
    is_last: [token], whether a sentence ends with it. One does at the end of each passage anyway.
    words: for each token the number of its list of words, and those lists. By default a token is
        one word.
    """
    whole = text.surface
    passages = np.searchsorted(starts, whole.places()[0])
    sentences = _sentence_offsets(passages, is_last, whole.is_split)
    tokens, offsets = np.arange(len(starts)), sentences
    if words is None:
        (spelled,) = pieces_of(whole.text, (starts, ends))
        forms = spelled.map(as_form).map(partial(composed, where=text.name))
    else:
        forms, counts = _expanded(*words)
        tokens, offsets = np.repeat(tokens, counts), offsets_of(counts)[sentences]
    surface = _surface(whole, starts, ends, sentences, np.searchsorted(sentences, passages))
    surface = replace(
        surface, offsets=offsets, starts=surface.starts[tokens], ends=surface.ends[tokens]
    )
    origin = _origin(text, passages, starts, tokens)
    spelling = LazySurface.of(surface)
    return Corpus(offsets, {"form": forms}, naming=Naming.CONLLU, origin=origin, spelling=spelling)


def _sentence_offsets(passages: Offsets, is_last: Mask, is_split: bool) -> Offsets:
    is_first = np.zeros(len(is_last) + 1, np.bool_)
    is_first[1:] = is_last & (not is_split)
    is_first[passages] = is_first[-1] = True
    if not is_split:  # a list or a log may have no sentence end, and must still be parsed
        places = places_in_groups(np.flatnonzero(is_first))
        is_first[:-1] |= places % limits.FOUND_SENTENCE_TOKENS == 1
    return np.flatnonzero(is_first)


def _expanded(ids: Ids, words: Sequence[Sequence[str]]) -> tuple[Column, Offsets]:
    """The words, and how many of them each token has."""
    members, offsets = run_members(offsets_of([len(each) for each in words]), ids)
    forms = Column.of(word for each in words for word in each)
    return forms.take(members), np.diff(offsets)


def _surface(
    whole: Surface, starts: Offsets, ends: Offsets, sentences: Offsets, openers: Offsets
) -> Surface:
    """With a word for each token. `openers` is the first sentence of each passage."""
    text, firsts = whole.text, starts[sentences[:-1]]
    lasts = ends[sentences[1:] - 1].tolist()
    before, opens = [""] * len(firsts), np.zeros(len(firsts), np.int32)
    for sentence, space in zip(openers.tolist(), whole.before, strict=True):
        before[sentence] = space
    opens[openers] = whole.opens
    places = firsts.tolist()
    bounds = [*(first - len(space) for first, space in zip(places, before, strict=True)), len(text)]
    texts = [text[first:last] for first, last in zip(places, lasts, strict=True)]
    after = [text[last:end] for last, (_, end) in zip(lasts, pairwise(bounds), strict=True)]
    shifts = np.repeat(firsts, np.diff(sentences))
    return Surface(sentences, texts, before, after, opens, starts - shifts, ends - shifts)


def _origin(text: Corpus, passages: Offsets, starts: Offsets, tokens: Offsets) -> Origin:
    """Each word's line, for messages. The surface is all that is needed to write the words."""
    origin = text.origin
    if not origin.files:
        return Origin(origin.format)
    owners = np.repeat(np.arange(len(passages)), np.diff(passages, append=len(starts)))
    breaks = np.searchsorted(np.flatnonzero(code_points(text.surface.text) == ord("\n")), starts)
    rows = owners if origin.rows is None else origin.rows[owners]
    lines = origin.lines[rows] + breaks - breaks[passages][owners]
    sources = runs_of([first for _, first in origin.files], rows)[tokens]
    changes = np.flatnonzero(np.diff(sources, prepend=-1)).tolist()
    files = [(origin.files[sources[word]][0], word) for word in changes]
    return Origin(origin.format, lines=lines[tokens], files=files or origin.files[:1])
