"""From a command line's request to a checked recipe, which `train`, `tune` and `jackknife` run."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from slpy.api.files import check_read_once, files_in, reading_for
from slpy.base.errors import UsageError
from slpy.base.messages import note
from slpy.data.corpus import Corpus
from slpy.io.options import ReadOptions
from slpy.io.output import is_stream
from slpy.io.overwriting import Inputs
from slpy.io.reading import read
from slpy.learn.settings import SOLVERS, Settings
from slpy.learn.trainer import Observer, Trainer
from slpy.reports.sizes import Size
from slpy.tasks.base import Model, TrainingData, load_model, model_class

# The task options that name a file.
_FILE_OPTIONS = ("costs", "templates")


@dataclass(frozen=True)
class Recipe:
    """How to train a model, whatever the data. It can be sent to another process."""

    reading: ReadOptions
    settings: Settings
    options: dict[str, Any]
    init: Model | None

    def train(
        self, data: TrainingData, observer: Observer | None = None, survive_interrupt: bool = False
    ) -> Model:
        trainer = Trainer(self.settings, observer, survive_interrupt)
        model: Model = model_class(self.reading.task).train(
            data, trainer, self.init, **self.options
        )
        return model

    def for_parts(self) -> "Recipe":
        """For many trainings side by side, in processes that may have another directory."""
        options = dict(self.options)
        for name in options.keys() & _FILE_OPTIONS:
            path = options[name]
            if is_stream(path):
                raise UsageError(f"--{name} is read by each training, so it must be a plain file")
            options[name] = os.path.realpath(path)
        return replace(self, settings=self.settings.for_part(), options=options)


@dataclass(frozen=True)
class Request:
    """What the user typed. `settings` and `options` hold only the flags that were given."""

    files: tuple[str, ...]
    dev: tuple[str, ...]
    init: str | None
    config: str | None
    reading: ReadOptions
    settings: dict[str, Any]
    options: dict[str, Any]

    @cached_property
    def dev_files(self) -> tuple[str, ...]:
        return tuple(file for path in self.dev for file in files_in(path))

    @property
    def inputs(self) -> list[str]:
        """Every file that is read, but for the initial model, which may well be replaced."""
        others = [self.config, *map(self.options.get, _FILE_OPTIONS)]
        return [*self.files, *self.dev_files, *filter(None, others)]

    def recipe(self) -> Recipe:
        check_read_once(self.inputs)
        settings = self._settings()
        init = None if self.init is None else load_model(self.init, self.reading.task)
        return Recipe(reading_for(self.reading, init, self.options), settings, self.options, init)

    def data(self, recipe: Recipe) -> TrainingData:
        training = Inputs(self.files)
        for path in self.dev_files:
            if same := training.find(path):
                raise UsageError(
                    f"--dev {path} is the training file {same}; dev data must be held out"
                )
        corpus = _read_aloud(self.files, recipe.reading)
        dev_reading = replace(recipe.reading, preferred=corpus.format)
        dev = _read_aloud(self.dev_files, dev_reading) if self.dev else None
        return TrainingData(corpus, dev)

    def _settings(self) -> Settings:
        settings = checked_settings(**self.settings)
        if self.config is not None:
            from slpy.learn.illinois_config import read_config

            config = read_config(self.config, settings.solver)
            settings = replace(config.settings, **self.settings)
            overridden = " ".join(f"{_flag(name)} {x}" for name, x in self.settings.items())
            note(
                f"{self.config}: stands for {config.flags}"
                + f"; the command line sets {overridden}" * bool(overridden)
            )
            for line in config.notes:
                note(line)
        for name in settings.without_effect():
            refuse_without_effect(name, settings)
        if settings.patience is not None and not self.dev:
            raise UsageError("--patience has no effect without --dev")
        return settings


def checked_settings(**given: Any) -> Settings:
    """Settings, whose complaints name the flag and not the Python argument."""
    try:
        return Settings(**given)
    except UsageError as error:
        name, _, complaint = str(error).partition(" ")
        raise UsageError(f"{_flag(name)} {complaint}") from None


def refuse_without_effect(name: str, settings: Settings) -> None:
    if name not in SOLVERS[settings.solver_name].options:
        users = ", ".join(solver for solver, entry in SOLVERS.items() if name in entry.options)
        raise UsageError(
            f"{_flag(name)} has no effect on solver {settings.solver_name}; it is for {users}"
        )


def _flag(setting: str) -> str:
    return {"C": "-C", "n_jobs": "-j"}.get(setting) or "--" + setting.replace("_", "-")


def _read_aloud(files: tuple[str, ...], reading: ReadOptions) -> Corpus:
    corpus = read(files, reading)
    if corpus.n_groups:
        more = f" and {len(files) - 1} more" * (len(files) > 1)
        note(f"read {corpus.name}{more}: {Size.of(corpus).text(reading.task)}")
    return corpus
