"""A task's training defaults as --help words them, from the table that training itself reads."""

from collections.abc import Callable

from slpy.learn.objectives import LOG_LOSS
from slpy.learn.settings import SGD_RATE, Defaults, Settings
from slpy.tasks.registry import TaskEntry

_BY_DATA = "set by the data"


def solver(shares_processes: bool) -> str:
    under_j = f"; under -j, {Settings(n_jobs=2).solver_name}" * shares_processes
    return f"[default: {Settings().solver_name}{under_j}]"


def C(task: TaskEntry) -> str:
    return _with_crf(task, lambda d: _BY_DATA if d.is_relative else f"{d.C:g}")


def tol(task: TaskEntry) -> str:
    return _with_crf(task, lambda d: "at most " * d.narrows_gap + f"{d.tol:g}" if d.tol else "none")


def epochs(task: TaskEntry) -> str:
    online = _by_case(task, lambda d: str(d.passes(is_online=True)))
    others = f"; with the perceptrons and SGD, {online}"
    return _with_crf(task, lambda d: str(d.passes(is_online=False)), others)


def learning_rate(task: TaskEntry) -> str:
    others = f"; with SGD, {SGD_RATE:g}"
    return _note(task, lambda d: _BY_DATA if d.is_relative else f"{d.perceptron_rate:g}", others)


def _with_crf(task: TaskEntry, show: Callable[[Defaults], str], others: str = "") -> str:
    crf = _by_case(task, lambda d: show(d.under(LOG_LOSS)))
    differs = "crf" in task.solvers and crf != _by_case(task, show)
    return _note(task, show, f"; with crf, {crf}" * differs + others)


def _note(task: TaskEntry, show: Callable[[Defaults], str], others: str = "") -> str:
    if not task.options.defaults:
        return "[default: each stage's own]"
    return f"[default: {_by_case(task, show)}{others}]"


def _by_case(task: TaskEntry, show: Callable[[Defaults], str]) -> str:
    """One value, or if the task's problems or inputs differ, each value with those that have it."""
    cases: dict[str, list[str]] = {}
    for case, defaults in task.options.defaults.items():
        names = cases.setdefault(show(defaults), [])
        if case.partition(" with ")[0] not in names:  # a variant is named only where it differs
            names.append(case)
    if len(cases) == 1:
        return next(iter(cases))
    return ", ".join(f"{value} for {' and '.join(names)}" for value, names in cases.items())
