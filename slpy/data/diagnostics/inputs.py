"""Whether a corpus holds what a model reads, in the columns where the model looks for it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

import numpy as np

from slpy.base.arrays import Mask, first_true
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.printable import quote
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import LABEL, Naming, Unit
from slpy.data.misc import key_of
from slpy.data.schema import Schema, lacking, spoken

# Among so many cells or features, input of the right kind shows some that the model knows.
_TELLING = 5
# A column with so many times the known words of another is the likelier one to hold words.
_LIKER = 4
_KNOWN_FEATURE_SHARE = 0.02
# A column that was sometimes `_` in training may be so for a while, but not for so many tokens.
_MANY_TOKENS = 50


class Trained(Protocol):
    """What a model remembers of its training data."""

    @property
    def schema(self) -> Schema: ...

    @property
    def label_sets(self) -> Mapping[str, Sequence[str]]:
        """For each target."""

    @property
    def feature_names(self) -> Collection[str]:
        """Of a model that reads vectors."""

    def seen(self, name: str) -> Collection[str]:
        """The values of an input column. None are known if the model keeps no list of them."""


def check_input(corpus: Corpus, model: Trained, is_labelled: bool = False) -> None:
    """Call it on the start of each file only: further on, a chunk may be one odd sentence."""
    if not corpus.n_rows or model.schema.unit is Unit.TEXT:
        return
    inputs = model.schema.select(corpus)
    if corpus.vectors:
        warn_of_new_features(corpus, model)
    elif model.schema.unit is Unit.SENTENCE:
        _check_words(corpus, inputs, model)
        for name in model.schema.inputs[1:]:
            _check_column(inputs, name, model.seen(name))
    if not is_labelled and (check := _BY_FORMAT.get(corpus.format)):
        check(corpus, model)


def warn_of_new_features(corpus: Corpus, model: Trained) -> None:
    """Features that the model does not know count for nothing, so any input gets an answer."""
    vectors, names = corpus.vectors, model.feature_names
    if not vectors or not names or len(vectors.values) < _TELLING:
        return
    if vectors.features.matches(names.__contains__).mean() < _KNOWN_FEATURE_SHARE:
        warn(
            f"{corpus.where(0)}: the model knows hardly any of these features, such as"
            f" {quote(vectors.features.cell(0))}; were they made as in training?"
        )


def warn_of_untagged(inputs: Corpus, model: Trained) -> None:
    """`check_input` sees only the start of a file, and tags may stop further on."""
    for name in "upos", "xpos":
        column = inputs.columns.get(name) if name in model.schema.inputs else None
        if column is None or BLANK not in column.strings or BLANK in model.seen(name):
            continue
        if (row := first_true(column.matches(BLANK.__eq__))) is not None:
            warn(
                f"{inputs.where(row)}: this word has no {name.upper()} tag, which the model reads,"
                " so the answers for its sentence may be poor"
            )
            return


def _unseen(column: Column, seen: Collection[str]) -> Mask:
    return ~column.matches(seen.__contains__)


def _check_words(corpus: Corpus, inputs: Corpus, model: Trained) -> None:
    """In a column file, no other column may be far more like the words of training."""
    word = model.schema.inputs[0]
    seen, source = model.seen(word), model.schema.source(corpus, word)
    if corpus.naming is Naming.NUMBERS and len(corpus.columns) > 1 and not corpus.roles.sources:
        known = {
            name: sum(cell.isalpha() and cell in seen for cell in column.strings)
            for name, column in corpus.columns.items()
            if name.isdigit() and (name == source or name not in model.schema.inputs[1:])
        }
        best = max(known, key=known.__getitem__)
        if known[best] > max(1, _LIKER * known.get(source, 0)):
            raise DataError(
                f"{corpus.where(0)}: the model would read column {source}, but the words seem to be"
                f" in column {best}; say which with {flag('use')}, as in {flag('use', int(best))}"
            )
    if word not in ("form", "1"):
        _warn_if_alien(inputs, word, seen)


def _check_column(inputs: Corpus, name: str, seen: Collection[str]) -> None:
    if inputs.filled(name):
        _warn_if_alien(inputs, name, seen)
    elif key_of(name):
        return  # an attribute may well be rare
    elif name == "feats" and inputs.n_rows <= _TELLING:
        warn(lacking(inputs, name, "is all _").wording)  # so short a sentence may have none
    elif name == "feats" or BLANK not in seen or inputs.n_rows > _MANY_TOKENS:
        raise lacking(inputs, name, "is all _")


def _warn_if_alien(inputs: Corpus, name: str, seen: Collection[str]) -> None:
    column, is_tag = inputs.columns[name], name in ("upos", "xpos")
    is_new = _unseen(column, seen) & column.matches(BLANK.__ne__)
    if seen and (is_tag or inputs.n_rows >= _TELLING) and is_new.mean() > (0.5 if is_tag else 0.9):
        row = int(is_new.argmax())
        cause = (
            "is the tag set that of training?" if is_tag else "is a column missing, or misplaced?"
        )
        warn(
            f"{inputs.where(row)}: most of {spoken(name)}, such as {quote(column.cell(row))}, did"
            f" not occur in training, so the answers will be poor; {cause}"
        )


def _labels(model: Trained) -> set[str]:
    return {label for labels in model.label_sets.values() for label in labels}


def _refuse_features_as_labels(corpus: Corpus, model: Trained) -> None:
    names, labels, cells = model.feature_names, _labels(model), corpus.columns[LABEL]
    is_feature = cells.matches(
        lambda cell: any(s in names and s not in labels for s in (cell, cell.split(":")[0]))
    )
    if is_feature.mean() > 0.5:
        row = int(is_feature.argmax())
        raise DataError(
            f"{corpus.where(row)}: {quote(cells.cell(row))} is a feature, but stands in the"
            " label's place; start each line with a tab, or with _ and a tab"
        )


def _warn_if_untokenised(corpus: Corpus, model: Trained) -> None:
    """Abbreviations end in a full stop too, so only a last word's counts."""
    if not (words := corpus.words):
        return
    is_last = np.zeros(corpus.n_rows, np.bool_)
    is_last[corpus.offsets[1:] - 1] = True
    is_glued = words.matches(_ends_in(",;")) | (is_last & words.matches(_ends_in(".?!")))
    if 2 * np.count_nonzero(is_glued) > corpus.n_groups:
        is_glued &= _unseen(words, model.seen(model.schema.inputs[0]))
    if 2 * np.count_nonzero(is_glued) > corpus.n_groups:
        row = int(is_glued.argmax())
        warn(
            f"{corpus.where(row)}: {quote(words.cell(row))} is taken as one word; the text must be"
            f" tokenised, with spaces around punctuation, or read with {flag('format', 'raw')}"
        )


