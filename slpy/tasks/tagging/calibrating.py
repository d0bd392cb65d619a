"""The scale, for each of a chain's columns, that turns its scores into probabilities."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from slpy.base.arrays import Floats
from slpy.features.weights import Items
from slpy.learn.calibration import Calibration, median, top_margins
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.examples import Examples
from slpy.tasks.tagging.joint_chain import AnyChain, bound

# So many tokens are enough: of the training data, and of the dev data.
_TRAINING_TOKENS, _DEV_TOKENS = 2000, 8000
# Among very many labels, fewer of the training tokens: so many scores in all.
_MOST_SCORES = 10**6
# The log odds of the median training token's best label, by its own scores. Spans and large
# tag sets leave more to their transitions.
_ODDS_OF_TAGS, _ODDS_OF_SPANS, _ODDS_AMONG_FEW_RIVALS = 4.9, 3.0, 4.4
_ROUNDS = 4
# A margin pushes wrong labels only so far, and there they crowd. Among more labels than this, no
# one scale suits both that crowd and the real rivals, so only the best few are weighed.
_CROWDED_LABELS, _FEW_RIVALS = 128, 7


def guessed(chain: AnyChain, data: Examples, score: Callable[[Items], list[Floats]]) -> AnyChain:
    """From the training data alone. `score` gives each column's [token, label] scores."""
    scores = score(data.sample(min(_TRAINING_TOKENS, _MOST_SCORES // chain.n_labels)).items)
    odds = _ODDS_OF_TAGS
    if isinstance(chain, Chain):
        chain = replace(chain, has_few_rivals=chain.n_labels > _CROWDED_LABELS)
    if not isinstance(chain, Chain) or chain.has_few_rivals:
        odds, scores = _ODDS_AMONG_FEW_RIVALS, [np.sort(own)[:, -_FEW_RIVALS:] for own in scores]
    odds = _ODDS_OF_SPANS if chain.scheme else odds
    return replace(chain, calibrations=tuple(_with_odds(own, odds) for own in scores))


def fitted(chain: AnyChain, dev: Examples) -> AnyChain:
    """With the scales that best suit the labels of held-out sentences."""
    dev, columns = dev.sample(_DEV_TOKENS), range(len(dev.labels))
    return replace(chain, calibrations=tuple(_fitted(chain, k, dev) for k in columns))


def _with_odds(scores: Floats, odds: float) -> Calibration:
    """Among many labels, the best must lead the next by more to outweigh them all."""
    margins = top_margins(scores)
    calibration = Calibration.from_margins(margins, odds)
    rivals = np.sort(scores, axis=1)[:, :-1]
    for _ in range(_ROUNDS if rivals.size else 0):
        crowd = -median(np.log(calibration.probabilities(rivals)[:, -1]))
        calibration = Calibration.from_margins(margins, odds + crowd)
    return calibration


def _fitted(chain: AnyChain, column: int, dev: Examples) -> Calibration:
    blocks, known = bound(chain, dev.items), dev.known()[column]
    gold = list(dev.labels.values())[column].ids_in(chain.label_sets[column])
    return chain.calibrations[column].fitted(
        lambda c: chain.assess(blocks, dev.offsets, None, {column: c.scale}).confidences[0][known],
        (chain.predict(blocks, dev.offsets)[:, column] == gold)[known],
    )
