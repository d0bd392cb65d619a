from slpy._ext.base.system import Heartbeat
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Floats, Ids

class OnlineLearner:
    time: float
    def __init__(
        self,
        problem: Problem,
        w: Floats,
        lag: Floats,
        example_weights: Doubles,
        heartbeat: Heartbeat,
    ) -> None: ...
    def perceptron_pass(self, order: Ids, rate: float) -> None: ...
    def sgd_pass(
        self,
        order: Ids,
        t: float,
        tick: float,
        C_times_n: float,
        squared_slack: bool,
        alpha_sums: Doubles,
    ) -> tuple[float, float]: ...
