"""What `sharded-dcd` and `demi-dcd` have in common."""

from slpy.base.arrays import Floats
from slpy.learn.solvers.dcd import Dcd
from slpy.learn.solvers.replicas import Replicas


class ReplicatedDcd(Dcd):
    """DCD whose weights are the first process's replica."""

    may_share_weights = True

    def starting_weights(self) -> Floats:
        self.replicas = Replicas(self.setup, self.may_share_weights and self.setup.processes > 1)
        return self.replicas.starting_weights()

    def last_weights(self) -> Floats:
        """A model must not hold memory that other processes can change."""
        return self.weights() if self.replicas.shared else self.w
