"""`slpy.tune`: choosing C on dev data or by cross-validation."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from math import fsum
from time import perf_counter
from typing import Any, NamedTuple

from slpy.api.estimators.built_in import BuiltIn
from slpy.api.training import TrainingFiles, partial_path, save
from slpy.base.errors import UsageError
from slpy.base.messages import note, printing_notes, warn
from slpy.base.paths import FilePath
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.data.folds import Folds
from slpy.data.from_python.arguments import checked_corpus
from slpy.data.schema import as_unit
from slpy.io.output import is_stream, write_report
from slpy.learn.settings import Settings
from slpy.parallel.executor import Executor
from slpy.reports.tables import table
from slpy.tasks.base import Model, TrainingData
from slpy.tasks.metrics import fraction, shown_score
from slpy.tasks.registry import TUNING_FOLDS, TaskEntry
from slpy.tasks.training import Recipe


class Trial(NamedTuple):
    C: float
    # The fold to hold out; None trains on all the data.
    fold: int | None = None


class _Sums(NamedTuple):
    """The task's main score as two sums, so that folds can be pooled."""

    metric: str
    higher_is_better: bool
    part: float
    whole: float


@dataclass(frozen=True)
class _Trials:
    """All that a worker needs to run any trial."""

    recipe: Recipe
    data: TrainingData
    folds: Folds | None

    def train(self, trial: Trial) -> Model[Any]:
        recipe = replace(self.recipe, settings=replace(self.recipe.settings, C=trial.C))
        if self.folds is None or trial.fold is None:
            return recipe.train(self.data)
        return recipe.train(TrainingData(self.folds.rest(trial.fold)))

    def score(self, trial: Trial) -> tuple[Trial, _Sums, Model[Any] | None]:
        """The model comes back too if it is one that could be saved."""
        model = self.train(trial)
        whole: Model[Any] | None
        held_out, whole = self.data.dev, model
        if self.folds is not None and trial.fold is not None:
            held_out, whole = self.folds.held_out(trial.fold), None
        assert held_out is not None
        scores = model.evaluate(held_out, model.default_options)
        metric, ratio = scores.main
        sums = (float(terms.sum()) for terms in ratio)
        return trial, _Sums(metric, scores.higher_is_better, *sums), whole


class Tuning(Mapping[str, Any]):
    """The score of each C, under the keys of `tune --json`. Printed, it is a table.

    Its attribute `estimator` is trained on all the data with the best C, and `scores` maps each C
    to its score.
    """

    def __init__(self, folds: int | None) -> None:
        self.folds = folds
        # Of each C whose trials have all finished.
        self.scores: dict[float, float] = {}
        # Trained on all the data with the best C.
        self.estimator: Any = None
        self.interrupted = False
        self._parts: dict[float, list[_Sums]] = {}

    @property
    def C(self) -> float:
        """The best value. If scores tie, the smallest, which is the simplest model."""
        choose = max if self.higher_is_better else min
        return choose(sorted(self.scores), key=self.scores.__getitem__)

    def _add(self, C: float, sums: _Sums) -> None:
        self.metric, self.higher_is_better = sums.metric, sums.higher_is_better
        parts = self._parts.setdefault(C, [])
        parts.append(sums)
        if len(parts) == (self.folds or 1):
            self.scores[C] = fraction(fsum(s.part for s in parts), fsum(s.whole for s in parts))
            note(f"C {C:g}: {self.metric} {shown_score(self.metric, self.scores[C])}")

    def _figures(self) -> dict[str, Any]:
        names = ("metric", "higher_is_better", "folds", "interrupted", "C")
        results = [{"C": C, "score": score} for C, score in sorted(self.scores.items())]
        return {n: getattr(self, n) for n in names} | {
            "score": self.scores[self.C],
            "results": results,
        }

    def __getitem__(self, name: str) -> Any:
        return self._figures()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures())

    def __len__(self) -> int:
        return len(self._figures())

    def __repr__(self) -> str:
        rows = [
            (f"{C:g}", shown_score(self.metric, x), "best" * (C == self.C))
            for C, x in sorted(self.scores.items())
        ]
        return table(["C", self.metric, ""], rows)


