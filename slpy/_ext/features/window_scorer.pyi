import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.attribute_hashes import AttributeHasher
from slpy._ext.features.emission import Emissions
from slpy._ext.features.window_index import WindowIndex
from slpy.base.arrays import Floats, Ids, Offsets

class Target:
    @property
    def emissions(self) -> Emissions: ...
    def __init__(self, w: Floats, emissions: Emissions, new_strings: Emissions) -> None: ...

class WindowScorer:
    def __init__(
        self,
        hasher: AttributeHasher,
        outside: NDArray[np.uint64],
        groups: list[WindowIndex],
        distances: Offsets,
        others: WindowIndex,
        targets: list[Target],
        kept_strings: int,
    ) -> None: ...
    def bind(self, strings: list[str], offsets: Offsets, cells: Ids) -> None: ...
