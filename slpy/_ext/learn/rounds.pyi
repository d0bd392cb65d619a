from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.working_sets import WorkingSets
from slpy.base.arrays import Offsets

PROGRESS_COUNTERS: int

class Rounds:
    n_rounds: int
    @property
    def replay_seconds(self) -> float: ...
    def __init__(
        self, sets: WorkingSets, progress: Offsets, heartbeat: Heartbeat, in_lockstep: bool
    ) -> None: ...
