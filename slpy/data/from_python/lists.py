"""Lists of candidates, each a matrix or a list of feature dicts, and their scores."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from slpy.base.arrays import Doubles, offsets_of
from slpy.base.errors import DataError
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import check_same_length, checked_list
from slpy.data.from_python.frames import column_names
from slpy.data.from_python.vectors import sequence_vectors, sparse_vectors
from slpy.data.kinds import LABEL, Unit
from slpy.data.matrix_columns import MatrixColumns


def list_corpus(X: Any) -> Corpus:
    from scipy import sparse

    lists = checked_list(X, "X")
    if not lists or (isinstance(lists[0], list | tuple) and _starts_with_dict(lists[0])):
        return replace(sequence_vectors(lists), unit=Unit.LIST)
    matrices = [_matrix(candidates, number) for number, candidates in enumerate(lists)]
    width, names = matrices[0].shape[1], next(filter(None, map(column_names, lists)), None)
    for number, (given, matrix) in enumerate(zip(lists, matrices, strict=True)):
        if matrix.shape[1] != width:
            raise DataError(f"example {number}: found {matrix.shape[1]} columns, expected {width}")
        if column_names(given) not in (None, names):
            raise DataError(f"example {number}: all lists must have the same columns, in one order")
    stacked: Any
    if any(map(sparse.issparse, matrices)):
        stacked = sparse.vstack(list(map(sparse.csr_array, matrices)))
    else:
        stacked = np.vstack(matrices)
    offsets = offsets_of([matrix.shape[0] for matrix in matrices])
    vectors = replace(sparse_vectors(stacked), matrix=MatrixColumns(width, names))
    return Corpus(offsets, {}, vectors, Unit.LIST)


def _starts_with_dict(candidates: Any) -> bool:
    return bool(candidates) and isinstance(candidates[0], Mapping)


def _matrix(candidates: Any, number: int) -> Any:
    from scipy import sparse

    matrix: Any
    try:
        matrix = candidates if sparse.issparse(candidates) else np.asarray(candidates, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"example {number}: expected a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or not matrix.shape[0]:
        raise DataError(
            f"example {number}: expected a matrix with a row for each candidate,"
            f" found shape {matrix.shape}"
        )
    _check_finite(matrix if isinstance(matrix, np.ndarray) else matrix.tocsr().data, number)
    return matrix


def _check_finite(values: Doubles, number: int) -> None:
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise DataError(f"example {number}: values and scores must be finite, and fit in 32 bits")


def with_scores(corpus: Corpus, y: Any) -> Corpus:
    lists = checked_list(y, "y")
    cells: list[str] = []
    check_same_length(corpus.n_groups, len(lists))
    for number, (given, size) in enumerate(zip(lists, np.diff(corpus.offsets), strict=True)):
        try:
            scores = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            raise DataError(f"example {number}: the scores must be numbers") from None
        if scores.shape != (size,):
            raise DataError(
                f"example {number}: expected a score for each of {size} candidates,"
                f" found shape {scores.shape}"
            )
        _check_finite(scores, number)
        cells += map(repr, scores.tolist())
    return corpus.with_columns({LABEL: Column.verbatim(cells)})
