"""What a solver is given, and what it offers to the training loop."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from slpy._ext.base.system import Heartbeat, Shuffler
from slpy._ext.learn.dual_learner import squared_distance
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Floats, Ids, zero_weights
from slpy.learn.objectives import Objectives
from slpy.parallel.workers import Workers


@dataclass(frozen=True)
class Setup:
    """A problem, with every option settled."""

    problem: Problem
    C: float
    squared_slack: bool
    learning_rate: float
    processes: int
    seed: int
    # float64 [example]
    example_weights: Doubles
    # float32 [weight], the weights to start from, which an SVM also regularises toward.
    prior: Floats | None
    # Whether DCD goes over its cached outputs between passes.
    sweeps: bool

    def starting_weights(self) -> Floats:
        weights = zero_weights(self.problem.n_weights)
        if self.prior is not None:
            weights[:] = self.prior
        return weights

    @cached_property
    def prior_constant(self) -> float:
        """The dual's regulariser, |w - w0|^2 / 2 + w0.(w - w0), is |w|^2 / 2 less this."""
        return 0.0 if self.prior is None else squared_distance(self.prior, None) / 2


class Solver(ABC):
    """Learns one problem's weights, float32 [weight], a pass at a time."""

    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        self.setup = setup
        self.workers: Workers | None = None
        self.shuffler = Shuffler(setup.seed)
        self._on_heartbeat = on_heartbeat
        self.examples = np.flatnonzero(setup.example_weights).astype(np.int32)
        self._order = self.examples.copy()
        # A cycle would keep the weights in memory until the garbage collector came by.
        self.heartbeat = Heartbeat(partial(Solver._beat, weakref.proxy(self)))

    @abstractmethod
    def run_pass(self) -> Objectives | None:
        """Decode every example once and learn; an SVM returns a free estimate of its objectives."""

    @abstractmethod
    def weights(self) -> Floats:
        """A copy of the weights that a model should hold now."""

    def last_weights(self) -> Floats:
        """The same, when no pass will follow, so that the solver's own memory may be used."""
        return self.weights()

    def measure(self, weights: Floats | None = None) -> Objectives | None:
        """The objectives of the present weights, or of earlier ones, by decoding under them."""
        return None

    def gold_changed(self, examples: list[int]) -> None:
        """Drop what was learned from these examples' former gold outputs."""
        self.close()  # new workers will see the new outputs

    def close(self) -> None:
        if self.workers:
            self.workers.close()
            self.workers = None

    def shuffled_examples(self) -> Ids:
        self.shuffler.shuffle(self._order)
        return self._order

    def _beat(self) -> None:
        self._on_heartbeat()
        if self.workers:
            self.workers.check()
