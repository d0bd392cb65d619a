"""A user's training set, answering the compiled problem's requests."""

import pickle
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from slpy._ext.problems.custom import CustomProblem
from slpy.base.arrays import Floats
from slpy.base.errors import TaskError
from slpy.tasks.custom.checked import CheckedTask, FeaturedOutput, in_example
from slpy.tasks.custom.vectors import Vector


class TaskExamples:
    def __init__(self, task: CheckedTask, inputs: list[Any], outputs: list[Any]) -> None:
        self.task = task
        self.inputs = inputs
        self.gold: list[FeaturedOutput] = []
        for number, (x, y) in enumerate(zip(inputs, outputs, strict=True)):
            with in_example(number):
                self.gold.append(task.gold(x, y))

    def problem(self) -> CustomProblem:
        task = self.task
        sizes = len(self.inputs), task.n_features
        return CustomProblem(self, *sizes, task.exact, task.decodes_with_loss, task.has_marginals)

    def decode(
        self, number: int, weights: ArrayLike, loss_scale: float
    ) -> tuple[float, Vector, Vector]:
        """The loss of the best output, the gold output's features, and its own."""
        x, gold, w = self.inputs[number], self.gold[number], np.asarray(weights, np.float32)
        with in_example(number):
            if loss_scale and self.task.decodes_with_loss:
                scaled = w if loss_scale == 1 else w / np.float32(loss_scale)
                output = self.task.decode_with_loss(x, gold.y, scaled)
            else:
                output = self.task.decode(x, gold.y, w)
        return output.loss, gold.features, output.features

    def infer(self, number: int, weights: ArrayLike) -> tuple[float, float, Vector, Vector]:
        """The log loss, the entropy, the gold output's features, and the mean of all outputs'."""
        gold, w = self.gold[number].features, np.asarray(weights, np.float32)
        with in_example(number):
            log_partition, mean = self.task.expected_features(self.inputs[number], w)
        return log_partition - gold.dot(w), log_partition - mean.dot(w), gold, mean

    def complete(self, w: Floats) -> list[int]:
        """Only a gain counts as a change, so that ties cannot keep the alternation going."""
        changed = []
        for number, (x, gold) in enumerate(zip(self.inputs, self.gold, strict=True)):
            with in_example(number):
                completed = self.task.complete(x, gold.y, w)
                gain = completed.lead_over(gold, w)
                if gain < 0 and self.task.exact:
                    raise TaskError(
                        f"complete returned an output that scores {-gain:.4g} below the one it was"
                        " given; run slpy.check_task, or set approximate = True on the task"
                    )
            if gain > 0:
                self.gold[number] = completed
                changed.append(number)
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return _received, (pickle.dumps(vars(self)),)
        except Exception as error:
            raise _cannot_travel(error) from error


class _Lost:
    """Stands in for examples that a worker could not load, until it can report that."""

    def __init__(self, error: Exception) -> None:
        self.error = error

    def decode(self, *arguments: Any) -> NoReturn:
        raise _cannot_travel(self.error) from self.error

    infer = decode


def _received(pickled: bytes) -> TaskExamples | _Lost:
    examples = TaskExamples.__new__(TaskExamples)
    try:
        vars(examples).update(pickle.loads(pickled))
    except Exception as error:
        return _Lost(error)
    return examples


def _cannot_travel(error: Exception) -> TaskError:
    return TaskError(
        f"the task and its examples cannot be pickled for worker processes ({error}); define their"
        " classes at the top level of a module, with no lambda or open file among their"
        " attributes, or use n_jobs=1"
    )
