"""The probabilities of heads, from each sentence's scores.

Under the first order they are exact, and so they are for projective trees under the second. With
crossing arcs, the second order has no tractable sum. Each arc is then scored by what it adds to the
best tree, and the matrix-tree theorem gives the probabilities of those that would cross another.
The projective chart shares out the rest.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from slpy._ext.decode.candidate_graph import CandidateGraph
from slpy._ext.decode.sibling_marginals import crossing_arcs, sibling_marginals
from slpy._ext.decode.tree_marginals import projective_marginals, spanning_marginals
from slpy.base.arrays import Doubles, Ids
from slpy.learn.calibration import Calibration

# The second-order chart takes 128 bytes for each pair of words. Longer sentences do without it.
_LONGEST_CHART = 500


class ScoredTree(NamedTuple):
    """One sentence's best tree, with the scores of its arcs and of their rivals."""

    heads: Ids
    # [dependent, head], both from the root at 0. An arc that is ruled out has -inf.
    scores: Doubles
    # The second order's parts.
    graph: CandidateGraph | None
    projective: bool
    single_root: bool

    def marginals(self, calibration: Calibration) -> Doubles:
        """[word - 1, head]: the probability of all trees with that arc."""
        if self.graph is None or len(self.heads) > _LONGEST_CHART:
            return self._by_arcs(calibration)[1:]
        log_z, found = sibling_marginals(self.graph, calibration.scale, self.single_root)
        if log_z == -np.inf:  # arcs that were given cross
            return self._by_arcs(calibration)[1:]
        if not self.projective:
            crossing = self._by_arcs(calibration) * crossing_arcs(self.graph, self.heads)
            found = crossing + found * (1 - crossing.sum(axis=1, keepdims=True))
        return found[1:].clip(0, 1)

    def _by_arcs(self, calibration: Calibration) -> Doubles:
        scores = calibration.scale * self.scores
        if self.projective:
            log_z, found = projective_marginals(scores, self.single_root)
            if log_z > -np.inf:  # or else arcs that were given cross
                return found
        return spanning_marginals(scores, self.single_root)[1]

    def confidences(self, calibration: Calibration) -> Doubles:
        return self.marginals(calibration)[np.arange(len(self.heads)), self.heads]


def joined(trees: Iterable[ScoredTree], calibration: Calibration) -> tuple[Ids, Doubles]:
    """Every word's head, and its probability."""
    found = ((tree.heads, tree.confidences(calibration)) for tree in trees)
    heads, confidences = zip(*found, strict=True)
    return np.concatenate(heads), np.concatenate(confidences)
