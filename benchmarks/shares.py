"""`python -m benchmarks.shares tagger|parser TREEBANK` prints what bounds `sharded-dcd`, as JSON.

More than two processes run in lockstep, so they need the passes that they would with a core each.
Times are CPU times of the first process. The tagger runs to a gap, and the parser for its usual
passes.

Shared weights make the work itself slower, as they travel between caches. That slowdown can be
measured only for two processes. Of a weight's last writers, another process is one half among two,
and (p - 1) / p among p, so the slowdown is scaled by that.
"""

import json
import sys
from dataclasses import replace
from time import thread_time
from typing import Any
from unittest.mock import patch

import slpy
from slpy._ext.problems.problem import Problem
from slpy.learn.settings import Defaults, Settings
from slpy.learn.solvers.sharded_dcd import ShardedDcd
from slpy.learn.trainer import Trainer

PROCESSES = (2, 4, 8, 16)
_TAGGER_GAP = 0.05


class _Found(Exception):
    """Carries a problem and its defaults out of a training."""


def _main_problem(task: str, treebank: str) -> tuple[Problem, Defaults]:
    solve = Trainer.solve

    def catch(
        trainer: Trainer, problem: Problem, name: str, defaults: Defaults, **rest: Any
    ) -> Any:
        if name in ("xpos", "heads"):
            raise _Found(problem, defaults)
        return solve(trainer, problem, name, defaults, **rest)

    estimator = slpy.Tagger(target="xpos") if task == "tagger" else slpy.Parser()
    with patch.object(Trainer, "solve", catch):
        try:
            estimator.fit(slpy.read(treebank))
        except _Found as found:
            return found.args[0], found.args[1]
    raise ValueError(f"the {task} solved no such problem")


def _solve(problem: Problem, defaults: Defaults, settings: Settings) -> dict[str, float]:
    on_shards, spent = ShardedDcd.on_shards, {"parallel": 0.0, "replay": 0.0}

    def timed(solver: ShardedDcd, method: str, *arguments: Any) -> list[Any]:
        started = thread_time()
        results = on_shards(solver, method, *arguments)
        spent["parallel"] += thread_time() - started
        if rounds := solver.shard.learner.rounds:
            spent["replay"] = rounds.replay_seconds
        return results

    trainer, started = Trainer(settings), thread_time()
    with patch.multiple(ShardedDcd, on_shards=timed, in_lockstep=settings.n_jobs > 2):
        trainer.solve(problem, "", defaults)
    serial = thread_time() - started - spent["parallel"]
    report = trainer.reports[0]
    return {**spent, "serial": serial, "passes": report["epochs"], "gap": report["gap"]}


def shares(task: str, treebank: str) -> list[dict[str, float]]:
    """The serial and replay times are shares of the time that one process takes."""
    problem, defaults = _main_problem(task, treebank)
    settings = Settings("sharded-dcd", tol=_TAGGER_GAP if task == "tagger" else None)
    one = _solve(problem, defaults, settings)
    whole, rows, slowdown_of_two = one["serial"] + one["parallel"], [], 0.0
    for count in PROCESSES:
        many = _solve(problem, defaults, replace(settings, n_jobs=count))
        serial, replay = many["serial"] / whole, many["replay"] / whole
        divided = many["passes"] / one["passes"] * one["parallel"] / whole / count
        if count == 2:
            slowdown_of_two = max(0, (many["parallel"] / whole - replay) / divided - 1)
        slowdown = slowdown_of_two * 2 * (count - 1) / count
        row = {"processes": count, "passes": many["passes"], "passes_alone": one["passes"]}
        row |= {"gap": many["gap"], "gap_alone": one["gap"]}
        speed_up = 1 / (serial + replay + divided * (1 + slowdown))
        bounds = {"serial": serial, "replay": replay, "slowdown": slowdown}
        rows.append({**row, **bounds, "speed_up": speed_up})
    return rows


if __name__ == "__main__":
    print(json.dumps(shares(*sys.argv[1:])))
