"""Files, pipes and compressed files as whole lines of UTF-8 that end in a line feed."""

import codecs
import io
import os
import re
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
_MARK = re.compile(rb"\xef\xbb\xbf(?<![^\n]...)")
# Decoded in pieces, since one wide character makes Python widen the whole string.
_PIECE_BYTES = 2**13

# A writer that has just filled a pipe is busy, and worth a short wait for a larger chunk.
_BUSY_BYTES = 2**15
_BUSY_SECONDS = 0.01


class Source:
    """An open input, read as whole lines of UTF-8. `paused` says that a pipe has no more yet."""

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
        starts = range(0, len(block) or 1, _PIECE_BYTES)
        pieces = [self._partial_line]
        try:
            for start in starts:
                piece = block[start : start + _PIECE_BYTES]
                pieces.append(self._decoder.decode(piece, self.ended).encode())
        except UnicodeError as error:
            raise self._not_text(b"".join(pieces), error) from None
        data = b"".join(pieces)
        if b"\0" in data:
            raise self._not_text(data)
        if self.ended and data and not data.endswith(b"\n"):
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
        # Files joined by `cat` have byte-order marks further down too.
        return _MARK.sub(b"", data) if codecs.BOM_UTF8[:1] in data else data

    def _read_block(self) -> bytes:
        try:
            return self._file.read1(BLOCK_BYTES) if self._live else self._file.read(BLOCK_BYTES)
        except Exception as error:  # each decompressor has classes of its own
            raise DataError(f"{self.name}: cannot be read to its end: {error}") from None

    def _not_text(self, before: bytes, error: UnicodeError | None = None) -> DataError:
        """`before` is what was decoded since the last whole line that was passed on."""
        options = self._options
        if isinstance(error, UnicodeDecodeError):
            before += error.object[: error.start].decode(options.encoding, "replace").encode()
        before = before[: before.find(b"\0") + 1 or None]
        where = f"{self.name}:{self._lines_read + 1 + count_lines(before)}"
        if b"\0" in before:
            return DataError(
                f"{where}: found a zero byte, which text does not hold; for UTF-16 add "
                f"{options.flag('encoding', 'utf-16')}, and export a binary file such as .xlsx as"
                " text or CSV"
            )
        return DataError(
            f"{where}: the bytes are not {options.encoding.upper()} text; "
            f"name the file's encoding with {options.flag('encoding')} (such as latin-1 or utf-16)"
        )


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


def read_lines(path: FilePath) -> list[str]:
    """The lines of a small file, in NFC and without their line ends.

    No flag names its encoding: it is UTF-8, or the UTF-16 that spreadsheets save.
    """
    data, is_wide = b"", False
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    try:
        with open_source(path, ReadOptions(encoding="utf-16" if is_wide else "utf-8")) as source:
            while not source.ended:
                data += source.read(limits.LINE_BYTES)
    except DataError as error:
        fault, _, advice = error.wording.rpartition("; ")
        if "--encoding" not in advice:
            raise
        raise DataError(f"{fault}; save the file as UTF-8 text") from None
    return normalize("NFC", data.decode()).split("\n")[:-1]


def suffix_of(path: FilePath) -> str:
    """The extension in lower case, looking past that of compression."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix


def _decoder(options: ReadOptions) -> io.IncrementalNewlineDecoder:
    """What `open` decodes text with. Used directly, it never waits for more of a pipe."""
    encoding = options.encoding
    try:
        "".encode(encoding)
        return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    except (LookupError, ValueError):
        raise UsageError(
            f"unknown {options.flag('encoding', encoding)}; try utf-8, latin-1, cp1252 or utf-16"
        ) from None
