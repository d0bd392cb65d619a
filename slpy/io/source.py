"""Files, pipes and compressed files as whole lines of UTF-8 that end in a line feed."""

import codecs
import io
import os
import select
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unicodedata import normalize

from slpy._ext.text.scan import count_lines
from slpy.base import limits
from slpy.base.errors import DataError, UsageError
from slpy.base.paths import FilePath
from slpy.io.compression import COMPRESSED_SUFFIXES, decompressed
from slpy.io.options import ReadOptions

BLOCK_BYTES = 2**18
_PIECE_BYTES = 2**15

# A writer that has just filled a pipe is busy, and worth a short wait for a larger chunk.
_BUSY_BYTES = 2**15
_BUSY_SECONDS = 0.01


class Source:
    def __init__(
        self, file: io.BufferedIOBase, name: str, options: ReadOptions, live: bool
    ) -> None:
        self.name = name
        self.ended = False
        self.paused = False
        # Whether a very long line comes in pieces, as running text allows.
        self.splits_lines = options.may_be_raw
        self._file = file
        self._live = live
        self._options = options
        self._decoder = _decoder(options)
        self._lines_read = 0
        self._partial_line = b""
        self._line_end = b""

    def read(self, size: int, patience: float = 0) -> bytes:
        """About `size` bytes of lines; fewer if input ends, or pauses for `patience` seconds."""
        blocks: list[bytes] = []
        total = 0
        # A pause may begin just as the last call returned, and the caller must hear of it.
        was_busy = self._lines_read > 0 and not self.paused
        self.paused = False
        while not self.ended and total < size - min(size, BLOCK_BYTES) // 2:
            wait = max(patience, _BUSY_SECONDS if was_busy or total >= _BUSY_BYTES else 0)
            is_awaited = self._live and (total or was_busy)
            if is_awaited and not select.select([self._file], [], [], wait)[0]:
                self.paused = True
                break
            blocks.append(self._read_lines())
            total += len(blocks[-1])
        return b"".join(blocks)

    def _read_lines(self) -> bytes:
        block = self._read_block()
        self.ended = not block
        data = self._partial_line + self._transcode(block)
        if not self._line_end and (b"\n" in data or b"\r" in data.rstrip(b"\r")):
            self._line_end = b"\n" if b"\n" in data else b"\r"
        if self._line_end == b"\r":  # as old Macs and their Excel write
            data = data.replace(b"\r", b"\n")
        if self.ended and data:
            data += b"\n"
        if len(data) > limits.LINE_BYTES and data.find(b"\n", 0, limits.LINE_BYTES + 1) < 0:
            raise DataError(
                f"{self.name}:{self._lines_read + 1}: the line is longer than the limit of "
                f"{limits.LINE_BYTES // 2**20} MB; is this a text file with line breaks?"
            )
        end = data.rfind(b"\n") + 1
        if self.splits_lines and len(data) - end > BLOCK_BYTES:
            # The last character stays behind, as it may be incomplete.
            lasts = range(len(data) - 1, len(data) - 5, -1)
            end = next((k for k in lasts if data[k] & 0xC0 != 0x80), len(data) - 1)
        data, self._partial_line = data[:end], data[end:]
        self._lines_read += count_lines(data)
        return _without_marks(data)

    def _read_block(self) -> bytes:
        try:
            return self._file.read1(BLOCK_BYTES) if self._live else self._file.read(BLOCK_BYTES)
        except Exception as error:  # each decompressor has classes of its own
            raise DataError(f"{self.name}: cannot be read to its end: {error}") from None

    def _transcode(self, block: bytes) -> bytes:
        if self._decoder is None:
            return block
        try:
            return self._decoder.decode(block, self.ended).encode()
        except UnicodeError as error:
            line, encoding = self._lines_read + 1, self._options.encoding
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].decode(encoding, "replace").count("\n")
            raise _encoding_error(self.name, line, self._options) from None


@contextmanager
def open_source(path: FilePath, options: ReadOptions) -> Iterator[Source]:
    """`-` is standard input."""
    is_stdin = os.fspath(path) == "-"
    name = shown_name(os.fspath(path))
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(0 if is_stdin else path, "rb", closefd=not is_stdin))
            content = stack.enter_context(decompressed(file))
        except OSError as error:
            raise DataError(f"{name}: cannot be read: {error.strerror}") from None
        is_live = content is file and (not file.seekable() or file.isatty())
        yield Source(content, name, options, is_live)


def shown_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def check_text(data: bytes, name: str, first_line: int, options: ReadOptions) -> None:
    """Refuse bytes that are not UTF-8, and the zero bytes of UTF-16 and of binary files."""
    fault = data.find(b"\0")
    start, end = 0, len(data) if fault < 0 else fault
    try:
        # In pieces, since one wide character makes Python widen the whole string.
        while start < end:
            piece = data[start : min(start + _PIECE_BYTES, end)]
            start += codecs.utf_8_decode(piece, "strict", start + len(piece) == end)[1]
    except UnicodeDecodeError as error:
        fault = start + error.start
    if fault < 0:
        return
    line = first_line + data.count(b"\n", 0, fault)
    if data[fault] == 0:
        raise DataError(
            f"{name}:{line}: found a zero byte, which text does not hold; for UTF-16 add "
            f"{options.flag('encoding', 'utf-16')}, and export a binary file such as .xlsx as"
            " text or CSV"
        )
    raise _encoding_error(name, line, options)


def read_lines(path: FilePath, encoding: str = "utf-8") -> list[str]:
    """The lines of a small file, in NFC and without their line ends."""
    options = ReadOptions(encoding=encoding)
    with open_source(path, options) as source:
        data = b""
        while not source.ended:
            data += source.read(limits.LINE_BYTES)
    check_text(data, source.name, 1, options)
    return normalize("NFC", data.decode()).split("\n")[:-1]


def suffix_of(path: FilePath) -> str:
    """The extension in lower case, looking past that of compression."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix


def _without_marks(lines: bytes) -> bytes:
    # Looking for one byte is many times faster than replacing nothing.
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n")
    if codecs.BOM_UTF8[:1] in lines:
        # Files joined by `cat` have byte-order marks further down too.
        lines = lines.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    return lines


def _decoder(options: ReadOptions) -> codecs.IncrementalDecoder | None:
    encoding = options.encoding
    try:
        "".encode(encoding)
        if codecs.lookup(encoding).name == "utf-8":
            return None
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise UsageError(
            f"unknown {options.flag('encoding', encoding)}; try utf-8, latin-1, cp1252 or utf-16"
        ) from None


def _encoding_error(name: str, line: int, options: ReadOptions) -> DataError:
    return DataError(
        f"{name}:{line}: the bytes are not {options.encoding.upper()} text; "
        f"name the file's encoding with {options.flag('encoding')} (such as latin-1 or utf-16)"
    )
