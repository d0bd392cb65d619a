from slpy._ext.decode.viterbi import Viterbi
from slpy._ext.features.emission import Emissions
from slpy._ext.features.window_scorer import Target, WindowScorer
from slpy.base.arrays import Floats, Ids, Offsets

def label_sentences(
    emissions: Emissions, w: Floats, offsets: Offsets, viterbi: Viterbi, fixed: Ids | None = None
) -> Ids: ...

class WordLabeller:
    def __init__(
        self, scorer: WindowScorer, target: Target, viterbi: Viterbi, labels: list[str]
    ) -> None: ...
    def label(self, words: list[str]) -> list[str]: ...
