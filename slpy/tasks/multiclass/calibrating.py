"""The calibration of a classifier, from answers on examples that it did not learn from.

Margins in training say little about noise, so with no dev data the problem is solved again
without a fifth of its examples. A small one is solved up to five times, to have enough answers.
"""

from collections.abc import Callable

import numpy as np

from slpy._ext.base.system import Shuffler
from slpy.base.arrays import Doubles, Floats, Ids
from slpy.learn.calibration import Calibration, top_margins

# The median lead of a held-out answer stands for so many nats, until mistakes say otherwise.
_SHARPNESS = 2.5
_FOLDS = 5
# So many held-out answers settle one number, and so many examples make a like enough model.
_ENOUGH_ANSWERS, _MOST_EXAMPLES = 1000, 20_000
# Of held-out scores.
_MOST_CELLS = 2**20


def most_answers(n_labels: int) -> int:
    return min(max(_MOST_CELLS // n_labels, 200), 5 * _ENOUGH_ANSWERS)


def fitted(
    scores: Floats, gold: Ids, is_log_loss: bool, weights: Doubles | None = None
) -> Calibration:
    """For held-out scores, [example, label]. A log loss's own scale is the first guess."""
    guess = Calibration()
    if not is_log_loss:
        guess = Calibration.from_margins(top_margins(scores), _SHARPNESS)
    is_right = scores.argmax(axis=1) == gold
    return guess.fitted(lambda tried: tried.probabilities(scores).max(axis=1), is_right, weights)


def held_out_scores(
    score: Callable[[Doubles | None, Ids], Floats], weights: Doubles, n_labels: int, seed: int
) -> tuple[Floats, Ids]:
    """Scores, [example, label], and which training examples they are of.

    score: scores some examples by a model of these [example] weights; with None, by the real one.
    """
    sample = np.flatnonzero(weights).astype(np.int32)
    Shuffler(seed).shuffle(sample)
    sample = sample[:_MOST_EXAMPLES]
    if len(sample) < 2 * _FOLDS:
        return score(None, sample), sample
    scores, rows = [], []
    for fold in range(min(_FOLDS, -(-_ENOUGH_ANSWERS * _FOLDS // len(sample)))):
        held_out, kept = sample[fold::_FOLDS], np.zeros(len(weights))
        kept[sample] = weights[sample]
        kept[held_out] = 0
        rows.append(held_out[: most_answers(n_labels)])
        scores.append(score(kept, rows[-1]))
    return np.vstack(scores), np.concatenate(rows)
