"""Output files that appear whole or not at all."""

import errno
import json
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, BinaryIO, Literal

from slpy.base.errors import RunError
from slpy.base.paths import FilePath
from slpy.base.printable import printable
from slpy.io.compression import compressor


@contextmanager
def open_output(path: FilePath | None, compress: bool = True) -> Iterator[BinaryIO]:
    """A binary file, compressed if the suffix says so. None or `-` is standard output.

    A regular file is replaced only when the block ends without an error. Whether it may be
    replaced is for `overwriting.check_output` to say, before the work.
    """
    name = "-" if path is None else os.fspath(path)
    try:
        with _open(name) as file:
            packed = compressor(file, name) if compress else None
            with packed or nullcontext(file) as output:
                yield output
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise
        raise unwritable("<stdout>" if name == "-" else name, error) from None


def write_report(path: str, report: str | Mapping[str, Any]) -> None:
    """Text, or a JSON object."""
    text = (
        report
        if isinstance(report, str)
        else json.dumps(dict(report), ensure_ascii=False, indent=2)
    )
    text = "\n".join(map(printable, text.rstrip("\n").split("\n")))
    with open_output(path) as file:
        file.write(text.encode(errors="backslashreplace") + b"\n")


def check_writable(path: FilePath | None) -> None:
    """Fail now if `open_output` would, rather than after a long run."""
    name = "-" if path is None else os.fspath(path)
    if not is_stream(name):
        file = _create_beside(name)
        file.close()
        os.unlink(file.name)


def is_stream(name: str) -> bool:
    """Pipes, devices and inherited descriptors, which are read once and written in place."""
    if name == "-" or name.startswith(("/dev/fd/", "/dev/std", "/proc/self/fd/")):
        return True
    return os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))


def copy_permissions(old: str, new: str) -> None:
    """Give a file the mode, group and owner of the one that it replaces, as far as is allowed."""
    with suppress(OSError):
        status = os.stat(old)
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
        os.chmod(new, stat.S_IMODE(status.st_mode))


def unwritable(name: str, error: OSError) -> RunError:
    return RunError(f"{name}: cannot be written: {error.strerror}")


@contextmanager
def _open(name: str) -> Iterator[BinaryIO]:
    if name in ("-", "/dev/stdout"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(name):
        with _create(name, "ab", name) as file:
            yield file
    else:
        with _replacing(name) as file:
            yield file


@contextmanager
def _replacing(name: str) -> Iterator[BinaryIO]:
    target = os.path.realpath(name)
    file = _create_beside(name)
    try:
        with file:
            copy_permissions(target, file.name)
            yield file
        try:
            os.replace(file.name, target)
        except OSError as error:
            raise unwritable(name, error) from None
    finally:
        with suppress(FileNotFoundError):
            os.unlink(file.name)


def _create_beside(name: str) -> BinaryIO:
    target = os.path.realpath(name)
    if os.path.isdir(target) or name.endswith(os.sep):
        raise RunError(f"{name}: cannot be written: it is a directory; name a file")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise RunError(f"{name}: cannot be written: the file is read-only")
    # Not tempfile, whose files ignore the umask.
    hidden = f".slpy-{os.urandom(6).hex()}.tmp"
    return _create(os.path.join(os.path.dirname(target), hidden), "xb", name)


def _create(path: str, mode: Literal["ab", "xb"], name: str) -> BinaryIO:
    try:
        return open(path, mode)
    except FileNotFoundError:
        raise RunError(f"{name}: cannot be written: its directory does not exist") from None
    except OSError as error:
        raise unwritable(name, error) from None
