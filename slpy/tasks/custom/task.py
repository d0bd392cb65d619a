"""The class through which users define a structure of their own."""

from abc import ABC, abstractmethod
from typing import Any

from slpy.base.arrays import Floats


class Task(ABC):
    """Features, a loss and a decoder. Inputs `x` and outputs `y` are any Python objects.

    `w` is a read-only float32 vector of `n_features` weights. It holds still during a call and
    changes afterwards, so copy it to keep it. No method may change its arguments.
    """

    n_features: int
    # True if a decoder may miss the maximum, as beam search does.
    approximate: bool = False

    @abstractmethod
    def features(self, x: Any, y: Any) -> Any:
        """A NumPy vector, a SciPy sparse row, {index: value} or a tuple (indices, values).

        In the last, which is the quickest, an index may repeat, and its values are summed.
        `values` may be one number for all.
        """

    @abstractmethod
    def loss(self, gold: Any, y: Any) -> float:
        """The cost of answering `y`: never negative, and 0 for `gold` itself."""

    @abstractmethod
    def decode(self, x: Any, w: Floats) -> Any:
        """The `y` that maximises w . features(x, y)."""

    def decode_with_loss(self, x: Any, gold: Any, w: Floats) -> Any:
        """The `y` that maximises w . features(x, y) + loss(gold, y). The SVMs need it."""
        raise NotImplementedError

    def expected_features(self, x: Any, w: Floats) -> tuple[float, Any]:
        """log Z, and the mean of features(x, y) where y has the probability exp(w . features) / Z.

        The mean may take any form that `features` may. Solver "crf" needs it.
        """
        raise NotImplementedError

    def complete(self, x: Any, gold: Any, w: Floats) -> Any:
        """`gold`, with the hidden part that maximises w . features. Only latent tasks have it."""
        raise NotImplementedError
