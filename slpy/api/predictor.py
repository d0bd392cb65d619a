"""A model at work on a stream of input, in this process or in a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from slpy.api.destination import OutputFile
from slpy.api.streaming import Piece, Writer, Written, pieces, rendered, write_all
from slpy.api.tokenising import input_for
from slpy.base import limits
from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import check_input
from slpy.data.kinds import Unit
from slpy.io.blank_lines import lined_up
from slpy.io.formats.raw import as_raw
from slpy.io.identifiers import identifiers
from slpy.io.json_records import json_lines
from slpy.io.options import ReadOptions
from slpy.io.output_kinds import OutputKind
from slpy.io.reading import opening, stream_all
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size
from slpy.tasks.base import Model, answers_format
from slpy.tasks.options import Options
from slpy.tasks.registry import TaskEntry

# For n-best lists, about so many labels are held at once.
_PIECE_LABELS = 2**18


@dataclass(frozen=True)
class Predictor:
    """All that a worker needs to answer a piece of input, or a whole file."""

    task: TaskEntry
    model: Model[Any]
    reading: ReadOptions
    output_format: str | None
    nbest: int | None
    options: Options
    tokeniser: Model[Any] | None = None

    def read(self, files: Sequence[str], will_fork: bool) -> Iterator[Piece]:
        chunks = stream_all(files, self.reading)
        if getattr(self.options, "keep_labels", None) and "feats" in self.model.schema.targets:
            from slpy.io.feats_ahead import with_feats_settled

            chunks = with_feats_settled(chunks)
        chunks = chunks if self.model.keeps_tokens else as_raw(chunks)
        source = pieces(chunks, self.format_for, self._check_start)
        if self.nbest is not None and self.task.unit is not Unit.LIST:  # its answers are its rows
            source = _split(source, self.nbest)
        # A model lays out its weights on first use. If that is before the fork, they are shared.
        first = list(islice(source, int(will_fork)))
        if first:
            self.model.annotate(self._input(opening(first[0].chunk).corpus[:1]))
        return chain(iter(first), source)

    def format_for(self, corpus: Corpus) -> str:
        return self.output_format or answers_format(self.task, corpus)

    @property
    def writer(self) -> Writer:
        if self.task.unit in (Unit.SENTENCE, Unit.TEXT):
            keeps = self.model.keeps_annotation(self.options)
            return Writer(self._answer, self.format_for, self.output_format or "conllu", (), keeps)
        labels = [label for labels in self.model.label_sets.values() for label in labels]
        return Writer(self._answer, self.format_for, self.output_format or "labels", labels)

    def kind(self, file: str) -> OutputKind:
        first = next(self.read([file], will_fork=False), None)
        return self.writer.kind(first.chunk if first else None)

    def write_target(self, target: OutputFile, executor: Executor | None = None) -> Size:
        executor = executor or Executor()
        with target.writing() as path:
            source = self.read([target.source], will_fork=executor.local_processes > 1)
            return write_all(self._answer, source, path, executor)

    def _input(self, corpus: Corpus) -> Corpus:
        return self.model.given(input_for(self.model, corpus, self.tokeniser), self.options)

    def _check_start(self, corpus: Corpus) -> None:
        check_input(self._input(corpus[:1] if corpus.unit is Unit.TEXT else corpus), self.model)

    def _answer(self, piece: Piece) -> Written:
        corpus = piece.chunk.corpus if piece.groups is None else piece.chunk.corpus[piece.groups]
        output_format, corpus = self.format_for(corpus), self._input(corpus)
        if self.nbest is None:
            return rendered(self.model.annotate(corpus, self.options), output_format, piece)
        lists = self.model.candidates(corpus, self.nbest, self.options)
        data = json_lines(
            ({"input": own} if own else {}) | {"candidates": [one._asdict() for one in found]}
            for own, found in zip(identifiers(corpus), lists, strict=True)
        )
        data = lined_up(data, b'{"candidates": []}', piece.chunk.corpus, piece.groups)
        return Written(data, Size.of(corpus))


def _split(source: Iterator[Piece], count: int) -> Iterator[Piece]:
    """Smaller pieces, since `count` answers for each row can take far more room than the input."""
    for piece in source:
        corpus = piece.chunk.corpus
        is_text = corpus.unit is Unit.TEXT  # which has at most a token for each character
        offsets = offsets_of(corpus.surface.ends) if is_text else corpus.offsets
        if offsets[-1] * count <= _PIECE_LABELS:
            yield piece
            continue
        starts, lengths = offsets[:-1], np.diff(offsets)
        if (longest := int(lengths.max())) * count > limits.NBEST_LABELS and not is_text:
            raise DataError(
                f"{corpus.where(int(starts[lengths.argmax()]))}: a sentence of {longest:,} tokens"
                f" allows at most {flag('nbest', limits.NBEST_LABELS // longest)}"
            )
        cuts = np.flatnonzero(np.diff(starts * count // _PIECE_LABELS)) + 1
        for first, end in pairwise([0, *cuts.tolist(), corpus.n_groups]):
            yield piece._replace(groups=range(first, end))
