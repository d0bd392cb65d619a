"""How the words of a corpus stand in running text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from slpy.base.arrays import Ids, Mask, Offsets, offsets_of, run_members
from slpy.data.column import Column, join_offsets

# What a sentence opens. A document's first sentence opens a paragraph too.
NOTHING, PARAGRAPH, DOCUMENT = range(3)


@dataclass(frozen=True, eq=False)
class Surface:
    """Each sentence's text as the input spelled it, and the place of each word's token in it.

    In text that is not yet tokenised, a passage stands for a sentence and for its one word.
    """

    # [sentence + 1], as the corpus's.
    offsets: Offsets
    # [sentence], from its first token to its last.
    texts: list[str]
    # [sentence]: the white space before it that follows no sentence, and that after it.
    before: list[str]
    after: list[str]
    # [sentence]: NOTHING, PARAGRAPH or DOCUMENT.
    opens: Ids
    # [word], in code points of its sentence's text. The words of a multiword token share them.
    starts: Offsets
    ends: Offsets
    # False if a text may hold several sentences.
    is_split: bool = True

    @classmethod
    def of_words(cls, words: Column, offsets: Offsets) -> Self:
        """The words with a space between them, and a line for each sentence."""
        cells, bounds, count = words.cells(), offsets.tolist(), len(offsets) - 1
        lengths = lengths_of(words.strings).take(words.ids)
        places = offsets_of(lengths + 1)
        starts = places[:-1] - np.repeat(places[offsets[:-1]], np.diff(offsets))
        texts = [" ".join(cells[bounds[k] : bounds[k + 1]]) for k in range(count)]
        opens = np.zeros(count, np.int32)
        return cls(offsets, texts, [""] * count, ["\n"] * count, opens, starts, starts + lengths)

    @classmethod
    def join(cls, parts: Sequence["Surface"]) -> Self:
        return cls(
            join_offsets([part.offsets for part in parts]),
            [text for part in parts for text in part.texts],
            [space for part in parts for space in part.before],
            [space for part in parts for space in part.after],
            np.concatenate([part.opens for part in parts]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            all(part.is_split for part in parts),
        )

    def take(self, sentences: Offsets) -> Self:
        words, offsets = run_members(self.offsets, sentences)
        chosen = sentences.tolist()
        return replace(
            self,
            offsets=offsets,
            texts=[self.texts[k] for k in chosen],
            before=[self.before[k] for k in chosen],
            after=[self.after[k] for k in chosen],
            opens=self.opens[sentences],
            starts=self.starts[words],
            ends=self.ends[words],
        )

    @cached_property
    def opens_token(self) -> Mask:
        """[word]: False for all but the first word of a multiword token."""
        is_first = np.ones(len(self.starts), np.bool_)
        is_first[1:] = self.starts[1:] != self.starts[:-1]
        is_first[self.offsets[:-1]] = True
        return is_first

    @cached_property
    def text(self) -> str:
        """All the sentences with their white space."""
        return "".join(chain.from_iterable(zip(self.before, self.texts, self.after, strict=True)))

    def places(self) -> tuple[Offsets, Offsets]:
        """[word]: where its token starts and ends in `text`."""
        before = lengths_of(self.before)
        firsts = offsets_of(before + lengths_of(self.texts) + lengths_of(self.after))[:-1] + before
        shifts = np.repeat(firsts, np.diff(self.offsets))
        return self.starts + shifts, self.ends + shifts

    def with_blank_lines(self) -> Self:
        """With a blank line before each paragraph, where the white space has none."""
        after = list(self.after)
        for k in np.flatnonzero(self.opens[1:]).tolist():
            if (after[k] + self.before[k + 1]).count("\n") < 2:
                after[k] = "\n\n"
        return replace(self, after=after)

    def raw_text(self) -> str:
        """A treebank as a tokeniser is given it: running text, with blank lines at paragraphs."""
        return self.with_blank_lines().text


class LazySurface:
    """A surface that is built when first asked for, since most tasks never ask."""

    def __init__(self, build: Callable[..., Surface], *arguments: object) -> None:
        self._build, self._arguments = build, arguments

    @classmethod
    def of(cls, surface: Surface) -> Self:
        return cls(_same, surface)

    @cached_property
    def built(self) -> Surface:
        return self._build(*self._arguments)

    def take(self, sentences: Offsets) -> "LazySurface":
        return LazySurface(_taken, self, sentences)

    @staticmethod
    def join(parts: Sequence["LazySurface"]) -> "LazySurface":
        return LazySurface(_joined, parts)


def lengths_of(strings: Sequence[str]) -> Offsets:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def _same(surface: Surface) -> Surface:
    return surface


def _taken(whole: LazySurface, sentences: Offsets) -> Surface:
    return whole.built.take(sentences)


def _joined(parts: Sequence[LazySurface]) -> Surface:
    return Surface.join([part.built for part in parts])
