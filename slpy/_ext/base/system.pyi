from collections.abc import Callable

from slpy.base.arrays import Ids

class Heartbeat:
    def __init__(self, callback: Callable[[], object]) -> None: ...

class Shuffler:
    def __init__(self, seed: int) -> None: ...
    def shuffle(self, items: Ids) -> None: ...
