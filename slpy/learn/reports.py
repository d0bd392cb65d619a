"""What training says about itself. Logs, observers and models get it as plain dicts."""

from dataclasses import dataclass
from typing import Any, Literal

# A PassReport or a ProblemReport as JSON holds it: the fields that apply, in their order.
Report = dict[str, Any]
StoppedBy = Literal["tol", "epochs", "patience", "interrupt"]


@dataclass
class PassReport:
    """The state of one problem after a pass over its examples."""

    name: str
    solver: str
    epoch: int
    # Spent in solvers since the training began, on earlier problems too.
    seconds: float
    primal: float | None = None
    dual: float | None = None
    # Whether those two were seen under moving weights, or by an approximate decoder.
    estimated: bool | None = None
    dev: float | None = None
    # Whether people read it as a percentage.
    dev_is_share: bool | None = None


@dataclass
class ProblemReport:
    """How one problem was solved. The figures are those of the weights that the model holds."""

    name: str
    solver: str
    epochs: int = 0
    C: float | None = None
    slack: str | None = None
    learning_rate: float | None = None
    dev: float | None = None
    dev_is_share: bool | None = None
    best_epoch: int | None = None
    stopped_by: StoppedBy | None = None
    primal: float | None = None
    dual: float | None = None
    gap: float | None = None
    gap_is_estimate: bool | None = None


def plain(report: PassReport | ProblemReport) -> Report:
    return {key: value for key, value in vars(report).items() if value is not None}


class Observer:
    """Is told how training goes. This one does nothing with it."""

    # Whether other long work, such as encoding, should show its progress too.
    verbose = False

    def started(self, name: str, epochs: int) -> None:
        """A problem is about to be solved, in at most `epochs` passes."""

    def heartbeat(self) -> None:
        """Called many times a second."""

    def passed(self, entry: Report) -> None:
        """A pass ended; the entry has the fields of a `PassReport`."""

    def finished(self, report: Report) -> None:
        """A problem was solved; the report is the one that the model keeps."""
