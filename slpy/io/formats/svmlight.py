"""`label index:value ...` of LIBSVM and SVMlight; with `qid:N`, of SVM^hmm and SVM^rank."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Doubles, Offsets, first_true, runs_of
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, either
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.labels import label_key
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample, mostly
from slpy.io.lines import group_offsets
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices
from slpy.io.vector_cells import (
    digit_strings,
    example_weights,
    finite_numbers,
    first_cells,
    indexed_vectors,
)

_VECTOR = re.compile(r"\s*+(?:\S++\s++)??(?:(?:qid|cost|-?\d++):[^\s#]++\s*+)++(?:#.*)?")
_PAIR = re.compile(r"(qid|[0-9]+):.*")
_SEVERAL_LABELS = re.compile(r"[-+]?[0-9]+(,[-+]?[0-9]+)+")
_QID = re.compile(rb"\s*+(?:[^\s#]\S*+\s++)??(?:cost:\S++\s++)?qid:0*([0-9]+)")
# Python converts no more.
_QID_DIGITS = 4_300
_COST = re.compile(rb"cost:(?<!\S.....)(\S*)")


class Svmlight(Format):
    name = "svmlight"
    chunk_blocks = 8

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        has_qid = any(_QID.match(line.encode()) for line in sample.uncommented[:1])
        self.unit = options.unit or (Unit.SENTENCE if has_qid else Unit.EXAMPLE)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        # A label alone is an example with no features, and shows nothing.
        lines = [line for line in sample.uncommented if ":" in line or len(line.split()) > 1]
        is_expected = options.preferred == cls.name
        if is_expected and not lines:
            return mostly(lambda line: line.lstrip("+-")[:1].isdigit(), sample.uncommented)
        # Where text is no alternative, a line that only starts as a vector is a faulty one.
        test = _VECTOR.match if is_expected or options.labelled else _VECTOR.fullmatch
        return mostly(test, lines[:100]) and 4 * len(lines) >= len(sample.uncommented)

    def cut(self, data: bytes, paused: bool) -> int:
        """Only the next qid ends a group, or a blank line and then a pause."""
        if self.unit is Unit.EXAMPLE or (paused and data.endswith(b"\n\n")):
            return len(data)
        end, last, members = len(data), None, 0
        while end:
            start = data.rfind(b"\n", 0, end - 1) + 1
            if qid := _QID.match(data, start, end):
                if last not in (None, qid[1]):
                    break
                last, members = qid[1], members + 1
            is_stray = not qid and data[start:end].partition(b"#")[0].strip()
            if is_stray or members > limits.SENTENCE_TOKENS:
                return len(data)  # which `parse` refuses
            end = start
        return end

    def parse(self, chunk: Chunk) -> Corpus:
        lines = chunk.lines
        if b"#" in chunk.data:
            lines = _without_comments(lines)
        rows = np.flatnonzero(lines.lengths)
        lines, costs = _without_costs(chunk, lines.take(rows), rows)
        labels, rest = self._labels(chunk, lines, rows)
        has_qid = rest.starts_with(b"qid:")
        qids, after = first_cells(rest)
        rest = Slices(rest.data, np.where(has_qid, after.starts, rest.starts), rest.ends)
        vectors = indexed_vectors(chunk, rest, rows)
        offsets = None
        if self.unit is not Unit.EXAMPLE:
            chunk.refuse(
                ~has_qid,
                rows,
                f"the vector has no qid:N, which groups lines into {self.unit.value[0]}s; "
                f"for single examples use {either('slpy multiclass', 'slpy.Classifier')}",
            )
            offsets = self._groups(chunk, qids.partition(":")[1], rows)
        if costs is not None and offsets is not None:
            shared = costs[offsets[:-1]]
            differs = costs != np.repeat(shared, np.diff(offsets))
            chunk.refuse(differs, rows, "the lines of one qid must all have the same cost:")
            costs = shared
        return replace(chunk.make_corpus(rows, offsets, {"label": labels}, vectors), weights=costs)

    def order_check(self) -> Callable[[Chunk], Chunk]:
        return super().order_check() if self.unit is Unit.EXAMPLE else _SeenQids(self.unit).check

    def _labels(self, chunk: Chunk, lines: Slices, rows: Offsets) -> tuple[Column, Slices]:
        cells, rest = first_cells(lines)
        labels = cells.column()
        missing = labels.matches(lambda label: bool(_PAIR.fullmatch(label)))
        if not self.options.checks_labels:
            rest = Slices(rest.data, np.where(missing, lines.starts, rest.starts), rest.ends)
            return labels.map(lambda label: BLANK if _PAIR.fullmatch(label) else label), rest
        chunk.refuse(missing, rows, "the line has no label before its features")
        if self.unit is Unit.LIST:
            finite_numbers(chunk, cells, rows)
            return labels, rest
        several = labels.matches(lambda label: bool(_SEVERAL_LABELS.fullmatch(label)))
        cause = "the label has a comma, and an example must have one label"
        chunk.refuse(several, rows, f"{cause}; {FOR_SEVERAL_LABELS}")
        return _merge_spellings(labels), rest

    def _groups(self, chunk: Chunk, qids: Slices, rows: Offsets) -> Offsets:
        numbers, malformed = digit_strings(qids)
        if (row := first_true(malformed)) is not None:
            raise chunk.error(rows[row], f"the qid {quote(qids.text(row))} is not a whole number")
        return group_offsets(numbers.ids.astype(np.int64))

    def default_output(self) -> str:
        return "columns" if self.unit is Unit.SENTENCE else "labels"

    def finish(self, corpus: Corpus) -> Corpus:
        if self.unit is Unit.LIST:
            return corpus
        return replace(corpus, columns={"label": _merge_spellings(corpus.columns["label"])})


class _SeenQids:
    """Refuses a qid that comes back. Those that count up by one take no memory."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._run = range(0)
        self._others: set[int] = set()
        self._last: int | None = None

    def check(self, chunk: Chunk) -> Chunk:
        lines = chunk.lines
        firsts, rest = first_cells(lines)
        seconds = first_cells(rest)[0]
        # Most lines repeat the qid before them, in their second cell.
        is_new = np.diff(seconds.column().ids, prepend=-1) != 0
        is_new |= ~seconds.starts_with(b"qid:")
        is_new[1:] |= firsts.starts_with(b"#")[:-1]
        for row in np.flatnonzero(is_new).tolist():
            found = _QID.match(lines.data, lines.starts[row], lines.ends[row])
            if found and (qid := int(found[1][:_QID_DIGITS])) != self._last and not self._add(qid):
                group, member = self._unit.value
                raise chunk.error(
                    row,
                    f"this qid came earlier too; the {member}s of a {group} must be on adjacent"
                    " lines",
                )
        return chunk

    def _add(self, qid: int) -> bool:
        """Whether it is new."""
        if qid in self._run or qid in self._others:
            return False
        if not self._run or qid == self._run.stop:
            self._run = range(self._run.start if self._run else qid, qid + 1)
        else:
            self._others.add(qid)
        self._last = qid
        return True


