"""DEMI-DCD (Chang, Srikumar and Roth 2013): workers decode while one learner steps and sweeps.

Stale weights are harmless, since the learner works out each step under the current ones. Where
decoding is the slower half, as in parsing, the learner decodes too.
"""

from slpy.learn.solvers.base import Objectives
from slpy.learn.solvers.dcd import Dcd


class DemiDcd(Dcd):
    def run_pass(self) -> Objectives:
        if self.setup.processes == 1:
            return super().run_pass()
        self.passes += 1
        floor = self.shrinking_floor()
        with self.decoding(moving=True) as feed:
            self.learner.learn_while_decoding(feed, floor, self.most_sweeps)
        return self.objectives()
