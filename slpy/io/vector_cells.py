"""The `name:value` cells that SVMlight, CRFsuite and n-best files share."""

import re

import numpy as np

from slpy._ext.text.interning import first_repeat
from slpy.base.arrays import Doubles, Floats, Mask, Offsets, first_true, run_of
from slpy.base.printable import quote
from slpy.data.column import Column, Vectors, is_whole_number
from slpy.io.chunk import Chunk
from slpy.io.slices import Slices

_PLAIN_NUMBERS = re.compile(r"(?:(?:[1-9][0-9]*+|0) )*+")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9.]*,[0-9]+([eE][-+]?[0-9]+)?")


def indexed_vectors(chunk: Chunk, lines: Slices, rows: Offsets) -> Vectors:
    """A vector from each line of `index:value` cells."""
    cells, offsets = lines.split(at_spaces=True)
    indices, values = cells.partition(":", last=True)
    features, malformed = digit_strings(indices)

    def line_of(entry: int) -> int:
        return int(rows[run_of(offsets, entry)])

    if (entry := first_true(malformed | (values.starts == values.ends))) is not None:
        raise chunk.error(
            line_of(entry),
            f"found {quote(cells.text(entry))}, expected index:value with an index of 0 or more",
        )
    if (entry := first_repeat(features.ids, offsets, len(features.strings))) >= 0:
        raise chunk.error(line_of(entry), f"the index {features.cell(entry)} is repeated")
    return Vectors(offsets, features, finite_numbers(chunk, values, rows, offsets))


def digit_strings(cells: Slices) -> tuple[Column, Mask]:
    """Whole numbers of any size without their leading zeros, and which cells are not such."""
    column = cells.column()
    if _PLAIN_NUMBERS.fullmatch(" ".join([*column.strings, ""])):
        return column, np.zeros(len(cells), np.bool_)
    return column.map(lambda digits: digits.lstrip("0") or "0"), ~column.matches(is_whole_number)


def finite_numbers(
    chunk: Chunk, cells: Slices, rows: Offsets, offsets: Offsets | None = None
) -> Floats:
    """The cells' values. Each row has one cell, or the run that `offsets` gives it."""
    with np.errstate(over="ignore"):
        values = cells.numbers().astype(np.float32)
    if (entry := first_true(~np.isfinite(values))) is None:
        return values
    text = cells.text(entry)
    cause = "is not a finite number"
    if np.isinf(values[entry]):
        cause = "is too large; scale the values"
    elif _DECIMAL_COMMA.fullmatch(text):
        cause = "has a decimal comma; write a point"
    row = entry if offsets is None else run_of(offsets, entry)
    raise chunk.error(rows[row], f"the value {quote(text)} {cause}")


def example_weights(chunk: Chunk, cells: Slices, rows: Offsets) -> Doubles:
    chunk.refuse(finite_numbers(chunk, cells, rows) < 0, rows, "a weight cannot be negative")
    return cells.numbers()


def first_cells(lines: Slices) -> tuple[Slices, Slices]:
    """Each stripped line's first cell, and the rest."""
    first = lines.partition(" ")[0].partition("\t")[0]
    return first, Slices(lines.data, first.ends, lines.ends).strip()
