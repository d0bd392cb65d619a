"""The usual mistakes in the labels of training, dev and gold data."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Offsets, first_true, run_sums
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.printable import quote
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.misc import key_of
from slpy.data.spans import is_span_label, mark_spans
from slpy.data.unknown_tags import UNKNOWN, is_known, known_part

SAME_SETS = "are the tag sets the same?"
# Fewer tags than this may well occur once each; and in a toy data set, so may a few classes.
_FEW_TAGS = 50
_FEW_CLASSES = 8
# Labels of which more than this share are unknown belong to another tag set.
_ALIEN_SHARE = 0.9
_UNKNOWN_CLASS_SHARE = 0.2
_RARER_VARIANT = 4
# So few relations may all be wrong by chance.
_FEW_RELATIONS = 4


def are_alien(column: Column, labels: Sequence[str]) -> bool:
    return bool(np.mean(known_part(column).ids_in(labels) < 0) > _ALIEN_SHARE)


def are_alien_relations(relations: Column, known: Collection[str]) -> bool:
    """Two sets of relations may share a few common names, such as `root` and `punct`."""
    used = relations.compact().strings
    return len(used) > _FEW_RELATIONS and len({*used} & {*known}) < len(used) / 4


def check_tags(corpus: Corpus, name: str, gold: Column, known: Sequence[str]) -> None:
    """A tagger's training labels. `known` are those of the model that is continued."""
    labels = {*gold.strings, *known} - {UNKNOWN}
    lone = np.count_nonzero(np.bincount(gold.ids) == 1)
    cause = None
    if len(labels) > limits.TAGS:
        cause = f"has {len(labels):,} different labels, past the limit of {limits.TAGS:,}"
    elif lone > max(_FEW_TAGS, corpus.n_rows / 2):
        cause = f"has {lone:,} labels that occur once in {corpus.n_rows:,} tokens, like ids"
    if cause:
        raise DataError(
            f"{corpus.where(0)}: column {name} {cause}; is it the right {flag('target')}?"
        )
    _warn_if_only_label(corpus, labels)
    if known and are_alien(gold, known):
        warn(
            f"{corpus.name}: the labels of column {name} are new to the {flag('init')} model;"
            f" {SAME_SETS}"
        )
    if corpus.n_groups == corpus.n_rows > _FEW_TAGS:
        warn(f"{corpus.name}: every sentence has one token; is it laid out as {corpus.format}?")
    _warn_of_blank_tags(corpus, name, gold)
    warn_of_strays(corpus, gold)


def check_classes(corpus: Corpus, gold: Column, known: Collection[str]) -> None:
    """A classifier's training labels. `known` are those of the model that is continued."""
    counts = np.bincount(gold.ids, minlength=len(gold.strings))
    classes = {*known, *gold.compact().strings}
    is_single = (counts == 1)[gold.ids] & ~gold.matches(set(known).__contains__)
    if (singles := int(is_single.sum())) >= _FEW_CLASSES and 2 * singles > len(classes):
        row = int(is_single.argmax())
        message = (
            f"{corpus.where(row)}: {singles:,} of the {len(classes):,} labels occur only once,"
            f" such as {quote(gold.cell(row))}; are they ids, or continuous values? Put the"
            f" classes first on each line, or name a table's column with {flag('target')}"
        )
        if 2 * singles > corpus.n_rows:
            raise DataError(message)
        warn(message)
    if len(classes) > limits.CLASSES:
        raise DataError(
            f"{corpus.name}: there are {len(classes):,} labels, and the limit is"
            f" {limits.CLASSES:,}; is this the right column?"
        )
    _warn_if_only_label(corpus, classes)
    _warn_of_lookalikes(corpus, gold, counts)


def check_not_words(corpus: Corpus, word: str, targets: Iterable[str], is_named: bool) -> None:
    n_words = len(corpus.columns[word].strings)
    for name in targets:
        n_labels = len(corpus.columns[name].strings)
        if n_labels > max(3 * n_words, _FEW_TAGS) and (word, name) == ("1", "2") and not is_named:
            raise DataError(
                f"{corpus.name}: column 2 has {n_labels:,} different values and column 1 only"
                f" {n_words:,}; if the label comes first, give {flag('target', 1)}"
                f" {flag('use', 2)}, and otherwise {flag('target', 2)}"
            )
        if limits.TAGS >= n_labels > max(n_words, _FEW_TAGS):
            warn(
                f"{corpus.name}: column {name} has {n_labels:,} different labels, for only"
                f" {n_words:,} different words; is it the right {flag('target')}?"
            )


def warn_of_strays(corpus: Corpus, column: Column) -> None:
    """A typing error, or a header row, among the labels of spans."""
    row, known = first_true(~column.matches(is_span_label) & is_known(column)), known_part(column)
    if row is not None and mark_spans(known.strings, known.ids):
        warn(
            f"{corpus.where(row)}: {quote(column.cell(row))} is no span label like B-X or O,"
            " so it counts as outside every span"
        )


def warn_of_blank_sentences(corpus: Corpus, names: Iterable[str]) -> None:
    """Whole sentences are blank when one of two treebanks lacks a column."""
    for name in names:
        if (column := corpus.filled(name)) and BLANK in column.strings:
            n_filled = run_sums(column.matches(BLANK.__ne__), corpus.offsets)
            if (group := first_true(n_filled == 0)) is not None:
                warn(
                    f"{corpus.where(int(corpus.offsets[group]))}: this sentence has no"
                    f" {name.upper()}, though others do; the parser learns less from it"
                )


def warn_of_unknown_classes(corpus: Corpus, gold: Column, known: Sequence[str]) -> None:
    is_unknown = gold.ids_in(known) < 0
    if is_unknown.all():
        warn(
            f"{corpus.name}: no label matches; the gold ones are like {quote(gold.cell(0))}, and"
            f" the answers like {quote(known[0])}"
        )
    elif is_unknown.mean() > _UNKNOWN_CLASS_SHARE:
        row = int(is_unknown.argmax())
        warn(
            f"{corpus.where(row)}: {is_unknown.mean():.0%} of the examples have a label that did"
            f" not occur in training, such as {quote(gold.cell(row))}, and count as mistakes"
        )


def _warn_if_only_label(corpus: Corpus, labels: set[str]) -> None:
    if len(labels) == 1:
        warn(f"{corpus.name}: the only label is {quote(min(labels))}, so it will be every answer")


def _warn_of_blank_tags(corpus: Corpus, name: str, gold: Column) -> None:
    """`_` is a label of its own among features, in MISC, and where nothing else is outside."""
    if BLANK not in gold.strings or key_of(name) or name == "feats":
        return
    is_outside = mark_spans(gold.strings, gold.ids) and "O" not in gold.strings
    if not is_outside and not any("=" in label for label in gold.strings):
        warn(
            f"{corpus.where(int(gold.matches(BLANK.__eq__).argmax()))}: _ is learned like any"
            f" other label; if it means that a word is not annotated, give {flag('partial', True)}"
        )


def _warn_of_lookalikes(corpus: Corpus, gold: Column, counts: Offsets) -> None:
    """Case may tell two classes apart, but a rare variant is more likely a slip."""
    commonest: dict[str, int] = {}
    for k in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        usual = commonest.setdefault(gold.strings[k].casefold(), k)
        if counts[usual] > _RARER_VARIANT * counts[k]:
            warn(
                f"{corpus.where(int(np.argmax(gold.ids == k)))}: the label"
                f" {quote(gold.strings[k])} is a class apart from {quote(gold.strings[usual])}"
            )
            return
