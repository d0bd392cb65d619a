"""The estimator for a user's own `Task`, and the check that a task deserves before training."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from numbers import Integral
from statistics import fmean
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.base import Estimator
from slpy.base.arrays import Floats
from slpy.base.errors import DataError, ModelError, UsageError
from slpy.base.messages import printing_notes
from slpy.base.paths import FilePath
from slpy.data.from_python.arguments import (
    check_same_length,
    checked_list,
    checked_pair,
    checked_weights,
)
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Dev, Trainer
from slpy.reports.progress import Progress
from slpy.tasks.custom.audit import audit
from slpy.tasks.custom.checked import CheckedTask, in_example, read_only
from slpy.tasks.custom.examples import TaskExamples
from slpy.tasks.custom.lexicon import Lexicon
from slpy.tasks.custom.model import CustomModel
from slpy.tasks.custom.task import Task

_DEFAULTS = Defaults(C=1.0, tol=0.01, epochs=200)


class StructuredModel(Estimator[CustomModel]):
    """Trains a `Task` with any solver.

    task: the user's features, loss and decoders. A model file holds no code, so after
        `slpy.load` set it again: `model.task = MyTask(**model.lexicons_)`.
    rounds: for a task with `complete`, solve at most this many times.
    The other keywords are those of every `Estimator`.
    """

    def __init__(self, task: Task | None = None, *, rounds: int = 10, **settings: Any) -> None:
        super().__init__(**settings)
        self.task = task
        self.rounds = rounds

    def fit(
        self,
        X: Iterable[Any],
        Y: Iterable[Any],
        sample_weight: ArrayLike | None = None,
        *,
        dev: tuple[Iterable[Any], Iterable[Any]] | None = None,
        init: Self | FilePath | None = None,
        log: FilePath | None = None,
    ) -> Self:
        """Learn the weights, and return this estimator.

        X, Y: the inputs and their gold outputs, as the task takes them.
        sample_weight: multiplies each example's C, or its perceptron step.
        dev: a pair (X, Y). The pass that scores best on it is kept.
        init: a trained model, or its file, to start from. An SVM also regularises toward it.
        log: a file that gets a line of JSON for each pass.
        """
        task, settings = CheckedTask(self.task), self._settings(dev is not None)
        if not isinstance(self.rounds, Integral) or self.rounds < 1:
            raise UsageError(f"rounds must be a whole number above 0, not {self.rounds!r}")
        inputs, outputs = _checked_examples(X, Y, "train on")
        if start := self._initial(init):
            start._model.check_fits(task)
        with printing_notes(self.verbose), closing(Progress(log, self.verbose)) as progress:
            trainer = Trainer(settings, progress)
            weights = trainer.solve(
                TaskExamples(task, inputs, outputs).problem(),
                type(self.task).__name__,
                _DEFAULTS,
                prior=start._model.weights if start else None,
                example_weights=checked_weights(sample_weight, len(inputs)),
                dev=None if dev is None else _dev_score(task, dev),
                rounds=self.rounds if task.is_latent else 1,
            )
        self.model_ = CustomModel(type(self.task).__name__, weights, task.lexicons)
        self.model_.training = trainer.reports
        self.model_.parameters = settings.stored() | {"rounds": int(self.rounds)}
        return self

    def predict(self, X: Iterable[Any]) -> list[Any]:
        """A list of what the task's `decode` returns for each input."""
        task, answers = self._attached_task(), []
        for number, x in enumerate(checked_list(X, "X")):
            with in_example(number):
                answers.append(task.predict(x, self._model.weights))
        return answers

    def score(self, X: Iterable[Any], Y: Iterable[Any]) -> float:
        """Minus the mean loss, so that higher is better."""
        return _score(self._attached_task(), *_checked_examples(X, Y, "score"), self._model.weights)

    @property
    def coef_(self) -> Floats:
        """The weights, read-only."""
        return read_only(self.model_.weights)

    @property
    def lexicons_(self) -> dict[str, Lexicon]:
        """Each `Lexicon` that the task had in training, by the name of its attribute."""
        return dict(self.model_.lexicons)

    def _attached_task(self) -> CheckedTask:
        model = self._model
        if self.task is None:
            arguments = "**model.lexicons_" if model.lexicons else "..."
            raise ModelError(
                "a model file holds no code, so attach the task first:"
                f" model.task = {model.class_name}({arguments})"
            )
        task = CheckedTask(self.task)
        model.check_fits(task)
        return task


def check_task(task: Task, X: Iterable[Any], Y: Iterable[Any]) -> None:
    """Raise a `TaskError` if the task's features, loss and decoders disagree on these examples.

    task: the `Task` to check.
    X, Y: inputs and their gold outputs. Each is decoded some dozens of times, so a few short ones
        are the best to give.
    """
    audit(CheckedTask(task), *_checked_examples(X, Y, "check"))


def _checked_examples(X: Any, Y: Any, purpose: str) -> tuple[list[Any], list[Any]]:
    inputs, outputs = checked_list(X, "X"), checked_list(Y, "Y")
    check_same_length(len(inputs), len(outputs))
    if not inputs:
        raise DataError(f"no examples to {purpose}")
    return inputs, outputs


def _dev_score(task: CheckedTask, dev: Any) -> Dev:
    return Dev(
        partial(_score, task, *_checked_examples(*checked_pair(dev), "score")), is_share=False
    )


def _score(task: CheckedTask, inputs: list[Any], outputs: list[Any], w: Floats) -> float:
    losses = []
    for number, (x, gold) in enumerate(zip(inputs, outputs, strict=True)):
        with in_example(number):
            losses.append(task.loss(gold, task.predict(x, w)))
    return 0 - fmean(losses)  # never -0.0
