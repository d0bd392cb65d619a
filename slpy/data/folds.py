"""Splitting a corpus for cross-validation."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from slpy.base.arrays import Offsets
from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.data.corpus import Corpus


@dataclass(frozen=True)
class Folds:
    """A corpus whose groups are each held out in one fold."""

    corpus: Corpus
    # [group]: its fold.
    numbers: Offsets

    @classmethod
    def in_order(cls, corpus: Corpus, count: int) -> "Folds":
        """Runs of adjacent groups, so that a held-out document's words are as new as in use."""
        if not (isinstance(count, Integral) and count >= 2):
            raise UsageError(f"{flag('folds')} must be a whole number from 2 up, not {count!r}")
        corpus.check_not_empty("train on")
        if corpus.n_groups < count:
            raise DataError(
                f"{corpus.name}: too few examples ({corpus.n_groups}) for {count} folds;"
                f" lower {flag('folds')}"
            )
        return cls(corpus, np.arange(corpus.n_groups) * count // corpus.n_groups)

    @classmethod
    def shuffled(cls, corpus: Corpus, count: int, seed: int) -> "Folds":
        """A seeded deal, as a file may well be sorted by label."""
        numbers = cls.in_order(corpus, count).numbers
        return cls(corpus, np.random.default_rng(seed % 2**64).permutation(numbers))

    def held_out(self, fold: int) -> Corpus:
        return self.corpus.take(np.flatnonzero(self.numbers == fold))

    def rest(self, fold: int) -> Corpus:
        return self.corpus.take(np.flatnonzero(self.numbers != fold))
