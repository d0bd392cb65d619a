"""Where `predict` writes: one output, or a file in a directory for each input."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from slpy.base.errors import RunError, UsageError
from slpy.base.messages import note
from slpy.base.wording import counted, flag
from slpy.data.corpus import Corpus
from slpy.io.compression import COMPRESSED_SUFFIXES
from slpy.io.options import ReadOptions
from slpy.io.output import copy_permissions, is_stream
from slpy.io.output_kinds import OutputKind
from slpy.io.overwriting import Inputs, check_output
from slpy.io.reading import first_chunk
from slpy.io.registry import TABLE


class OutputFile(NamedTuple):
    """An input, and the file in the output directory that gets its answers."""

    source: str
    path: str
    # Unfinished files lie here, where the parent can clear away those of a killed worker.
    staging: str

    def absolute(self) -> "OutputFile":
        return OutputFile(*map(os.path.abspath, self))

    @contextmanager
    def writing(self) -> Iterator[str]:
        staged = os.path.join(self.staging, os.path.basename(self.path))
        try:
            yield staged
        except RunError as error:
            raise RunError(str(error).replace(staged, self.path)) from None
        copy_permissions(self.path, staged)
        os.replace(staged, self.path)


@dataclass(frozen=True)
class Destination:
    file: str | None
    directory: str | None
    skip_existing: bool | None

    def __post_init__(self) -> None:
        if self.file is not None and self.directory is not None:
            raise UsageError(f"give either {flag('output')} or {flag('output_dir')}")
        if self.skip_existing and self.directory is None:
            raise UsageError(f"{flag('skip_existing')} has no effect without {flag('output_dir')}")

    @contextmanager
    def targets(
        self,
        files: Sequence[str],
        models: Sequence[str],
        reading: ReadOptions,
        format_for: Callable[[Corpus], str],
        kind_for: Callable[[str], OutputKind],
    ) -> Iterator[list[OutputFile]]:
        """The files that are still to be written, after checking the names of all."""
        from tempfile import TemporaryDirectory

        assert self.directory is not None
        sources = _sources_by_output(self.directory, files, reading, format_for)
        inputs = Inputs(files, *models)
        if self.skip_existing:
            sources = {
                path: source
                for path, source in sources.items()
                if inputs.find(path) or not _is_up_to_date(path, source, *models)
            }
            skipped = counted(len(files) - len(sources), "file")
            note(f"skipped {skipped} already in {self.directory}")
        for path in filter(os.path.exists, sources):
            check_output(path, partial(kind_for, sources[path]), inputs, is_derived=True)
        try:
            os.makedirs(self.directory, exist_ok=True)
            temporary = TemporaryDirectory(
                ".tmp", ".slpy-", self.directory, ignore_cleanup_errors=True
            )
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise RunError(f"{self.directory}: cannot be the output directory: {cause}") from None
        with temporary as staging:
            yield [OutputFile(source, path, staging) for path, source in sources.items()]


def _is_up_to_date(path: str, *origins: str) -> bool:
    """As for make. An empty file is what a crash leaves, and is quickly made again otherwise."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    return all(os.stat(path).st_mtime_ns >= os.stat(origin).st_mtime_ns for origin in origins)


def _sources_by_output(
    directory: str, files: Sequence[str], reading: ReadOptions, format_for: Callable[[Corpus], str]
) -> dict[str, str]:
    sources: dict[str, str] = {}
    for source in files:
        path = os.path.join(directory, _output_name(source, reading, format_for))
        if path in sources:
            raise UsageError(
                f"{sources[path]} and {source} would both be written to {path}; rename one"
            )
        sources[path] = source
    return sources


def _output_name(source: str, reading: ReadOptions, format_for: Callable[[Corpus], str]) -> str:
    """The input's name. If the format changes, so does the extension before any `.gz`."""
    if is_stream(source):
        raise UsageError(
            f"{flag('output_dir')} needs plain files to name its own after; use {flag('output')}"
            " for a pipe"
        )
    name = os.path.basename(source)
    chunk = first_chunk(source, reading)
    output_format = format_for(chunk.corpus)
    if output_format == chunk.format and not chunk.is_blank:
        return name
    stem, packing = os.path.splitext(name)
    if packing.lower() not in COMPRESSED_SUFFIXES:
        stem, packing = name, ""
    extension = TABLE["jsonl" if output_format == "spans" else output_format].extension
    return os.path.splitext(stem)[0] + extension + packing
