"""Each label's score for each example, from rows of weights and a bias for each label."""

from collections.abc import Iterator

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Floats, Ids
from slpy.base.errors import DataError
from slpy.data.corpus import Corpus
from slpy.tasks.multiclass.decisions import ExpectedCosts, merits

# Scores are worked out so many at a time, since there may be thousands of labels.
_BLOCK = 2**16


def score_blocks(emissions: Emissions, w: Floats, corpus: Corpus) -> Iterator[Floats]:
    """[example, label] for one run of examples after another; w is as in problems/classes.pyx."""
    step = max(1, _BLOCK // emissions.width)
    for start in range(0, max(emissions.n_items, 1), step):
        scores = emissions.scores(w, start, min(start + step, emissions.n_items))
        scores = scores + w[emissions.n_weights :]
        if not np.isfinite(scores).all():
            row = start + int(np.argwhere(~np.isfinite(scores))[0, 0])
            raise DataError(f"{corpus.where(row)}: the scores overflow; scale the values down")
        yield scores


def best_answers(
    emissions: Emissions, w: Floats, corpus: Corpus, expected_costs: ExpectedCosts | None
) -> Ids:
    blocks = score_blocks(emissions, w, corpus)
    best = [merits(scores, expected_costs).argmax(axis=1) for scores in blocks]
    return np.concatenate(best).astype(np.int32)
