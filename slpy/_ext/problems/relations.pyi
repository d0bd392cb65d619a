import numpy as np
from numpy.typing import NDArray

from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Ids, Offsets

class RelationProblem(Problem):
    def __init__(
        self,
        offsets: Offsets,
        features: Ids,
        table_size: int,
        heads: Ids,
        allowed: NDArray[np.uint8],
        gold: Ids,
        dense: Floats | None,
        head_rows: Offsets | None,
    ) -> None: ...
    def scores(self, w: Floats) -> Floats: ...
    def label(self, w: Floats) -> Ids: ...
    def label_jointly(self, w: Floats, parents: Offsets, exclusive: NDArray[np.uint8]) -> Ids: ...