class TuningInterrupted(KeyboardInterrupt):
    """Ctrl-C after some values of C were finished, which `tuning` holds."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, tuning.interrupted = tuning, True


def tune(
    estimator: BuiltIn[Any],
    corpus: Corpus,
    *,
    C: Iterable[float] | None = None,
    dev: Corpus | None = None,
    folds: int | None = None,
    init: BuiltIn[Any] | FilePath | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Tuning:
    """Train with each C, and return a `Tuning`, whose `estimator` is the best.

    estimator: each training uses a copy of it.
    corpus: the labelled data to train on.
    C: the values to try, by default the task's own.
    dev, folds: score on held-out data, or by cross-validation; by default with 5 folds.
    init: a trained estimator, or its file, to continue from.
    n_jobs, scheduler: trainings side by side, on this machine or on a Dask cluster.
    """
    executor = Executor(estimator.n_jobs if n_jobs is None and not scheduler else n_jobs, scheduler)
    corpus = checked_corpus(corpus, "corpus")
    dev = None if dev is None else checked_corpus(dev, "dev")
    with printing_notes(estimator.verbose):
        recipe = estimator._part_recipe(corpus, dev is not None, init)
        values = recipe.task.grid_for(recipe.settings.solver_name) if C is None else C
        grid = _checked_grid(values, recipe.settings, dev is not None, folds)
        tuning = Tuning(None if dev is not None else TUNING_FOLDS if folds is None else folds)
        corpus, dev = as_unit(corpus, recipe.task.unit), dev and as_unit(dev, recipe.task.unit)
        split = None
        if tuning.folds is not None:
            split = Folds.shuffled(corpus, tuning.folds, recipe.settings.seed)
        data = TrainingData(corpus, dev)
        data = recipe.encoded(data, executor.local_processes, estimator.verbose)
        trials = _Trials(recipe, data, split and replace(split, corpus=data.corpus))
        try:
            for model in _better_models(trials, grid, tuning, executor):
                tuning.estimator = copy(estimator).set_params(C=tuning.C)
                tuning.estimator._hold(model)
        except KeyboardInterrupt:
            if tuning.scores:
                raise TuningInterrupted(tuning) from None
            raise
    scores = tuning.scores
    is_clear = list(scores.values()).count(scores[tuning.C]) == 1
    if len(scores) > 2 and is_clear and tuning.C in (min(scores), max(scores)):
        warn(
            f"the best C, {tuning.C:g}, is at the edge of the grid; try values beyond it with"
            f" {flag('C')}"
        )
    return tuning


def tune_files(
    task: TaskEntry,
    files: tuple[str, ...],
    model: str,
    grid: tuple[float, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    started = perf_counter()
    how = {name: flags.pop(name) for name in ("folds", "n_jobs", "scheduler")}
    run = TrainingFiles(task, files, flags)
    settings = run.estimator._settings(True)
    grid = grid or task.grid_for(settings.solver_name)
    _checked_grid(grid, settings, bool(run.dev), how["folds"])
    run.check_model_output(model)
    corpus, dev = run.read()
    try:
        tuning = tune(
            run.estimator.set_params(n_jobs=None), corpus, C=grid, dev=dev, init=run.init, **how
        )
    except TuningInterrupted as stop:
        tuning = stop.tuning
        done = f"interrupted after {len(tuning.scores)} of {len(set(grid))} values of C"
        if tuning.estimator is None or is_stream(model):
            warn(f"{done}; no model is saved, but `train -C {tuning.C:g}` makes the best")
        else:
            tuning.estimator.save(partial_path(model))
            warn(f"{done}; the model with C {tuning.estimator.C:g} is in {partial_path(model)}")
        write_report("-", tuning if as_json else repr(tuning))
        raise
    save(tuning.estimator, model, started)
    write_report("-", tuning if as_json else repr(tuning))


def _checked_grid(
    values: Iterable[float], settings: Settings, has_dev: bool, folds: int | None
) -> list[float]:
    """A large C trains slowest, so starting with it keeps all workers busy to the end."""
    if has_dev and folds is not None:
        raise UsageError(f"give either {flag('dev')} or {flag('folds')}")
    grid = sorted(set(values), reverse=True)
    if not grid:
        raise UsageError("C must list at least one value")
    for C in grid:
        for message in replace(Settings(settings.solver), C=C).without_effect():
            raise UsageError(message)
    return grid


def _better_models(
    trials: _Trials, grid: list[float], tuning: Tuning, executor: Executor
) -> Iterator[Model[Any]]:
    """Run the trials, and give each model of all the data that is the best so far."""
    folds: Iterable[int | None] = range(tuning.folds) if tuning.folds else [None]
    with executor.map(
        trials.score, [Trial(C, k) for C in grid for k in folds], in_order=False
    ) as outcomes:
        for outcome in outcomes:
            trial, sums, model = outcome.value()
            if not trial.fold:  # the other folds would only say the same again
                outcome.repeat_warnings(f"C {trial.C:g}: ")
            tuning._add(trial.C, sums)
            if model is not None and tuning.C == trial.C:
                yield model
    if tuning.folds:
        note(f"training on all the data with C {tuning.C:g}")
        with executor.map(trials.train, [Trial(tuning.C)]) as last:
            yield next(last).report()
