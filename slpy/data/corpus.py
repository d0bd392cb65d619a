"""A corpus as flat arrays, with no Python object for each token.

Every format reads into the same shape: rows (tokens, documents or candidates) that fall into
groups (sentences or candidate lists; a document is a group of one). So a corpus is cheap to read,
and to share between processes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from slpy.base.arrays import Doubles, Offsets, run_members, run_of
from slpy.base.errors import DataError
from slpy.base.wording import counted
from slpy.data import misc
from slpy.data.column import BLANK, Column, LazyColumns, Vectors, join_offsets
from slpy.data.confidence import SPAN, Confidences
from slpy.data.embeddings import Embeddings
from slpy.data.kinds import CONLLU_COLUMNS, Naming, Unit
from slpy.data.origin import Origin
from slpy.data.roles import Roles
from slpy.data.rows import Row, Sentence, drawn
from slpy.data.spans import is_span_label, mark_spans
from slpy.data.surface import LazySurface, Surface

Answers = Mapping[str, Column]

_GROUPS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Sentences, documents or candidate lists, with their annotation. It never changes.

    `slpy.read` makes one. It has a length, `corpus[3]` is a sentence of words, `corpus[:100]` and
    `corpus[[4, 2]]` are corpora, and `+` joins two.
    """

    # [group + 1]: group g is the rows from `offsets[g]` up to `offsets[g + 1]`. None is empty.
    offsets: Offsets
    columns: Mapping[str, Column]
    vectors: Vectors | None = None
    unit: Unit = Unit.SENTENCE
    naming: Naming = Naming.LOOSE
    origin: Origin = field(default_factory=Origin)
    # What models have predicted, under the names of their targets.
    answers: Answers = field(default_factory=dict)
    # How sure they were, where that was asked for.
    confidences: Confidences = field(default_factory=dict)
    # [group]: how much each counts in training, where the file says.
    weights: Doubles | None = None
    roles: Roles = field(default_factory=Roles)
    # How the input spelled its text, where the words alone do not say; see `surface`.
    spelling: LazySurface | None = None
    embeddings: Embeddings | None = None

    @property
    def n_groups(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_rows(self) -> int:
        return int(self.offsets[-1])

    @property
    def format(self) -> str:
        return self.origin.format

    @property
    def name(self) -> str:
        """What a message about the whole corpus starts with."""
        return self.origin.files[0][0] if self.origin.files else "input"

    @property
    def start(self) -> str:
        """What a message about the corpus's layout starts with: its first line, if it has one."""
        return self.where(0) if self.n_rows and self.origin.files else self.name

    def where(self, row: int) -> str:
        """What a message about one row starts with: `file:line`."""
        if self.origin.files:
            return self.origin.where(row)
        return f"example {run_of(self.offsets, row)}"

    def check_not_empty(self, purpose: str) -> None:
        if not self.n_groups:
            raise DataError(f"{self.name}: no examples to {purpose}")

    def filled(self, name: str) -> Column | None:
        """The column, unless it is missing or all `_`."""
        column = self.columns.get(name)
        return column if column is not None and column.is_filled() else None

    @property
    def word_column(self) -> str:
        if self.naming is not Naming.NUMBERS:
            return "form"
        return next(iter(self.roles.sources.values()), self.roles.first or "1")

    @property
    def words(self) -> Column | None:
        return self.columns.get(self.word_column)

    @cached_property
    def surface(self) -> Surface:
        """How the words stand in running text. Unless the input says, spaces join them."""
        if self.spelling is not None:
            return self.spelling.built
        if self.unit is not Unit.SENTENCE or (words := self.words) is None:
            raise DataError(f"{self.name}: there are no sentences of words here, and so no text")
        return Surface.of_words(words, self.offsets)

    @cached_property
    def span_labels(self) -> Column:
        """The answers that mark spans; or else the last such column, or attribute of MISC."""
        if answers := [name for name in self.answers if name not in ("head", "deprel")]:
            columns = [self.answers[name] for name in answers]
        else:
            names = [self.roles.label, *reversed(list(self.columns))]
            if attributes := self.filled("misc"):
                keys = (p.partition("=")[0] for cell in attributes.strings for p in cell.split("|"))
                names += [f"misc:{key}" for key in dict.fromkeys(keys) if key]
            columns = [c for n in names if n and n != self.word_column and (c := self.filled(n))]
        for column in columns:
            is_outside = all(map(is_span_label, column.strings)) and {*column.strings} & {*"Oo_"}
            if mark_spans(column.strings, column.ids) or (
                is_outside and (answers or column.strings == ["O"])
            ):
                return column
        raise DataError(f"{self.start}: there are no labels like B-X and O here, and so no spans")

    def with_columns(self, new: Mapping[str, Column]) -> "Corpus":
        names = {**dict.fromkeys(self.columns), **new}
        return replace(self, columns=LazyColumns(names, partial(_newest, new, self.columns)))

    def with_embeddings(self, vectors: ArrayLike) -> "Corpus":
        """The corpus with your own dense vector for each word or example, as further features.

        vectors: an array of [word, dimension], or a list with one such array for each sentence.
        """
        return replace(self, embeddings=Embeddings.own(vectors, self.offsets))

    def with_answers(
        self, answers: Answers, other_name: str, confidences: Confidences | None = None
    ) -> "Corpus":
        """An answer replaces the column or attribute of its name, or else becomes `other_name`."""
        # Relations belong to the heads that they came with.
        outdated = {"deprel", "deps"} & self.columns.keys() if "head" in answers else ()
        new = {name: Column.repeat(BLANK, self.n_rows) for name in outdated}
        earlier = {name: column for name, column in self.answers.items() if name not in outdated}
        is_named = self.naming in (Naming.CONLLU, Naming.LOOSE)
        for name, column in answers.items():
            if not misc.key_of(name):
                is_own = name in CONLLU_COLUMNS or (is_named and name in self.columns)
                new[name if is_own else (is_named and self.roles.label) or other_name] = column
        if any(map(misc.key_of, answers)):
            new["misc"] = with_attributes(new.get("misc") or self.columns.get("misc"), answers)
        stale = {*answers, SPAN} if answers.keys() & self.confidences.keys() else set()
        stale.update(outdated)
        kept = {name: values for name, values in self.confidences.items() if name not in stale}
        return replace(
            self.with_columns(new),
            answers={**earlier, **answers},
            confidences={**kept, **(confidences or {})},
        )

    def cleared(self) -> "Corpus":
        """Only the words and their spacing are left, here and in whatever is written from here."""
        columns = LazyColumns(self.columns, partial(_cleared_column, self))
        origin = replace(self.origin, is_cleared=True)
        return replace(self, columns=columns, origin=origin, answers={}, confidences={})

    def take(self, groups: Offsets) -> "Corpus":
        rows, offsets = run_members(self.offsets, groups)
        return replace(
            self,
            offsets=offsets,
            columns=LazyColumns(self.columns, partial(_take_column, self.columns, rows)),
            vectors=self.vectors and self.vectors.take(rows),
            weights=None if self.weights is None else self.weights[groups],
            origin=self.origin.take(rows, groups),
            answers={name: column.take(rows) for name, column in self.answers.items()},
            confidences={name: values[rows] for name, values in self.confidences.items()},
            spelling=self.spelling and self.spelling.take(groups),
            embeddings=self.embeddings and self.embeddings.take(rows),
        )

    @staticmethod
    def join(parts: Sequence["Corpus"]) -> "Corpus":
        """One or more corpora of one format and the same columns, end to end."""
        first = parts[0]
        if len(parts) == 1:
            return first
        for part in parts[1:]:
            _check_alike(first, part)
        return replace(
            first,
            offsets=join_offsets([part.offsets for part in parts]),
            columns=LazyColumns(first.columns, partial(_join_column, [p.columns for p in parts])),
            vectors=first.vectors and Vectors.join([p.vectors for p in parts if p.vectors]),
            weights=_join_weights(parts),
            origin=Origin.join([part.origin for part in parts]),
            answers={
                name: _join_column([p.answers for p in parts], name) for name in first.answers
            },
            confidences={
                name: np.concatenate([p.confidences[name] for p in parts])
                for name in first.confidences
                if all(name in p.confidences for p in parts)
            },
            spelling=_join_spellings(parts),
            embeddings=Embeddings.join([part.embeddings for part in parts]),
        )

    def __add__(self, other: "Corpus") -> "Corpus":
        return self.join([self, other]) if isinstance(other, Corpus) else NotImplemented

    def __len__(self) -> int:
        return self.n_groups

    def __getitem__(self, chosen: Any) -> Any:
        if not isinstance(chosen, Integral):
            return self.take(np.arange(self.n_groups)[chosen])
        group = range(self.n_groups)[int(chosen)]
        is_single = self.unit in (Unit.EXAMPLE, Unit.TEXT)
        return Row(self, group) if is_single else Sentence(self, group)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self.n_groups))

    def __repr__(self) -> str:
        sizes = ", ".join(map(counted, (self.n_groups, self.n_rows), self.unit.value))
        filled = [name for name in self.columns if self.filled(name)]
        lines = [f"  {self[k]!r}" for k in range(min(self.n_groups, _GROUPS_SHOWN))]
        more = ["  ..."] * (self.n_groups > _GROUPS_SHOWN)
        return "\n".join([f"Corpus of {sizes}, with {', '.join(filled)}", *lines, *more])

    def _repr_html_(self) -> str | None:
        heading = repr(self).partition("\n")[0]
        return drawn(self, range(min(self.n_groups, _GROUPS_SHOWN)), heading)


