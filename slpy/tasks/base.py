"""What every task offers to the commands and the estimators, and how its models are stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from slpy.base.arrays import Doubles
from slpy.base.errors import ModelError, UsageError, warn
from slpy.base.state import MISFITS, FilePath, State, require
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.io.model_file import FORMAT_VERSION, read_model, write_model
from slpy.tasks import TASKS
from slpy.tasks.metrics import Evaluation

if TYPE_CHECKING:
    from slpy.learn.trainer import Trainer

Answers = dict[str, Column]


@dataclass(frozen=True)
class TrainingData:
    corpus: Corpus
    dev: Corpus | None = None
    # One for each group of the corpus.
    example_weights: Doubles | None = None


class Candidate(NamedTuple):
    """One of an example's best answers, as JSON values."""

    labels: Any
    score: float


class StoredModel(ABC):
    """Whatever can live in a model file."""

    task: ClassVar[str]
    # The format of the training data, and the solvers' report on each problem.
    format: str = "python"
    training: Sequence[dict[str, Any]] = ()
    interrupted: bool = False
    format_version: int = FORMAT_VERSION

    @abstractmethod
    def state(self) -> State:
        """All that prediction needs: JSON values, with NumPy arrays anywhere among them."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of `state`. It must `require` whatever compiled code takes on trust."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The task's part of what `inspect` shows, as JSON values."""

    def serves(self, task: str) -> bool:
        return task == self.task

    def top_features(self, count: int) -> dict[str, dict[str, list[tuple[str, float]]]]:
        """The strongest features with their weights, by target and then by label."""
        raise UsageError(f"--top does not apply to a {self.task} model")

    def save(self, path: FilePath) -> None:
        write_model(path, self._whole_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_whole_state, (self._whole_state(),)

    def _whole_state(self) -> State:
        return {
            "task": self.task,
            "format": self.format,
            "training": list(self.training),
            "interrupted": self.interrupted,
            "model": self.state(),
        }


class Model(StoredModel):
    """A model of a built-in task, whose examples come as a corpus.

    `options` are the task's own flags, under the names that its estimator gives them.
    """

    @classmethod
    def train(
        cls, data: TrainingData, trainer: "Trainer", init: Self | None = None, **options: Any
    ) -> Self:
        data.corpus.check_not_empty("train on")
        if data.dev is not None:
            data.dev.check_not_empty("score")
        model = cls.fit(data, trainer, init, **options)
        model.format = data.corpus.format
        model.training = trainer.reports
        model.interrupted = trainer.interrupted
        return model

    @classmethod
    @abstractmethod
    def fit(
        cls, data: TrainingData, trainer: "Trainer", init: Self | None, *args: Any, **options: Any
    ) -> Self:
        """Check the data, and call `trainer.solve` for each problem."""

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The columns that the model knows by a table's header name."""
        return ()

    def check_input(self, corpus: Corpus) -> None:
        """Refuse input that lacks what the model reads.

        It is called on the start of each file only: further on, a chunk may be one odd sentence.
        """

    @abstractmethod
    def predict(self, corpus: Corpus, *args: Any, **options: Any) -> Answers:
        """The answer columns, as `formats.render` takes them. Gold answers are never read."""

    def candidates(
        self, corpus: Corpus, count: int, *args: Any, **options: Any
    ) -> list[list[Candidate]]:
        """The best answers for each group, best first."""
        raise UsageError(f"--nbest does not apply to a {self.task} model")

    @abstractmethod
    def evaluate(self, gold: Corpus, *args: Any, **options: Any) -> Evaluation:
        """Check the input, predict, and score the answers."""

    @classmethod
    @abstractmethod
    def compare(cls, gold: Corpus, predicted: Corpus, *args: Any, **options: Any) -> Evaluation:
        """Score a file of predictions, after checking that it lines up with the gold one."""

    @classmethod
    def predicted_format(cls, gold: Corpus) -> str:
        """The format in which `predict` answers input like this; `evaluate` tries it first."""
        return gold.format


def model_class(task: str) -> Any:
    return resolve_name(TASKS[task])


def load_model(path: FilePath, task: str | None = None) -> Any:
    """Open a model file, which must be of `task` if that is given."""
    state, version = read_model(path)
    try:
        model = _from_whole_state(state)
    except MISFITS as error:
        raise ModelError(f"{path}: the model is damaged; its parts do not fit together") from error
    if task is not None and not model.serves(task):
        remedy = "slpy.load" if model.task == "custom" else f"`slpy {model.task}`"
        raise ModelError(f"{path}: this is a {model.task} model, not a {task} model; use {remedy}")
    if model.interrupted:
        warn(f"{path}: the training of this model was interrupted, so its answers may be poor")
    model.format_version = version
    return model


def _stored_report(report: dict[str, Any]) -> dict[str, Any]:
    """Check what `inspect` relies on."""
    require(isinstance(report["name"], str) and isinstance(report["solver"], str))
    require(isinstance(report["epochs"], int))
    figures = ("C", "learning_rate", "primal", "dual", "dev")
    require(all(isinstance(report.get(name, 0.0), float) for name in figures))
    return report


def _from_whole_state(state: State) -> StoredModel:
    model: StoredModel = model_class(state["task"]).from_state(state["model"])
    require(isinstance(state["format"], str))
    model.format = state["format"]
    model.training = list(map(_stored_report, state["training"]))
    model.interrupted = bool(state["interrupted"])
    return model
