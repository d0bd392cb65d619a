"""Running text as passages: the pieces that are tokenised each on its own.

A passage is a paragraph or a line, or part of a very long one. The text alone decides where it
ends, so a stream can be cut at the end of any passage without changing a token.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from slpy.base import limits
from slpy.base.errors import DataError
from slpy.data.column import Column, LazyColumns
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.origin import Origin
from slpy.data.surface import DOCUMENT, NOTHING, PARAGRAPH, LazySurface, Surface, lengths_of

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LINE_END = re.compile(r"\n")
_SPACES = re.compile(r"\s*")
NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
# Where to end a passage that is too long, best first. Short words may be abbreviations.
_LIKELY_ENDS = (r"\w{5}[.!?।؟։]\s|[。！？](?=\w)", r"[.!?।؟։]\s", r"\n", r"\s", r"\w(?=\w)")


def passage_ends(text: str, by_line: bool) -> Iterator[int]:
    """The end of each passage that is known to be whole, with the white space after it."""
    separator, start = _LINE_END if by_line else _BLANK_LINE, _past_spaces(text, 0)
    while True:
        stop = start + limits.PASSAGE_CHARACTERS
        if found := separator.search(text, start, stop):
            start = _past_spaces(text, found.end())
        elif stop < len(text):
            start = _past_spaces(text, _likely_end(text, (start + stop) // 2, stop))
        else:
            return
        yield start


def opened_after(text: str) -> int:
    """What the passage after this text opens."""
    return PARAGRAPH if text.count("\n", len(text.rstrip())) > 1 else NOTHING


def passages(text: str, by_line: bool = False, opens: int = DOCUMENT) -> Surface:
    """With `by_line`, each line is one sentence. `opens` is what the first passage opens."""
    start = _past_spaces(text, 0)
    bounds = dict.fromkeys([start, *passage_ends(text, by_line), len(text)])
    pieces = [text[first:end] for first, end in pairwise(bounds)]
    texts, count = [piece.rstrip() for piece in pieces], len(pieces)
    after = [piece[len(own) :] for piece, own in zip(pieces, texts, strict=True)]
    first = opens or (PARAGRAPH if "\n" in text[:start] else NOTHING)
    return Surface(
        np.arange(count + 1),
        texts,
        [text[:start], *[""] * count][:count],
        after,
        np.array([first, *map(opened_after, after)][:count], np.int32),
        np.zeros(count, np.int64),
        lengths_of(texts),
        is_split=by_line,
    )


def passage_corpus(surface: Surface, origin: Origin) -> Corpus:
    columns = LazyColumns(["text"], partial(_text_column, surface.texts))
    return Corpus(
        surface.offsets, columns, None, Unit.TEXT, origin=origin, spelling=LazySurface.of(surface)
    )


def text_corpus(text: str, by_line: bool = False) -> Corpus:
    """A string as a corpus to be tokenised."""
    if found := NO_CHARACTER.search(text):
        raise DataError(f"the text holds {found[0]!a} at {found.start()}, which is no character")
    return passage_corpus(passages(text, by_line), Origin("raw"))


def as_text(corpus: Corpus) -> Corpus:
    """Sentences give way to their raw text, so that nothing is left of their tokens."""
    return corpus if corpus.unit is Unit.TEXT else text_corpus(corpus.surface.raw_text())


def _text_column(texts: list[str], name: str) -> Column:
    return Column.of(texts)


def _past_spaces(text: str, start: int) -> int:
    found = _SPACES.match(text, start)
    assert found
    return found.end()


def _likely_end(text: str, start: int, stop: int) -> int:
    found = (re.compile(pattern).search(text, start, stop) for pattern in _LIKELY_ENDS)
    return next((match.end() for match in found if match), stop)
