"""Labels for plain Python lists of tokens, as making a corpus costs more than tagging a sentence.

Anything unusual is declined with None. It then goes by way of a corpus, and meets the checks there.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from slpy._ext.features.token_features import TokenFeatures
from slpy.base import limits
from slpy.base.arrays import offsets_of
from slpy.features.named import NamedFeatures
from slpy.features.weights import Items
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.scores import TokenScores

# A sentence of this length is within every limit, with any number of labels.
_LONGEST = limits.LATTICE_CELLS // limits.TAGS
# Input with a smaller share of known features may deserve a warning.
_KNOWN_SHARE = 0.1

ListLabeller = Callable[[list[Any]], list[list[str]] | None]


def for_words(scores: TokenScores, target: str) -> ListLabeller:
    label = scores.word_labeller(target)

    def label_all(sentences: list[Any]) -> list[list[str]] | None:
        for words in sentences:
            if type(words) is not list or len(words) > _LONGEST or {*map(type, words)} - {str}:
                return None
        return list(map(label, sentences))

    return label_all


def for_features(features: NamedFeatures, chain: Chain) -> ListLabeller:
    def label_all(sentences: list[Any]) -> list[list[str]] | None:
        if not all(type(tokens) is list and len(tokens) <= _LONGEST for tokens in sentences):
            return None
        lengths = list(map(len, sentences))
        if (items := _items(features, sentences)) is None:
            return None
        ids = chain.predict([chain.layout.bind(items)], offsets_of([n for n in lengths if n]))
        labels = list(map(chain.labels.__getitem__, ids[:, 0].tolist()))
        return [labels[start:stop] for start, stop in pairwise([0, *accumulate(lengths)])]

    return label_all


def _items(features: NamedFeatures, sentences: list[Any]) -> Items | None:
    tokens = TokenFeatures(features.index)
    try:
        for sentence in sentences:
            tokens.add(sentence)
    except (TypeError, UnicodeError, OverflowError):
        return None
    offsets, ids, values = tokens.arrays()
    if np.count_nonzero(ids >= 0) <= _KNOWN_SHARE * len(ids) or not np.isfinite(values).all():
        return None
    return features.scaling.apply(Items(offsets, ids, values))
