from slpy._ext.base.system import Heartbeat
from slpy._ext.learn.mailboxes import Mailboxes
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Ids, Offsets

class Snapshot:
    def __init__(self, source: Floats, copy: Floats) -> None: ...

class Feed:
    def __init__(
        self,
        problem: Problem,
        mailboxes: Mailboxes,
        order: Ids,
        cursor: Offsets,
        heartbeat: Heartbeat,
    ) -> None: ...
    def begin(self, order: Ids) -> None: ...
    def serve(self, k: int, w: Floats, snapshot: Snapshot | None, moving: bool) -> None: ...
