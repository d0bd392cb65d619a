from slpy.base.arrays import Ids

class CandidateViterbi:
    def __init__(self, places: Ids) -> None: ...
