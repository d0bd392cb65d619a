from slpy._ext.features.emission import Emissions
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Ids, Offsets

class ClassProblem(Problem):
    def __init__(
        self,
        emissions: Emissions,
        gold: Ids,
        cost_offsets: Offsets,
        cost_labels: Ids,
        costs: Doubles,
    ) -> None: ...
