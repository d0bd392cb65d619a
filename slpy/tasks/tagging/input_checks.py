"""Whether a file holds what a tagger reads, in the columns where the tagger looks for it."""

from collections.abc import Callable, Mapping
from itertools import compress

import numpy as np

from slpy.base.errors import DataError, warn
from slpy.data.checks import places_in_groups, quote, whole_numbers
from slpy.data.column import BLANK
from slpy.data.corpus import Corpus
from slpy.features.named import NamedFeatures
from slpy.features.window import WindowFeatures
from slpy.tasks.tagging import columns
from slpy.tasks.tagging.chain import Chain

# In so many tokens, a column of tags will show some that the model knows.
_TELLING_TOKENS = 5
# A column such as FEATS may be `_` for a while, but not for so long.
_MANY_TOKENS = 50


def check_columns(features: WindowFeatures, corpus: Corpus) -> None:
    if features.seen and not all(map(str.isdigit, compress(features.strings, features.seen[0]))):
        refuse_token_numbers(corpus, features.columns[0], "remove it, as `cut -f2-` does")
    for position, name in enumerate(features.columns):
        if name in columns.WORD_COLUMNS:
            continue
        is_filled = columns.input_column(corpus, name).is_filled()
        if not features.seen:
            continue
        if not is_filled and (corpus.n_rows > _MANY_TOKENS or features.is_filled(position)):
            raise columns.lacking(corpus, name, "is all _")
        is_alien = features.is_unseen(corpus, position).mean() > 0.9
        if position and is_alien and corpus.n_rows >= _TELLING_TOKENS:
            warn(
                f"{corpus.where(0)}: column {name} holds nothing like what the model was"
                " trained on; is a column missing, or out of place?"
            )


def check_vectors(features: NamedFeatures, chains: Mapping[str, Chain], corpus: Corpus) -> None:
    features.warn_if_alien(corpus)
    if corpus.format != "crfsuite":
        return
    labels = {label for chain in chains.values() for label in chain.labels}
    names = set(features.names) - labels
    is_feature = corpus.columns["label"].matches(lambda s: s in names or s.split(":")[0] in names)
    if is_feature.mean() > 0.5:
        row = int(is_feature.argmax())
        raise DataError(
            f"{corpus.where(row)}: {quote(corpus.columns['label'].cell(row))} is a feature, but"
            " stands in the label's place; start each line with a tab, or with _ and a tab"
        )


def refuse_token_numbers(corpus: Corpus, word_column: str, remedy: str) -> None:
    """GermEval's files, and CoNLL's with other than ten columns, count the tokens first."""
    if not columns.is_numbered(corpus) or word_column not in columns.WORD_COLUMNS:
        return
    places = places_in_groups(corpus.offsets)
    is_telling = len(corpus.columns) > 1 and places.max(initial=0) > 2
    if is_telling and (whole_numbers(corpus.columns["1"]) == places).all():
        raise DataError(f"{corpus.where(0)}: column 1 holds token numbers, not words; {remedy}")


def warn_if_untokenised(features: WindowFeatures, corpus: Corpus) -> None:
    """Abbreviations end in a full stop too, so only a last word's counts."""
    if corpus.format != "text" or not features.seen:
        return
    words, is_last = corpus.columns["form"], np.zeros(corpus.n_rows, np.bool_)
    is_last[corpus.offsets[1:] - 1] = True
    is_glued = words.matches(_ends_in(",;")) | (is_last & words.matches(_ends_in(".?!")))
    is_glued &= features.is_unseen(corpus)
    if 2 * np.count_nonzero(is_glued) > corpus.n_groups:
        row = int(is_glued.argmax())
        warn(
            f"{corpus.where(row)}: {quote(words.cell(row))} is taken as one word; the text must be"
            " tokenised, with spaces around punctuation"
        )


def _ends_in(marks: str) -> Callable[[str], bool]:
    return lambda word: word[-1] in marks and word[:-1].isalpha()


def warn_if_text(features: WindowFeatures, chains: Mapping[str, Chain], corpus: Corpus) -> None:
    """One short line of text looks like one token with its columns."""
    if corpus.n_rows != 1 or corpus.format != "columns" or len(corpus.columns) == 1:
        return
    last = list(corpus.columns)[-1]
    cell = corpus.columns[last].cell(0)
    if last in features.columns and features.seen:
        is_known = not features.is_unseen(corpus, features.columns.index(last))[0]
    else:
        is_known = cell == BLANK or any(cell in chain.labels for chain in chains.values())
    if not is_known:
        warn(
            f"{corpus.where(0)}: this is read as one token with columns, but {quote(cell)} is no"
            " tag that the model knows; if it is a sentence, give --format text"
        )
