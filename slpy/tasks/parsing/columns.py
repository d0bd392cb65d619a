"""Which columns a parser reads, and the checks that keep it from parsing without them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slpy.base.arrays import Ids, run_sums
from slpy.base.errors import DataError, UsageError, warn
from slpy.base.state import State, require, stored_strings
from slpy.data.checks import check_corpus, first_true, quote, whole_numbers
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.io.options import ReadOptions

USABLE = ("lemma", "upos", "xpos", "feats")
TAGS = ("upos", "xpos")

# A sentence as short as this may rightly have no FEATS.
_FEW_WORDS = 5


def filled_column(corpus: Corpus, name: str) -> Column | None:
    column = corpus.columns.get(name)
    return column if column is not None and column.is_filled() else None


def warn_of_blank_sentences(corpus: Corpus, names: Iterable[str]) -> None:
    """Whole sentences are blank when one of two treebanks lacks a column."""
    for name in names:
        if (column := filled_column(corpus, name)) and BLANK in column.strings:
            n_filled = run_sums(column.matches(BLANK.__ne__), corpus.offsets)
            if (group := first_true(n_filled == 0)) is not None:
                warn(
                    f"{corpus.where(int(corpus.offsets[group]))}: this sentence has no"
                    f" {name.upper()}, though others do; the parser learns less from it"
                )


def gold_heads(corpus: Corpus) -> Ids:
    """Each word's head, once they are known to form trees: compiled code takes that on trust."""
    if "head" not in corpus.columns:
        raise DataError(
            f"{corpus.where(0)}: this {corpus.format} input has no heads;"
            " give trees as CoNLL-U, Malt-TAB or Penn .mrg"
        )
    check_corpus(corpus, ReadOptions("dep"))
    return whole_numbers(corpus.columns["head"]).astype(np.int32)


def checked_use(use: Iterable[str]) -> tuple[str, ...]:
    """The names in a fixed order. The word is always read, so "form" alone means no others."""
    names = {str(name).lower() for name in use}
    if unknown := sorted(names - {"form", *USABLE}):
        raise UsageError(
            f"the parser cannot use {unknown[0]!r}; it can use form, {', '.join(USABLE)}"
        )
    return tuple(name for name in USABLE if name in names)


@dataclass(frozen=True)
class InputColumns:
    # Beside the word.
    use: tuple[str, ...]
    # For each tag column in use, the tags of the training data.
    tags: dict[str, list[str]]

    @classmethod
    def choose(cls, corpus: Corpus, use: tuple[str, ...] | None) -> Self:
        if use is None:
            use = tuple(name for name in TAGS if filled_column(corpus, name))
            if not use:
                warn(f"{corpus.name}: there are no tags, and words alone make a poor parser")
        return cls(use, {name: [] for name in TAGS if name in use})

    def trained_on(self, corpus: Corpus) -> Self:
        remedy = "train anew without it" if any(self.tags.values()) else "leave it out of --use"
        for name in self.use:
            if not filled_column(corpus, name):
                raise DataError(f"{_lack(corpus, name)}; fill it in, or {remedy}")
        tags = {
            name: sorted({*known, *corpus.columns[name].compact().strings})
            for name, known in self.tags.items()
        }
        return type(self)(self.use, tags)

    def named_as_read(self, corpus: Corpus) -> Corpus:
        """A format with room for one tag calls it XPOS, whichever kind it holds."""
        if list(self.tags) != ["upos"] or "upos" in corpus.columns or "xpos" not in corpus.columns:
            return corpus
        return replace(corpus, columns={**corpus.columns, "upos": corpus.columns["xpos"]})

    def check(self, corpus: Corpus) -> None:
        if not corpus.n_rows:
            return
        for name in self.use:
            if filled_column(corpus, name):
                continue
            message = f"{_lack(corpus, name)}; {_remedy(corpus, name)}"
            if name != "feats" or name not in corpus.columns or corpus.n_rows > _FEW_WORDS:
                raise DataError(message)
            warn(message)
        for name, known in self.tags.items():
            column = corpus.columns[name]
            is_new = (column.ids_in(known) < 0) & column.matches(BLANK.__ne__)
            if is_new.mean() > 0.5:
                row = int(is_new.argmax())
                warn(
                    f"{corpus.where(row)}: most {name.upper()} tags, such as"
                    f" {quote(column.cell(row))}, were not in the training data, so the parse"
                    " will be poor; tag the input with the training data's tag set"
                )

    def warn_of_untagged(self, corpus: Corpus) -> None:
        """`check` sees only the start of a file, and tags may stop further on."""
        for name, known in self.tags.items():
            if BLANK in known or BLANK not in corpus.columns[name].strings:
                continue
            if (row := first_true(corpus.columns[name].matches(BLANK.__eq__))) is not None:
                warn(
                    f"{corpus.where(row)}: this word has no {name.upper()} tag, so its sentence"
                    f" may be parsed poorly; {_remedy(corpus, name)}"
                )
                return

    def state(self) -> State:
        return {"use": list(self.use), "tags": self.tags}

    @classmethod
    def from_state(cls, state: State) -> Self:
        use = tuple(stored_strings(state["use"]))
        require(set(use) <= set(USABLE))
        return cls(use, {name: stored_strings(state["tags"][name]) for name in TAGS if name in use})


def _lack(corpus: Corpus, name: str) -> str:
    how = "all _" if name in corpus.columns else "missing"
    return f"{corpus.where(0)}: the parser reads the {name.upper()} column, which is {how}"


def _remedy(corpus: Corpus, name: str) -> str:
    if name == "lemma":
        return "lemmatise the input, or train the parser without lemma in --use"
    remedy = f"run `slpy pos predict` first, with a tagger whose --target has {name}"
    if corpus.format not in ("conllu", "python"):
        remedy += ", and --output-format conllu"
    return remedy
