"""`slpy.read` and `slpy.write`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from slpy.base.errors import UsageError
from slpy.base.paths import FilePath
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus
from slpy.io import reading
from slpy.io.options import ReadOptions
from slpy.io.output import open_output
from slpy.io.output_kinds import data_kind
from slpy.io.overwriting import Inputs, check_output
from slpy.io.paths import check_read_once, files_in
from slpy.io.source import suffix_of
from slpy.io.writing import keeps_input, render, usual_format
from slpy.tasks.base import Model
from slpy.tasks.options import Options
from slpy.tasks.registry import task_entry

Paths = FilePath | Iterable[FilePath]

READING_FLAGS = ("format", "encoding", "delimiter", "no_header")
_BY_SUFFIX = {".conllu": "conllu", ".jsonl": "jsonl"}
_START_BYTES = 2**14


def read(
    paths: Paths,
    *,
    task: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    no_header: bool = False,
    labelled: bool | None = None,
) -> Corpus:
    """Read files in any format, and return them as one `Corpus`.

    paths: a file, a folder or a list of them. `-` is standard input.
    task: the command that would read them, such as "multiclass" if each line is a document.
    format, encoding, delimiter, no_header: as the flags, where the file leaves doubt.
    labelled: False if labels may be missing from a format that has them.
    """
    options = read_options(
        task, format=format, encoding=encoding, delimiter=delimiter, no_header=no_header
    )
    return reading.read(listed(paths), replace(options, labelled=labelled))


def write(corpus: Corpus, path: FilePath, output_format: str | None = None) -> None:
    """Write a corpus as `predict` would.

    corpus: what to write, with any answers that models have added.
    path: the file, or `-` for standard output. A name that ends in .gz or the like compresses it.
        It may replace only an earlier output, or the one file that the whole corpus was read from.
    output_format: as the flag. By default a name that ends in .conllu or .jsonl chooses it, or
        else the format that the corpus was read in.
    """
    corpus = checked_corpus(corpus, "corpus")
    output_format = output_format or _BY_SUFFIX.get(suffix_of(path)) or usual_format(corpus)
    data, files = render(corpus, output_format), list({name for name, _ in corpus.origin.files})
    is_fuller = (
        len(files) == 1 and corpus.origin.rows is None and keeps_input(corpus, output_format)
    )
    labels = [label for column in corpus.answers.values() for label in column.strings]
    start = data[: data.find(b"\n", _START_BYTES) + 1 or len(data)]
    check_output(
        path,
        data_kind(output_format, start, files[0] if is_fuller else None, labels),
        Inputs(files),
    )
    with open_output(path) as file:
        file.write(data)


def listed(paths: Paths) -> list[str]:
    """Each file by name, with those in a folder in its place."""
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not names:
        raise UsageError("the list of files is empty")
    files = [file for name in names for file in files_in(os.fspath(name))]
    check_read_once(files)
    return files


def read_options(
    task: str | None, options: Options | None = None, model: Model[Any] | None = None, **given: Any
) -> ReadOptions:
    """Tell the readers what the task, its options and the model know of the files."""
    entry = None if task is None else task_entry(task)
    return ReadOptions(
        unit=entry.unit if entry else None,
        malt_tab=entry.malt_tab if entry else None,
        preferred=model.format if model else None,
        named_columns=(
            *(options.named_columns if options else ()),
            *(model.schema.named_columns if model else ()),
        ),
        **{name: value for name, value in given.items() if value is not None},
    )
