import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Floats, Ids, Offsets

class Slicer:
    def __init__(
        self,
        pages: NDArray[np.uint16],
        characters: NDArray[np.uint8],
        words: int,
        unspaced: int,
        shortest_piece: int,
        longest_piece: int,
        shapes: int,
        early: int,
    ) -> None: ...

class Vocabulary:
    size: int
    def __init__(self, names: NDArray[np.uint8]) -> None: ...
    def names(self) -> NDArray[np.uint8]: ...
    def look_up(
        self, slicer: Slicer, texts: list[str], grow: bool
    ) -> tuple[Offsets, Ids, NDArray[np.uint8]]: ...

def unit_values(
    offsets: Offsets, ids: Ids, counts: NDArray[np.uint8], scales: Floats, count_scales: Floats
) -> Floats: ...
