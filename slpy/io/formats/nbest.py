"""IllinoisSL's n-best lists: `K id`, then K pairs of lines, `score name` and a vector."""

import re
from collections.abc import Iterator

import numpy as np

from slpy.base.arrays import Offsets, offsets_of
from slpy.base.printable import quote
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices
from slpy.io.vector_cells import finite_numbers, first_cells, indexed_vectors

_HEADER = re.compile(r"\s*([1-9][0-9]{0,8})(\s+(?![0-9]+:|qid:)\S.*)?")
_VECTOR = re.compile(r"\s*-?[0-9]+:")


class Nbest(Format):
    name = "nbest"
    unit = Unit.LIST
    chunk_blocks = 8

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        lines = sample.filled
        if not _HEADER.fullmatch(lines[0]) or (len(lines) < 3 and options.unit is not Unit.LIST):
            return False
        return len(lines) < 3 or (not _VECTOR.match(lines[1]) and bool(_VECTOR.match(lines[2])))

    def cut(self, data: bytes, paused: bool) -> int:
        lines = Slices.lines(data).strip()
        end = 0
        for _, size, candidates in _lists(lines):
            if not size:
                return len(data)
            if len(candidates) == size and candidates[-1][1] < len(lines):
                end = data.index(b"\n", lines.ends[candidates[-1][1]]) + 1
        return end

    def parse(self, chunk: Chunk) -> Corpus:
        sizes, pairs = [], []
        for header, size, candidates in _lists(chunk.lines):
            if not size:
                raise chunk.error(
                    header,
                    f"found {quote(chunk.lines.text(header))}, expected the number of "
                    "candidates and the list's id; is the count of the list before it right?",
                )
            if len(candidates) < size:
                raise chunk.error(header, f"found {len(candidates)} candidates, expected {size}")
            sizes.append(size)
            pairs += candidates
        rows, vector_rows = np.array(pairs, np.int64).reshape(-1, 2).T
        scores = first_cells(chunk.lines.take(rows))[0]
        if self.options.checks_labels:
            finite_numbers(chunk, scores, rows)
        vectors = indexed_vectors(chunk, _vector_lines(chunk.lines, vector_rows), vector_rows)
        return chunk.make_corpus(rows, offsets_of(sizes), {"label": scores.column()}, vectors)

    def default_output(self) -> str:
        return "labels"


def _lists(lines: Slices) -> Iterator[tuple[int, int, list[tuple[int, int]]]]:
    """Each list's first line, its stated size (0 if faulty) and its candidates' two lines.

    A candidate with no features has a blank line for its vector.
    """
    filled = np.flatnonzero(lines.lengths).tolist()[::-1]

    def start_of(row: int) -> str:
        start = lines.starts[row]
        return lines.data[start : min(start + 80, lines.ends[row])].decode(errors="replace")

    while filled:
        header = filled.pop()
        match = _HEADER.fullmatch(start_of(header))
        size = int(match[1]) if match else 0
        candidates: list[tuple[int, int]] = []
        while filled and len(candidates) < size:
            row = filled.pop()
            has_vector = filled and (filled[-1] == row + 1 or _VECTOR.match(start_of(filled[-1])))
            candidates.append((row, filled.pop() if has_vector else row + 1))
        yield header, size, candidates


def _vector_lines(lines: Slices, rows: Offsets) -> Slices:
    """The last candidate's blank line may be missing."""
    return lines.take(np.minimum(rows, len(lines) - 1)).only(rows < len(lines))
