from slpy._ext.features.emission import Emissions
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Ids, Offsets, ShortIds

FEW_LABELS: int
FEW_CELLS: int

class ChainProblem(Problem):
    def __init__(
        self,
        emissions: Emissions,
        offsets: Offsets,
        gold: Ids,
        transitions: tuple[Offsets, ShortIds],
    ) -> None: ...
