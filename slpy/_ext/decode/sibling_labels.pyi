import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Floats

class SiblingDecoder:
    def __init__(self, exclusive: NDArray[np.uint8]) -> None: ...
    def best_labels(self, scores: Floats) -> list[int]: ...
