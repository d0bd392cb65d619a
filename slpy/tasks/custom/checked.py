"""Calls into a user's task. Whatever comes back is checked here, before anything relies on it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Floats
from slpy.base.errors import TaskError, UsageError
from slpy.tasks.custom.lexicon import Lexicon
from slpy.tasks.custom.task import Task
from slpy.tasks.custom.vectors import LARGEST_VALUE, Vector, checked_vector

# A decoder may add up its scores in float32.
_ROUNDING = 1e-4
_NUMBERS: tuple[type, ...] = (int, float, Real, np.bool_)  # a test for Real alone is slow


class FeaturedOutput(NamedTuple):
    """One of the user's outputs, with its features and its loss against the gold output."""

    y: Any
    features: Vector
    loss: float

    def lead_over(self, other: "FeaturedOutput", w: Floats, with_loss: bool = False) -> float:
        """How much higher this output scores, or 0 if rounding could explain the difference."""
        losses = (self.loss, other.loss) if with_loss else (0.0, 0.0)
        lead = self.features.dot(w) - other.features.dot(w) + losses[0] - losses[1]
        size = self.features.magnitude(w) + other.features.magnitude(w) + sum(losses)
        return lead if abs(lead) > _ROUNDING * size else 0.0


class CheckedTask:
    def __init__(self, task: object) -> None:
        if not isinstance(task, Task):
            raise UsageError(f"task must be an instance of a subclass of slpy.Task, not {task!r}")
        size = getattr(task, "n_features", None)
        if not isinstance(size, Integral) or not 0 < int(size) <= limits.WEIGHTS:
            raise TaskError(
                f"the task's n_features must be a whole number from 1 to {limits.WEIGHTS},"
                f" not {size!r}"
            )
        self.task = task
        self.n_features = int(size)
        self.exact = not task.approximate
        self.decodes_with_loss = _overrides(task, "decode_with_loss")
        self.has_marginals = _overrides(task, "expected_features")
        self.is_latent = _overrides(task, "complete")

    @property
    def lexicons(self) -> dict[str, Lexicon]:
        """Those among the attributes of the task and of its classes."""
        attributes: dict[str, Any] = {}
        for owner in *reversed(type(self.task).__mro__), self.task:
            attributes |= vars(owner)
        return {name: value for name, value in attributes.items() if isinstance(value, Lexicon)}

    def gold(self, x: Any, y: Any) -> FeaturedOutput:
        output = self._output(x, y, y)
        if output.loss:
            raise TaskError(f"loss(gold, gold) is {output.loss:g}, and must be 0")
        return output

    def decode(self, x: Any, gold: Any, w: Floats) -> FeaturedOutput:
        return self._output(x, gold, self.predict(x, w))

    def decode_with_loss(self, x: Any, gold: Any, w: Floats) -> FeaturedOutput:
        return self._output(x, gold, self.task.decode_with_loss(x, gold, read_only(w)))

    def expected_features(self, x: Any, w: Floats) -> tuple[float, Vector]:
        found = self.task.expected_features(x, read_only(w))
        is_pair = isinstance(found, tuple) and len(found) == 2
        if not (is_pair and isinstance(found[0], _NUMBERS) and math.isfinite(found[0])):
            raise TaskError(
                f"expected_features returned {found!r:.60}, and must return a finite log Z and a"
                " vector"
            )
        return float(found[0]), checked_vector(found[1], self.n_features)

    def complete(self, x: Any, gold: Any, w: Floats) -> FeaturedOutput:
        output = self._output(x, gold, self.task.complete(x, gold, read_only(w)))
        if output.loss:
            raise TaskError(
                f"complete returned an output with a loss of {output.loss:g}; it may change only"
                " the hidden part, which the loss must ignore"
            )
        return output

    def predict(self, x: Any, w: Floats) -> Any:
        return self.task.decode(x, read_only(w))

    def loss(self, gold: Any, y: Any) -> float:
        loss = self.task.loss(gold, y)
        if not (isinstance(loss, _NUMBERS) and 0 <= loss <= LARGEST_VALUE):
            raise TaskError(
                f"loss returned {loss!r:.60}, and must return a number from 0 to {LARGEST_VALUE:g}"
            )
        return float(loss)

    def _output(self, x: Any, gold: Any, y: Any) -> FeaturedOutput:
        features = checked_vector(self.task.features(x, y), self.n_features)
        return FeaturedOutput(y, features, self.loss(gold, y))


def read_only(w: Floats) -> Floats:
    """A view that cannot be made writable again."""
    return np.frombuffer(w.data.toreadonly(), np.float32)


@contextmanager
def in_example(number: int) -> Iterator[None]:
    """Name the example in any error. The user's own keep their class and traceback."""
    try:
        yield
    except TaskError as error:
        error.args = (f"example {number}: {error}",)
        raise
    except Exception as error:
        error.add_note(f"in example {number}")
        raise


def _overrides(task: Task, name: str) -> bool:
    method = getattr(task, name)
    return method is not None and getattr(method, "__func__", None) is not getattr(Task, name)
