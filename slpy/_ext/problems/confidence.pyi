from slpy._ext.decode.forward_backward import ForwardBackward
from slpy._ext.decode.viterbi import Viterbi
from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Doubles, Floats, Ids, Mask, Offsets

class SpanSums:
    def __init__(self, types: Ids, continues: Mask) -> None: ...

def assess_sentences(
    emissions: Emissions,
    w: Floats,
    offsets: Offsets,
    viterbi: Viterbi,
    chain: ForwardBackward,
    fixed: Ids | None,
    span_sums: SpanSums | None,
    marginals: Doubles | None,
    has_few_rivals: bool,
) -> tuple[Ids, Doubles, Doubles]: ...
