from slpy.base.arrays import Floats

class Problem:
    n_examples: int
    n_weights: int
    exact: bool
    decodes_with_loss: bool
    has_marginals: bool
    foreign: bool
    shared_start: int
    shared_stop: int
    def allow_shortcuts(self, allowed: bool) -> None: ...
    def complete(self, weights: Floats) -> list[int]: ...
    def probe(self, example: int, w: Floats, loss_scale: float = 1) -> tuple[float, Floats]: ...
    def probe_log_loss(
        self, example: int, w: Floats, leeway: float = 0
    ) -> tuple[float, float, Floats]: ...
