"""Sentences with their gold trees, as each stage of training takes them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from slpy._ext.decode.eisner import Eisner
from slpy.base.arrays import Doubles, Ids, Mask, Offsets, run_members, run_sums
from slpy.data.checks import checked_heads
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.tasks.parsing.sentences import Sentences


@dataclass(frozen=True)
class Treebank:
    """Sentences with their gold heads, [word], and their weights, [sentence]."""

    words: Sentences
    # -1 where a word's head is not annotated.
    heads: Ids
    # For each sentence, and all above 0.
    weights: Doubles

    @classmethod
    def of(cls, corpus: Corpus, weights: Doubles | None = None) -> Self:
        """A sentence of weight 0 is left out, so that it adds no label and no second root."""
        if weights is None:
            weights = np.ones(corpus.n_groups)
        elif not weights.all():
            corpus, weights = corpus.take(np.flatnonzero(weights)), weights[weights > 0]
        heads = checked_heads(corpus, partial=True)
        return cls(Sentences(corpus), heads, weights)

    def take(self, groups: Offsets) -> Self:
        rows, _ = run_members(self.corpus.offsets, groups)
        return type(self)(self.words.take(groups), self.heads[rows], self.weights[groups])

    @property
    def corpus(self) -> Corpus:
        return self.words.corpus

    @property
    def relations(self) -> Column | None:
        return self.corpus.filled("deprel")

    @property
    def has_relation(self) -> Mask:
        return self.corpus.columns["deprel"].matches(BLANK.__ne__)

    @property
    def has_single_roots(self) -> bool:
        return bool(run_sums(self.heads == 0, self.corpus.offsets).max() <= 1)

    def projective_heads(self, single_root: bool) -> Ids:
        """The projective trees that keep most arcs. Of those, ones that use grandparents win."""
        decoder = Eisner(single_root)
        result = np.empty_like(self.heads)
        for start, end in pairwise(self.corpus.offsets.tolist()):
            heads = np.append(0, self.heads[start:end])
            words = np.flatnonzero(heads >= 0)
            lifted = words[heads[heads[words]] >= 0]
            scores = np.zeros((len(heads), len(heads)), np.float32)
            scores[lifted, heads[heads[lifted]]] = 1
            scores[words, heads[words]] = len(heads)
            result[start:end] = decoder.best_heads(scores)
        result[self.heads < 0] = -1
        return result