def with_attributes(cells: Column | None, answers: Answers) -> Column:
    """A MISC column with those answers put in that are named `misc:KEY`. There must be one."""
    for name, column in answers.items():
        if key := misc.key_of(name):
            old = cells or Column.repeat(BLANK, len(column.ids))
            cells = old.combine(column, partial(misc.with_attribute, key))
    assert cells
    return cells


def _join_weights(parts: Sequence[Corpus]) -> Doubles | None:
    if all(part.weights is None for part in parts):
        return None
    return np.concatenate([np.ones(len(p)) if p.weights is None else p.weights for p in parts])


def _check_alike(first: Corpus, other: Corpus) -> None:
    if other.format != first.format:
        raise DataError(
            f"{other.start}: the format is {other.format}, but that of {first.name} is "
            f"{first.format}; files that are read together must be in one format"
        )
    if set(other.columns) != set(first.columns):
        raise DataError(
            f"{other.start}: found {len(other.columns)} columns ({', '.join(other.columns)}), "
            f"expected {len(first.columns)} ({', '.join(first.columns)}) as in {first.name}"
        )
    if {first.roles.first, other.roles.first} == {"1", "2"}:
        raise DataError(
            f"{other.start}: the words start in column {other.roles.first}, but in column"
            f" {first.roles.first} of {first.name}; files that are read together must be alike"
        )
    is_cleared_alike = other.origin.is_cleared == first.origin.is_cleared
    if other.answers.keys() != first.answers.keys() or not is_cleared_alike:
        raise DataError("corpora can be joined only if the same columns were predicted in both")


def _join_spellings(parts: Sequence[Corpus]) -> LazySurface | None:
    if not any(part.spelling for part in parts):
        return None
    return LazySurface.join([part.spelling or LazySurface.of(part.surface) for part in parts])


def _newest(new: Mapping[str, Column], old: Mapping[str, Column], name: str) -> Column:
    return new[name] if name in new else old[name]


def _cleared_column(corpus: Corpus, name: str) -> Column:
    if name == corpus.word_column:
        return corpus.columns[name]
    if name == "misc":
        return corpus.columns[name].map(misc.without_annotation)
    return Column.repeat(BLANK, corpus.n_rows)


def _take_column(columns: Mapping[str, Column], rows: Offsets, name: str) -> Column:
    return columns[name].take(rows).compact()


def _join_column(parts: Sequence[Mapping[str, Column]], name: str) -> Column:
    return Column.join([part[name] for part in parts])
