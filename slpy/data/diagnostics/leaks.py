"""Refuses training input that holds its own labels, from which a tagger would learn to copy."""

import numpy as np

from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import Column, Vectors
from slpy.data.corpus import Corpus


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
        raise DataError(
            f"{corpus.where(0)}: {leaks[0]} is identical to the labels, and a tagger cannot read"
            " its answer; leave it out of the input"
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
        rows = np.searchsorted(vectors.offsets, entries, side="right") - 1
        is_one_each = np.array_equal(rows, np.arange(len(gold.ids)))
        if is_one_each and (spelled[entries] == gold.ids).all():
            leaks.append(f"the feature {quote(prefix.rstrip(':=') or name)}")
    return leaks
