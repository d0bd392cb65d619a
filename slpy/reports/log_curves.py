"""`slpy plot`: from --log files to curves."""

import json
import math
import os
from collections.abc import Sequence
from typing import Any

from slpy.base.errors import DataError
from slpy.io.output_kinds import PICTURE
from slpy.io.overwriting import Inputs, check_output
from slpy.io.paths import check_read_once
from slpy.io.source import read_lines, shown_name
from slpy.learn.objectives import Objectives
from slpy.reports.curves import Curve, Panel, draw, picture_format

LogEntry = dict[str, Any]

_FIGURES = ("seconds", "primal", "dual", "dev")
_PASSES_TO_ZOOM = 4


def plot(logs: Sequence[str], path: str) -> None:
    picture_format(path)
    check_read_once(logs)
    check_output(path, PICTURE, Inputs(logs))
    draw(panels_of(logs), path)


def panels_of(logs: Sequence[str]) -> list[Panel]:
    """Dev scores and duality gaps, with a curve for each problem of each log that has them."""
    scores: list[Curve] = []
    gaps: list[Curve] = []
    for log, name in zip(logs, _names(logs), strict=True):
        problems = _read_log(log)
        drawn = len(scores) + len(gaps)
        start = 0.0
        for problem, entries in problems.items():
            label = f"{name} ({problem})" if len(problems) > 1 else name
            if points := [(e["seconds"] - start, _dev(e)) for e in entries if "dev" in e]:
                scores.append(Curve(label, *zip(*points, strict=True)))
            if points := [(e["seconds"] - start, _gap(e)) for e in entries if _gap(e) > 0]:
                gaps.append(Curve(label, *zip(*points, strict=True)))
            start = entries[-1]["seconds"]  # a log's clock runs on from one problem to the next
        if drawn == len(scores) + len(gaps):
            raise DataError(
                f"{shown_name(log)}: no dev score or duality gap to draw; train with --dev"
            )
    panels = [
        Panel("Score on dev data", scores, y_limits=_zoom(scores)),
        Panel("Relative duality gap", gaps, log_y=True),
    ]
    return [panel for panel in panels if panel.curves]


def _zoom(curves: Sequence[Curve]) -> tuple[float | None, float | None]:
    """Let a very poor first pass run off the axes, rather than flatten all the rest."""
    later = [y for curve in curves for y in curve.y[1:]]
    reach = 2 * (max(later, default=0) - min(later, default=0))
    if not reach or min(len(curve.y) for curve in curves) < _PASSES_TO_ZOOM:
        return None, None
    shown = [
        y for curve in curves for y in curve.y if min(later) - reach <= y <= max(later) + reach
    ]
    margin = 0.06 * (max(shown) - min(shown))
    return min(shown) - margin, max(shown) + margin


def _names(logs: Sequence[str]) -> list[str]:
    """Each log's base name, or as much of its path as tells it from the others."""
    stems = [os.path.splitext(os.path.basename(log).removesuffix(".gz"))[0] for log in logs]
    if len(set(stems)) == len(stems):
        return stems
    shared = os.path.commonpath([os.path.dirname(os.path.abspath(log)) for log in logs])
    return [os.path.relpath(log, shared) for log in logs]


def _read_log(path: str) -> dict[str, list[LogEntry]]:
    problems: dict[str, list[LogEntry]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            entry = _entry(line, f"{shown_name(path)}:{number}")
            problems.setdefault(str(entry.get("name", "")), []).append(entry)
    return problems


def _entry(line: str, where: str) -> LogEntry:
    try:
        entry: LogEntry = json.loads(line)
        if "seconds" in entry and all(math.isfinite(entry.get(key, 0)) for key in _FIGURES):
            return entry
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError):
        pass
    raise DataError(
        f"{where}: not a line of a --log file: a JSON object with `seconds` and figures"
    )


def _dev(entry: LogEntry) -> float:
    return float(entry["dev"] * (100 if entry.get("dev_is_share") else 1))


def _gap(entry: LogEntry) -> float:
    return Objectives(entry.get("primal", 0), entry["dual"]).gap if "dual" in entry else 0.0
