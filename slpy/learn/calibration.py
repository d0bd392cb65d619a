"""From the scores of an SVM or a perceptron to probabilities, by temperature scaling.

An output's probability is taken to be proportional to exp(scale * score) (Guo et al. 2017). One
positive factor changes no answer, and suits classes, chains and trees alike.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Floats, Mask, Offsets
from slpy.base.state import State, require

_LOWEST, _HIGHEST = 1e-30, 1e30
# So many rows settle one number well enough, and cost little beside training.
_SAMPLE_ROWS = 4000
# A fit searches this far either way, in the logarithm of the scale, with this many steps.
_REACH, _STEPS = 3.0, 12
# How hard the first guess pulls, in nats. It decides where there are few mistakes to go by.
_PULL = 4.0
# So that a slip of annotation cannot outweigh many right answers.
_SUREST = 1e-3
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Calibration:
    """The factor that turns one problem's scores into log-probabilities."""

    scale: float = 1.0

    @classmethod
    def from_margins(cls, margins: Doubles | Floats, sharpness: float) -> Self:
        """With no held-out data: the median margin in training stands for `sharpness` nats.

        margins: [decision], how far the best answer leads the next; see `top_margins`.
        Solvers, C and learning rates differ mostly in the size of the scores, which this undoes.
        """
        usable = margins[np.isfinite(margins) & (margins > 0)]
        return cls._within(sharpness / median(usable)) if len(usable) else cls()

    def fitted(
        self, confidences: Callable[[Self], Doubles], is_right: Mask, weights: Doubles | None = None
    ) -> Self:
        """The calibration, near this one, with the least log loss on held-out answers.

        confidences: gives each answer's probability under a calibration. It is called 14 times.
        weights: how much each answer counts beside the others.
        """

        def loss(shift: float) -> float:
            found = confidences(self._within(self.scale * math.exp(shift)))
            likelihood = np.where(is_right, found, 1 - found).clip(0, 1) + _SUREST
            return _PULL * shift**2 - len(found) * float(np.average(np.log(likelihood), 0, weights))

        return self._within(self.scale * math.exp(_minimum(loss))) if len(is_right) else self

    def probabilities(self, scores: Doubles | Floats) -> Doubles:
        """The softmax over the last axis. A score of -inf rules its label out."""
        shifted = scores.astype(np.float64) - scores.max(axis=-1, keepdims=True)
        weights: Doubles = np.exp(self.scale * shifted)
        weights /= weights.sum(axis=-1, keepdims=True)
        return weights

    def state(self) -> State:
        return {"scale": self.scale}

    @classmethod
    def from_state(cls, state: State) -> Self:
        require(_LOWEST <= state["scale"] <= _HIGHEST)
        return cls(float(state["scale"]))

    @classmethod
    def _within(cls, scale: float) -> Self:
        return cls(min(max(scale, _LOWEST), _HIGHEST))


def top_margins(scores: Doubles | Floats) -> Doubles:
    """[row]: how far the best of scores[row, label] leads the next, or inf if there is none."""
    if scores.shape[1] < 2:
        return np.full(len(scores), np.inf)
    best = np.partition(scores, -2, axis=1)[:, -2:].astype(np.float64)
    return best[:, 1] - best[:, 0]


def median(values: Doubles | Floats) -> float:
    """NumPy's own imports its masked arrays, which takes longer than all of calibration."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def sample_groups(offsets: Offsets, n_rows: int = _SAMPLE_ROWS) -> Offsets:
    """Evenly spaced groups, with about so many rows in all."""
    return np.arange(0, len(offsets) - 1, 1 + int(offsets[-1]) // n_rows)


def _minimum(loss: Callable[[float], float]) -> float:
    """Golden-section search. SciPy has one, but training must not wait for its import."""
    low, high = -_REACH, _REACH
    left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_left, at_right = loss(left), loss(right)
    for _ in range(_STEPS):
        if at_left < at_right:
            high, right, at_right = right, left, at_left
            at_left = loss(left := high - _GOLDEN * (high - low))
        else:
            low, left, at_left = left, right, at_right
            at_right = loss(right := low + _GOLDEN * (high - low))
    return (low + high) / 2
