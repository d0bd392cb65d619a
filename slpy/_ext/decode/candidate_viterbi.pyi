from collections.abc import Sequence

from slpy.base.arrays import Ids, Offsets, ShortIds

def transition_tables(
    views: Sequence[tuple[Ids, Offsets, ShortIds]], n_labels: int
) -> tuple[Ids, Ids, Ids]: ...

class CandidateViterbi:
    def __init__(self, places: Ids, rows: Ids, cells: Ids) -> None: ...
