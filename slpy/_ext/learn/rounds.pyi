from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.weight_copy import WeightCopy
from slpy.base.arrays import Offsets

PROGRESS_COUNTERS: int

class Rounds:
    n_rounds: int
    @property
    def replay_seconds(self) -> float: ...
    def __init__(
        self, sets: WeightCopy, progress: Offsets, heartbeat: Heartbeat, in_lockstep: bool
    ) -> None: ...
