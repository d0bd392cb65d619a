from slpy.base.arrays import Floats, Ids, Offsets, ShortIds

class Emissions:
    n_items: int
    n_labels: int
    n_weights: int
    width: int
    def __init__(
        self,
        n_labels: int,
        rare_start: int,
        first_cell: int,
        cell_labels: ShortIds,
        address_of: Ids,
        n_dense: int,
    ) -> None: ...
    def bind(self, offsets: Offsets, features: Ids, values: Floats | None) -> None: ...
    def bind_dense(self, dense: Floats | None) -> None: ...
    def scores(self, w: Floats, start: int, stop: int) -> Floats: ...
