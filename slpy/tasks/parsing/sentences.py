"""What the parser's stages read of some sentences."""

from typing import Self

import numpy as np

from slpy._ext.features.tree_templates import TemplateHasher
from slpy.base.arrays import Floats, Offsets, offsets_of, run_members
from slpy.data.corpus import Corpus
from slpy.features.attributes import Words
from slpy.features.tree_templates import Templates


class Sentences(Words):
    """The words' attributes, and what a model with embeddings makes of those.

    dense: [word, dense feature].
    votes: the bilinear model's score of each arc: for each sentence in turn, [dependent - 1, head].
    """

    def __init__(
        self, corpus: Corpus, dense: Floats | None = None, votes: Floats | None = None
    ) -> None:
        super().__init__(corpus)
        self.dense, self.votes = dense, votes

    def hasher(self, templates: Templates) -> TemplateHasher:
        return templates.bind(self, self.votes)

    def take(self, groups: Offsets) -> Self:
        offsets = self.corpus.offsets
        return type(self)(
            self.corpus.take(groups),
            None if self.dense is None else self.dense[run_members(offsets, groups)[0]],
            None
            if self.votes is None
            else self.votes[run_members(arc_offsets(offsets), groups)[0]],
        )


def arc_offsets(offsets: Offsets) -> Offsets:
    """Where each sentence's votes start, and where the last ends."""
    lengths = np.diff(offsets)
    return offsets_of(lengths * (lengths + 1))
