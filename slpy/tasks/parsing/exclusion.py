"""Which relations a treebank does not give to two children of one head, such as two subjects."""

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Ids, Offsets

# A relation on fewer heads than this may have come singly by chance.
_FEWEST_HEADS = 20
# Two relations exclude each other only if chance would have brought them together so often.
_FEWEST_EXPECTED = 3
# Up to this share of exceptions are taken for slips of annotation.
_SLIPS = 0.002


def parents_of(heads: Ids, offsets: Offsets) -> Offsets:
    """A number for each word's head, which no head in another sentence has."""
    roots = offsets[:-1] + np.arange(len(offsets) - 1)
    return (np.repeat(roots, np.diff(offsets)) + heads).astype(np.int64)


def exclusive_pairs(
    parents: Offsets, labels: Ids, n_labels: int, old: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    """[label, label]: whether no head may have both. A label of -1 is unknown.

    `old` is an initial model's answer for the first labels, which new data can only relax.
    """
    keys, counts = np.unique((parents * n_labels + labels)[labels >= 0], return_counts=True)
    parent, label = np.divmod(keys, n_labels)
    n_heads = np.bincount(label, minlength=n_labels)
    together = np.diag(np.bincount(label[counts > 1], minlength=n_labels))
    for gap in range(1, int(np.bincount(parent).max(initial=0))):
        is_pair = parent[gap:] == parent[:-gap]
        np.add.at(together, (label[gap:][is_pair], label[:-gap][is_pair]), 1)
    together = np.maximum(together, together.T)
    expected = np.outer(n_heads, n_heads) / max(1, int(np.count_nonzero(np.bincount(parent))))
    np.fill_diagonal(expected, n_heads)
    is_apart = together <= _SLIPS * expected
    is_unique = is_apart.diagonal() & (n_heads >= _FEWEST_HEADS)
    exclusive = is_apart & np.outer(is_unique, is_unique) & (expected >= _FEWEST_EXPECTED)
    exclusive[: len(old), : len(old)] = is_apart[: len(old), : len(old)] & (old > 0)
    return np.array(exclusive, np.uint8)
