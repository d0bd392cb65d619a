"""Vectors from Python objects rather than from files."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from slpy._ext.features.token_features import TokenFeatures
from slpy.base.arrays import Floats, first_true, offsets_of, run_of
from slpy.base.errors import DataError
from slpy.data.column import Column, Vectors
from slpy.data.corpus import Corpus


def sequence_vectors(sentences: Iterable[Iterable[Any]]) -> Corpus:
    """Sentences whose tokens are feature dicts or lists of attributes, as python-crfsuite's."""
    lengths, tokens = [], TokenFeatures()
    for number, sentence in enumerate(sentences):
        if isinstance(sentence, str | bytes | Mapping) or not isinstance(sentence, Iterable):
            found = type(sentence).__name__
            raise DataError(f"example {number}: expected a list of tokens, found {found}")
        try:
            lengths.append(tokens.add(sentence))
        except (TypeError, UnicodeError, OverflowError) as error:
            raise DataError(f"example {number}: {error}") from None
        if not lengths[-1]:
            raise DataError(f"example {number}: the sentence is empty")
    offsets, features, values = tokens.arrays()
    vectors = Vectors(offsets, Column(features, list(tokens.numbers)), values)
    corpus = Corpus(offsets_of(lengths), {}, vectors)
    _check_finite(corpus, vectors)
    return corpus


def sparse_vectors(matrix: Any) -> Vectors:
    """The rows of a SciPy sparse matrix or a 2-D array. Column j is the feature `str(j)`."""
    from scipy import sparse

    try:
        if not sparse.issparse(matrix):
            matrix = np.asarray(matrix)
        if matrix.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        if matrix.ndim == 1:
            raise ValueError(f"found shape {matrix.shape}. Reshape your data to a row an example")
        if matrix.ndim != 2 or matrix.dtype.kind not in "biufO":
            raise ValueError(f"found shape {matrix.shape} and type {matrix.dtype}")
        rows = sparse.csr_array(matrix.astype(np.float64))
        rows.check_format()
    except (TypeError, ValueError) as error:
        raise DataError(f"expected a 2-D matrix of numbers: {error}") from None
    rows.sum_duplicates()
    used, ids = np.unique(rows.indices, return_inverse=True)
    features = Column(ids.astype(np.int32), list(map(str, used.tolist())))
    vectors = Vectors(rows.indptr.astype(np.int64), features, _single_precision(rows.data))
    _check_finite(Corpus(np.arange(rows.shape[0] + 1), {}), vectors)
    return vectors


def _single_precision(values: Any) -> Floats:
    with np.errstate(over="ignore"):
        return np.array(values, np.float32)


def _check_finite(corpus: Corpus, vectors: Vectors) -> None:
    if (entry := first_true(~np.isfinite(vectors.values))) is not None:
        row = run_of(vectors.offsets, entry)
        raise DataError(
            f"{corpus.where(row)}: the feature {vectors.features.cell(entry)!r} is "
            f"{vectors.values[entry]}; values must be finite (no NaN or inf), and fit in 32 bits"
        )
