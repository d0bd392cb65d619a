from slpy._ext.problems.problem import Problem
from slpy.tasks.custom.examples import Examples

class CustomProblem(Problem):
    def __init__(
        self,
        examples: Examples,
        n_examples: int,
        n_weights: int,
        exact: bool,
        decodes_with_loss: bool,
    ) -> None: ...
