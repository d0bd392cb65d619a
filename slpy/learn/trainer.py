"""The loop around every solver: when to stop, which weights to keep, and what to report."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pkgutil import resolve_name
from time import perf_counter
from typing import TypeVar

import numpy as np

from slpy._ext.problems.problem import Problem
from slpy.base.arrays import Doubles, Floats
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import warn
from slpy.learn.objectives import Objectives
from slpy.learn.reports import Observer, PassReport, ProblemReport, Report, plain
from slpy.learn.settings import SGD_RATE, Defaults, MeanC, Settings
from slpy.learn.side_by_side import SideBySide
from slpy.learn.solvers.base import Setup, Solver
from slpy.learn.stopping import StoppingRule
from slpy.parallel.workers import process_count

Result = TypeVar("Result")

# A pass sees each example just before improving it, and so overstates primal - dual.
_TRUE_SHARE_OF_ESTIMATE = 0.55


@dataclass(frozen=True)
class Dev:
    """How to score weights on held-out data."""

    score: Callable[[Floats], float]
    higher_is_better: bool = True
    # False for an amount, such as a mean cost, which is not shown as a percentage.
    is_share: bool = True


class Trainer:
    """Solves each of a model's problems in turn, and gathers their reports.

    With `survive_interrupt`, Ctrl-C sets `interrupted` instead of raising: the running problem
    returns what it has and later ones their starting weights, so the task still builds a model.
    """

    def __init__(
        self, settings: Settings, observer: Observer | None = None, survive_interrupt: bool = False
    ) -> None:
        self.settings = settings
        self.observer = observer or Observer()
        self.survive_interrupt = survive_interrupt
        self.interrupted = False
        self.reports: list[Report] = []
        self.seconds = 0.0

    def solve(
        self,
        problem: Problem,
        name: str,
        defaults: Defaults,
        *,
        prior: Floats | None = None,
        example_weights: Doubles | None = None,
        dev: Dev | None = None,
        rounds: int = 1,
    ) -> Floats:
        """Return the learned weights.

        `rounds` above 1 alternates solving with `problem.complete`, for latent outputs.
        """
        defaults = defaults.under(self.settings.solver_entry.objective)
        setup = self._set_up(problem, defaults, prior, example_weights)
        if self.interrupted or not problem.n_examples:
            return setup.starting_weights()
        location = self.settings.solver_entry.location
        solver_class = resolve_name(f"slpy.learn.solvers.{location}")
        with closing(solver_class(setup, self.observer.heartbeat)) as solver:
            run = _Run(self, solver, name, defaults, dev)
            try:
                run.solve(rounds)
            except KeyboardInterrupt:
                if not self.survive_interrupt:
                    raise
                self.interrupted = True
                run.report.stopped_by = "interrupt"
            weights = solver.last_weights() if run.best is None else run.best
        extremes = np.array([weights.min(initial=0), weights.max(initial=0)])
        if not np.isfinite(extremes).all():
            raise DataError("the weights overflowed; lower C, or make the feature values smaller")
        if not extremes.any() and run.report.primal and not self.interrupted:
            warn(f"{name}: nothing was learned, as right and wrong answers have the same features")
        self.reports.append(plain(run.report))
        self.observer.finished(self.reports[-1])
        run.warn_if_short()
        return weights

    def side_by_side(self, jobs: Sequence[Callable[["Trainer"], Result]]) -> list[Result]:
        """`[job(self) for job in jobs]`, but with the jobs sharing out the processes.

        A job must use the trainer that it is given, and return all that it makes. Its result must
        pickle, and so must the job itself where workers are not forked.
        """
        settings = self.settings
        processes = process_count(settings.n_jobs)
        # One who names a parallel solver asks for all the processes on each problem.
        is_named = settings.solver is not None and settings.solver_entry.is_parallel
        if min(processes, len(jobs)) < 2 or is_named or self.interrupted:
            return [job(self) for job in jobs]
        return SideBySide(self, jobs, processes).run()

    def _set_up(
        self, problem: Problem, defaults: Defaults, prior: Floats | None, weights: Doubles | None
    ) -> Setup:
        settings, entry = self.settings, self.settings.solver_entry
        objective = entry.objective
        if objective.needs and not getattr(problem, objective.needs):
            raise UsageError(f"solver {settings.solver_name} needs {objective.if_lacking}")
        weights = np.ones(problem.n_examples) if weights is None else weights
        if len(weights) != problem.n_examples or (
            prior is not None and len(prior) != problem.n_weights
        ):
            raise ValueError("the prior or the example weights do not fit the problem")
        processes = process_count(settings.n_jobs) if entry.is_parallel else 1
        rate = SGD_RATE if objective.is_regularised else defaults.perceptron_rate
        n_counted = max(1, int(np.count_nonzero(weights)))
        return Setup(
            problem,
            C=float(settings.C or defaults.C) / (n_counted if isinstance(settings.C, MeanC) else 1),
            squared_slack=settings.slack != "l1",
            learning_rate=float(settings.learning_rate or rate),
            processes=min(processes, n_counted),
            seed=int(settings.seed),
            example_weights=weights,
            prior=prior,
            sweeps=defaults.sweeps or bool(settings.tol),
        )


class _Run:
    """The passes of one solver over one problem."""

    def __init__(
        self, trainer: Trainer, solver: Solver, name: str, defaults: Defaults, dev: Dev | None
    ) -> None:
        settings = trainer.settings
        entry = settings.solver_entry
        self.trainer, self.solver, self.dev = trainer, solver, dev
        self.rule = StoppingRule.of(settings, defaults, solver.setup)
        self.report = ProblemReport(
            name,
            settings.solver_name,
            C=solver.setup.C if entry.objective.is_regularised else None,
            slack=(settings.slack or "l2") if entry.objective.has_slack else None,
            learning_rate=solver.setup.learning_rate if entry.is_online else None,
            dev_is_share=dev.is_share if dev else None,
        )
        self.best: Floats | None = None
        self.last_gain = 0

    def solve(self, rounds: int) -> None:
        self.trainer.observer.started(self.report.name, self.rule.epochs)
        objectives = self._run_passes()
        for _ in range(rounds - 1):
            changed = self.solver.setup.problem.complete(self.solver.weights())
            if not changed:
                break
            self.solver.gold_changed(changed)
            objectives = self._run_passes()
        is_earlier = self.best is not None and self.report.best_epoch != self.report.epochs
        if is_earlier or self.report.stopped_by == "patience":
            objectives = self.solver.measure(self.best)
        if objectives:
            self.report.primal, self.report.dual = objectives
            self.report.gap = objectives.gap
            self.report.gap_is_estimate = not self.solver.setup.problem.exact

    def warn_if_short(self) -> None:
        report, rule = self.report, self.rule
        if rule.expects_gap and report.stopped_by == "epochs" and rule.tol < self.last_gap:
            warn(
                f"{report.name}: the duality gap of {rule.tol:.3g} was not reached; it is"
                f" {self.last_gap:.3g} after {report.epochs} passes: allow more epochs, or"
                " lower C, which makes the problem easier"
            )

    def _run_passes(self) -> Objectives | None:
        """Return the last weights' objectives, unless they have yet to be measured."""
        # A measurement costs a pass, so it waits until it is likely to succeed.
        share, rule = _TRUE_SHARE_OF_ESTIMATE, self.rule
        for remaining in reversed(range(rule.epochs)):
            started = perf_counter()
            estimate = objectives = self.solver.run_pass()
            self.report.epochs += 1
            if estimate:
                rule.follow(estimate)
            is_near = bool(estimate and estimate.gap_times(share) <= rule.tol)
            is_measured = is_near or not (remaining or (estimate and rule.ends_on_estimate))
            if is_measured:
                objectives = self.solver.measure()
            self.trainer.seconds += perf_counter() - started
            self._record(objectives, is_measured)
            self.last_gap = objectives.gap if objectives else 0.0
            if is_measured and estimate and objectives:
                if objectives.gap <= rule.tol:
                    self.report.stopped_by = "tol"
                    return objectives
                share = min(2.0, objectives.excess / (estimate.excess or objectives.excess))
            if self.dev and rule.is_out_of_patience(self.report.epochs - self.last_gain):
                self.report.stopped_by = "patience"
                return None
        self.report.stopped_by = "epochs"
        return objectives

    def _record(self, objectives: Objectives | None, is_measured: bool) -> None:
        report = self.report
        entry = PassReport(report.name, report.solver, report.epochs, self.trainer.seconds)
        if objectives:
            entry.primal, entry.dual = objectives
            entry.estimated = not (is_measured and self.solver.setup.problem.exact)
        if self.dev:
            weights = self.solver.weights()
            entry.dev, entry.dev_is_share = float(self.dev.score(weights)), self.dev.is_share
            sign = 1 if self.dev.higher_is_better else -1
            gain = math.inf if report.dev is None else sign * (entry.dev - report.dev)
            if gain > 0:
                self.last_gain = report.epochs
            if gain >= 0:  # if passes tie, the later one is nearer the optimum
                self.best, report.dev, report.best_epoch = weights, entry.dev, report.epochs
        self.trainer.observer.passed(plain(entry))
