"""How far confidences can be trusted, given which answers were right."""

import numpy as np

from slpy.base.arrays import Doubles, Mask


def calibration_error(confidences: Doubles, is_right: Mask, n_bins: int = 10) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidences * n_bins).astype(np.int64), n_bins - 1)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / len(is_right))


def auc(confidences: Doubles, is_right: Mask) -> float:
    """The chance that a right answer is surer than a wrong one. A tie counts half."""
    wrong, right = np.sort(confidences[~is_right]), confidences[is_right]
    if not len(wrong) or not len(right):
        return float("nan")
    below = np.searchsorted(wrong, right, "left") + np.searchsorted(wrong, right, "right")
    return float(below.mean() / 2 / len(wrong))
