"""`slpy TASK tune`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum
from time import perf_counter
from typing import NamedTuple

from slpy.api.files import check_model_output, write_report
from slpy.api.recipe import Recipe, Request, checked_settings, refuse_without_effect
from slpy.api.train import save
from slpy.base.errors import UsageError, warn
from slpy.base.messages import note
from slpy.data.folds import Folds
from slpy.io.output import is_stream
from slpy.parallel.executor import Executor
from slpy.reports.tables import table
from slpy.tasks.base import Model, TrainingData
from slpy.tasks.metrics import fraction


class Trial(NamedTuple):
    C: float
    # The fold to hold out; None trains on all the data.
    fold: int | None = None


class Score(NamedTuple):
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

    def train(self, trial: Trial) -> Model:
        recipe = replace(self.recipe, settings=self.recipe.settings.for_part(C=trial.C))
        if self.folds is None or trial.fold is None:
            return recipe.train(self.data)
        return recipe.train(TrainingData(self.folds.rest(trial.fold)))

    def score(self, trial: Trial) -> tuple[Trial, Score, Model | None]:
        """The model comes back too if it is one that could be saved."""
        model = self.train(trial)
        is_whole = self.folds is None or trial.fold is None
        held_out = self.data.dev
        if self.folds is not None and trial.fold is not None:
            held_out = self.folds.held_out(trial.fold)
        assert held_out is not None
        scores = model.evaluate(held_out)
        metric, ratio = scores.main
        sums = (float(terms.sum()) for terms in ratio)
        return trial, Score(metric, scores.higher_is_better, *sums), model if is_whole else None


class _Standings:
    """The score of each C whose trials have all finished, in whatever order they did."""

    def __init__(self, grid: Sequence[float], n_folds: int | None) -> None:
        self.n_folds = n_folds
        self.parts: dict[float, list[Score]] = {C: [] for C in grid}
        self.scores: dict[float, float] = {}
        # The best so far that was trained on all the data, with its C.
        self.best_model: tuple[float, Model] | None = None

    def add(self, C: float, score: Score, model: Model | None) -> None:
        self.metric, self.higher_is_better = score.metric, score.higher_is_better
        parts = self.parts[C]
        parts.append(score)
        if len(parts) == (self.n_folds or 1):
            self.scores[C] = fraction(fsum(s.part for s in parts), fsum(s.whole for s in parts))
            if model is not None and self.best() == C:
                self.best_model = C, model
            note(f"C {C:g}: {score.metric} {self.scores[C]:.4f}")

    def best(self) -> float:
        """Of equal scores, the smallest C, which is the simplest model."""
        choose = max if self.higher_is_better else min
        return choose(sorted(self.scores), key=self.scores.__getitem__)


def tune(
    request: Request,
    path: str,
    grid: Sequence[float],
    n_folds: int | None,
    executor: Executor,
    as_json: bool,
) -> None:
    started = perf_counter()
    if request.dev and n_folds is not None:
        raise UsageError("give either --dev or --folds")
    recipe = request.recipe().for_parts()
    refuse_without_effect("C", recipe.settings)
    for C in grid:
        checked_settings(C=C)
    check_model_output(path, request.inputs)
    if request.dev and os.path.exists(f"{path}.partial"):
        check_model_output(f"{path}.partial", request.inputs)
    data = request.data(recipe)
    folds = Folds.shuffled(data.corpus, n_folds, recipe.settings.seed) if n_folds else None
    trials = _Trials(recipe, data, folds)

    standings = _Standings(grid, n_folds)
    try:
        _run_trials(trials, standings, executor)
        save(_final_model(trials, standings, executor), path, started)
    except KeyboardInterrupt:
        if standings.scores:
            _save_partial(standings, path)
            _report(standings, as_json, interrupted=True)
        raise
    _warn_if_at_edge(standings)
    _report(standings, as_json, interrupted=False)


def _run_trials(trials: _Trials, standings: _Standings, executor: Executor) -> None:
    # A large C trains slowest, so starting with it keeps all workers busy to the end.
    folds: Sequence[int | None] = range(standings.n_folds) if standings.n_folds else [None]
    jobs = [Trial(C, fold) for C in sorted(standings.parts, reverse=True) for fold in folds]
    with executor.map(trials.score, jobs, in_order=False) as outcomes:
        for outcome in outcomes:
            trial, score, model = outcome.value()
            if not trial.fold:  # the other folds would only say the same again
                outcome.repeat_warnings(f"C {trial.C:g}: ")
            standings.add(trial.C, score, model)


def _final_model(trials: _Trials, standings: _Standings, executor: Executor) -> Model:
    if standings.best_model is not None:
        return standings.best_model[1]
    note(f"training on all the data with C {standings.best():g}")
    with executor.map(trials.train, [Trial(standings.best())]) as outcomes:
        return next(outcomes).report()


def _save_partial(standings: _Standings, path: str) -> None:
    """The model's own name is for a finished search, so that `make` runs this one again."""
    done = f"interrupted after {len(standings.scores)} of {len(standings.parts)} values of C"
    if standings.best_model is None or is_stream(path):
        warn(f"{done}; no model is saved, but `train -C {standings.best():g}` makes the best")
    else:
        C, model = standings.best_model
        model.save(f"{path}.partial")
        warn(f"{done}; the model with C {C:g} is in {path}.partial")


def _warn_if_at_edge(standings: _Standings) -> None:
    best, scores = standings.best(), standings.scores
    is_clear = list(scores.values()).count(scores[best]) == 1
    if len(scores) > 2 and is_clear and best in (min(scores), max(scores)):
        warn(f"the best C, {best:g}, is at the edge of the grid; try values beyond it with -C")


def _report(standings: _Standings, as_json: bool, interrupted: bool) -> None:
    best, scores = standings.best(), dict(sorted(standings.scores.items()))
    if as_json:
        report = {
            "metric": standings.metric,
            "higher_is_better": standings.higher_is_better,
            "folds": standings.n_folds,
            "interrupted": interrupted,
            "C": best,
            "score": scores[best],
            "results": [{"C": C, "score": score} for C, score in scores.items()],
        }
        write_report("-", report)
    else:
        rows = [(f"{C:g}", f"{score:.4f}", "best" * (best == C)) for C, score in scores.items()]
        write_report("-", table(["C", standings.metric, ""], rows))
