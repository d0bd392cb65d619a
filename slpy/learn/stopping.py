"""The duality gap at which training stops by default.

The gap is relative to the objective. On noisy data with uneven losses, most of the objective is
the penalty of dear examples that no weights get right, and even w = 0 is within a tenth of the
optimum. A fixed gap would then be reached before anything is learned.
"""

from slpy.learn.settings import Losses
from slpy.learn.solvers.base import Objectives, Setup

# Below this gap, answers hardly change.
NARROWEST_GAP = 0.001


class DefaultGap:
    """The task's gap, narrowed to the part of the objective that learning can change."""

    def __init__(self, tol: float, losses: Losses, setup: Setup) -> None:
        power, weights = 2 if setup.squared_slack else 1, setup.example_weights
        self.tol = tol
        # The objective at w = 0, and what it would be if every mistake were an ordinary one.
        self.untrained = setup.C * float(weights @ losses.highest**power)
        self.ordinary = setup.C * float(weights.sum()) * losses.usual**power

    def __call__(self, objectives: Objectives) -> float:
        """It goes by the dual, which nears the optimum sooner and more steadily than the primal."""
        if objectives.dual <= 0 or not self.untrained:
            return self.tol
        learnable = 1 - objectives.dual / self.untrained
        ordinary = min(1, self.ordinary / objectives.dual)
        return max(self.tol * learnable * ordinary, NARROWEST_GAP)
