"""Draws the curves that the `figure` section saved: `python -m benchmarks.picture JSON PNG`."""

import json
import sys
from pathlib import Path
from typing import Any

from PIL import Image

from slpy.reports.curves import Curve, Panel, draw

_COLOURS = 128
_POINTS_BELOW_WORST_END = 2


def redraw(curves: Path, picture: Path) -> None:
    draw([_panel(**panel) for panel in json.loads(curves.read_text())], picture)
    # A palette makes the file a third of the size.
    with Image.open(picture) as image:
        small = image.convert("RGB").quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
    small.save(picture, optimize=True)


def _panel(title: str, y_label: str, curves: list[list[Any]]) -> Panel:
    """A poor first pass runs off the axes, rather than flatten all the rest."""
    lines = [Curve(*curve) for curve in curves]
    low = min(line.y[-1] for line in lines) - _POINTS_BELOW_WORST_END
    high = max(max(line.y) for line in lines)
    return Panel(y_label, lines, title, log_x=True, y_limits=(low, high + (high - low) / 20))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    redraw(*map(Path, sys.argv[1:]))
