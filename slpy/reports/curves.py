"""Labelled curves against training time, as a picture for a paper."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from slpy.base.errors import RunError, UsageError
from slpy.io.output import open_output

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers serve in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvPX<>"
_MOST_MARKERS = 12
_PANEL_INCHES = (3.5, 2.7)
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
    "savefig.bbox": "tight",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "slpy",
    "text.parse_math": False,  # a label may hold dollar signs
}
# With no date in it, the same curves give the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


class Curve(NamedTuple):
    label: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Panel:
    y_label: str
    curves: Sequence[Curve]
    title: str = ""
    x_label: str = "Training time (s)"
    log_x: bool = False
    log_y: bool = False
    y_limits: tuple[float | None, float | None] = (None, None)


def picture_format(path: str | os.PathLike[str]) -> str:
    name = os.path.splitext(path)[1].lower().removeprefix(".")
    if name not in _METADATA:
        raise UsageError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    return name


def draw(panels: Sequence[Panel], path: str | os.PathLike[str]) -> None:
    """Panels side by side over one legend. A label has the same look in all of them."""
    name = picture_format(path)
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise RunError("drawing needs matplotlib: pip install matplotlib") from None

    labels = list(dict.fromkeys(curve.label for panel in panels for curve in panel.curves))
    width, height = _PANEL_INCHES
    with rc_context(_STYLE):
        figure: Any = Figure((width * len(panels), height), layout="constrained")
        lines: dict[str, Any] = {}
        for axes, panel in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            lines |= _draw_panel(axes, panel, labels)
        # About twelve characters go to the inch, and a line's sample takes six.
        columns = int(12 * width * len(panels) / (6 + max(map(len, labels))))
        figure.legend(
            [lines[label] for label in labels],
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=max(1, min(columns, len(labels))),
        )
        with open_output(path) as file:
            figure.savefig(file, format=name, metadata=_METADATA[name])


def _draw_panel(axes: Any, panel: Panel, labels: list[str]) -> dict[str, Any]:
    lines = {}
    for curve in panel.curves:
        k = labels.index(curve.label)
        (lines[curve.label],) = axes.plot(
            curve.x,
            curve.y,
            color=_COLOURS[k % len(_COLOURS)],
            marker=_MARKERS[k % len(_MARKERS)],
            markevery=1 + len(curve.x) // _MOST_MARKERS,
        )
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.log_x:
        axes.set_xscale("log")
        _tick_in_decimals(axes.xaxis)
    else:
        axes.set_xlim(left=0)
    if panel.log_y:
        axes.set_yscale("log")
        _tick_in_decimals(axes.yaxis)
    axes.set_ylim(*panel.y_limits)
    return lines


def _tick_in_decimals(axis: Any) -> None:
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    if high < 200 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
