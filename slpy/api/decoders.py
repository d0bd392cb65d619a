"""The compiled decoders, as functions over arrays of scores, for users' own tasks."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slpy._ext.decode.eisner import Eisner
from slpy._ext.decode.given_scores import DenseChain, clip_scores
from slpy._ext.decode.spanning_tree import ChuLiuEdmonds
from slpy._ext.decode.tree_decoder import TreeDecoder
from slpy._ext.decode.viterbi import FORBIDDEN
from slpy.base import limits
from slpy.base.arrays import Floats, Offsets
from slpy.base.errors import DataError


def viterbi(
    emissions: ArrayLike,
    transitions: ArrayLike,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
) -> Offsets:
    """The label of each position, in the chain with the highest sum of scores.

    emissions: [position, label].
    transitions: [previous label, label].
    start, end: [label], for the first and the last position; 0 if not given.
    Scores are added in float32, and -inf forbids a choice.
    """
    lattice = _array(emissions, "emissions")
    if lattice.ndim != 2 or not lattice.shape[1]:
        raise DataError(f"emissions has shape {lattice.shape}, and must be [position, label]")
    n_labels = lattice.shape[1]
    if n_labels > limits.TAGS or lattice.size > limits.LATTICE_CELLS:
        raise DataError(
            f"emissions has shape {lattice.shape}; the limits are {limits.TAGS:,} labels and"
            f" {limits.LATTICE_CELLS:,} scores"
        )
    steps = _scores(transitions, "transitions", (n_labels, n_labels))
    first = None if start is None else _scores(start, "start", (n_labels,))
    last = None if end is None else _scores(end, "end", (n_labels,))
    return _chain_decoder(n_labels).best_labels(_floats(lattice), steps, first, last)


def chu_liu_edmonds(scores: ArrayLike, *, single_root: bool = True) -> Offsets:
    """The heads of words 1 to n, in the tree with the highest sum of scores. Arcs may cross.

    scores: [dependent, head], of shape (n + 1, n + 1), where 0 is the root. Row 0 and the diagonal
        are not read, and -inf forbids an arc.
    single_root: whether just one word depends on the root.
    """
    return _best_tree(ChuLiuEdmonds(single_root), scores)


def eisner(scores: ArrayLike, *, single_root: bool = True) -> Offsets:
    """The heads of words 1 to n, in the best tree whose arcs do not cross.

    The arguments are those of `chu_liu_edmonds`.
    """
    return _best_tree(Eisner(single_root), scores)


def _best_tree(decoder: TreeDecoder, scores: ArrayLike) -> Offsets:
    arcs = _array(scores, "scores")
    if arcs.ndim != 2 or not 0 < arcs.shape[0] == arcs.shape[1]:
        raise DataError(
            f"scores has shape {arcs.shape}, and must be square: [dependent, head], with the root"
            " as 0 in both"
        )
    n_words = len(arcs) - 1
    if n_words > limits.PARSED_SENTENCE_TOKENS:
        raise DataError(
            f"scores is for {n_words:,} words, and the limit is {limits.PARSED_SENTENCE_TOKENS:,}"
        )
    if not n_words:
        return np.empty(0, np.int64)
    arcs = arcs.copy()
    arcs[0] = 0
    np.fill_diagonal(arcs, 0)
    checked = _floats(arcs)
    clip_scores(checked, "scores")
    heads = decoder.best_heads(checked)
    if checked[np.arange(1, n_words + 1), heads].min() < FORBIDDEN / 2:
        raise DataError("every tree has a score of -inf")
    return heads.astype(np.int64)


@lru_cache(maxsize=4)
def _chain_decoder(n_labels: int) -> DenseChain:
    """A decoder costs more to make than a search."""
    return DenseChain(n_labels)


def _array(values: ArrayLike, name: str) -> NDArray[np.number]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise DataError(f"the rows of {name} differ in length") from None
    if array.dtype.kind not in "biuf":
        raise DataError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _scores(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    array = _array(values, name)
    if array.shape != shape:
        raise DataError(f"{name} has shape {array.shape}, but there are {shape[0]} labels")
    return _floats(array)


def _floats(array: NDArray[np.number]) -> Floats:
    return np.ascontiguousarray(array, np.float32)
