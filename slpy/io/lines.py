"""Lines, and the blocks that blank lines make of them, as several formats have them."""

import re

import numpy as np

from slpy.base.arrays import Mask, Offsets
from slpy.io.slices import Slices, weave

_BLANK_LINE = re.compile(rb"\n[ \t\r]*(?=\n)")


def split_line(line: str, at_tabs: bool | None = None) -> list[str]:
    """A line's cells: split at tabs if it has any, and else at spaces."""
    if at_tabs is None:
        at_tabs = "\t" in line.strip(" \t")
    cells = line.split("\t") if at_tabs else line.replace("\t", " ").split(" ")
    return [stripped for cell in cells if (stripped := cell.strip(" "))]


def cut_at_blank_line(data: bytes) -> int:
    ends = [match.end() for match in _BLANK_LINE.finditer(data, max(data.rfind(b"\n\n"), 0))]
    return ends[-1] + 1 if ends else 0


def group_offsets(keys: Offsets) -> Offsets:
    """The offsets of the runs of equal keys."""
    changes = np.ones(len(keys) + 1, np.bool_)
    changes[1:-1] = keys[1:] != keys[:-1]
    return np.flatnonzero(changes)


def tidy(lines: Slices, rows: Offsets, dropped: Mask | None = None) -> tuple[bytes, Slices]:
    """The lines with one blank line after each block, and where the rows are in that text."""
    filled = lines.lengths > 0
    kept = filled.copy()
    kept[1:] |= filled[:-1]
    if dropped is not None:
        kept &= ~dropped
    if not kept.all() or lines.lengths.sum() + len(lines) != len(lines.data):
        lines = Slices.lines(weave(lines.take(kept), b"\n").data)
        rows = np.cumsum(kept)[rows] - 1
    is_open = len(lines) and lines.ends[-1] > lines.starts[-1]
    return lines.data + b"\n" if is_open else lines.data, lines.take(rows)


def block_lines(lines: Slices, rows: Offsets, offsets: Offsets) -> tuple[Offsets, Offsets]:
    """Each group's first line and the one after its last, with its comments and a blank line."""
    firsts, lasts = rows[offsets[:-1]], rows[offsets[1:] - 1]
    blanks = np.concatenate([[-1], np.flatnonzero(lines.lengths == 0), [len(lines)]])
    starts = np.maximum(blanks[np.searchsorted(blanks, firsts) - 1], np.append(-1, lasts[:-1])) + 1
    ends = np.minimum(blanks[np.searchsorted(blanks, lasts)] + 1, np.append(firsts[1:], len(lines)))
    return starts, ends
