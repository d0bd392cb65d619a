from slpy._ext.base.system import Heartbeat
from slpy.base.arrays import Ids, Offsets

COUNTERS: int

class OutputRings:
    def __init__(self, rings: Ids, counters: Offsets, heartbeat: Heartbeat) -> None: ...
