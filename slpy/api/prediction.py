"""`slpy.predict`: from files to files, in bounded memory."""

import os
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

from slpy.api.corpora import Paths, listed, read_options
from slpy.api.destination import Destination, OutputFile
from slpy.api.predictor import Predictor
from slpy.api.streaming import write_all
from slpy.api.tokenising import tokeniser_model
from slpy.base.errors import UsageError
from slpy.base.messages import note
from slpy.base.paths import FilePath, is_path
from slpy.base.wording import flag
from slpy.data.kinds import Unit
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size
from slpy.tasks.base import Model
from slpy.tasks.embedding import encoding_with
from slpy.tasks.registry import task_entry
from slpy.tasks.stored import load_model, part_of

if TYPE_CHECKING:  # a model's file needs no estimator, and those are slow to import
    from slpy.api.estimators.built_in import BuiltIn


def predict(
    model: "BuiltIn[Any] | FilePath",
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
    tokenizer: "BuiltIn[Any] | FilePath | None" = None,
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


def _trained(model: Any, task: str | None) -> Any:
    if not is_path(model):
        from slpy.api.estimators.built_in import BuiltIn

        if isinstance(model, BuiltIn):
            return model._model if task is None else part_of(model._model, task, "model")
    return load_model(model, task)


def _name(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _write_each(predictor: Predictor, targets: list[OutputFile], executor: Executor) -> Size:
    if len(targets) < executor.local_processes:  # too few files to go round: share out chunks
        return sum((predictor.write_target(target, executor) for target in targets), Size())
    if executor.scheduler is not None:
        targets = [target.absolute() for target in targets]
    elif executor.local_processes > 1:
        predictor.read([targets[0].source], will_fork=True)
    with executor.map(predictor.write_target, targets) as outcomes:
        return sum((outcome.report() for outcome in outcomes), Size())
