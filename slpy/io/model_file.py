"""The model file: nested dicts and lists, with arrays among their leaves, in safetensors.

Each array is a tensor, and the rest is one JSON document, stored as a tensor too. The header's
single metadata key holds the format version and a checksum of all tensors.
"""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from slpy.base.errors import ModelError
from slpy.base.paths import FilePath, is_path, name_of
from slpy.base.state import MISFITS, State, require
from slpy.io.migrations import migrate

# Each version after the first has a step in migrations.py.
FORMAT_VERSION = 2

Tensors = dict[str, NDArray[Any]]

_KEY = "slpy"
_DOCUMENT = "document"
_ARRAY = "$array"


def write_model(path: FilePath | BinaryIO, state: State) -> None:
    from slpy.io.output import open_output

    tensors: Tensors = {}

    def set_aside(array: NDArray[Any]) -> dict[str, str]:
        name = str(len(tensors))
        tensors[name] = np.ascontiguousarray(array)
        return {_ARRAY: name}

    document = json.dumps(state, default=set_aside, separators=(",", ":"))
    tensors[_DOCUMENT] = np.frombuffer(document.encode(), np.uint8)
    header = {"format_version": FORMAT_VERSION, "crc32": _checksum(tensors)}
    with (
        open_output(path, compress=False)
        if is_path(path)
        else nullcontext(cast(BinaryIO, path)) as file
    ):
        file.write(save(tensors, {_KEY: json.dumps(header)}))


def read_model(source: FilePath | BinaryIO) -> tuple[State, int]:
    """The state in today's layout, and the format version that it was saved in."""
    path = name_of(source)
    try:
        with _plain_file(source) as plain, safe_open(plain, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            version = header["format_version"]
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{path}: the model has format version {version}, and this slpy reads up to"
                    f" {FORMAT_VERSION}; upgrade slpy"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if version < 1 or header["crc32"] != _checksum(tensors):
            raise ModelError(f"{path}: the model was altered or damaged; its checksum is wrong")
        state = json.loads(
            tensors[_DOCUMENT].tobytes(),
            object_hook=lambda node: tensors[node[_ARRAY]] if node.keys() == {_ARRAY} else node,
        )
        migrate(state, version)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror or error}") from error
    except (SafetensorError, *MISFITS) as error:
        raise ModelError(f"{path}: not an slpy model, or a truncated or damaged one") from error
    return state, version


@contextmanager
def _plain_file(source: FilePath | BinaryIO) -> Iterator[FilePath]:
    """safetensors maps its file into memory, so a pipe or a file object is copied to one."""
    with open(source, "rb") if is_path(source) else nullcontext(cast(BinaryIO, source)) as file:
        if is_path(source) and os.path.isfile(source):
            yield source
            return
        from shutil import copyfileobj
        from tempfile import NamedTemporaryFile

        # The header's length, and its brace. Any other stream may never end.
        start = file.read(9)
        require(start[8:] == b"{")
        with NamedTemporaryFile() as copy:
            copy.write(start)
            copyfileobj(file, copy)
            copy.flush()
            yield copy.name


def _checksum(tensors: Mapping[str, NDArray[Any]]) -> int:
    checksum = 0
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype.str} {tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.reshape(-1).view(np.uint8).data, checksum)
    return checksum
