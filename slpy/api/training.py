"""Training from files to a model file, with every output checked before the work starts."""

import os
from dataclasses import asdict, replace
from pkgutil import resolve_name
from time import perf_counter
from typing import Any

from slpy.api.corpora import READING_FLAGS, listed, read_options
from slpy.api.estimators.base import load
from slpy.api.estimators.built_in import BuiltIn
from slpy.base.errors import UsageError
from slpy.base.messages import note, warn
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.io.options import ReadOptions
from slpy.io.output import is_stream
from slpy.io.output_kinds import LOG, MODEL, REPORT
from slpy.io.overwriting import Inputs, check_distinct, check_output
from slpy.io.paths import check_read_once
from slpy.io.reading import read
from slpy.reports.sizes import Size
from slpy.tasks.embedding import chosen_encoder, locate_encoder
from slpy.tasks.registry import TaskEntry
from slpy.tasks.stored import check_keeps_stages


class TrainingFiles:
    """An estimator and its data, from the flags that `train`, `tune` and `jackknife` share."""

    def __init__(self, task: TaskEntry, files: tuple[str, ...], flags: dict[str, Any]) -> None:
        given = {name: value for name, value in flags.items() if value not in (None, ())}
        reading = {name: given.pop(name) for name in READING_FLAGS if name in given}
        self.files, self.dev = listed(files), listed(given.pop("dev")) if "dev" in given else []
        own = {f.name: given.get(f.name) for f in task.options.fields_for("train")}
        self.options = task.options(**own)
        # The initial model is not among them, as it may well be replaced.
        self.inputs = [
            *self.files,
            *self.dev,
            *(path for _, path in self.options.files),
            *filter(None, [given.get("config")]),
        ]
        check_read_once(self.inputs)
        init, self._task = given.pop("init", None), task
        self.estimator = _estimator(task, given, has_dev=bool(self.dev))
        self.init = None if init is None else load(init, task.name)
        if self.init is None:  # an encoder that cannot be had is reported before any work
            chosen_encoder(self.options, task.unit)
        elif self.init.model_.schema.encoder:
            locate_encoder(self.init.model_.schema, self.options)
        self._reading = read_options(
            task.name, self.options, self.init and self.init.model_, **reading
        )

    def check_model_output(self, path: str) -> None:
        """The model's file, its partial one, and standard output, where a report may go."""
        check_keeps_stages(path, self._task.name)
        inputs = Inputs(self.inputs)
        check_output(path, MODEL, inputs)
        check_output("-", REPORT, inputs)
        if os.path.exists(partial_path(path)):
            check_output(partial_path(path), MODEL, inputs)

    def read(self) -> tuple[Corpus, Corpus | None]:
        """The training data, and any dev data."""
        training = Inputs(self.files)
        for path in self.dev:
            if same := training.find(path):
                raise UsageError(
                    f"{flag('dev', path)} is the training file {same}; dev data must be held out"
                )
        corpus = _read_with_note(self.files, self._reading)
        reading = replace(self._reading, preferred=corpus.format)
        return corpus, _read_with_note(self.dev, reading) if self.dev else None


def train_files(
    task: TaskEntry, files: tuple[str, ...], model: str, log: str | None, **flags: Any
) -> None:
    started, run = perf_counter(), TrainingFiles(task, files, flags)
    run.check_model_output(model)
    if log is not None:
        check_distinct(log, model)
        check_distinct(log, partial_path(model))
        check_output(log, LOG, Inputs(run.inputs))
    corpus, dev = run.read()
    try:
        run.estimator.fit(corpus, dev=dev, init=run.init, log=log, survive_interrupt=True)
        save(run.estimator, model, started)
    except KeyboardInterrupt:
        if hasattr(run.estimator, "model_") and not is_stream(model):
            run.estimator.save(path := partial_path(model))
            warn(
                f"interrupted; the weights so far are in {path}, which {flag('init')} can start"
                " from"
            )
        raise


def save(estimator: BuiltIn[Any], path: str, started: float) -> None:
    estimator.save(path)
    note(estimator.describe()["summary"])
    note(f"wrote {path} after {perf_counter() - started:.1f} s")


def partial_path(path: str) -> str:
    """The model's own name is for a finished run, so that `make` runs an interrupted one again."""
    return f"{path}.partial"


def _estimator(task: TaskEntry, keywords: dict[str, Any], has_dev: bool) -> BuiltIn[Any]:
    estimator: BuiltIn[Any] = resolve_name(f"slpy:{task.estimator}")(**keywords)
    if "task" in estimator.get_params():
        estimator.set_params(task=task.name)
    settings = estimator._settings(has_dev, strict=True)
    task.check_solver(settings.solver_name)
    return estimator.set_params(**asdict(settings), config=None)  # which may have been a pipe


def _read_with_note(files: list[str], reading: ReadOptions) -> Corpus:
    corpus = read(files, reading)
    if corpus.n_groups:
        more = f" and {len(files) - 1} more" * (len(files) > 1)
        note(f"read {corpus.name}{more}: {Size.of(corpus)}")
    return corpus
