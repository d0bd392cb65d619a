"""What must hold of a corpus whatever its format: limits on length, and sound trees."""

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Ids, first_true
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import BLANK, whole_numbers
from slpy.data.corpus import Corpus


def too_long(where: str, limit: int) -> DataError:
    return DataError(
        f"{where}: the sentence is longer than the limit of {limit:,} tokens; "
        "split the text into sentences"
    )


def check_lengths(corpus: Corpus, limit: int = limits.SENTENCE_TOKENS) -> None:
    if (group := first_true(np.diff(corpus.offsets) > limit)) is not None:
        raise too_long(corpus.where(int(corpus.offsets[group])), limit)


def checked_heads(corpus: Corpus, partial: bool = False) -> Ids:
    """Each word's head, once they are known to form trees: compiled code takes that on trust.

    With `partial`, a head of `_` is unknown, and becomes -1.
    """
    check_lengths(corpus, limits.PARSED_SENTENCE_TOKENS)
    if "head" not in corpus.columns:
        raise DataError(
            f"{corpus.where(0)}: the {corpus.format} format holds no trees; "
            "use CoNLL-U, Malt-TAB or Penn .mrg files"
        )
    column = corpus.columns["head"]
    if not column.is_filled():
        raise DataError(f"{corpus.where(0)}: the HEAD column is all _, so there are no trees")
    heads, lengths = whole_numbers(column), np.diff(corpus.offsets)
    sizes = np.repeat(lengths, lengths)
    is_unknown = column.matches(BLANK.__eq__) & partial
    if (row := first_true(((heads < 0) & ~is_unknown) | (heads > sizes))) is not None:
        raise DataError(
            f"{corpus.where(row)}: the head {quote(column.cell(row))} is out of range; "
            f"it must be a number from 0 to {sizes[row]}"
        )
    # Each round doubles how far every word has climbed; the last entry stands for the roots.
    root = corpus.n_rows
    ancestors = np.where(heads <= 0, root, np.repeat(corpus.offsets[:-1], lengths) + heads - 1)
    ancestors = np.append(ancestors, root)
    for _ in range(int(lengths.max()).bit_length()):
        ancestors = ancestors[ancestors]
    if (row := int(ancestors.min())) != root:
        raise DataError(f"{corpus.where(row)}: the heads form a cycle through this word")
    return heads.astype(np.int32)
