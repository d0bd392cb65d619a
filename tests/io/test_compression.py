import bz2
import gzip
import lzma
import sys

import pytest

from slpy.base.errors import DataError
from slpy.io.output import open_output
from slpy.io.source import read_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MODULES = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}
LINES = [f"line {k}" for k in range(500)]
TEXT = "".join(f"{line}\n" for line in LINES).encode()


@pytest.fixture(params=MODULES)
def stream(request, tmp_path):
    path = tmp_path / f"one.{request.param}"
    with open_output(path) as file:
        file.write(TEXT)
    assert MODULES[request.param].decompress(path.read_bytes()) == TEXT
    return path.read_bytes()


def test_joined_streams_are_read_whole_whatever_the_name(stream, tmp_path):
    (tmp_path / "a.xz").write_bytes(stream * 3)
    assert read_lines(tmp_path / "a.xz") == LINES * 3


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
@pytest.mark.parametrize("padding", [4, 2**17])
def test_padding_is_passed_over(module, padding, tmp_path):
    (tmp_path / "a").write_bytes((module.compress(TEXT) + bytes(padding)) * 3)
    assert read_lines(tmp_path / "a") == LINES * 3


@pytest.mark.parametrize("fault", ["start", "middle", "cut", "junk"])
def test_a_damaged_later_stream_is_refused(stream, fault, tmp_path):
    half = len(stream) // 2
    damaged = {
        "start": b"?" + stream[1:],
        "middle": stream[:half] + bytes([stream[half] ^ 255]) + stream[half + 1 :],
        "cut": stream[:half],
        "junk": b"more text\n",
    }
    (tmp_path / "a").write_bytes(stream + damaged[fault])
    with pytest.raises(DataError, match="cannot be read to its end"):
        read_lines(tmp_path / "a")
