"""DCD in two phases: all processes decode a batch under fixed weights, and then one learns.

Nothing depends on who decodes what, so any number of processes gives the same model.
"""

import numpy as np

from slpy.learn.solvers.base import Objectives
from slpy.learn.solvers.dcd import Dcd

# Outputs decoded under one set of weights teach much the same, so a whole pass as one batch needs
# four times the passes. Too small a batch leaves the processes waiting for each other.
MOST_BATCHES = 64
SMALLEST_BATCH = 64


class ParallelDcd(Dcd):
    def run_pass(self) -> Objectives:
        n_batches = min(max(1, len(self.examples) // SMALLEST_BATCH), MOST_BATCHES)
        for batch in np.array_split(self.shuffled_examples(), n_batches):
            with self.decoding(moving=False, part=batch) as feed:
                self.learner.collect(feed)
            self.learner.visit(batch)
        self.sweep()
        return self.objectives()
