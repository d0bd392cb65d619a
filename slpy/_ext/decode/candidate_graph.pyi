from slpy.base.arrays import Floats

MAX_CANDIDATES: int

class PartScorer: ...

class PartTables(PartScorer):
    def __init__(
        self, arcs: Floats, grandparents: Floats, siblings: Floats, crossings: Floats
    ) -> None: ...

class CandidateGraph: ...
