import numpy as np
from numpy.typing import NDArray

from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Offsets

class ChoiceProblem(Problem):
    def __init__(
        self,
        n_weights: int,
        features: NDArray[np.uint32],
        parts: Offsets,
        offsets: Offsets,
        codes: NDArray[np.uint32],
        gold: Offsets | None,
    ) -> None: ...
    def choose(self, w: Floats) -> Offsets: ...
