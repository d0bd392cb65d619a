"""Training as it goes: a bar on a terminal, a line a pass elsewhere, and the --log file."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from threading import RLock
from time import monotonic
from typing import Any

from slpy.base.messages import note
from slpy.base.paths import FilePath
from slpy.base.printable import printable
from slpy.base.wording import counted
from slpy.io.output import unwritable
from slpy.io.output_kinds import LOG
from slpy.io.overwriting import check_output
from slpy.learn.objectives import Objectives
from slpy.learn.reports import Observer, Report
from slpy.reports.tables import score_text

# Only this process draws. tqdm's own lock is for many: it takes a semaphore, and sets the
# multiprocessing start method.
_BAR_LOCK = RLock()
# Where there can be no bar, long work gets a line after so many seconds.
_LINE_EVERY = 30


class Progress(Observer):
    """Shows the passes if `verbose`, and writes them to the file `log`."""

    def __init__(self, log: FilePath | None, verbose: bool) -> None:
        if log is not None:
            check_output(log, LOG)
        self._log_path = None if log is None else os.fspath(log)
        self.verbose = verbose
        self._log: Any = None
        self._bar: Any = None

    def started(self, name: str, epochs: int) -> None:
        if self.verbose and sys.stderr.isatty():
            self._bar = _new_bar(name, epochs, "pass")

    def passed(self, entry: Report) -> None:
        if self._log_path is not None:
            self._append(self._log_path, entry)
        if self._bar is not None:
            self._bar.set_postfix_str(", ".join(_figures(entry)), refresh=False)
            self._bar.update()
        else:
            start = f"{entry['name']}: pass {entry['epoch']}, {entry['seconds']:.2f} s"
            note(", ".join([start, *_figures(entry)]))

    def finished(self, report: Report) -> None:
        self._close_bar()
        note(report_line(report))

    def close(self) -> None:
        self._close_bar()
        if self._log is not None:
            with suppress(OSError):  # each line was flushed, so `_append` has reported it
                self._log.close()

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _append(self, path: str, entry: Report) -> None:
        """The log grows line by line, for `tail -f`. A run that fails early spares the old one."""
        from xopen import xopen

        try:
            if self._log is None:
                self._log = xopen(path, "wb", threads=0)
            self._log.write(json.dumps(entry).encode() + b"\n")
            self._log.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise unwritable(path, error) from None


@contextmanager
def counting(
    name: str, total: int | None, unit: str, verbose: bool
) -> Iterator[Callable[[int], object]]:
    """For long work other than training. Gives a function to tell how many more are done."""
    done, last_line = 0, monotonic()

    def advance(count: int) -> None:
        nonlocal done, last_line
        done += count
        if verbose and monotonic() - last_line > _LINE_EVERY:
            note(f"{name}: {counted(done, unit)}" + (f" of {total:,}" if total else ""))
            last_line = monotonic()

    if verbose and sys.stderr.isatty():
        with closing(_new_bar(name, total, unit)) as bar:
            yield bar.update
    else:
        yield advance


def _new_bar(name: str, total: int | None, unit: str) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be lost in the workers' fork
    tqdm.set_lock(_BAR_LOCK)
    return tqdm(desc=printable(name), total=total, unit=unit, leave=False)


def report_line(report: Report) -> str:
    """One problem's training, from the report that the model keeps."""
    settings = [f"{key} {report[key]:g}" for key in ("C", "learning_rate") if key in report]
    settings += ["l1 slack"] * (report.get("slack") == "l1")
    passes = counted(report["epochs"], "pass")
    if "stopped_by" in report:
        passes += f" (stopped by {report['stopped_by']})"
    kept = [f"kept pass {report['best_epoch']}"] if "best_epoch" in report else []
    parts = [report["solver"], *settings, passes, *kept, *_figures(report)]
    return f"{report['name']}: {', '.join(parts)}"


def _figures(entry: Report) -> list[str]:
    figures = []
    if "primal" in entry and "dual" in entry:
        primal, dual = entry["primal"], entry["dual"]
        about = "about " * bool(entry.get("estimated") or entry.get("gap_is_estimate"))
        gap = Objectives(primal, dual).gap
        figures += [f"primal {primal:.6g}", f"dual {dual:.6g}", f"gap {about}{gap:.3g}"]
    if "dev" in entry:
        figures.append(f"dev {score_text(entry['dev'], bool(entry.get('dev_is_share')))}")
    return figures
