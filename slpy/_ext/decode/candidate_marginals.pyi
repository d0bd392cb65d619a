from slpy._ext.decode.candidate_viterbi import CandidateViterbi
from slpy.base.arrays import Doubles, Floats, Ids

class CandidateMarginals:
    def __init__(self, viterbi: CandidateViterbi) -> None: ...
    def infer(
        self, labels: Ids, scores: Floats, transitions: Floats, scale: float = 1
    ) -> tuple[float, Doubles]: ...