def _without_costs(chunk: Chunk, lines: Slices, rows: Offsets) -> tuple[Slices, Doubles | None]:
    """SVMlight's `cost:X`, anywhere among the features, is the example's weight."""
    if b"c" not in lines.data or not len(lines):
        return lines, None
    spans = np.array([m.span() for m in _COST.finditer(lines.data)], np.int64).reshape(-1, 2)
    owners = runs_of(lines.starts, spans[:, 0])
    is_cell = (owners >= 0) & (spans[:, 0] < lines.ends[owners])
    if not is_cell.any():
        return lines, None
    owners, starts = owners[is_cell], spans[is_cell, 0]
    ends = np.minimum(spans[is_cell, 1], lines.ends[owners])
    costs = np.ones(len(lines))
    cells = Slices(lines.data, starts, ends).partition(":")[1]
    costs[owners] = example_weights(chunk, cells, rows[owners])
    data = bytearray(lines.data)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        data[start:end] = b" " * (end - start)
    return Slices(bytes(data), lines.starts, lines.ends).strip(), costs


def _without_comments(lines: Slices) -> Slices:
    """`#` may be part of a label, as in `C#`, but not start one."""
    labels, rest = first_cells(lines)
    ends = np.where(lines.starts_with(b"#"), labels.starts, rest.partition("#")[0].ends)
    return Slices(lines.data, lines.starts, ends).strip()


def _merge_spellings(labels: Column) -> Column:
    first: dict[str, str] = {}
    return labels.map(lambda label: first.setdefault(label_key(label), label))
