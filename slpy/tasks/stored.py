"""What every model has, whatever its task, and the way into and out of a model file."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from types import MappingProxyType
from typing import Any, BinaryIO, Self

from slpy.base.errors import ModelError, UsageError
from slpy.base.messages import warn
from slpy.base.paths import FilePath, name_of
from slpy.base.state import MISFITS, State, require
from slpy.base.wording import either
from slpy.io.model_file import FORMAT_VERSION, read_model, write_model
from slpy.tasks.registry import CUSTOM, TASKS

# By target and then by label, features with their weights.
NamedWeights = dict[str, dict[str, list[tuple[str, float]]]]


class StoredModel(ABC):
    """Whatever can live in a model file."""

    task: str
    # The format of the training data, and the solvers' report on each problem.
    format: str = "python"
    training: Sequence[dict[str, Any]] = ()
    # The keywords of its training that the model itself does not show.
    parameters: Mapping[str, Any] = MappingProxyType({})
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

    def part_for(self, task: str) -> Any:
        """The model that does this task: itself, a stage of a pipeline, or None."""
        return self if self.serves(task) else None

    def strongest(self, count: int, sign: int = 1) -> NamedWeights:
        """Each label's features with the highest weights, or with a `sign` of -1 the lowest."""
        raise UsageError(f"the weights of a {self.task} model have no names to list")

    def transitions(self, count: int, sign: int = 1) -> NamedWeights:
        """The same for the label before, in the place of a feature."""
        return {}

    def save(self, path: FilePath | BinaryIO) -> None:
        write_model(path, self.whole_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return from_whole_state, (self.whole_state(),)

    def whole_state(self) -> State:
        return {
            "task": self.task,
            "format": self.format,
            "training": list(self.training),
            "parameters": dict(self.parameters),
            "interrupted": self.interrupted,
            "model": self.state(),
        }


def check_keeps_stages(path: FilePath, task: str) -> None:
    """Any task reads its stage from a pipeline's file, so it may seem to write one there too."""
    with suppress(ModelError):
        may_lose = task != "pipeline" and os.path.isfile(path)
        if may_lose and read_model(path)[0].get("task") == "pipeline":
            raise UsageError(
                f"{name_of(path)} is a pipeline, whose other stages would be lost; name another"
            )


def load_model(file: FilePath | BinaryIO, task: str | None = None) -> Any:
    """Open a model file, which must be of `task`, or have a stage that is, if that is given."""
    path = name_of(file)
    state, version = read_model(file)
    try:
        model = from_whole_state(state)
    except MISFITS as error:
        raise ModelError(f"{path}: the model is damaged; its parts do not fit together") from error
    part = model if task is None else part_of(model, task, path)
    if model.interrupted:
        warn(f"{path}: the training of this model was interrupted, so its answers may be poor")
    part.format_version = version
    return part


def part_of(model: StoredModel, task: str, name: str) -> Any:
    """The model, or its stage, that does the task. `name` is what a message calls the model."""
    if (part := model.part_for(task)) is not None:
        return part
    if model.task == "pipeline":
        raise ModelError(f"{name}: this pipeline has no {task} stage; `slpy inspect` lists them")
    remedy = "slpy.load" if model.task == CUSTOM else either(f"`slpy {model.task}`", "slpy.load")
    raise ModelError(f"{name}: this is a {model.task} model, not a {task} model; use {remedy}")


def from_whole_state(state: State) -> StoredModel:
    task = state["task"]
    folder = CUSTOM if task == CUSTOM else TASKS[task].folder
    model: StoredModel = resolve_name(f"slpy.tasks.{folder}.model:MODEL").from_state(state["model"])
    require(isinstance(state["format"], str))
    model.task, model.format = task, state["format"]
    model.training = list(map(_stored_report, state["training"]))
    model.parameters = dict(state["parameters"].items())
    model.interrupted = bool(state["interrupted"])
    return model


def _stored_report(report: dict[str, Any]) -> dict[str, Any]:
    """Check what `inspect` relies on."""
    require(isinstance(report["name"], str) and isinstance(report["solver"], str))
    require(isinstance(report["epochs"], int))
    figures = ("C", "learning_rate", "primal", "dual", "dev")
    require(all(isinstance(report.get(name, 0.0), float) for name in figures))
    return report
