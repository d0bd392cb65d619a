"""Ctrl-C in training, held back until a solver can hand over its weights."""

import signal

from slpy.learn.reports import Report
from slpy.parallel.workers import STOP_SIGNALS
from slpy.reports.progress import Progress


class InterruptGuard(Progress):
    """Only a running solver survives an interrupt, so one that comes after it waits for the next.

    Otherwise Ctrl-C between two problems would lose the weights of the first.
    """

    def started(self, name: str, epochs: int) -> None:
        super().started(name, epochs)
        _release()

    def finished(self, report: Report) -> None:
        if report["stopped_by"] != "interrupt":  # a second Ctrl-C is obeyed at once
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        super().finished(report)

    def close(self) -> None:
        super().close()
        _release()


def _release() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
