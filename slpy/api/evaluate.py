"""`slpy TASK evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from slpy.api.files import check_read_once, reading_for, write_report
from slpy.base.errors import DataError, UsageError
from slpy.data.corpus import Corpus
from slpy.io.options import ReadOptions
from slpy.io.output import is_stream
from slpy.io.output_kinds import REPORT
from slpy.io.overwriting import Inputs, check_output
from slpy.io.reading import read
from slpy.tasks.base import load_model, model_class
from slpy.tasks.bootstrap import compare_scores
from slpy.tasks.metrics import Evaluation


class Comparing(NamedTuple):
    """The flags that apply to files of predictions."""

    predicted_format: str | None
    predicted_encoding: str | None
    compare: str | None
    seed: int | None


def evaluate(
    files: Sequence[str],
    model_path: str | None,
    reading: ReadOptions,
    comparing: Comparing,
    options: dict[str, Any],
    path: str,
    as_json: bool,
) -> None:
    inputs = [*files, *filter(None, [model_path, comparing.compare, options.get("costs")])]
    check_read_once(inputs)
    if comparing.seed is not None and comparing.compare is None:
        raise UsageError("--seed has no effect without --compare")
    if comparing.compare is not None and "costs" in options and is_stream(options["costs"]):
        raise UsageError("--costs is read twice under --compare, so it must be a plain file")
    check_output(path, REPORT, Inputs(inputs))
    if model_path is not None:
        _refuse(comparing._asdict(), "with -m; it is for a file of predictions")
        model = load_model(model_path, reading.task)
        scores = model.evaluate(read(files, reading_for(reading, model, options)), **options)
    elif len(files) == 2:
        scores = _score_files(files[0], files[1], reading, comparing, options)
    elif len(files) == 1 and reading.task == "seq":
        _refuse(comparing._asdict() | options, "on one file, whose last two columns are scored")
        scores = model_class("seq").compare_columns(read(files, reading))
    else:
        raise UsageError("give two files, GOLD and PREDICTED, or -m MODEL and gold files")
    write_report(path, scores.values if as_json else scores.text)


def _refuse(flags: dict[str, Any], why: str) -> None:
    for name, value in flags.items():
        if value is not None:
            raise UsageError(f"--{name.replace('_', '-')} has no effect {why}")


def _score_files(
    gold_path: str, path: str, reading: ReadOptions, comparing: Comparing, options: dict[str, Any]
) -> Evaluation:
    task = model_class(reading.task)
    reading = reading_for(reading, None, options)
    gold = read(gold_path, reading)
    expected = task.predicted_format(gold)
    # A file of bare labels shows no format, and a gold format in doubt leaves its answers so too.
    is_known = expected in ("labels", reading.format) or gold.vectors is not None
    reading = replace(
        reading,
        format=comparing.predicted_format or (expected if is_known else None),
        encoding=comparing.predicted_encoding or "utf-8",
        preferred=expected,
        format_flag="--predicted-format",
    )
    scores: Evaluation = task.compare(gold, _read_predicted(path, reading), **options)
    if comparing.compare is None:
        return scores
    other = task.compare(gold, _read_predicted(comparing.compare, reading), **options)
    return compare_scores(scores, other, comparing.compare, comparing.seed or 0)


def _read_predicted(path: str, reading: ReadOptions) -> Corpus:
    try:
        return read(path, reading)
    except (DataError, UsageError) as error:
        raise type(error)(str(error).replace(" --encoding", " --predicted-encoding")) from None
