"""`slpy.predict` and `slpy.convert`: from files to files, in bounded memory."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise
from time import perf_counter
from typing import Any

import numpy as np

from slpy.api.corpora import Paths, listed, read_options
from slpy.api.destination import Destination, Target
from slpy.api.estimators.built_in import BuiltIn
from slpy.api.streaming import Piece, Writer, Written, pieces, write_all
from slpy.api.tokenising import input_for, tokenised, tokeniser_model
from slpy.base import limits
from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import note
from slpy.base.paths import FilePath, is_path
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
from slpy.io.writing import render
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size
from slpy.tasks.base import Model, answers_format
from slpy.tasks.embedding import encoding_with
from slpy.tasks.options import Options
from slpy.tasks.registry import TaskEntry, task_entry
from slpy.tasks.stored import load_model, part_of

# For n-best lists, about so many labels are held at once.
_PIECE_LABELS = 2**18


def predict(
    model: BuiltIn[Any] | FilePath,
    files: Paths,
    output: FilePath | None = None,
    *,
    output_dir: FilePath | None = None,
    skip_existing: bool = False,
    output_format: str | None = None,
    task: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_header: bool = False,
    tokenizer: BuiltIn[Any] | FilePath | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    verbose: bool = False,
    **options: Any,
) -> None:
    """Annotate files of any size, as the command does, without holding them in memory.

    model: a trained estimator, or its file.
    files: a file, a folder or a list of them. `-` is standard input.
    output, output_dir: one file for all the answers, or a folder that gets a file for each input.
        With neither, the answers go to standard output.
    skip_existing: pass over the inputs whose file in `output_dir` is up to date.
    task: the command to act as, by default the model's own.
    format, encoding, delimiter, no_header, output_format: as the flags.
    tokenizer: a trained one, or its file, that splits raw text.
    n_jobs, scheduler: processes on this machine, or the address of a Dask cluster.
    verbose: show an encoder's progress on standard error.
    options: the task's own flags, such as `nbest` or `keep_labels`.
    """
    started, sources = perf_counter(), listed(files)
    destination = Destination(_name(output), _name(output_dir), skip_existing)
    executor = Executor(n_jobs, scheduler)
    trained: Model[Any] = _trained(model, task)
    entry = task_entry(task or trained.task)
    checked, nbest = entry.options.given_to("predict", **options), options.get("nbest")
    if nbest is not None:
        if options.get("confidence"):
            raise UsageError(f"{flag('confidence', True)} has no effect with {flag('nbest')}")
        if output_format not in (None, "jsonl"):
            raise UsageError(
                f"{flag('nbest')} writes JSON Lines, not {flag('output_format', output_format)}"
            )
        output_format = "jsonl"
    elif options.get("target"):
        raise UsageError(
            f"{flag('target')} has no effect without {flag('nbest')}: the model knows its columns"
        )
    given = {"format": format, "encoding": encoding, "delimiter": delimiter, "no_header": no_header}
    reading = read_options(entry.name, checked, trained, labelled=False, **given)
    if (tokenizer is not None or entry.expects_raw) and format is None:
        reading = replace(reading, unit=Unit.TEXT)
    splitter = tokeniser_model(tokenizer)
    predictor = Predictor(entry, trained, reading, output_format, nbest, checked, splitter)
    models = [os.fspath(x) for x in (model, tokenizer) if is_path(x)]
    if trained.runs_encoder and scheduler is None:
        executor = Executor()  # nearly all the work is encoding, and threads share its weights
    with encoding_with(n_jobs, verbose):
        if destination.directory is None:
            writer, name = predictor.writer, destination.file or "-"
            source = predictor.read(sources, will_fork=executor.local_processes > 1)
            source = writer.checked(source, name, sources, *models)
            size = write_all(writer.write, source, name, executor)
        else:
            with destination.targets(
                sources, models, reading, predictor.format_for, predictor.kind
            ) as targets:
                size = _write_each(predictor, targets, executor)
    note(f"predicted {size} in {perf_counter() - started:.2f} s")


def convert(
    files: Paths,
    output: FilePath | None = None,
    *,
    output_format: str,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_header: bool = False,
) -> None:
    """Write files of any size in another format, as the command does.

    files: a file, a folder or a list of them. `-` is standard input.
    output: the file to write, by default standard output.
    output_format, format, encoding, delimiter, no_header: as the flags.
    """
    sources, name = listed(files), _name(output) or "-"
    reading = replace(
        read_options(
            None, format=format, encoding=encoding, delimiter=delimiter, no_header=no_header
        ),
        labelled=None,
    )
    writer = Writer(partial(_converted, output_format), lambda _: output_format, output_format)
    source = writer.checked(pieces(stream_all(sources, reading), writer.format_for), name, sources)
    note(f"converted {write_all(writer.write, source, name, Executor())} to {output_format}")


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

    def write_target(self, target: Target, executor: Executor | None = None) -> Size:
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
            return _written(self.model.annotate(corpus, self.options), output_format, piece)
        lists = self.model.candidates(corpus, self.nbest, self.options)
        data = json_lines(
            ({"input": own} if own else {}) | {"candidates": [one._asdict() for one in found]}
            for own, found in zip(identifiers(corpus), lists, strict=True)
        )
        data = lined_up(data, b'{"candidates": []}', piece.chunk.corpus, piece.groups)
        return Written(data, Size.of(corpus))


def _trained(model: BuiltIn[Any] | FilePath, task: str | None) -> Any:
    if not isinstance(model, BuiltIn):
        return load_model(model, task)
    return model._model if task is None else part_of(model._model, task, "model")


def _name(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _converted(output_format: str, piece: Piece) -> Written:
    return _written(tokenised(piece.chunk.corpus), output_format, piece)


def _written(corpus: Corpus, output_format: str, piece: Piece) -> Written:
    needs_ids = output_format == "conllu" and piece.chunk.reader.unit is Unit.TEXT
    return Written(render(corpus, output_format, piece.is_first), Size.of(corpus), needs_ids)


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


def _write_each(predictor: Predictor, targets: list[Target], executor: Executor) -> Size:
    if len(targets) < executor.local_processes:  # too few files to go round: share out chunks
        return sum((predictor.write_target(target, executor) for target in targets), Size())
    if executor.scheduler is not None:
        targets = [target.absolute() for target in targets]
    elif executor.local_processes > 1:
        predictor.read([targets[0].source], will_fork=True)
    with executor.map(predictor.write_target, targets) as outcomes:
        return sum((outcome.report() for outcome in outcomes), Size())
