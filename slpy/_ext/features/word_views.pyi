from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Offsets

KINDS: dict[str, int]

def code_points(strings: Sequence[str]) -> tuple[NDArray[np.uint32], Offsets]: ...
def hash_views(
    chars: NDArray[np.uint32], offsets: Offsets, kind: int, size: int, hashes: NDArray[np.uint64]
) -> None: ...
def view_text(string: str, kind: int, size: int) -> str: ...
