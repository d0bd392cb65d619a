"""The roles of columns: which a model reads, which it predicts, and where a corpus has them.

Files name their columns in several ways. This is the one place that translates, so a model only
ever sees its own inputs, under the names that they had in training.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from slpy.base.errors import DataError, UsageError
from slpy.base.printable import quote
from slpy.base.state import State, require, stored_strings
from slpy.base.wording import either, flag
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.embeddings import EmbeddingSource, Encoder
from slpy.data.kinds import CONLLU_COLUMNS, TAG_COLUMNS, Naming, Unit
from slpy.data.matrix_columns import MatrixColumns
from slpy.data.misc import column_name


@dataclass(frozen=True)
class Schema:
    """Which columns a model reads and predicts. It is chosen in training, and stored."""

    unit: Unit
    # That of the training data.
    naming: Naming
    # With none, the model reads the corpus's own feature vectors.
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    # The input that plain text can stand for: a sentence's words, or a document's text.
    word: str | None = None
    matrix: MatrixColumns = field(default_factory=MatrixColumns)
    # The training data's `Roles.first`. Where a file's differs, its columns lie one further on.
    first: str | None = None
    # Of the dense vectors that the model reads besides; see tasks/embedding.py.
    embeddings: EmbeddingSource | None = None

    @property
    def encoder(self) -> Encoder | None:
        return self.embeddings.encoder if self.embeddings else None

    def given(self, corpus: Corpus, use: Sequence[str] | None) -> Corpus:
        """The corpus, with `--use` saying where it has the inputs."""
        if not use:
            return corpus
        names = [column_name(name) for name in use]
        if len(names) != len(self.inputs):
            read = ", ".join(map(spoken, self.inputs)) or "feature vectors"
            raise UsageError(f"{flag('use')} must name as many columns as the model reads: {read}")
        for name in names:
            if name not in corpus.columns and corpus.n_rows:
                raise no_such_column(corpus, name, f"which {flag('use')} names")
        return _with_sources(corpus, dict(zip(self.inputs, names, strict=True)))

    def bound(self, corpus: Corpus) -> Corpus:
        """The corpus, with its words where the model reads them, for writers to find."""
        if corpus.naming is not Naming.NUMBERS or not self.word or not corpus.n_rows:
            return corpus
        if (found := self.source(corpus, self.word)) == corpus.word_column:
            return corpus
        return _with_sources(corpus, {self.word: found})

    def targets_in(self, corpus: Corpus) -> list[str]:
        """Where a corpus is likely to have the targets."""
        return [self._shifted(corpus, name) for name in self.targets]

    def _shifted(self, corpus: Corpus, name: str) -> str:
        if not (name.isdigit() and self.first and corpus.roles.first):
            return name
        return str(int(name) + int(corpus.roles.first) - int(self.first))

    def select(self, corpus: Corpus) -> Corpus:
        """The corpus with only the inputs, so that no gold answer can reach a prediction."""
        corpus = as_unit(corpus, self.unit)
        if (has_vectors := corpus.vectors is not None) == bool(self.inputs):
            kinds = ["text", "feature vectors"]
            raise DataError(
                f"{corpus.start}: this is {kinds[has_vectors]}, but the model was trained on"
                f" {kinds[not has_vectors]}"
            )
        if corpus.vectors:
            self.matrix.check(corpus.vectors.matrix)
        columns = {name: corpus.columns[self.source(corpus, name)] for name in self.inputs}
        embeddings = corpus.embeddings if self.embeddings else None
        return replace(corpus, columns=columns, answers={}, confidences={}, embeddings=embeddings)

    def source(self, corpus: Corpus, name: str) -> str:
        """The corpus's name for one of the inputs."""
        found = self._shifted(corpus, name)
        if name in corpus.roles.sources:
            found = corpus.roles.sources[name]
        elif corpus.naming is Naming.HEADER:
            if self.inputs == ("text",) and len(corpus.columns) == 1:
                (found,) = corpus.columns
        elif name == self.word and corpus.naming is Naming.NUMBERS:
            if not name.isdigit():
                found = corpus.word_column
            elif len(corpus.columns) == 1:
                found = "1"
        elif name == self.word:
            found = "text" if self.unit is Unit.EXAMPLE else "form"
        elif self.naming is Naming.HEADER:
            raise DataError(
                f"{corpus.start}: this is plain text, but the model reads a table; give it one"
                f" whose header names {', '.join(map(quote, self.inputs))}"
            )
        elif name == "upos" and name not in corpus.columns:
            # A format with room for one tag calls it XPOS, whichever kind it holds.
            found = name if "xpos" in (*self.inputs, *self.targets) else "xpos"
        if found not in corpus.columns:
            raise lacking(corpus, name, "is missing")
        return found

    def grown_for(self, corpus: Corpus) -> Self:
        """For training on this corpus, whose matrix may have further columns."""
        matrix = self.matrix.extended(corpus.vectors.matrix) if corpus.vectors else self.matrix
        return (
            replace(self, naming=corpus.naming, matrix=matrix)
            if self.word or corpus.vectors
            else self
        )

    def label_columns(self, corpus: Corpus) -> dict[str, Column]:
        """The columns of sentences in which there may be labels for the targets."""
        read = {self.source(corpus, name) for name in self.inputs}
        names = (
            corpus.columns
            if corpus.naming is Naming.NUMBERS
            else (*tag_columns(corpus), *self.targets)
        )
        return {n: corpus.columns[n] for n in names if n in corpus.columns and n not in read}

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The names by which a reader can tell a file that is laid out as in training."""
        if self.naming is Naming.HEADER:
            return *self.targets, *self.inputs
        return self.inputs[1:] if self.unit is Unit.SENTENCE else ()

    def shares_names_with(self, corpus: Corpus) -> bool:
        return self.naming is corpus.naming is Naming.CONLLU

    def state(self) -> State:
        return {
            "naming": self.naming.value,
            "inputs": list(self.inputs),
            "targets": list(self.targets),
            "word": self.word,
            "first": self.first,
            "matrix": self.matrix.state(),
            "embeddings": self.embeddings and self.embeddings.state(),
        }

    @classmethod
    def from_state(cls, state: State, unit: Unit) -> Self:
        inputs, targets = (tuple(stored_strings(state[key])) for key in ("inputs", "targets"))
        require(targets and state["word"] in (None, *inputs[:1]))
        require(len({*inputs}) == len(inputs) and len({*targets}) == len(targets))
        require(state["first"] in (None, "1", "2"))
        matrix = MatrixColumns.from_state(state["matrix"])
        source = state["embeddings"]
        embeddings = None if source is None else EmbeddingSource.from_state(source, inputs)
        naming = Naming(state["naming"])
        return cls(unit, naming, inputs, targets, state["word"], matrix, state["first"], embeddings)


def with_words(corpus: Corpus, name: str) -> Corpus:
    if (name := column_name(name)) not in corpus.columns:
        raise no_such_column(corpus, name, f"which {flag('use')} names")
    return _with_sources(corpus, {"form": name})


def _with_sources(corpus: Corpus, sources: Mapping[str, str]) -> Corpus:
    return replace(corpus, roles=replace(corpus.roles, sources=sources))


def tag_columns(corpus: Corpus) -> list[str]:
    """Of named columns, those that a tagger can learn: tags, and any that CoNLL-U lacks."""
    return [name for name in corpus.columns if name in TAG_COLUMNS or name not in CONLLU_COLUMNS]


def as_unit(corpus: Corpus, unit: Unit) -> Corpus:
    """Vectors with a `qid` may be read before it is known what the groups stand for."""
    if corpus.unit is unit or (unit is Unit.TEXT and corpus.unit is Unit.SENTENCE and corpus.words):
        return corpus  # sentences have a text too
    if corpus.unit is Unit.TEXT:
        raise DataError(f"{corpus.start}: this is raw text, which must be tokenised first")
    if corpus.vectors and unit is Unit.EXAMPLE:
        origin = replace(corpus.origin, output_format="labels")
        weights = None if corpus.weights is None else corpus.weights.repeat(np.diff(corpus.offsets))
        return replace(
            corpus, offsets=np.arange(corpus.n_rows + 1), unit=unit, origin=origin, weights=weights
        )
    if corpus.vectors and corpus.unit is not Unit.EXAMPLE:
        output_format = "labels" if unit is Unit.LIST else "columns"
        return replace(
            corpus, unit=unit, origin=replace(corpus.origin, output_format=output_format)
        )
    raise DataError(
        f"{corpus.start}: this was read as {corpus.unit.value[0]}s, but the task takes"
        f" {unit.value[0]}s; name the task to slpy.read"
    )


def lacking(corpus: Corpus, name: str, fault: str) -> DataError:
    """The error for an input that a corpus does not supply."""
    if corpus.naming is Naming.HEADER:
        return no_such_column(corpus, name, "which the model reads")
    remedy = f"supply it, or train with a {flag('use')} that leaves it out"
    if name.isdigit():
        remedy = f"supply it, say where it is with {flag('use')}, or train with {flag('use', 1)}"
    elif name == "lemma":
        lemmatise = either("run `slpy lemma predict` first", "lemmatise the input first")
        remedy = f"{lemmatise}, or train with a {flag('use')} that leaves it out"
    elif name in TAG_COLUMNS:
        tag = either("run `slpy pos predict` first, with", "annotate the input first, with")
        remedy = f"{tag} a tagger whose {flag('target')} has {name}"
        if corpus.naming is not Naming.CONLLU:
            remedy += either(", and --output-format conllu", "")
    return DataError(
        f"{corpus.where(0)}: the model reads {spoken(name)}, which {fault} here; {remedy}"
    )


def no_such_column(corpus: Corpus, name: str, role: str) -> DataError:
    if corpus.naming is not Naming.HEADER:
        found = f"the columns are {', '.join(corpus.columns)}"
        return DataError(f"{corpus.start}: there is no column {name}, {role}; {found}")
    where = f"{corpus.name}:1" if corpus.origin.files else corpus.name
    found = f"the header names {', '.join(map(quote, corpus.columns))}"
    if corpus.format == "table" and corpus.origin.files and name.isdigit():
        found += f"; if the first row is no header, give {flag('no_header', True)}"
    return DataError(f"{where}: there is no column {quote(name)}, {role}; {found}")


def spoken(name: str) -> str:
    """A column of sentences, as a message names it."""
    return f"column {name}" if name not in CONLLU_COLUMNS else name.upper()
