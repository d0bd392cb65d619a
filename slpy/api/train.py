"""`slpy TASK train`."""

import os
import signal
from contextlib import closing, suppress
from time import perf_counter

from slpy.api.files import check_model_output
from slpy.api.recipe import Request
from slpy.base.errors import warn
from slpy.base.messages import note
from slpy.io.output import is_stream
from slpy.io.output_kinds import LOG, MODEL
from slpy.io.overwriting import Inputs, check_distinct, check_output
from slpy.learn.trainer import Report
from slpy.parallel.workers import STOP_SIGNALS
from slpy.reports.progress import Progress
from slpy.tasks.base import Model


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
