"""The trainings that make up a pipeline's. Each can be given to another process."""

from dataclasses import dataclass, replace
from typing import Any

from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.folds import Folds
from slpy.learn.reports import Observer, Report
from slpy.learn.trainer import Trainer
from slpy.tasks.base import Model, TrainingData
from slpy.tasks.options import Options
from slpy.tasks.registry import TASKS
from slpy.tasks.training import Recipe

# A fold's tagger need only make the usual mistakes, so it stops before it has converged.
FOLD_EPOCHS = 5


@dataclass(frozen=True)
class Stage:
    """How to train one of the pipeline's models."""

    task: str
    options: Options
    init: Model[Any] | None
    # In place of the task's default, where the user sets neither passes nor a gap.
    epochs: int | None = None

    def train(self, data: TrainingData, parent: Trainer) -> Model[Any] | None:
        """After an interrupt, a stage that has not begun stays as it was, if it was at all."""
        if parent.interrupted:
            return self.init
        settings = parent.settings
        if settings.epochs is None and settings.tol is None:
            settings = replace(settings, epochs=self.epochs)
        model = self.train_with(data, parent, Trainer(settings, parent.observer))
        parent.reports += model.training
        return model

    def encoded(self, data: TrainingData, trainer: Trainer) -> TrainingData:
        """With the vectors of its encoder, if it has one, which all stages and folds then share."""
        settings = trainer.settings
        recipe = Recipe(TASKS[self.task], settings, self.options, self.init)
        return recipe.encoded(data, settings.n_jobs, trainer.observer.verbose)

    def train_with(self, data: TrainingData, parent: Trainer, trainer: Trainer) -> Model[Any]:
        """A trainer of its own keeps the model's reports apart from those of other stages."""
        trainer.survive_interrupt, trainer.seconds = parent.survive_interrupt, parent.seconds
        recipe = Recipe(TASKS[self.task], trainer.settings, self.options, self.init)
        model = recipe.train_with(data, trainer)
        parent.seconds, parent.interrupted = trainer.seconds, trainer.interrupted
        return model


@dataclass(frozen=True)
class Jackknife:
    """Gives the training data the mistakes that a stage will make on new text."""

    stage: Stage
    folds: Folds
    # The columns that the stage predicts.
    names: tuple[str, ...]

    @property
    def gold(self) -> Answers:
        return {name: self.folds.corpus.columns[name] for name in self.names}

    def answers(self, fold: int, parent: Trainer) -> Answers:
        """For one fold, from a model trained on the others, unless they lack a column."""
        rest, held_out = self.folds.rest(fold), self.folds.held_out(fold)
        if parent.interrupted or not all(map(rest.filled, self.names)):
            return {name: held_out.columns[name] for name in self.names}
        epochs = min(parent.settings.epochs or FOLD_EPOCHS, FOLD_EPOCHS)
        settings = replace(parent.settings, patience=None, tol=None, epochs=epochs)
        trainer = Trainer(settings, _Renaming(parent.observer, f"fold-{fold + 1} "))
        model = self.stage.train_with(TrainingData(rest), parent, trainer)
        return model.predict(held_out)

    def joined(self, parts: list[Answers]) -> Corpus:
        columns = {name: Column.join([part[name] for part in parts]) for name in self.names}
        return self.folds.corpus.with_columns(columns)


class _Renaming(Observer):
    """Sets a fold's problems apart from the stage's own, in the progress and the log."""

    def __init__(self, observer: Observer, prefix: str) -> None:
        self._observer, self._prefix = observer, prefix

    def started(self, name: str, epochs: int) -> None:
        self._observer.started(self._prefix + name, epochs)

    def heartbeat(self) -> None:
        self._observer.heartbeat()

    def passed(self, entry: Report) -> None:
        self._observer.passed(self._renamed(entry))

    def finished(self, report: Report) -> None:
        self._observer.finished(self._renamed(report))

    def _renamed(self, report: Report) -> Report:
        return report | {"name": self._prefix + report["name"]}
