from mmap import mmap

import numpy as np
from numpy.typing import NDArray

HUGE_PAGE: int

def remap_private(pages: NDArray[np.uint8]) -> None: ...
def remap_huge(mapping: mmap) -> int: ...
