"""A corpus's sentences and words as Python objects. They are views, made when asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from textwrap import shorten
from typing import Any, Protocol

import numpy as np

from slpy.base.arrays import Offsets
from slpy.base.printable import printable
from slpy.base.wording import counted
from slpy.data.column import BLANK, Column, Vectors
from slpy.data.confidence import SPAN, Confidences
from slpy.data.entities import Span, spans_of
from slpy.data.kinds import CONLLU_COLUMNS, Unit
from slpy.data.surface import Surface

_LINE = 96


class _Corpus(Protocol):
    @property
    def offsets(self) -> Offsets: ...
    @property
    def columns(self) -> Mapping[str, Column]: ...
    @property
    def confidences(self) -> Confidences: ...
    @property
    def vectors(self) -> Vectors | None: ...
    @property
    def unit(self) -> Unit: ...
    @property
    def words(self) -> Column | None: ...
    @property
    def surface(self) -> Surface: ...
    @property
    def span_labels(self) -> Column: ...


@dataclass(frozen=True, repr=False)
class Row:
    """A word, a document or a candidate. Its cells are attributes, or items such as `word[2]`.

    CoNLL-U's columns are None where they are not filled, and `head` is a number. A word's
    token is `sentence.text[word.start : word.end]`.
    """

    corpus: _Corpus
    index: int

    def __getitem__(self, name: str | int) -> str:
        return self.corpus.columns[str(name)].cell(self.index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("corpus", "index"):
            raise AttributeError(name)
        if name == "form" and (words := self.corpus.words):
            return words.cell(self.index)
        if name in ("start", "end") and self.corpus.unit is Unit.SENTENCE and self.corpus.words:
            surface = self.corpus.surface
            return int((surface.starts if name == "start" else surface.ends)[self.index])
        if name in CONLLU_COLUMNS and self.corpus.unit is Unit.SENTENCE:
            cell = self[name] if name in self.corpus.columns else BLANK
            return None if cell == BLANK else int(cell) if name == "head" else cell
        if name not in self.corpus.columns:
            raise AttributeError(f"no column {name!r}; there are {', '.join(self.corpus.columns)}")
        return self[name]

    @property
    def confidences(self) -> dict[str, float]:
        """The probability of each of its answers, by name, after `annotate(confidence=True)`."""
        return {name: float(values[self.index]) for name, values in self.corpus.confidences.items()}

    @property
    def features(self) -> dict[str, float]:
        """The row's own feature vector, by name."""
        if not (vectors := self.corpus.vectors):
            return {}
        entries = range(vectors.offsets[self.index], vectors.offsets[self.index + 1])
        return {vectors.features.cell(k): float(vectors.values[k]) for k in entries}

    def __repr__(self) -> str:
        cells = (
            f"{name}={self[name]!r:.60}" for name in self.corpus.columns if self[name] != BLANK
        )
        return f"({', '.join(cells)})"


@dataclass(frozen=True, repr=False)
class Sentence(Sequence[Row]):
    """A sentence's words, or a list's candidates. Printed, it is a table of their columns."""

    corpus: _Corpus
    number: int

    @property
    def text(self) -> str:
        """As the input spelled it."""
        return self.corpus.surface.texts[self.number]

    @property
    def spans(self) -> list[Span]:
        """The entities or chunks that its labels mark, each with start, end, label and text.

        After `annotate(confidence=True)`, each also has its `confidence`.
        """
        rows, sure = np.array(self._rows), self.corpus.confidences.get(SPAN)
        labels = self.corpus.span_labels.take(rows).compact()
        surface = self.corpus.surface.take(np.array([self.number]))
        return spans_of(labels, surface, None if sure is None else sure[rows])[0]

    @property
    def _rows(self) -> range:
        return range(self.corpus.offsets[self.number], self.corpus.offsets[self.number + 1])

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, place: Any) -> Any:
        rows = self._rows[place]
        if isinstance(rows, range):
            return [Row(self.corpus, row) for row in rows]
        return Row(self.corpus, rows)

    def __repr__(self) -> str:
        if self.corpus.words is None:
            return f"<{counted(len(self), self.corpus.unit.value[-1])}>"
        return printable(shorten(" ".join(word.form for word in self), _LINE, placeholder=" ..."))

    def _repr_html_(self) -> str | None:
        return drawn(self.corpus, range(self.number, self.number + 1))

    def __str__(self) -> str:
        columns = [["", *map(str, range(1, len(self) + 1))]]
        for name in self.corpus.columns:
            if set(cells := [printable(word[name]) for word in self]) != {BLANK}:
                columns.append([name, *cells])
        widths = [max(map(len, column)) for column in columns]
        lines = zip(*columns, strict=True)
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def drawn(corpus: _Corpus, sentences: range, heading: str = "") -> str | None:
    """For a notebook. Drawing lies in a layer above, so it is found by name, and only then."""
    draw = resolve_name("slpy.reports.view.page:in_notebook")
    html: str | None = draw(corpus, sentences, heading)
    return html
