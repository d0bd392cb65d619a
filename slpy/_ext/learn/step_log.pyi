from slpy.base.arrays import Ids, Offsets

RING_LENGTH: int

def counters_per_process(n_writers: int) -> int: ...

class StepLog:
    def __init__(self, rings: Ids, counters: Offsets, process: int, first_reader: int) -> None: ...
