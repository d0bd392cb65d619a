"""Whether a FEATS `_` is a value depends on its whole file, so a stream must look ahead."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from tempfile import SpooledTemporaryFile

from slpy.data.unknown_tags import feats_by_kind
from slpy.io.chunk import Chunk

# Past this, waiting chunks go to a temporary file.
_HELD_BYTES = 2**22


def with_feats_settled(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """The same chunks. One with a `_` in doubt waits for FEATS to occur, or its file to end."""
    for _, of_file in groupby(chunks, attrgetter("name")):
        yield from _settled(of_file)


def _settled(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    filled: frozenset[bool] = frozenset()
    in_doubt: set[bool] = set()
    waiting: list[tuple[Chunk, int]] = []
    with SpooledTemporaryFile(_HELD_BYTES) as held:

        def release() -> Iterator[Chunk]:
            held.seek(0)
            for chunk, size in waiting:
                yield replace(chunk, data=held.read(size), kinds_with_feats=filled)
            held.seek(0)
            waiting.clear()

        for chunk in chunks:
            kinds, with_feats = feats_by_kind(chunk.corpus)
            filled |= with_feats
            in_doubt = (in_doubt | kinds) - filled
            waiting.append((replace(chunk, data=b""), held.write(chunk.data)))
            if not in_doubt:
                yield from release()
        yield from release()
