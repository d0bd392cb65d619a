import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Ids, Offsets

LONGEST_REACH: int

class WindowIndex:
    @property
    def n_features(self) -> int: ...
    @property
    def n_templates(self) -> int: ...
    def __init__(
        self,
        families: Offsets,
        part_offsets: Offsets,
        part_places: Offsets,
        part_attributes: Offsets,
        columns: Offsets,
        distances: Offsets,
    ) -> None: ...
    def restore(self, hashes: NDArray[np.uint64], templates: Ids, strings: Ids) -> None: ...
    def sharing(self, *templates: Offsets) -> WindowIndex: ...
    def extract(
        self, offsets: Offsets, cells: Ids, hashes: NDArray[np.uint64], grow: bool
    ) -> tuple[Ids, Ids, Ids]: ...
