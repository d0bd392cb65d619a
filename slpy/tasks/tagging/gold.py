"""The labels of training and dev data, after a look for the usual mistakes in them."""

from collections.abc import Mapping, Sequence

import numpy as np

from slpy.base import limits
from slpy.base.arrays import run_sums
from slpy.base.errors import DataError, warn
from slpy.data.checks import first_true, quote
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.labels import label_key
from slpy.data.spans import is_span_label
from slpy.tasks.tagging import columns

# Fewer labels than this may well occur once each.
_FEW_LABELS = 50
# Labels of which more than this share are unknown belong to another tag set.
_ALIEN_SHARE = 0.9
# Up to this share of tokens without a span label are slips, and not another kind of label.
_STRAY_SHARE = 0.2
_SAME = "are the tag sets the same?"


def training_labels(corpus: Corpus, name: str, known: Sequence[str]) -> Column:
    """`known` are the labels of the model that is continued."""
    gold = _spelled_as(corpus, corpus.columns[name].compact(), known)
    labels = {*gold.strings, *known}
    lone = np.count_nonzero(np.bincount(gold.ids) == 1)
    cause = None
    if len(labels) > limits.TAGS:
        cause = f"has {len(labels):,} different labels, past the limit of {limits.TAGS:,}"
    elif lone > max(_FEW_LABELS, corpus.n_rows / 2):
        cause = f"has {lone:,} labels that occur once in {corpus.n_rows:,} tokens, like ids"
    if cause:
        raise DataError(f"{corpus.where(0)}: column {name} {cause}; is it the right --target?")
    if len(labels) == 1:
        warn(f"{corpus.name}: the only label is {quote(gold.cell(0))}, so it will be every answer")
    if known and are_alien(gold, known):
        warn(f"{corpus.name}: the labels of column {name} are new to the --init model; {_SAME}")
    if corpus.n_groups == corpus.n_rows > _FEW_LABELS:
        warn(f"{corpus.name}: every sentence has one token; is it laid out as {corpus.format}?")
    _warn_of_blanks(corpus, name, gold)
    warn_of_strays(corpus, gold)
    return gold


def dev_labels(dev: Corpus, known: Mapping[str, Sequence[str]]) -> dict[str, Column]:
    """For each target, given the labels that the model will know."""
    found = columns.tag_columns(dev)
    result = {}
    for name, labels in known.items():
        column = None
        if name in dev.columns and dev.columns[name].is_filled():
            column = _spelled_as(dev, dev.columns[name], labels)
        is_unfit = column is None or are_alien(column, labels)
        if is_unfit and found and len(known) == 1 and not name.isdigit():
            other = found[columns.most_alike(labels, found)]
            column = column if are_alien(other, labels) else other
        if column is None:
            raise DataError(
                f"{dev.where(0)}: the target column {name} is missing or all _;"
                " --target names the columns to learn"
            )
        if are_alien(column, labels):
            raise DataError(f"{dev.name}: training has few of column {name}'s labels; {_SAME}")
        warn_of_strays(dev, column)
        result[name] = column
    return result


def are_alien(column: Column, labels: Sequence[str]) -> bool:
    return bool(np.mean(column.ids_in(labels) < 0) > _ALIEN_SHARE)


def warn_if_words(corpus: Corpus, word_column: str, targets: Sequence[str]) -> None:
    n_words = len(columns.input_column(corpus, word_column).strings)
    for name in targets:
        n_labels = len(corpus.columns[name].strings)
        if limits.TAGS >= n_labels > max(n_words, _FEW_LABELS):
            warn(
                f"{corpus.name}: column {name} has {n_labels:,} different labels, for only"
                f" {n_words:,} different words; is it the right --target?"
            )


def warn_of_strays(corpus: Corpus, column: Column) -> None:
    """One typing error, or a header row, makes the whole label set one of plain tags."""
    if not any(label.startswith(("B-", "I-")) for label in column.strings):
        return
    is_stray = ~column.matches(is_span_label)
    if (row := first_true(is_stray)) is not None and is_stray.mean() <= _STRAY_SHARE:
        warn(
            f"{corpus.where(row)}: {quote(column.cell(row))} is no span label like B-X or O,"
            " so the labels are not treated as spans"
        )


def _warn_of_blanks(corpus: Corpus, name: str, gold: Column) -> None:
    """Every word has a UPOS. Some treebanks give XPOS to some words only, but not to none."""
    if name not in ("upos", "xpos") or BLANK not in gold.strings:
        return
    is_blank = gold.matches(BLANK.__eq__)
    if name == "xpos":
        is_untagged = run_sums(~is_blank, corpus.offsets) == 0
        is_blank = np.repeat(is_untagged, np.diff(corpus.offsets))
    if (row := first_true(is_blank)) is not None:
        warn(
            f"{corpus.where(row)}: this word has no {name.upper()}; _ is learned like any other"
            " tag, unless --target leaves the column out"
        )


def _spelled_as(corpus: Corpus, gold: Column, labels: Sequence[str]) -> Column:
    """In SVMlight's format, `+1` and `1` are one label."""
    if corpus.format != "svmlight":
        return gold
    known = {label_key(label): label for label in labels}
    return gold.map(lambda label: known.get(label_key(label), label))
