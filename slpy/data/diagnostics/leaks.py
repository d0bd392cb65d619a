"""Refuses training input that holds its own labels, from which a model would learn to copy."""

import numpy as np

from slpy.base.arrays import Floats, runs_of
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import Column, Vectors
from slpy.data.corpus import Corpus
from slpy.data.labels import is_number

# In fewer examples, as in a toy data set, a number may be the label by chance.
_TELLING_ROWS = 20


def refuse_leaks(corpus: Corpus, gold: Column) -> None:
    """`corpus` holds only the inputs."""
    if len(gold.strings) < 2:
        return
    leaks = [
        f"column {name}"
        for name, column in corpus.columns.items()
        if (column.ids_in(gold.strings) == gold.ids).all()
    ]
    if corpus.vectors and corpus.format != "svmlight":  # whose features have only numbers
        leaks += _leaking_features(corpus.vectors, gold)
    if leaks:
        raise _leak(corpus, leaks[0])


def refuse_numeric_leaks(corpus: Corpus, gold: Column) -> None:
    """A feature or column whose value is the label, as when y was left among X's columns."""
    labels = _numbers(gold)
    if labels is None or len(labels) < _TELLING_ROWS or not np.ptp(labels):
        return
    for name, column in corpus.columns.items():
        if (numbers := _numbers(column)) is not None and (numbers == labels).all():
            raise _leak(corpus, f"column {name}")
    if not (vectors := corpus.vectors):
        return
    filled = np.flatnonzero(labels)
    suspects = np.arange(len(vectors.features.strings))
    for row in filled[:: 1 + len(filled) // _TELLING_ROWS]:
        own = slice(*vectors.offsets[row : row + 2])
        matching = vectors.features.ids[own][vectors.values[own] == labels[row]]
        suspects = matching[np.isin(matching, suspects)]
    if len(suspects):
        uses = np.bincount(vectors.features.ids[vectors.values != 0])
        for feature in suspects[uses[suspects] == len(filled)]:
            entries = np.flatnonzero((vectors.features.ids == feature) & (vectors.values != 0))
            rows = runs_of(vectors.offsets, entries)
            if (vectors.values[entries] == labels[rows]).all():
                raise _leak(corpus, f"the feature {quote(vectors.features.strings[feature])}")


def _numbers(column: Column) -> Floats | None:
    cells = [{"True": "1", "False": "0"}.get(cell, cell) for cell in column.strings]
    if not all(map(is_number, cells)):
        return None
    with np.errstate(over="ignore"):
        return np.array(list(map(float, cells)), np.float32).take(column.ids)


def _leak(corpus: Corpus, what: str) -> DataError:
    return DataError(
        f"{corpus.where(0)}: {what} is identical to the labels, and a model cannot read its"
        " answer; leave it out of the input"
    )


def _leaking_features(vectors: Vectors, gold: Column) -> list[str]:
    """Such a feature is named by a prefix and the token's label, as in `upos:NOUN`."""
    leaks, label = [], gold.cell(0)
    for name in map(vectors.features.cell, range(vectors.offsets[1])):
        if not name.endswith(label):
            continue
        prefix = name.removesuffix(label)
        spelled = vectors.features.ids_in([prefix + other for other in gold.strings])
        entries = np.flatnonzero((spelled >= 0) & (vectors.values != 0))
        rows = runs_of(vectors.offsets, entries)
        is_one_each = np.array_equal(rows, np.arange(len(gold.ids)))
        if is_one_each and (spelled[entries] == gold.ids).all():
            leaks.append(f"the feature {quote(prefix.rstrip(':=') or name)}")
    return leaks
