"""`slpy TASK train`."""

import os
import signal
from contextlib import closing, suppress
from time import perf_counter

from slpy.commands.files import check_model_output
from slpy.commands.messages import note
from slpy.commands.progress import Progress
from slpy.commands.recipe import Request
from slpy.errors import warn
from slpy.formats import is_stream
from slpy.formats.output_kinds import LOG, MODEL
from slpy.formats.overwriting import Inputs, check_distinct, check_output
from slpy.solvers.trainer import Report
from slpy.tasks.base import Model
from slpy.workers import STOP_SIGNALS


class _Guard(Progress):
    """Only a running solver survives an interrupt, so one that comes after it waits for the next.

    Otherwise Ctrl-C between two problems would lose the weights of the first.
    """

    def started(self, name: str, epochs: int) -> None:
        super().started(name, epochs)
        self.release()

    def finished(self, report: Report) -> None:
        if report["stopped_by"] != "interrupt":  # a second Ctrl-C is obeyed at once
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        super().finished(report)

    def release(self) -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def close(self) -> None:
        super().close()
        self.release()


def train(request: Request, path: str, log: str | None) -> None:
    started = perf_counter()
    recipe = request.recipe()
    _check_outputs(request, path, log)
    data = request.data(recipe)
    with closing(_Guard(log)) as guard:
        model = recipe.train(data, guard, survive_interrupt=True)
        with suppress(KeyboardInterrupt):
            guard.release()
            if not model.interrupted:
                save(model, path, started)
                return
    _save_partial(model, path)
    raise KeyboardInterrupt


def _check_outputs(request: Request, path: str, log: str | None) -> None:
    check_model_output(path, request.inputs)
    inputs, partial = Inputs(request.inputs), f"{path}.partial"
    if os.path.exists(partial):
        check_output(partial, MODEL, inputs)
    if log is not None:
        check_distinct(log, path)
        check_distinct(log, partial)
        check_output(log, LOG, inputs)


def save(model: Model, path: str, started: float) -> None:
    model.save(path)
    if summary := model.describe().get("summary"):
        note(summary)
    note(f"wrote {path} after {perf_counter() - started:.1f} s")


def _save_partial(model: Model, path: str) -> None:
    if is_stream(path):
        return
    model.save(f"{path}.partial")
    warn(f"interrupted; the weights so far are in {path}.partial, which --init can start from")
