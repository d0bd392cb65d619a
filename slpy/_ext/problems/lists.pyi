import numpy as np
from numpy.typing import NDArray

from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Floats, Ids, Offsets

TERM: np.dtype[np.void]

class ListProblem(Problem):
    def __init__(
        self,
        n_weights: int,
        lists: Offsets,
        gold: Offsets,
        losses: Doubles,
        starts: Offsets,
        terms: NDArray[np.void],
    ) -> None: ...

def differences(
    lists: Offsets, gold: Offsets, offsets: Offsets, features: Ids, values: Floats, n_features: int
) -> tuple[Offsets, NDArray[np.void]]: ...
