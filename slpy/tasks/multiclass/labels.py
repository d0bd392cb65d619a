"""Where a corpus has its labels, whether they can be classes, and which are the same."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Offsets
from slpy.base.errors import DataError, UsageError, warn
from slpy.data.checks import first_true, is_whole_number, quote
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.labels import label_key

LABEL = "label"
PREDICTED = "predicted"

# In a toy data set, a few labels may well occur once each.
_FEWEST_IDS = 8
_RARER_VARIANT = 4
# The types of Python labels that a model file can give back.
LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "str": str,
    "int": lambda label: int(label_key(label)),
    "float": float,
    "bool": {"False": False, "True": True}.__getitem__,
}


def check_column(corpus: Corpus, name: str, role: str) -> None:
    if name not in corpus.columns:
        where = f"{corpus.name}:1" if corpus.files else corpus.name
        raise DataError(
            f"{where}: there is no column {quote(name)}, {role};"
            f" the header names {', '.join(map(quote, corpus.columns))}"
        )


def check_table_options(corpus: Corpus, **options: Sequence[str] | None) -> None:
    for flag, names in options.items():
        if names and corpus.format != "table":
            raise UsageError(
                f"--{flag} names a table's column, but {corpus.name} was read as {corpus.format};"
                f" check that its first row has {quote(names[0])}, or drop --{flag}"
            )


def target_of(corpus: Corpus, target: Sequence[str] | None, default: str = LABEL) -> str:
    """The name under which a table has its labels."""
    check_table_options(corpus, target=target)
    if target and len(target) > 1:
        raise UsageError("--target must name one column, since an example has one label")
    if target:
        check_column(corpus, target[0], "which --target names")
        return target[0]
    return default


def gold_labels(corpus: Corpus, target: str) -> Column:
    name = target if corpus.format == "table" else LABEL
    if corpus.format == "table":
        check_column(corpus, name, "so name the labels' column with --target")
    elif name not in corpus.columns:
        raise DataError(f"{corpus.name}:1: the text has no labels; expected label TAB text")
    labels = corpus.columns[name]
    if not corpus.files or not corpus.n_rows:
        return labels
    if not labels.is_filled():
        raise DataError(f"{corpus.where(0)}: the labels are all _, so there are no gold answers")
    if (row := first_true(labels.matches(lambda label: not label))) is not None:
        raise DataError(
            f"{corpus.where(row)}: the column {quote(name)} is empty; give the row a label,"
            " or remove it"
        )
    return labels


def warn_if_not_labels(corpus: Corpus, known: Sequence[str]) -> None:
    """In input to `predict`, what stands before a tab is passed over as the gold label."""
    if corpus.format != "documents":
        return
    cells = corpus.columns[LABEL]
    is_alien = cells.ids_in([*known, BLANK]) < 0
    is_placeholder = corpus.n_rows > 1 and len(cells.strings) == 1
    if not is_placeholder and (is_alien[0] or 2 * is_alien.sum() > corpus.n_rows):
        row = int(is_alien.argmax())
        warn(
            f"{corpus.where(row)}: {quote(cells.cell(row))} is passed over as a label, but is none"
            " of the model's; give --format text if it belongs to the text, or --format table if"
            " the first line is a header"
        )


def respelled(labels: Column, known: Sequence[str], corpus: Corpus) -> Column:
    """Among vectors, `+1` and `1.0` are one label. In text, `1.1` and `1.10` may be two."""
    if corpus.vectors is None:
        return labels
    exact, spellings = set(known), {label_key(label): label for label in known}
    return labels.map(lambda s: s if s in exact else spellings.get(label_key(s), s))


def classes_of(labels: Column, known: Sequence[str], corpus: Corpus) -> list[str]:
    """The known labels and then the new ones, after checking that they look like classes."""
    counts = np.bincount(labels.ids, minlength=len(labels.strings))
    old = set(known)
    is_new = np.array([label not in old for label in labels.strings]) & (counts > 0)
    classes = [
        *known,
        *sorted((labels.strings[i] for i in np.flatnonzero(is_new)), key=label_order),
    ]
    is_single = is_new & (counts == 1)
    singles = int(is_single.sum())
    if singles >= _FEWEST_IDS and 2 * singles > len(classes):
        row = int(is_single[labels.ids].argmax())
        message = (
            f"{corpus.where(row)}: {singles:,} of the {len(classes):,} labels occur only once,"
            f" such as {quote(labels.cell(row))}; are they ids, or measurements?"
            " Put the classes first on each line, or name a table's column with --target"
        )
        if 2 * singles > corpus.n_rows:
            raise DataError(message)
        warn(message)
    if len(classes) > limits.CLASSES:
        raise DataError(
            f"{corpus.name}: there are {len(classes):,} labels, and the limit is"
            f" {limits.CLASSES:,}; is this the right column?"
        )
    if len(classes) == 1:
        warn(f"{corpus.name}: the only label is {quote(classes[0])}, so it will be every answer")
    _warn_of_lookalikes(labels, counts, corpus)
    return classes


def _warn_of_lookalikes(labels: Column, counts: Offsets, corpus: Corpus) -> None:
    """Case may tell two classes apart, but a rare variant is more likely a slip."""
    commonest: dict[str, int] = {}
    for k in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        usual = commonest.setdefault(labels.strings[k].casefold(), k)
        if counts[usual] > _RARER_VARIANT * counts[k]:
            warn(
                f"{corpus.where(int(np.argmax(labels.ids == k)))}: the label"
                f" {quote(labels.strings[k])} is a class apart from {quote(labels.strings[usual])}"
            )
            return


def typed_labels(labels: list[str], label_type: str) -> list[Any]:
    return list(map(LABEL_TYPES[label_type], labels))


def is_whole(label: str) -> bool:
    key = label_key(label)
    return len(key) < 19 and is_whole_number(key.removeprefix("-"))


def label_order(label: str) -> tuple[int, int, str]:
    """Whole numbers by value, and then all else."""
    return (0, int(label_key(label)), label) if is_whole(label) else (1, 0, label)
