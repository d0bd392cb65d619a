"""Gazetteers and word clusters: where their entries stand in a text, and in which classes.

Entries and tokens are both cut into atoms, which are runs of letters or single other characters.
So an entry is found however the text was tokenised: `St. John's` matches `St . John 's`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from slpy.base.arrays import Offsets
from slpy.base.composing import composed
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.paths import is_path
from slpy.base.state import State, require, stored_array, stored_strings
from slpy.data.column import BLANK, Column
from slpy.io.lexicons import read_lexicon

# In scripts that have no spaces, each character is an atom: Thai to Myanmar, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_ATOM = re.compile(rf"[^\W_{_UNSPACED}]+|[^\s_]")
_BITS = re.compile("[01]+")
# Of a path in a tree of clusters, these beginnings name coarser clusters.
_DEPTHS = 4, 6, 10


def atoms(text: str) -> list[str]:
    return _ATOM.findall(text.replace("’", "'"))


class Matches(NamedTuple):
    """The entries of one length that a text has."""

    length: int
    # [match]: its first token, and its classes with `|` between them.
    starts: Offsets
    classes: Column


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Entry k, which is atoms with spaces between them, has the class `classes.cell(k)`."""

    entries: list[str]
    classes: Column

    @classmethod
    def given(cls, source: Any) -> Self:
        """From a file, or from a mapping of entries to a class or to several."""
        name = str(source) if is_path(source) else "lexicon"
        pairs = read_lexicon(source) if is_path(source) else _pairs(source)
        found = {(" ".join(atoms(entry)), kind.replace("|", "/")) for entry, kind in pairs}
        if not (kept := sorted(pair for pair in found if pair[0])):
            raise DataError(f"{name}: the lexicon has no entries")
        return cls([entry for entry, _ in kept], Column.of(kind for _, kind in kept))

    def matches(self, words: Column, offsets: Offsets) -> Iterator[Matches]:
        """Shortest first. They may overlap, and stay within a sentence."""
        texts = words.compact().map(lambda word: " ".join(atoms(word)))
        is_last = np.zeros(len(texts.ids), np.bool_)
        is_last[offsets[1:] - 1] = True
        spans, starts, length = texts, np.arange(len(texts.ids)), 1
        while len(starts):
            found = spans.map(self._classes_of)
            is_found = found.matches(bool)
            yield Matches(length, starts[is_found], found.take(is_found))
            if self._is_clusters:
                return
            goes_on = spans.matches(self._is_beginning) & ~is_last[starts + length - 1]
            starts = starts[goes_on]
            spans = spans.take(goes_on).combine(texts.take(starts + length), "{} {}".format)
            length += 1

    def columns(self, words: Column, offsets: Offsets) -> list[Column]:
        """What a tagger reads of each token: further cells, as if the input had them."""
        found = list(self.matches(words, offsets))
        every = _marked(found, len(words.ids))
        if self._is_tree:
            return [every, *(every.map(lambda path, n=n: path[:n]) for n in _DEPTHS)]  # type: ignore[misc]
        if self._is_clusters:
            return [every]
        return [every, _marked(_longest(found, len(words.ids)), len(words.ids))]

    @property
    def column_names(self) -> list[str]:
        """How the name of each of `columns` ends."""
        if self._is_tree:
            return ["", *(f"-first{depth}" for depth in _DEPTHS)]
        return [""] if self._is_clusters else ["", "-longest"]

    def state(self) -> State:
        return {"entries": self.entries, "classes": self.classes.strings, "ids": self.classes.ids}

    @classmethod
    def from_state(cls, state: State) -> Self:
        entries, classes = stored_strings(state["entries"]), stored_strings(state["classes"])
        ids = stored_array(state["ids"], np.int32, (len(entries),))
        require(ids.min() >= 0 and ids.max() < len(classes) == len({*classes}))
        require("|" not in "".join(classes))
        return cls(entries, Column(ids, classes))

    def _classes_of(self, text: str) -> str:
        """Those of the entry that is spelled so, or else of those that differ only in case."""
        exact, folded = self._tables
        return exact.get(text) or folded.get(text.casefold(), "")

    def _is_beginning(self, text: str) -> bool:
        start, phrases = text.casefold() + " ", self._phrases
        place = bisect_left(phrases, start)
        return place < len(phrases) and phrases[place].startswith(start)

    @cached_property
    def _tables(self) -> tuple[dict[str, str], dict[str, str]]:
        classes = self.classes.cells()
        return _merged(self.entries, classes), _merged(map(str.casefold, self.entries), classes)

    @cached_property
    def _phrases(self) -> list[str]:
        return sorted(text for text in self._tables[1] if " " in text)

    @cached_property
    def _is_clusters(self) -> bool:
        """Classes that are numbered, not named, are of single words."""
        return len(self.classes.strings) > 10 and all(map(str.isdigit, self.classes.strings))

    @cached_property
    def _is_tree(self) -> bool:
        return self._is_clusters and all(map(_BITS.fullmatch, self.classes.strings))


def given_lexicons(sources: Sequence[Any] | None, words: Column, offsets: Offsets) -> list[Lexicon]:
    """The lexicons of the options, checked against the training data."""
    lexicons = [Lexicon.given(source) for source in sources or ()]
    for source, lexicon in zip(sources or (), lexicons, strict=True):
        if not any(len(found.starts) for found in lexicon.matches(words, offsets)):
            warn(
                f"{source if is_path(source) else 'lexicon'}: the training data has none of its"
                " entries, so nothing is learned from it; a line is an entry, a tab and a class"
            )
    return lexicons


def _pairs(source: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    for entry, classes in source.items():
        if not isinstance(entry, str):
            raise DataError(f"lexicon: an entry must be a string, not {entry!r:.40}")
        for kind in classes if isinstance(classes, list | tuple | set | frozenset) else [classes]:
            if kind is None or kind == "":
                raise DataError(f"lexicon: the entry {entry!r:.40} has no class")
            yield composed(entry), str(kind)


def _merged(texts: Iterable[str], classes: list[str]) -> dict[str, str]:
    table: dict[str, str] = {}
    for text, kind in zip(texts, classes, strict=True):
        table[text] = _union(table[text], kind) if text in table else kind
    return table


def _union(some: str, more: str) -> str:
    return "|".join(sorted({*some.split("|"), *more.split("|")}))


def _marked(found: Sequence[Matches], n_tokens: int) -> Column:
    """Each token's classes, with B-, I- or E- in front of those of a longer entry."""
    cells = Column.repeat(BLANK, n_tokens)
    for length, starts, classes in found:
        for k in range(length if len(starts) else 0):
            mark = "" if length == 1 else "B-" if k == 0 else "E-" if k == length - 1 else "I-"

            def added(old: str, new: str, mark: str = mark) -> str:
                new = mark + new.replace("|", f"|{mark}")
                return new if old == BLANK else _union(old, new)

            changed = cells.take(starts + k).combine(classes, added)
            ids = cells.ids
            ids[starts + k] = changed.ids + len(cells.strings)
            cells = Column(ids, cells.strings + changed.strings)
    return Column.join([cells])


def _longest(found: Sequence[Matches], n_tokens: int) -> list[Matches]:
    """Those that overlap no longer match."""
    covered, kept = np.zeros(n_tokens, np.bool_), []
    for length, starts, classes in reversed(found):
        tokens = starts[:, None] + np.arange(length)
        is_free = ~covered[tokens].any(axis=1)
        covered[tokens[is_free]] = True
        kept.append(Matches(length, starts[is_free], classes.take(is_free)))
    return kept
