from slpy._ext.problems.joint_search import JointSearch
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Floats, Ids, Offsets

class JointProblem(Problem):
    def __init__(self, search: JointSearch, offsets: Offsets, gold: Ids, costs: Floats) -> None: ...
