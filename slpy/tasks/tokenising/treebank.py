"""A treebank as the text that a tokeniser would be given, with the right answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Mask, Offsets, runs_of
from slpy.base.errors import DataError
from slpy.base.messages import note
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.passages import passages
from slpy.data.surface import Surface
from slpy.data.tokens import code_points
from slpy.tasks.tokenising.boundaries import Marked
from slpy.tasks.tokenising.characters import CLOSE, LOWER, OPEN, PAUSE, STOP, kind_of
from slpy.tasks.tokenising.multiword import Analysed
from slpy.tasks.tokenising.pieces import Pieces


@dataclass(frozen=True, eq=False)
class GoldText:
    """The raw text of a treebank, and where its tokens, sentences and words lie in it."""

    text: Surface
    tokens: Pieces
    # [token]: the number of its sentence.
    sentences: Offsets
    # The words of each multiword token, by its number.
    words: dict[int, tuple[str, ...]]
    # [sentence]
    weights: Doubles | None = None

    @classmethod
    def of(cls, corpus: Corpus, weights: Doubles | None = None) -> Self:
        if corpus.unit is Unit.TEXT or corpus.words is None:
            raise DataError(f"{corpus.start}: raw text shows no tokens; give a CoNLL-U treebank")
        surface = corpus.surface.with_blank_lines()
        firsts = np.flatnonzero(surface.opens_token)
        sizes, text = np.diff(firsts, append=corpus.n_rows), passages(surface.text)
        if not text.texts:
            raise DataError(f"{corpus.start}: the words are all white space")
        words = {
            k: tuple(map(corpus.words.cell, range(firsts[k], firsts[k] + sizes[k])))
            for k in np.flatnonzero(sizes > 1).tolist()
        }
        tokens = Pieces.of(text, *(places[firsts] for places in surface.places()))
        sentences = runs_of(surface.offsets, firsts)
        return cls(text, tokens, sentences, words, weights)

    def as_written(self, name: str) -> Self:
        """Where every token has a space after it, half the sentences get the usual spacing."""
        tokens = self.tokens
        if self._has_touching_tokens:
            return self
        if not self.shows_tokens:
            raise DataError(
                f"{name}: there is no SpaceAfter=No, multiword token or word with a space, so the"
                " file does not show how text is tokenised; give a CoNLL-U treebank that does, or"
                " use no tokeniser, and so Unicode's rules"
            )
        note(f"{name}: there is no SpaceAfter=No, so punctuation is taken to touch its word")
        touches = self._is_all(STOP, PAUSE, CLOSE)[1:] | self._is_all(OPEN)[:-1]
        touches &= (np.diff(self.sentences) == 0) & (self.sentences[1:] % 2 == 0)
        touches &= tokens.starts[1:] == tokens.ends[:-1] + 1
        codes = np.delete(code_points(self.text.text), tokens.ends[:-1][touches])
        text, shifts = passages(codes.tobytes().decode("utf-32-le")), np.append(0, touches.cumsum())
        moved = Pieces.of(text, tokens.starts - shifts, tokens.ends - shifts)
        return replace(self, text=text, tokens=moved)

    def token_ends(self, atoms: Pieces) -> Marked:
        owners = np.searchsorted(self.tokens.ends, atoms.ends).clip(max=len(self.tokens) - 1)
        weights = None if self.weights is None else self.weights[self.sentences[owners]]
        return Marked(atoms, self.tokens.ends[owners] == atoms.ends, weights)

    def sentence_ends(self) -> Marked:
        return Marked(self.tokens, np.diff(self.sentences, append=-1) != 0, self._token_weights)

    def analysed(self) -> Analysed:
        return Analysed(self.tokens, self.words, self._token_weights)

    @property
    def shows_tokens(self) -> bool:
        """Whether there is more to its words than splitting at white space."""
        forms = self.tokens.forms.strings
        return self._has_touching_tokens or bool(self.words) or any(" " in form for form in forms)

    @property
    def hides_sentences(self) -> bool:
        """Whether most of them end between two letters of lower case, inside a paragraph."""
        tokens, is_end = self.tokens, self.sentence_ends().is_end
        is_plain = (tokens.column("last") == LOWER) & (np.roll(tokens.column("first"), -1) == LOWER)
        return bool(2 * (is_end & is_plain & ~tokens.ends_passage).sum() > is_end.sum())

    @property
    def _has_touching_tokens(self) -> bool:
        return bool((self.tokens.starts[1:] == self.tokens.ends[:-1]).any())

    @property
    def _token_weights(self) -> Doubles | None:
        return None if self.weights is None else self.weights[self.sentences]

    def _is_all(self, *kinds: int) -> Mask:
        return self.tokens.spelled.matches(lambda token: all(kind_of(c) in kinds for c in token))
