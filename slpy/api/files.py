"""What the commands share in reading their inputs and guarding them from their outputs."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from glob import escape, glob
from typing import Any

from slpy.base.errors import DataError, UsageError
from slpy.base.printable import printable
from slpy.io.options import ReadOptions
from slpy.io.output import open_output
from slpy.io.output_kinds import MODEL, REPORT
from slpy.io.overwriting import Inputs, check_output
from slpy.tasks.base import Model


def reading_for(
    reading: ReadOptions, model: Model | None, options: Mapping[str, Any]
) -> ReadOptions:
    """Tell the readers what the model and the task's flags know of the files."""
    named = (*options.get("target", ()), *options.get("use", ()))
    if model is None:
        return replace(reading, named_columns=named)
    return replace(reading, named_columns=(*named, *model.named_columns), preferred=model.format)


def files_in(path: str) -> list[str]:
    """The file itself, or all that a folder holds at any depth, but for hidden ones."""
    if path == "-" or not os.path.isdir(path):
        return [path]
    found = sorted(glob(os.path.join(escape(path), "**"), recursive=True))
    if files := [name for name in found if not os.path.isdir(name)]:
        return files
    raise DataError(f"{path}: the folder holds no files")


def check_read_once(paths: Sequence[str]) -> None:
    if paths.count("-") > 1:
        raise UsageError("standard input (-) can be read only once; name a file for the other")


def check_model_output(path: str, inputs: Iterable[str]) -> None:
    """The model's file, and standard output, where a report on the training may go."""
    protected = Inputs(inputs)
    check_output(path, MODEL, protected)
    check_output("-", REPORT, protected)


def write_report(path: str, report: str | Mapping[str, Any]) -> None:
    """Text, or a JSON object."""
    text = report if isinstance(report, str) else json.dumps(report, ensure_ascii=False, indent=2)
    text = "\n".join(map(printable, text.rstrip("\n").split("\n")))
    with open_output(path) as file:
        file.write(text.encode(errors="backslashreplace") + b"\n")
