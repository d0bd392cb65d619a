"""`slpy TASK predict`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from time import perf_counter
from typing import Any

import numpy as np

from slpy.api.destination import Destination, Target
from slpy.api.files import check_read_once, reading_for
from slpy.api.streaming import Piece, Writer, Written, pieces, write_all
from slpy.base import limits
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.options import ReadOptions
from slpy.io.output_kinds import OutputKind
from slpy.io.reading import stream_all
from slpy.io.writing import check_output_format, json_lines, render
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size
from slpy.tasks.base import Answers, Model, load_model

# Under --nbest, about so many labels are held at once.
_PIECE_LABELS = 2**18


def predict(
    model_path: str,
    files: Sequence[str],
    reading: ReadOptions,
    destination: Destination,
    executor: Executor,
    *,
    output_format: str | None,
    nbest: int | None,
    options: dict[str, Any],
) -> None:
    started = perf_counter()
    check_read_once(files)
    if nbest is not None:
        if output_format not in (None, "jsonl"):
            raise UsageError(f"--nbest writes JSON Lines, not --output-format {output_format}")
        output_format = "jsonl"
    elif "target" in options:
        raise UsageError("--target has no effect without --nbest: the model knows its columns")
    check_output_format(reading.task, reading.format, output_format)
    model = load_model(model_path, reading.task)
    reading = replace(reading_for(reading, model, options), labelled=False)
    predictor = Predictor(model, reading, output_format, nbest, options)
    if destination.directory is None:
        path = destination.file or "-"
        writer = predictor.writer
        source = predictor.read(files, will_fork=executor.local_processes > 1)
        source = writer.checked(source, path, files, model_path)
        size = write_all(writer.write, source, path, executor)
    else:
        with destination.targets(
            files, model_path, reading, output_format, predictor.kind
        ) as targets:
            size = _write_each(predictor, targets, executor)
    note(f"predicted {size.text(reading.task)} in {perf_counter() - started:.2f} s")


@dataclass(frozen=True)
class Predictor:
    model: Model
    reading: ReadOptions
    output_format: str | None
    nbest: int | None
    options: dict[str, Any]

    def read(self, files: Sequence[str], will_fork: bool) -> Iterator[Piece]:
        source = pieces(stream_all(files, self.reading), self.output_format, self.model.check_input)
        if self.nbest is not None and self.model.task != "rerank":  # its answers are its rows
            source = _split(source, self.nbest)
        # A model lays out its weights on first use. If that is before the fork, they are shared.
        first = list(islice(source, int(will_fork)))
        if first and (corpus := first[0].chunk.corpus).n_groups:
            self.model.predict(corpus.take(np.arange(1)))
        return chain(iter(first), source)

    @property
    def writer(self) -> Writer:
        labels = self.model.describe()["labels"] if self.model.task == "multiclass" else ()
        return Writer(self._answer, self.output_format, labels)

    def kind(self, file: str) -> OutputKind:
        first = next(self.read([file], will_fork=False), None)
        return self.writer.kind(first.chunk if first else None)

    def write_target(self, target: Target, executor: Executor | None = None) -> Size:
        executor = executor or Executor()
        with target.writing() as path:
            source = self.read([target.source], will_fork=executor.local_processes > 1)
            return write_all(self._answer, source, path, executor)

    def _answer(self, piece: Piece) -> Written:
        corpus = piece.chunk.corpus
        if piece.groups is not None:
            corpus = corpus.take(np.array(piece.groups))
        if self.nbest is None:
            data = self._best(piece.chunk, piece.is_first)
        else:
            data = self._candidates(corpus, self.nbest)
        return Written(data, Size.of(corpus))

    def _best(self, chunk: Chunk, is_first: bool) -> bytes:
        answers = self.model.predict(chunk.corpus, **self.options)
        if chunk.format == "conllu" and self.output_format in (None, "conllu"):
            _note_losses(chunk, answers)
        return render(chunk, answers, self.output_format, is_first)

    def _candidates(self, corpus: Corpus, count: int) -> bytes:
        lists = self.model.candidates(corpus, count, **self.options)
        return json_lines({"candidates": [one._asdict() for one in found]} for found in lists)


def _split(source: Iterator[Piece], count: int) -> Iterator[Piece]:
    """Smaller pieces, since `count` answers for each row can take far more room than the input."""
    for piece in source:
        corpus = piece.chunk.corpus
        if corpus.n_rows * count <= _PIECE_LABELS:
            yield piece
            continue
        starts, lengths = corpus.offsets[:-1], np.diff(corpus.offsets)
        if (longest := int(lengths.max())) * count > limits.NBEST_LABELS:
            raise DataError(
                f"{corpus.where(int(starts[lengths.argmax()]))}: a sentence of {longest:,} tokens"
                f" allows at most --nbest {limits.NBEST_LABELS // longest}"
            )
        cuts = np.flatnonzero(np.diff(starts * count // _PIECE_LABELS)) + 1
        for first, end in pairwise([0, *cuts.tolist(), corpus.n_groups]):
            yield piece._replace(groups=range(first, end))


def _note_losses(chunk: Chunk, answers: Answers) -> None:
    if "head" in answers and chunk.has_enhanced:
        note(
            f"{chunk.name}: DEPS is set to _ and empty nodes are removed, as they belong to"
            " the old analysis"
        )
    columns = chunk.verbatim.columns
    if not all(name in columns for name in answers) and columns["xpos"].is_filled():
        note(f"{chunk.name}: the labels replace XPOS; --output-format columns writes them apart")


def _write_each(predictor: Predictor, targets: list[Target], executor: Executor) -> Size:
    if len(targets) < executor.local_processes:  # too few files to go round: share out chunks
        return sum((predictor.write_target(target, executor) for target in targets), Size())
    if executor.scheduler is not None:
        targets = [target.absolute() for target in targets]
    elif executor.local_processes > 1:
        predictor.read([targets[0].source], will_fork=True)
    with executor.map(predictor.write_target, targets) as outcomes:
        return sum((outcome.report() for outcome in outcomes), Size())
