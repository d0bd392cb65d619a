"""The table of solvers, and their options. The CLI's help reads it, so it imports no NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

from slpy.base.errors import UsageError
from slpy.base.wording import flag
from slpy.learn.objectives import LOG_LOSS, MISTAKES, SVM, Objective

if TYPE_CHECKING:
    from slpy.base.arrays import Doubles


@dataclass(frozen=True)
class SolverEntry:
    """What is known of a solver without importing it."""

    # Its module in slpy.learn.solvers, and its class.
    location: str
    objective: Objective
    # It takes steps of a set size, and so makes a set number of passes.
    is_online: bool = False
    # It can use several processes on one problem.
    is_parallel: bool = False

    @property
    def options(self) -> frozenset[str]:
        """Those of C, slack, tol, learning_rate and n_jobs that have an effect."""
        own = ["learning_rate"] * self.is_online + ["n_jobs"] * self.is_parallel
        return self.objective.options.union(own)


SOLVERS = {
    "dcd": SolverEntry("dcd:Dcd", SVM),
    "sharded-dcd": SolverEntry("sharded_dcd:ShardedDcd", SVM, is_parallel=True),
    "demi-dcd": SolverEntry("demi_dcd:DemiDcd", SVM, is_parallel=True),
    "parallel-dcd": SolverEntry("parallel_dcd:ParallelDcd", SVM, is_parallel=True),
    "perceptron": SolverEntry("perceptron:Perceptron", MISTAKES, is_online=True),
    "perceptron-ipm": SolverEntry(
        "perceptron_ipm:MixedPerceptron", MISTAKES, is_online=True, is_parallel=True
    ),
    "sgd": SolverEntry("sgd:Sgd", SVM, is_online=True),
    "crf": SolverEntry("crf:Crf", LOG_LOSS, is_parallel=True),
}
_SOLVER_OPTIONS = frozenset().union(*(entry.options for entry in SOLVERS.values()))
SLACKS = ("l2", "l1")
SGD_RATE = 1.0


class MeanC(float):
    """A C that weighs the mean of the examples' penalties. Training divides it by their number."""


class Losses(NamedTuple):
    """The sizes of a problem's losses, by which stopping.py narrows the default gap."""

    # [example], the loss of its worst output.
    highest: "Doubles"
    # That of an ordinary mistake.
    usual: float


@dataclass(frozen=True)
class Defaults:
    """What a task chooses where the user does not."""

    C: float
    # 0 means that the task trains for a set number of passes, and expects no small gap.
    tol: float
    epochs: int
    # For the perceptrons and SGD, which seldom stop by themselves.
    online_epochs: int = 10
    perceptron_rate: float = 0.1
    # The log loss has no margin, and wants a larger C than the SVM's; and the gap that suits it.
    crf_C_factor: float = 1
    crf_tol: float = 0.01
    # Whether training multiplies C and the perceptron's rate by factors that the data sets.
    is_relative: bool = False
    # Whether `tol` is a ceiling, which is lowered to suit the `losses` that training fills in.
    narrows_gap: bool = False
    losses: Losses | None = None
    # Whether DCD sweeps its cached outputs where no gap is asked for.
    sweeps: bool = True

    def under(self, objective: Objective) -> "Defaults":
        if objective is not LOG_LOSS:
            return self
        C = float(f"{self.C * self.crf_C_factor:.3g}")
        return replace(self, C=C, tol=self.crf_tol, narrows_gap=False)

    def passes(self, is_online: bool, has_own_tol: bool = False) -> int:
        """A gap that the user or the losses narrow is given ten times the usual passes."""
        usual = self.online_epochs if is_online else self.epochs
        return usual * (10 if has_own_tol or (self.narrows_gap and not is_online) else 1)


@dataclass(frozen=True)
class Settings:
    """What the user chose. None leaves a value to the task."""

    solver: str | None = None
    C: float | None = None
    slack: str | None = None
    tol: float | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    n_jobs: int = 1
    seed: int = 0
    patience: int | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            is_valid, expected = _RULES[field.name]
            if not (value is field.default or is_valid(value)):
                raise UsageError(f"{flag(field.name)} must be {expected}, not {value!r}")

    @property
    def solver_name(self) -> str:
        return self.solver or ("dcd" if self.n_jobs == 1 else "sharded-dcd")

    @property
    def solver_entry(self) -> SolverEntry:
        return SOLVERS[self.solver_name]

    def stored(self) -> dict[str, Any]:
        """What a model remembers, as JSON values. The rest belongs to a machine or a dev file."""
        kinds = {"C": float, "slack": str, "tol": float, "epochs": int, "learning_rate": float}
        given = {name: getattr(self, name) for name in kinds}
        found = {name: kinds[name](x) for name, x in given.items() if x is not None}
        if isinstance(self.C, MeanC):  # the reports have what it came to
            del found["C"]
        return found | {"seed": int(self.seed)}

    def without_effect(self) -> list[str]:
        """A message for each option that was given although the solver ignores it."""
        ignored = _SOLVER_OPTIONS - self.solver_entry.options
        given = (f.name for f in fields(self) if getattr(self, f.name) != f.default)
        return [
            f"{flag(name)} has no effect on solver {self.solver_name}; it is for "
            + ", ".join(solver for solver, entry in SOLVERS.items() if name in entry.options)
            for name in given
            if name in ignored
        ]


def _between(kind: Any, low: float, high: float) -> Callable[[Any], bool]:
    return lambda x: isinstance(x, kind) and not isinstance(x, bool) and low <= x <= high


# Past these, float32 weights overflow or vanish.
_SCALE = (_between(Real, 1e-12, 1e12), "a number from 1e-12 to 1e12")
_COUNT = (_between(Integral, 1, math.inf), "a whole number above 0")
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "solver": (tuple(SOLVERS).__contains__, "one of " + ", ".join(SOLVERS)),
    "C": _SCALE,
    "slack": (SLACKS.__contains__, " or ".join(SLACKS)),
    "tol": (_between(Real, 0, 1), "a number from 0 to 1"),
    "epochs": _COUNT,
    "learning_rate": _SCALE,
    "n_jobs": (_between(Integral, -1, 1024), "at most 1024, or 0 for all CPUs"),
    "seed": (_between(Integral, -math.inf, math.inf), "a whole number"),
    "patience": _COUNT,
}
