"""Files as a stream of chunks, or as one corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from slpy._ext.text.scan import count_lines
from slpy.base import limits
from slpy.base.errors import DataError
from slpy.base.paths import FilePath
from slpy.base.wording import flag
from slpy.data.checks import too_long
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.passages import opened_after
from slpy.data.surface import DOCUMENT
from slpy.io.chunk import Chunk
from slpy.io.detection import check_input_format, check_still_text, choose_reader, is_decided
from slpy.io.formats.base import Sample
from slpy.io.options import ReadOptions
from slpy.io.source import BLOCK_BYTES, Source, open_source

# Larger chunks leave fewer tables of strings to merge when a whole file is wanted.
_READ_BLOCKS = 32
# See `_keep_freed_memory`.
_KEPT_BYTES = 2**24
_SAMPLE_BYTES = 2**13
_LARGEST_SAMPLE_BYTES = 2**18
_SAMPLE_LINES = 20
_OPENING_BYTES = 2**11
# A writer that sends a line at a time gets this long to show its format.
_SAMPLE_SECONDS = 0.1


def read(paths: Sequence[FilePath] | FilePath, options: ReadOptions) -> Corpus:
    """All the files as one corpus. `-`, or no path at all, is standard input."""
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return join_chunks(
        chunk for path in paths or ["-"] for chunk in _chunks(path, options, _READ_BLOCKS)
    )


def join_chunks(chunks: Iterable[Chunk]) -> Corpus:
    """One or more chunks, which must have one format and the same columns, as one corpus."""
    parts = [(chunk.reader, chunk.corpus_beside(_kept_text(chunk))) for chunk in chunks]
    parts = [(reader, corpus) for reader, corpus in parts if corpus.n_rows] or parts[:1]
    return parts[0][0].finish(Corpus.join([corpus for _, corpus in parts]))


def _kept_text(chunk: Chunk) -> Chunk:
    """Without what parsing has cached. Vectors are never written back, and their text is large."""
    return replace(chunk, data=b"" if chunk.verbatim.vectors else chunk.data)


def stream_all(paths: Iterable[FilePath], options: ReadOptions) -> Iterator[Chunk]:
    """Files that go to one output, in chunks of bounded size, with sentences numbered through.

    When input pauses, what is complete comes at once.
    """
    sentences = 0
    first = None
    for path in list(paths) or ["-"]:
        for piece in _chunks(path, options):
            # Among examples, a blank line has an answer.
            if not piece.is_blank or (piece.data and options.unit is Unit.EXAMPLE):
                chunk = replace(piece, sentences_before=sentences)
                first = first or replace(chunk, data=b"")
                _check_same_header(first, chunk)
                yield chunk
                sentences += chunk.reader.count_sentences(chunk)


def first_chunk(path: FilePath, options: ReadOptions) -> Chunk:
    """The first chunk that is not blank, or else the last."""
    for chunk in _chunks(path, options):
        if not chunk.is_blank:
            break
    return chunk


def opening(chunk: Chunk) -> Chunk:
    """The chunk's first few groups."""
    size = _OPENING_BYTES
    while size < len(chunk.data):
        end = chunk.reader.cut(_head(chunk.data, size), False)
        part = replace(chunk, data=chunk.data[:end])
        if end and part.corpus.n_rows:
            return part
        size *= 4
    return chunk


def _chunks(path: FilePath, options: ReadOptions, blocks: int | None = None) -> Iterator[Chunk]:
    """At least one chunk; the last may be empty. Given `blocks`, no one waits for early ones."""
    check_input_format(options)
    _keep_freed_memory()
    with open_source(path, options) as source:
        data, sample = _read_sample(source, options, may_hurry=blocks is None)
        reader = choose_reader(sample, options)
        size = (blocks or reader.chunk_blocks) * BLOCK_BYTES
        line, opens = 1, DOCUMENT
        source.splits_lines = reader.unit is Unit.TEXT
        # Input that pauses at its start is taken for text on little evidence.
        is_in_doubt = source.paused and reader.name == "text" and options.format is None
        start, check = data, reader.order_check()
        while not source.ended:
            is_due = source.paused or 2 * len(data) >= size
            if is_due and (end := reader.cut(data, source.paused)):
                chunk = Chunk(data[:end], source.name, line, reader, opens=opens)
                yield check(chunk)
                line += count_lines(chunk.data)
                if reader.unit is Unit.TEXT:
                    opens = opened_after(chunk.data.decode(errors="replace"))
                data = data[end:]
            if len(data) > size and count_lines(data) > 2 * limits.SENTENCE_TOKENS:
                # Parsing may find a better cause, such as an unclosed bracket.
                reader.parse(Chunk(data, source.name, line, reader))
                raise too_long(f"{source.name}:{line}", limits.SENTENCE_TOKENS)
            # Doubling keeps the search for the end of a huge group linear.
            more = source.read(max(size - len(data), len(data)))
            data += more
            if is_in_doubt:
                start += more
                if source.ended or count_lines(start) >= _SAMPLE_LINES:
                    check_still_text(Sample.of(source.name, _head(start, _SAMPLE_BYTES)), options)
                    is_in_doubt = False
        yield check(Chunk(data, source.name, line, reader, opens=opens))


@cache
def _keep_freed_memory() -> None:
    """Once glibc has seen a block this large freed, it reuses smaller ones for the next chunk.

    Until then it returns them to the kernel, and page faults cost more than the parsing.
    """
    bytes(_KEPT_BYTES)


def _read_sample(source: Source, options: ReadOptions, may_hurry: bool) -> tuple[bytes, Sample]:
    """The file's first bytes, with more than comments and blank lines where it has more."""
    data = head = b""
    while True:
        size = max(2 * len(head), _SAMPLE_BYTES)
        if len(head) == len(data):
            data += source.read(size, _SAMPLE_SECONDS)
        head = _head(data, size)
        sample = Sample.of(source.name, head)
        records = sum(not line.startswith("# ") for line in sample.filled)
        is_due = may_hurry and source.paused and records > 0 and is_decided(sample, data, options)
        is_all = len(head) == len(data) and (source.ended or is_due)
        if is_all or records >= _SAMPLE_LINES or len(head) > _LARGEST_SAMPLE_BYTES:
            return data, sample


def _head(data: bytes, size: int) -> bytes:
    return data[: data.find(b"\n", size) + 1 or len(data)]


def _check_same_header(first: Chunk, other: Chunk) -> None:
    if other.reader.header != first.reader.header:
        raise DataError(
            f"{other.name}:1: the header differs from that of {first.name}, so the two cannot "
            f"go to one output; use {flag('output_dir')}"
        )
