"""The way back from a corpus, or a part of one, to the text that it was read from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from slpy.base.arrays import Offsets, offsets_of, run_members, runs_of
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat
from slpy.io.slices import weave
from slpy.io.spacing import Tokens


def excerpts(corpus: Corpus) -> Iterator[tuple[Chunk, Offsets | None]]:
    """The chunks that hold the corpus's groups, in order, and which groups if not all."""
    chunks, groups = corpus.origin.chunks, corpus.origin.groups
    if groups is None:
        yield from ((chunk, None) for chunk, _ in chunks)
        return
    firsts = offsets_of([size for _, size in chunks])
    owners = runs_of(firsts, groups)
    start = 0
    for k, run in groupby(owners.tolist()):
        yield chunks[k][0], groups[start : (start := start + len(list(run)))] - firsts[k]


def cut_out(chunk: Chunk, groups: Offsets) -> Chunk:
    """A chunk of some groups' own lines, with a blank line after each sentence."""
    assert isinstance(chunk.reader, EditableFormat)
    starts, ends = chunk.reader.group_lines(chunk)
    lines, offsets = run_members(np.column_stack([starts, ends]).ravel(), 2 * groups)
    texts = weave(chunk.raw_lines.take(lines), b"\n").merge(offsets)
    data = weave(texts, b"" if chunk.reader.unit is Unit.EXAMPLE else b"\n").data
    return replace(chunk, data=data, first_line=chunk.first_line + int(starts[groups[0]]))


def as_spelled(corpus: Corpus) -> Corpus:
    """The corpus without its answers, and with its text as the files spell it, in NFC or not."""
    if corpus.spelling and corpus.n_rows and not corpus.origin.chunks:
        forms = Tokens(corpus.surface).word_forms(corpus.columns["form"])
        return corpus.with_columns({"form": forms})
    if corpus.vectors or not corpus.origin.chunks or not corpus.n_rows:
        return corpus
    parts = [c.verbatim if k is None else c.verbatim.take(k) for c, k in excerpts(corpus)]
    spelled = replace(Corpus.join(parts), origin=corpus.origin, roles=corpus.roles)
    return spelled.cleared() if corpus.origin.is_cleared else spelled
