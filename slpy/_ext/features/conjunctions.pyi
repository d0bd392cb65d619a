import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Ids, Offsets

class KeyIndex:
    def __init__(self, keys: NDArray[np.uint64]) -> None: ...
    def find(self, keys: NDArray[np.uint64]) -> Ids: ...

def conjoin(
    attributes: NDArray[np.uint32],
    passages: Offsets,
    places: Offsets,
    own: NDArray[np.uint32],
    slots: Ids,
    templates: Offsets,
) -> NDArray[np.uint64]: ...
