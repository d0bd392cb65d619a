"""Examples to classify: the rows of a matrix or a table, or texts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from slpy.base.errors import DataError
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import array_if_offered, checked_list
from slpy.data.from_python.frames import column_names, holds_only_numbers, rows_as_dicts
from slpy.data.from_python.vectors import sparse_vectors
from slpy.data.kinds import Naming, Unit
from slpy.data.matrix_columns import MatrixColumns
from slpy.data.origin import Origin


def example_corpus(X: Any, is_table: bool = False) -> Corpus:
    """A data frame of numbers is a matrix, unless `is_table`."""
    if names := column_names(X):
        X = np.asarray(X) if not is_table and holds_only_numbers(X) else rows_as_dicts(X)
    X = array_if_offered(X)
    if not hasattr(X, "shape") or len(X.shape) == 1:
        X = checked_list(X, "X")
    columns: dict[str, Column] = {}
    vectors, naming, format = None, Naming.LOOSE, "python"
    if isinstance(X, list) and any(isinstance(x, Mapping) for x in X):
        columns = _table(_all_of(Mapping, X, "a dict of cells"))
        naming, format = Naming.HEADER, "table"
    elif isinstance(X, list) and (not X or any(isinstance(x, str | bytes) for x in X)):
        columns["text"] = Column.of(map(str, _all_of(str, X, "a text")))
    else:
        vectors = sparse_vectors(X)
        if not np.shape(X)[1]:
            raise DataError(
                f"X has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required to"
                " tell examples apart"
            )
        vectors = replace(vectors, matrix=MatrixColumns(np.shape(X)[1], names))
    offsets = np.arange(len(vectors.offsets) if vectors else len(X) + 1)
    return Corpus(offsets, columns, vectors, Unit.EXAMPLE, naming, Origin(format, "labels"))


def _all_of(kind: Any, examples: list[Any], expected: str) -> list[Any]:
    for number, example in enumerate(examples):
        if not isinstance(example, kind):
            found = type(example).__name__
            raise DataError(f"example {number}: expected {expected}, found {found}")
    return examples


def _table(rows: list[Mapping[Any, Any]]) -> dict[str, Column]:
    def column(name: Any) -> Column:
        cells = (row.get(name) for row in rows)
        return Column.of("" if cell is None else str(cell).strip() for cell in cells)

    names = dict.fromkeys(name for row in rows for name in row)
    return {normalize("NFC", str(name)): column(name) for name in names}
