from slpy.base.arrays import Floats

class Problem:
    n_examples: int
    n_weights: int
    exact: bool
    decodes_with_loss: bool
    foreign: bool
    def allow_shortcuts(self, allowed: bool) -> None: ...
    def complete(self, weights: Floats) -> list[int]: ...
    def probe(self, example: int, w: Floats, loss_scale: float = 1) -> tuple[float, Floats]: ...
