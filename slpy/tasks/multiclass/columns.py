"""Which columns a classifier reads, and where a corpus has its labels."""

import re
from collections.abc import Sequence

import numpy as np

from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, flag
from slpy.data.checks import first_true, whole_numbers
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import LABEL, PREDICTED, Naming
from slpy.data.schema import no_such_column

_TARGET, _USE = flag("target"), flag("use")
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z]I[dD]")
# Fewer rows than this may differ, or count up, by chance.
_ROWS_TO_TELL_IDS = 10


def choose_target(corpus: Corpus, given: Sequence[str] | None, default: str = LABEL) -> str:
    """The name under which a table has its labels."""
    _check_names(corpus, given, _TARGET)
    if given and len(given) > 1:
        raise UsageError(
            f"{_TARGET} must name one column, since an example has one label; {FOR_SEVERAL_LABELS}"
        )
    return given[0] if given else default


def choose_inputs(corpus: Corpus, given: Sequence[str] | None, target: str) -> tuple[str, ...]:
    _check_names(corpus, given, _USE)
    if corpus.naming is not Naming.HEADER:
        return () if corpus.vectors else ("text",)
    if given and target in given:
        raise UsageError(f"{_USE} names {quote(target)}, which is the column to predict")
    return tuple(dict.fromkeys(given or _likely_inputs(corpus, target)))


def gold_labels(corpus: Corpus, target: str) -> Column:
    name = target if corpus.naming is Naming.HEADER else LABEL
    if name not in corpus.columns and corpus.naming is Naming.HEADER:
        raise no_such_column(corpus, name, f"so name the labels' column with {_TARGET}")
    if name not in corpus.columns:
        raise DataError(f"{corpus.name}:1: the text has no labels; expected label TAB text")
    labels = corpus.columns[name]
    if not corpus.origin.files or not corpus.n_rows:
        return labels
    if not labels.is_filled():
        raise DataError(f"{corpus.where(0)}: the labels are all _, so there are no gold answers")
    if (row := first_true(labels.matches(lambda label: not label))) is not None:
        raise DataError(
            f"{corpus.where(row)}: the column {quote(name)} is empty; give the row a label,"
            " or remove it"
        )
    return labels


def _check_names(corpus: Corpus, names: Sequence[str] | None, option: str) -> None:
    for name in names or ():
        if corpus.naming is not Naming.HEADER:
            raise UsageError(
                f"{option} names a table's column, but {corpus.name} was read as {corpus.format};"
                f" check that its first row has {quote(name)}, or drop {option}"
            )
        if name not in corpus.columns:
            raise no_such_column(corpus, name, f"which {option} names")


def _likely_inputs(corpus: Corpus, target: str) -> list[str]:
    others = [name for name in corpus.columns if name not in (target, PREDICTED)]
    ids = [name for name in others if len(others) > 1 and _holds_ids(name, corpus.columns[name])]
    names = [name for name in others if name not in ids and any(corpus.columns[name].strings)]
    if not names:
        raise DataError(
            f"{corpus.name}:1: the table has nothing to learn from beside {quote(target)};"
            f" name the columns to read with {_USE}"
        )
    for name in ids:
        note(f"leaving out {quote(name)}, which holds ids (see {_USE})")
    return names


def _holds_ids(name: str, column: Column) -> bool:
    """In a file that is sorted by label, row numbers would give the answer away."""
    if len(column.strings) < len(column.ids):
        return False
    if _ID_NAME.fullmatch(name):
        return True
    numbers = whole_numbers(column)
    if len(numbers) < _ROWS_TO_TELL_IDS or numbers[0] < 0:
        return False
    # Rows may have been taken out, as for a fold.
    return bool((np.diff(numbers) > 0).all() and np.ptp(numbers) < 4 * len(numbers))
