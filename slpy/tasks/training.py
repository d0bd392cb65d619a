"""How to train a model of any built-in task, whatever the data."""

from dataclasses import dataclass, replace
from typing import Any

from slpy.base.errors import DataError, UsageError
from slpy.base.messages import silenced
from slpy.base.wording import flag
from slpy.data.schema import as_unit
from slpy.io.output import is_stream
from slpy.learn.reports import Observer
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.base import Model, TrainingData
from slpy.tasks.options import EncoderOptions, Options
from slpy.tasks.registry import TaskEntry


@dataclass(frozen=True)
class Recipe:
    """A task with its options and settings. It can be sent to another process."""

    task: TaskEntry
    settings: Settings
    options: Options
    init: Model[Any] | None = None

    def __post_init__(self) -> None:
        self.task.check_solver(self.settings.solver_name)

    def train(
        self, data: TrainingData, observer: Observer | None = None, survive_interrupt: bool = False
    ) -> Model[Any]:
        return self.train_with(data, Trainer(self.settings, observer, survive_interrupt))

    def encoded(self, data: TrainingData, n_jobs: int, verbose: bool) -> TrainingData:
        """The data with any encoder's vectors, for trainings on it or its parts to share."""
        if not isinstance(self.options, EncoderOptions) or not data.corpus.n_rows:
            return data
        if self.options.encoder is None and not (self.init and self.init.schema.encoder):
            return data
        corpus, observer = as_unit(data.corpus, self.task.unit), Observer()
        with silenced():
            schema = self.task.part("training:starting_schema")(corpus, self.options, self.init)
        observer.verbose = verbose
        return data.embedded(schema, Trainer(Settings(n_jobs=n_jobs), observer))

    def train_with(self, data: TrainingData, trainer: Trainer) -> Model[Any]:
        data.corpus.check_not_empty("train on")
        data = replace(data, corpus=as_unit(data.corpus, self.task.unit))
        if (own := data.corpus.weights) is not None:
            given = data.example_weights
            data = replace(data, example_weights=own if given is None else own * given)
            if not own.any():
                raise DataError(f"{data.corpus.name}: every example has a weight of 0")
        if data.dev is not None:
            data.dev.check_not_empty("score")
            data = replace(data, dev=as_unit(data.dev, self.task.unit))
        model: Model[Any] = self.task.part("training:train")(data, trainer, self.options, self.init)
        model.task, model.format = self.task.name, data.corpus.format
        model.training, model.interrupted = trainer.reports, trainer.interrupted
        model.parameters = self.settings.stored() | self.options.switches
        return model


def check_rereadable(options: Options) -> None:
    """For options that go to several trainings. A pipe would be empty for all but the first."""
    for name, path in options.files:
        if is_stream(path):
            raise UsageError(f"{flag(name)} is read by each training, so it must be a plain file")
