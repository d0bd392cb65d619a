"""Which columns a classifier reads, and where a corpus has its labels."""

from collections.abc import Sequence

import numpy as np

from slpy.base.arrays import Offsets, first_true
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, either, flag
from slpy.data.column import BLANK, Column
from slpy.data.confidence import CONFIDENCE, are_probabilities
from slpy.data.corpus import Corpus
from slpy.data.kinds import LABEL, PREDICTED, Naming
from slpy.data.schema import no_such_column
from slpy.tasks.multiclass.column_kinds import holds_identifiers, kind_of
from slpy.tasks.multiclass.options import ClassifierOptions

# Under --partial.
UNLABELLED = ("", BLANK)

_TARGET, _USE = flag("target"), flag("use")


def choose_target(corpus: Corpus, given: Sequence[str] | None, default: str = LABEL) -> str:
    """The name under which a table has its labels."""
    _check_names(corpus, given, _TARGET)
    if given and len(given) > 1:
        raise UsageError(
            f"{_TARGET} must name one column, since an example has one label; {FOR_SEVERAL_LABELS}"
        )
    return given[0] if given else default


def choose_inputs(corpus: Corpus, options: ClassifierOptions, target: str) -> dict[str, str]:
    """The columns to read, each with its kind."""
    given = {_USE: options.use or (), flag("categories"): options.categories or ()}
    for option, names in given.items():
        _check_names(corpus, names, option)
        if target in names:
            raise UsageError(f"{option} names {quote(target)}, which is the column to predict")
    if corpus.naming is not Naming.HEADER:
        return {} if corpus.vectors else {"text": "text"}
    categories = options.categories or ()
    return {
        name: "category" if name in categories else kind_of(name, corpus.columns[name])
        for name in (*(options.use or _likely_inputs(corpus, target, categories)), *categories)
    }


def labelled_rows(corpus: Corpus, target: str) -> Offsets:
    """Under --partial: those whose label is neither _ nor empty."""
    labels = corpus.columns[_label_column(corpus, target)]
    rows = np.flatnonzero(~labels.matches(UNLABELLED.__contains__))
    if not len(rows):
        raise DataError(f"{corpus.start}: no example has a label")
    return rows


def gold_labels(corpus: Corpus, target: str) -> Column:
    name = _label_column(corpus, target)
    labels = corpus.columns[name]
    if not corpus.origin.files or not corpus.n_rows:
        return labels
    if not labels.is_filled():
        raise DataError(f"{corpus.where(0)}: the labels are all _, so there are no gold answers")
    if (row := first_true(labels.matches(lambda label: not label))) is not None:
        raise DataError(
            f"{corpus.where(row)}: the column {quote(name)} is empty; give the row a label,"
            f" or give {flag('partial', True)} to pass over it"
        )
    return labels


def _label_column(corpus: Corpus, target: str) -> str:
    name = target if corpus.naming is Naming.HEADER else LABEL
    if name not in corpus.columns and corpus.naming is Naming.HEADER:
        raise _no_labels(corpus, name)
    if name not in corpus.columns:
        raise DataError(f"{corpus.name}:1: the text has no labels; expected label TAB text")
    return name


def _check_names(corpus: Corpus, names: Sequence[str] | None, option: str) -> None:
    for name in names or ():
        if corpus.naming is not Naming.HEADER:
            remedy = f"check that its first row has {quote(name)}"
            if name.isdigit() and corpus.origin.files and not corpus.vectors:
                remedy = f"give {flag('no_header', True)} if its columns go by number"
            raise UsageError(
                f"{option} names a table's column, but {corpus.name} was read as {corpus.format};"
                f" {remedy}, or drop {option}"
            )
        if name not in corpus.columns:
            raise no_such_column(corpus, name, f"which {option} names")


def _no_labels(corpus: Corpus, name: str) -> DataError:
    error = no_such_column(corpus, name, f"so name the labels' column with {_TARGET}")
    if corpus.format != "table" or not corpus.origin.files or name.isdigit():
        return error
    sizes = [len(column.strings) for column in corpus.columns.values()]
    likely = min(range(len(sizes)), key=lambda k: (sizes[k] < 2, sizes[k]), default=0) + 1
    remedy = flag("no_header", True) + either(" ", " and ") + flag("target", likely)
    return DataError(f"{error.wording}; if the first row is no header, give {remedy}")


def _likely_inputs(corpus: Corpus, target: str, categories: Sequence[str]) -> list[str]:
    columns = corpus.columns
    answers = [target, PREDICTED]
    if CONFIDENCE in columns and (
        PREDICTED in columns  # a spreadsheet may have respelled the numbers
        or are_probabilities(filter(None, columns[CONFIDENCE].strings))
    ):
        answers.append(CONFIDENCE)
    others = [name for name in columns if name not in answers and any(columns[name].strings)]
    ids = [
        name
        for name in others
        if len(others) > 1 and name not in categories and holds_identifiers(name, columns[name])
    ]
    if len(ids) == len(others):
        raise DataError(
            f"{corpus.name}:1: the table has nothing to learn from beside {quote(target)};"
            f" name the columns to read with {_USE}"
        )
    for name in ids:
        note(f"leaving out {quote(name)}, which holds ids, dates or addresses (see {_USE})")
    return [name for name in others if name not in ids]
