import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Floats, Ids, Offsets

MAX_OFFSET: int
MAX_CLASSES: int

class TemplateHasher:
    def __init__(
        self,
        atoms: NDArray[np.uint32],
        classes: NDArray[np.uint8],
        offsets: Offsets,
        factors: list[tuple[int, int, int, int]],
        family_starts: Ids,
        table_size: int,
        votes: Floats | None,
    ) -> None: ...
