from slpy._ext.decode.candidate_graph import CandidateGraph
from slpy._ext.decode.tree_decoder import TreeDecoder
from slpy._ext.decode.tree_search import TreeSearch
from slpy._ext.features.tree_templates import TemplateHasher
from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Floats, Ids

ANY_HEAD: int
ANY_WORD: int

class TreeProblem(Problem):
    def parse(self, w: Floats) -> Ids: ...
    def parse_with_scores(
        self, example: int, w: Floats
    ) -> tuple[Ids, Doubles, CandidateGraph | None]: ...

class FirstOrderProblem(TreeProblem):
    def __init__(self, hasher: TemplateHasher, gold: Ids | None, decoder: TreeDecoder) -> None: ...

class SecondOrderProblem(TreeProblem):
    def __init__(
        self,
        hasher: TemplateHasher,
        gold: Ids | None,
        completed: Ids | None,
        candidates: Ids,
        searcher: TreeSearch,
    ) -> None: ...
