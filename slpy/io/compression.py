"""gzip, bzip2, xz and zstd: read by their content, and written by a name's suffix."""

import io
import os
import re
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, cast

_SIGNATURES = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # a frame, or a skippable one
}
COMPRESSED_SUFFIXES = tuple(_SIGNATURES)
_INPUT_BYTES = 2**16


def decompressed(file: io.BufferedReader) -> io.BufferedIOBase:
    """A reader of the file's content, which is the file itself if that is not compressed."""
    start = file.peek()
    suffix = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start)), None)
    if suffix is None:
        return file
    if suffix == ".bz2":
        import bz2

        return io.BufferedReader(_JoinedStreams(file, bz2.BZ2Decompressor, 1))
    if suffix == ".xz":
        import lzma

        return io.BufferedReader(
            _JoinedStreams(file, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ), 4)
        )
    from xopen import xopen

    return cast(io.BufferedIOBase, xopen(file, "rb", threads=0, format=suffix[1:]))


def compressor(file: BinaryIO, name: str) -> BinaryIO | None:
    """A writer that compresses into the file, if the name's suffix asks for one."""
    suffix = os.path.splitext(name)[1].lower()
    if suffix not in COMPRESSED_SUFFIXES:
        return None
    if suffix == ".zst":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        # xopen leaves out the checksum, without which damage goes unnoticed.
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        return cast(BinaryIO, zstd.ZstdFile(file, "wb", options=options))
    from xopen import xopen

    return xopen(file, "wb", threads=0, format=suffix[1:])


class _JoinedStreams(io.RawIOBase):
    """The content of compressed streams that follow each other, with zero bytes between them.

    `bz2.open` and `lzma.open` take padding, or a later stream that is damaged, for the end of the
    file. Their decompressors, used here, raise an error.
    """

    def __init__(self, file: BinaryIO, new_stream: Callable[[], Any], padding_unit: int) -> None:
        self._file = file
        self._new_stream = new_stream
        self._padding_unit = padding_unit
        self._stream = new_stream()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content:
            data = b""
            if self._stream is None:
                return 0
            if self._stream.eof:
                data = self._after_padding(self._stream.unused_data)
                self._stream = self._new_stream() if data else None
                if not data:
                    return 0
            elif self._stream.needs_input and not (data := self._file.read(_INPUT_BYTES)):
                raise EOFError("the compressed data is cut short")
            content = self._stream.decompress(data, len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def _after_padding(self, data: bytes) -> bytes:
        """The start of the next stream; nothing at the end of the file."""
        length = len(data)
        while not (rest := data.lstrip(b"\0")) and (data := self._file.read(_INPUT_BYTES)):
            length += len(data)
        if (length - len(rest)) % self._padding_unit:
            raise OSError("the padding after a compressed stream has the wrong length")
        return rest
