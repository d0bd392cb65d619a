"""The one rule for what an output may replace.

It may replace an empty file, an earlier output of its own kind, or an input that it is a fuller
version of. A gold file can look like a prediction, so a name that slpy derives replaces nothing in
an input's folder. Files are told apart by inode, so links and redirections count.
"""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress

from slpy.base import limits
from slpy.base.errors import UsageError
from slpy.base.paths import FilePath
from slpy.io.compression import decompressed
from slpy.io.output import check_writable, is_stream
from slpy.io.output_kinds import OutputKind
from slpy.io.source import shown_name

_HEAD_BYTES = 2**14

Identity = tuple[int, int]


class Inputs:
    """The files that a run reads; `-` is standard input. A model's folder is not protected."""

    def __init__(self, paths: Iterable[FilePath] = (), *models: str) -> None:
        names = [os.fspath(path) for path in paths]
        self._files = {key: name for name in names if (key := _identity(name, stream=0))}
        self._folders = {key for name in self._files.values() for key in _folders(name)}
        self._files |= {key: model for model in models if (key := _identity(model, stream=0))}

    def find(self, path: str, stream: int = 0) -> str | None:
        """The input that is this very file. `-` stands for the descriptor `stream`."""
        key = _identity(path, stream)
        return shown_name(self._files[key]) if key in self._files else None

    def share_folder_with(self, path: str) -> bool:
        return not self._folders.isdisjoint(_folders(path))


def check_output(
    path: FilePath,
    kind: OutputKind | Callable[[], OutputKind],
    inputs: Inputs | None = None,
    *,
    is_derived: bool = False,
) -> None:
    """Fail now if the output cannot be written, or would destroy a file. `-` is standard output.

    A kind that takes work to find can be given as a function, which is called only if there is
    something to replace. `is_derived` says that slpy chose the name.
    """
    name = os.fspath(path)
    inputs = inputs or Inputs()
    source = inputs.find(name, stream=1)
    if is_stream(name):
        if source:
            shown = "standard output" if name == "-" else name
            raise UsageError(f"{shown} is the input {source}; send it to another file")
        return
    check_writable(name)
    if not os.path.exists(name) or not (head := _head(name)).strip(b"\0 \t\r\n"):
        return
    remedy = f"choose another {'directory' if is_derived else 'name'}"
    if is_derived and not source and inputs.share_folder_with(name):
        raise UsageError(
            f"{name} lies beside an input and may be a gold file; {remedy}, or remove it first"
        )
    kind = kind if isinstance(kind, OutputKind) else kind()
    if source:
        if is_derived or not kind.extends or not Inputs([kind.extends]).find(name):
            raise UsageError(f"{name}: {kind.name} would overwrite the input {source}; {remedy}")
    elif not kind.recognises(head, os.path.realpath(name)):
        raise UsageError(
            f"{name}: {kind.name} would overwrite a file that holds something else; {remedy},"
            " or remove the file first"
        )


def check_distinct(first: str, second: str) -> None:
    """Two outputs of one run must be two files."""
    key = _identity(first, stream=1)
    is_one_name = not is_stream(first) and os.path.realpath(first) == os.path.realpath(second)
    if is_one_name or (key and key == _identity(second, stream=1)):
        raise UsageError(f"{first} would overwrite {second}, another output; choose another name")


def _identity(name: str, stream: int) -> Identity | None:
    """None unless this is a regular file: a terminal, say, may well be both read and written."""
    with suppress(OSError):
        status = os.stat(stream if name == "-" else name)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _folders(name: str) -> set[Identity]:
    """The folder that the name is in and, for a symbolic link, that of its file."""
    found = set()
    for path in () if name == "-" else (name, os.path.realpath(name)):
        with suppress(OSError):
            status = os.stat(os.path.dirname(path) or ".")
            found.add((status.st_dev, status.st_ino))
    return found


def _head(name: str) -> bytes:
    """The first lines of a file's content. Of a damaged file, what can still be read."""
    head = bytearray()
    try:
        file = open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise UsageError(
            f"{name}: cannot be read to see if it may be replaced: {error.strerror}"
        ) from None
    # Each decompressor has error classes of its own.
    with file, decompressed(file) as content, suppress(*[Exception] * (content is not file)):
        while len(head) <= limits.LINE_BYTES and (block := content.read1(_HEAD_BYTES)):
            head += block
            if len(head) >= _HEAD_BYTES and b"\n" in block and head.strip():
                break
    return bytes(head)