def _ends_in(marks: str) -> Callable[[str], bool]:
    return lambda word: word[-1] in marks and word[:-1].isalpha()


def _warn_if_sentence(corpus: Corpus, model: Trained) -> None:
    """One short line of text looks like one token with its columns."""
    if corpus.n_rows != 1 or len(corpus.columns) == 1 or corpus.naming is not Naming.NUMBERS:
        return
    last = list(corpus.columns)[-1]
    cell = corpus.columns[last].cell(0)
    if cell not in (model.seen(last) if last in model.schema.inputs else {BLANK, *_labels(model)}):
        warn(
            f"{corpus.where(0)}: this is read as one token with columns, but {quote(cell)} is no"
            f" tag that the model knows; if it is a sentence, give {flag('format', 'text')}"
        )


def _warn_if_not_labels(corpus: Corpus, model: Trained) -> None:
    """What stands before a document's tab is passed over as its gold label."""
    cells = corpus.columns[LABEL]
    is_alien = _unseen(cells, {BLANK, *_labels(model)})
    is_placeholder = corpus.n_rows > 1 and len(cells.strings) == 1
    if not is_placeholder and (is_alien[0] or 2 * is_alien.sum() > corpus.n_rows):
        row = int(is_alien.argmax())
        warn(
            f"{corpus.where(row)}: {quote(cells.cell(row))} is passed over as a label, but is none"
            f" of the model's; give {flag('format', 'text')} if it belongs to the text, or"
            f" {flag('format', 'table')} if the first line is a header"
        )


# The slips that each format invites.
_BY_FORMAT = {
    "crfsuite": _refuse_features_as_labels,
    "text": _warn_if_untokenised,
    "columns": _warn_if_sentence,
    "documents": _warn_if_not_labels,
}
