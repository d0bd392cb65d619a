"""Text that is not tokenised: running text, or a sentence a line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from slpy.base import limits
from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.origin import Origin
from slpy.data.passages import opened_after, passage_corpus, passage_ends, passages
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions


class Raw(Format):
    """Its chunks hold whole passages, and so may end inside a very long line."""

    name = "raw"
    unit = Unit.TEXT
    by_line = False

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self._source = sample.name
        if options.labelled:
            raise DataError(
                f"{sample.name}:1: this is read as raw text, which has no annotation to learn from"
                " or to score; give a treebank in CoNLL-U"
            )

    def cut(self, data: bytes, paused: bool) -> int:
        """More white space may follow the last passage, but an answer does not wait for it."""
        text = data.decode(errors="surrogateescape")
        ends = (end for end in passage_ends(text, self.by_line) if paused or end < len(text))
        end = max(ends, default=0)
        if not end and len(data) > limits.LINE_BYTES:
            raise DataError(
                f"{self._source}: a run of white space is longer than the limit of"
                f" {limits.LINE_BYTES // 2**20} MB"
            )
        return len(text[:end].encode(errors="surrogateescape"))

    def parse(self, chunk: Chunk) -> Corpus:
        surface = passages(chunk.data.decode(), self.by_line, chunk.opens)
        pairs = zip(surface.texts, surface.after, strict=True)
        breaks = np.array([text.count("\n") + space.count("\n") for text, space in pairs], np.int64)
        lines = offsets_of(breaks)[:-1] + chunk.first_line + "".join(surface.before).count("\n")
        return passage_corpus(surface, Origin(self.name, "conllu", lines, [(chunk.name, 0)]))

    def default_output(self) -> str:
        return "conllu"


class RawLines(Raw):
    name = "raw-lines"
    by_line = True


def as_raw(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Files of sentences as their raw text, cut anew so that no chunk ends inside a passage."""
    for reader, of_file in groupby(chunks, lambda chunk: chunk.reader):
        if reader.unit is Unit.TEXT:
            yield from of_file
        else:
            yield from _raw_chunks(of_file)


def _raw_chunks(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    rest = None
    for chunk in chunks:
        if not chunk.verbatim.n_rows:
            continue
        if rest is None:
            rest = Chunk(b"", chunk.name, 1, Raw(Sample(chunk.name, []), chunk.reader.options))
        surface, data = chunk.verbatim.surface, rest.data
        if data and surface.opens[0] and not opened_after(data.decode()):
            data = data.decode().rstrip().encode() + b"\n\n"
        data += surface.raw_text().encode()
        if end := rest.reader.cut(data, False):
            yield replace(rest, data=data[:end])
            rest = replace(rest, opens=opened_after(data[:end].decode()))
        rest = replace(rest, data=data[end:])
    if rest is not None:
        yield rest
