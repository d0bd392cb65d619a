from slpy._ext.features.tag_scorer import TagScorer
from slpy._ext.features.window_scorer import WindowScorer
from slpy.base.arrays import Doubles, Floats, Ids, Offsets

class JointSearch:
    def __init__(
        self,
        scorer: TagScorer,
        transitions: tuple[Ids, Ids, Ids],
        n_transitions: int,
        labels: Ids,
        margin: float,
    ) -> None: ...
    def tag(self, w: Floats, offsets: Offsets, given: Ids | None = None) -> Ids: ...
    def assess(
        self, w: Floats, offsets: Offsets, given: Ids | None, scales: dict[int, float]
    ) -> tuple[Ids, Doubles]: ...
    def scores(self, w: Floats, start: int, stop: int, given: Ids | None = None) -> Floats: ...

class WordTagger:
    def __init__(
        self, scorer: WindowScorer, search: JointSearch, w: Floats, labels: list[str]
    ) -> None: ...
    def label(self, words: list[str]) -> list[str]: ...
