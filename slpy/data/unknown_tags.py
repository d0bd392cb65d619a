"""Which `_` in a column of tags is a label, and which means that nobody has given one."""

import numpy as np

from slpy.base.arrays import Ids, Mask, runs_of
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import Naming
from slpy.data.spans import mark_spans

# In place of `_`, where a tag is not annotated. No input can hold this character.
UNKNOWN = "\0"
_ALWAYS_GIVEN = ("upos", "xpos")


def with_unknowns(corpus: Corpus, name: str, partial: bool | None) -> Column:
    """The column, with UNKNOWN for each tag that is not annotated.

    `partial` says that `_` is one. CoNLL-U's own columns have their own rules.
    """
    column, is_conllu = corpus.columns[name], corpus.naming is Naming.CONLLU
    if BLANK not in column.strings:
        return column
    is_unknown = column.matches(BLANK.__eq__)
    if is_conllu and name == "feats":
        is_tagged = _is_tagged(corpus)
        groups = 2 * _files(corpus) + is_tagged
        is_unknown = (np.bincount(groups, ~is_unknown) == 0)[groups]
        is_unknown &= ~np.isin(is_tagged, [*corpus.origin.kinds_with_feats])
    elif not (partial or (is_conllu and name in _ALWAYS_GIVEN and not _is_outside(column))):
        return column
    return column.put(is_unknown, UNKNOWN) if is_unknown.any() else column


def feats_by_kind(corpus: Corpus) -> tuple[set[bool], set[bool]]:
    """The kinds of word, with a UPOS (True) or without, that occur; and those that have FEATS."""
    if corpus.naming is not Naming.CONLLU or "feats" not in corpus.columns:
        return set(), set()
    is_tagged, has_feats = _is_tagged(corpus), corpus.columns["feats"].matches(BLANK.__ne__)
    return {*is_tagged.tolist()}, {*is_tagged[has_feats].tolist()}


def is_known(column: Column) -> Mask:
    return column.matches(UNKNOWN.__ne__)


def known_part(column: Column) -> Column:
    """The cells that are annotated."""
    return column.take(is_known(column)).compact() if UNKNOWN in column.strings else column


def _is_outside(column: Column) -> bool:
    """Whether `_` is what words outside every span have."""
    return mark_spans(column.strings) and not {*column.strings} & {*"Oo0"}


def _files(corpus: Corpus) -> Ids:
    """[row]: a number for its file."""
    origin = corpus.origin
    if not origin.files:
        return np.zeros(corpus.n_rows, np.int32)
    names, firsts = zip(*origin.files, strict=True)
    rows = np.arange(corpus.n_rows) if origin.rows is None else origin.rows
    return Column.verbatim(names).ids.take(runs_of(firsts, rows))


def _is_tagged(corpus: Corpus) -> Mask:
    """Words without a UPOS count as a file of their own: nobody may have looked at them."""
    upos = corpus.columns.get("upos")
    if upos is None:
        return np.zeros(corpus.n_rows, np.bool_)
    return upos.matches(lambda tag: tag not in (BLANK, UNKNOWN))
