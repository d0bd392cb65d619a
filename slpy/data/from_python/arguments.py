"""Checks on what is passed as X, y, dev and sample_weight."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from slpy.base.arrays import Doubles
from slpy.base.errors import DataError, UsageError
from slpy.data.corpus import Corpus
from slpy.data.rows import Row, Sentence

# From an estimator's X and y, as Python objects, to a corpus with its labels.
AsGold = Callable[[Any, Any], Corpus]


def as_corpus(X: Any) -> Corpus | None:
    """X if it is a corpus, or a list of one's sentences as scikit-learn's splitters make."""
    if isinstance(X, Corpus):
        return X
    if not (isinstance(X, list) and X and isinstance(X[0], Sentence | Row)):
        return None
    corpus = X[0].corpus
    if not all(type(item) is type(X[0]) and item.corpus is corpus for item in X):
        raise DataError("the sentences are of several corpora; join those with + first")
    assert isinstance(corpus, Corpus)
    return corpus.take(np.array([x.number if isinstance(x, Sentence) else x.index for x in X]))


def checked_corpus(X: Any, name: str) -> Corpus:
    if (corpus := as_corpus(X)) is None:
        raise UsageError(f"{name} must be a Corpus, as slpy.read gives, not {type(X).__name__}")
    return corpus


def labelled_corpus(X: Any, y: Any, as_gold: AsGold) -> Corpus:
    """The arguments of `score`: a corpus alone, or inputs and their answers."""
    if (corpus := as_corpus(X)) is None:
        return as_gold(X, y)
    refuse_labels(y)
    return corpus


def refuse_labels(y: Any) -> None:
    if y is not None:
        raise UsageError("a Corpus holds its own labels, so give no y")


def dev_corpus(dev: Any, as_gold: AsGold) -> Corpus | None:
    """`dev` is None, a corpus or a pair (X, y)."""
    corpus = as_corpus(dev)
    return corpus if dev is None or corpus is not None else as_gold(*checked_pair(dev))


def checked_weights(sample_weight: ArrayLike | None, n_examples: int) -> Doubles | None:
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError("sample_weight must hold numbers") from error
    if weights.shape != (n_examples,):
        raise DataError(f"sample_weight has shape {weights.shape} for {n_examples} examples")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise DataError("sample_weight must be finite, not negative, and not all zero")
    return weights


def checked_list(value: Any, name: str) -> list[Any]:
    """The items of a sequence. A string is refused, as its items would be its letters."""
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        raise DataError(f"{name} must be a list, not {type(value).__name__}")
    return list(value)


def array_if_offered(value: Any) -> Any:
    """Some containers can only turn into an array, and cannot be iterated."""
    return np.asarray(value) if hasattr(value, "__array__") else value


def checked_pair(dev: Any) -> tuple[Any, Any]:
    if not isinstance(dev, tuple | list) or len(dev) != 2:
        raise UsageError("dev must be a pair, (X, y)")
    return dev[0], dev[1]


def check_same_length(inputs: int, outputs: int) -> None:
    if inputs != outputs:
        raise DataError(f"there are {inputs} inputs but {outputs} outputs")


def nested_lists(sentences: Any, name: str) -> list[list[Any]]:
    return [
        checked_list(sentence, f"example {number} of {name}")
        for number, sentence in enumerate(checked_list(sentences, name))
    ]
