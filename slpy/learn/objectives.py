"""What the solvers minimise. The CLI's help reads this, so it imports no NumPy."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Objective:
    """A function of the weights that training lowers, and what it asks of user and task."""

    # The settings that shape it, or that say how near its minimum to get.
    options: frozenset[str]
    # The attribute of a Problem that must be true for it, and how to do without it.
    needs: str | None = None
    if_lacking: str = ""

    @property
    def is_regularised(self) -> bool:
        """Whether it is 1/2 |w|^2 plus C times a penalty for each example."""
        return "C" in self.options

    @property
    def has_slack(self) -> bool:
        """Whether that penalty is a margin's violation, or the square of it."""
        return "slack" in self.options


class Objectives(NamedTuple):
    """The objective's value at some weights, and a lower bound on its minimum."""

    primal: float
    dual: float

    @property
    def excess(self) -> float:
        return max(self.primal - self.dual, 0.0)

    @property
    def gap(self) -> float:
        return self.excess / self.primal if self.primal > 0 else 0.0

    def gap_times(self, share: float) -> float:
        """The gap if only this share of the excess were real."""
        return Objectives(self.dual + share * self.excess, self.dual).gap


SVM = Objective(
    frozenset({"C", "slack", "tol"}),
    needs="decodes_with_loss",
    if_lacking="the task's decode_with_loss; define it, or use solver='perceptron'",
)
LOG_LOSS = Objective(
    frozenset({"C", "tol"}),
    needs="has_marginals",
    if_lacking="the task's expected_features; define it, or use another solver",
)
# The perceptrons only correct mistakes, and have no value to report.
MISTAKES = Objective(frozenset())
