from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.output_rings import OutputRings
from slpy._ext.learn.step_log import StepLog
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Ids, Offsets

CURSOR_SIZE: int

class DecodeQueue:
    def __init__(
        self,
        problem: Problem,
        rings: OutputRings,
        order: Ids,
        cursor: Offsets,
        heartbeat: Heartbeat,
    ) -> None: ...
    def begin(self, order: Ids) -> None: ...
    def serve(self, k: int, w: Floats, log: StepLog | None) -> None: ...
