"""When training stops: at a duality gap, after so many passes, or when dev scores stall."""

from dataclasses import dataclass
from typing import Self

from slpy.learn.objectives import Objectives
from slpy.learn.settings import Defaults, Losses, Settings
from slpy.learn.solvers.base import Setup

# Below this gap, answers hardly change.
NARROWEST_GAP = 0.001


class DefaultGap:
    """The task's gap, narrowed to the part of the objective that learning can change.

    The gap is relative to the objective. On noisy data with uneven losses, most of the objective
    is the penalty of costly examples that no weights get right, and even w = 0 is within a tenth
    of the optimum. A fixed gap would then be reached before anything is learned.
    """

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


@dataclass
class StoppingRule:
    """The limits of one problem's training, from the user's settings and the task's defaults."""

    tol: float
    epochs: int
    patience: int | None
    # Whether to warn if the passes run out before the gap is reached.
    expects_gap: bool
    # Whether the last pass's estimate will do. Measuring costs a pass, and under a built-in
    # approximate decoder gives only another estimate.
    ends_on_estimate: bool
    default_gap: DefaultGap | None

    @classmethod
    def of(cls, settings: Settings, defaults: Defaults, setup: Setup) -> Self:
        is_online = settings.solver_entry.is_online
        default_gap = None
        if defaults.narrows_gap and defaults.losses and settings.tol is None and not is_online:
            default_gap = DefaultGap(defaults.tol, defaults.losses, setup)
        tol = defaults.tol if settings.tol is None else settings.tol
        expects_gap = tol > 0 and (bool(settings.tol) or not (settings.epochs or is_online))
        return cls(
            tol=tol,
            epochs=settings.epochs or defaults.passes(is_online, bool(settings.tol)),
            patience=settings.patience,
            expects_gap=expects_gap,
            ends_on_estimate=not (expects_gap or setup.problem.exact or setup.problem.foreign),
            default_gap=default_gap,
        )

    def follow(self, estimate: Objectives) -> None:
        """Narrow a default gap to suit what is now known of the optimum."""
        if self.default_gap:
            self.tol = self.default_gap(estimate)

    def is_out_of_patience(self, passes_without_gain: int) -> bool:
        return self.patience is not None and passes_without_gain >= self.patience
