from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Ids, Offsets
from slpy.tasks.custom.examples import TaskExamples

class CustomProblem(Problem):
    def __init__(
        self,
        examples: TaskExamples,
        n_examples: int,
        n_weights: int,
        exact: bool,
        decodes_with_loss: bool,
        has_marginals: bool,
    ) -> None: ...

def first_bad_term(indices: Offsets, values: Doubles, n_features: int, largest: float) -> int: ...
def summed_terms(indices: Offsets, values: Doubles, order: Offsets) -> tuple[Ids, Doubles]: ...
