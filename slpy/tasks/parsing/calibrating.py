"""The last step of training, which sets the scales that turn scores into probabilities."""

from dataclasses import replace

import numpy as np

from slpy.learn.calibration import Calibration, sample_groups, top_margins
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.marginals import joined
from slpy.tasks.parsing.relations import Labeller
from slpy.tasks.parsing.treebank import Treebank

# The nats that the median margin in training stands for: of heads by order, and of relations.
_HEAD_SHARPNESS = {1: 5.0, 2: 4.7}
_RELATION_SHARPNESS = 6.0
_DEV_WORDS = 12_000


def calibrated(
    finder: HeadFinder, labeller: Labeller | None, data: Treebank, dev: Treebank | None
) -> tuple[HeadFinder, Labeller | None]:
    """Where the data has no relations, an initial model's labeller stays as it is."""
    words = data.take(sample_groups(data.corpus.offsets)).words
    trees = list(finder.scored_trees(words))
    margins = np.concatenate([top_margins(tree.scores[1:]) for tree in trees])
    finder = replace(
        finder, calibration=Calibration.from_margins(margins, _HEAD_SHARPNESS[finder.order])
    )
    if labeller and data.relations:
        margins = top_margins(labeller.scores(words, np.concatenate([t.heads for t in trees])))
        labeller = replace(
            labeller, calibration=Calibration.from_margins(margins, _RELATION_SHARPNESS)
        )
    if dev is None:
        return finder, labeller
    return _fitted(finder, labeller, dev.take(sample_groups(dev.corpus.offsets, _DEV_WORDS)))


def _fitted(
    finder: HeadFinder, labeller: Labeller | None, dev: Treebank
) -> tuple[HeadFinder, Labeller | None]:
    trees = list(finder.scored_trees(dev.words))
    heads, is_known = np.concatenate([tree.heads for tree in trees]), dev.heads >= 0
    has_head = heads == dev.heads
    fitted = finder.calibration.fitted(lambda c: joined(trees, c)[1][is_known], has_head[is_known])
    if labeller and (gold := dev.relations):
        # A relation's probability is that given the head, so only right heads count.
        rows = np.flatnonzero(has_head & dev.has_relation)
        scores = labeller.scores(dev.words, heads)[rows]
        found = labeller.relations(dev.words, heads).ids[rows]
        calibration = labeller.calibration.fitted(
            lambda c: c.probabilities(scores)[np.arange(len(rows)), found],
            found == gold.ids_in(labeller.labels)[rows],
        )
        labeller = replace(labeller, calibration=calibration)
    return replace(finder, calibration=fitted), labeller
