"""A line with no example gets an empty answer, so that `paste` lines input and output up."""

import numpy as np

from slpy.base.arrays import Offsets
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.documents import Documents

# Those with an example a line.
_FORMATS = ("text", "documents", "svmlight")


def lined_up(answers: bytes, empty: bytes, corpus: Corpus, groups: range | None = None) -> bytes:
    """`answers` has a line for each of the corpus's examples, or for each of `groups`."""
    origin = corpus.origin
    if corpus.unit is not Unit.EXAMPLE or origin.format not in _FORMATS or origin.rows is not None:
        return answers
    places, before = [], 0
    for chunk, size in origin.chunks:
        if len(chunk.lines) > size:
            places += (before + _examples_before_blanks(chunk)).tolist()
        before += size
    if groups is not None:  # a blank line goes with the example before it
        start, stop = groups.start, groups.stop
        places = [place - start for place in places if start <= max(place - 1, 0) < stop]
    if not places:
        return answers
    lines = np.array(answers.split(b"\n"), object)
    return b"\n".join(np.insert(lines, places, empty))


def _examples_before_blanks(chunk: Chunk) -> Offsets:
    rows, is_blank = chunk.rows(), np.ones(len(chunk.lines), np.bool_)
    is_blank[rows] = False
    if isinstance(chunk.reader, Documents):
        is_blank &= ~chunk.reader.continued_lines(chunk)
    return np.searchsorted(rows, np.flatnonzero(is_blank))
