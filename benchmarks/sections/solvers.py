"""slpy's solvers against each other, on EWT XPOS."""

import json
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from benchmarks import targets as t
from benchmarks.bench import Bench
from benchmarks.models import parsing_treebank, solver_flags, tagger, tagging_accuracy
from benchmarks.pairs import run_pairs, speed_ups
from benchmarks.runner import python
from benchmarks.tables import Listing, Table
from benchmarks.targets import MB, PERCENT, SECONDS, Beside, Row

_SOLVERS = (
    "dcd",
    "dcd --slack l1",
    "sharded-dcd -j 2",
    "demi-dcd -j 2",
    "parallel-dcd -j 2",
    "sgd",
    "perceptron",
    "perceptron-ipm -j 2",
)
_TOL = 0.05


def tables(bench: Bench) -> Iterator[Table | Listing]:
    header = ("`--solver`", "accuracy", "time", "solver alone", "passes", "gap", "peak memory")
    cells = [_cells(bench, solver) for solver in _SOLVERS]
    yield Listing("Each solver on EWT XPOS, default options", header, cells)
    yield Table(f"Two processes on EWT XPOS, to a gap of {_TOL}", [*_two_cores(bench)])
    yield _many_cores(bench)


def _cells(bench: Bench, solver: str) -> list[str]:
    model = tagger(bench, *solver_flags(solver))
    (runs,) = bench.time_training(model)
    last = runs.logs[-1][-1]
    return [
        f"`{solver}`",
        PERCENT.template.format(tagging_accuracy(bench, model)),
        SECONDS.template.format(runs.seconds),
        SECONDS.template.format(runs.solver_seconds),
        str(last["epoch"]),
        f"{_gap(last):.3f}" if "dual" in last else "",
        # With workers it would be only that of the largest process.
        "" if "-j" in solver else MB.template.format(runs.peak_mb),
    ]


def _two_cores(bench: Bench) -> Iterator[Row]:
    alone = tagger(bench, "--tol", _TOL)
    for solver, usual, worst in ("sharded-dcd", 1.7, 1.25), ("demi-dcd", 1.5, 1.1):
        model = tagger(bench, "--solver", solver, "-j", 2, "--tol", _TOL)
        pairs = run_pairs(alone.training, model.training, 12 if bench.full else 3)
        converged = all(_gap(runs.logs[0][-1]) <= _TOL for pair in pairs for runs in pair[:2])
        what, seconds = f"`{solver}`, solver alone", attrgetter("solver_seconds")
        yield from speed_ups(what, pairs, seconds, usual, worst, converged)
        scores = tagging_accuracy(bench, model), tagging_accuracy(bench, alone)
        yield Beside("`dcd`").row("accuracy", PERCENT, *scores, t.behind_by_at_most(0.1))


def _many_cores(bench: Bench) -> Listing:
    header = (
        "problem",
        "processes",
        "passes",
        "gap",
        "serial share",
        "replay share",
        "slowdown",
        "estimated speed-up",
    )
    corpus, files = parsing_treebank(bench)
    cells = []
    for task, name, train in ("tagger", "EWT", bench.ewt.train), ("parser", corpus, files.train):
        runs = bench.runner.once(python("-m", "benchmarks.shares", task, train))
        cells += [
            [
                f"{task}, {name}",
                str(row["processes"]),
                f"{row['passes']} for {row['passes_alone']}",
                f"{row['gap']:.3f} for {row['gap_alone']:.3f}",
                f"{row['serial']:.1%}",
                f"{row['replay']:.1%}",
                f"{row['slowdown']:.0%}",
                f"{row['speed_up']:.1f}×",
            ]
            for row in json.loads(runs[0].stdout)
        ]
    return Listing("What bounds `sharded-dcd` on more cores", header, cells)


def _gap(entry: dict[str, Any]) -> float:
    return float(1 - entry["dual"] / entry["primal"])
