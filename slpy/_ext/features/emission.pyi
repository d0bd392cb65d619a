from slpy.base.arrays import Floats, Ids, Offsets, ShortIds

class Emissions:
    n_items: int
    n_labels: int
    n_weights: int
    width: int
    def __init__(
        self,
        n_labels: int,
        first_cell: int,
        cell_labels: ShortIds,
        bounds: Offsets,
        addresses: Ids,
        values: Floats | None,
    ) -> None: ...
    def start_from(self, base: Floats, starts: Ids) -> None: ...
    def scores(self, w: Floats, start: int, stop: int) -> Floats: ...
