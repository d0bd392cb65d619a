"""The averaged structured perceptron (Collins 2002).

It decodes with the loss where the task can, so the learning rate sets the margin.
"""

from collections.abc import Callable

import numpy as np

from slpy._ext.learn.online import OnlineLearner
from slpy.base.arrays import Floats, zero_weights
from slpy.learn.solvers.base import Setup, Solver


class Perceptron(Solver):
    def __init__(self, setup: Setup, on_heartbeat: Callable[[], None]) -> None:
        super().__init__(setup, on_heartbeat)
        self.w = setup.starting_weights()
        self.lag = zero_weights(len(self.w))
        self.learner = OnlineLearner(
            setup.problem, self.w, self.lag, setup.example_weights, self.heartbeat
        )

    def run_pass(self) -> None:
        self.learner.perceptron_pass(self.shuffled_examples(), self.setup.learning_rate)

    def weights(self) -> Floats:
        return self._average(np.empty_like(self.w))

    def last_weights(self) -> Floats:
        return self._average(self.lag)

    def _average(self, out: Floats) -> Floats:
        np.multiply(self.lag, np.float32(-1 / (self.learner.time or 1)), out=out)
        out += self.w
        return out
