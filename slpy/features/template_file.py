"""CRF++'s template files: `U` lines with `%x[row,col]` macros, and `B`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from slpy._ext.features.window_index import LONGEST_REACH
from slpy.base.errors import DataError
from slpy.base.paths import FilePath
from slpy.features.window_templates import Part, Template
from slpy.io.source import read_lines

MOST_TEMPLATES = 1000

_MACRO = re.compile(r"%x\[ *([-+]?[0-9]{1,9}) *, *([0-9]{1,9}) *\]")
_BARE_MACRO = re.compile(r"[:/]x\[[-+ 0-9]+,[ 0-9]+\]")


class TemplateFile(NamedTuple):
    templates: list[Template]
    # The columns that they read, by name.
    columns: list[str]
    has_transitions: bool


def read_templates(path: FilePath, column_name: Callable[[int], str]) -> TemplateFile:
    """`column_name` names a 0-based column, or raises a ValueError that says why it cannot."""
    templates, has_transitions = [], False
    numbers: dict[int, str] = {0: column_name(0)}
    for line_number, line in enumerate(read_lines(path), 1):
        line = line.strip()
        try:
            if line.startswith("U"):
                templates.append(_unigram(line))
                numbers |= {part.column: column_name(part.column) for part in templates[-1].parts}
            elif line.startswith("B") and "%" not in line:
                has_transitions = True
            elif line.startswith("B"):
                raise ValueError("a B template with macros is not supported; use a plain B")
            elif line and not line.startswith("#"):
                raise ValueError("a template must start with U or B")
            if len(templates) > MOST_TEMPLATES:
                raise ValueError(f"there are more than the limit of {MOST_TEMPLATES} templates")
        except ValueError as error:
            raise DataError(f"{path}:{line_number}: {error}") from None
    if not templates:
        raise DataError(f"{path}: there is no U template, so the words would not be read")
    used = sorted(numbers)
    renumbered = [
        Template(pieces, tuple(part._replace(column=used.index(part.column)) for part in parts))
        for pieces, parts in templates
    ]
    return TemplateFile(renumbered, [numbers[number] for number in used], has_transitions)


def _unigram(line: str) -> Template:
    cut = _MACRO.split(line)
    pieces = tuple(cut[::3])
    if any("%" in piece or _BARE_MACRO.search(piece) for piece in pieces):
        raise ValueError("the only macro that is supported is %x[row,col]")
    parts = tuple(Part(int(col), int(row)) for row, col in zip(cut[1::3], cut[2::3], strict=True))
    if any(abs(part.distance) > LONGEST_REACH for part in parts):
        raise ValueError(f"a row must be within {LONGEST_REACH} of the token")
    return Template(pieces, parts)
