"""`label index:value ...` of LIBSVM and SVMlight; with `qid:N`, of SVM^hmm and SVM^rank."""

import re
from dataclasses import replace

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Offsets
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, either
from slpy.data.checks import first_true
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.labels import label_key
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample, mostly
from slpy.io.lines import group_offsets
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices
from slpy.io.vector_cells import digit_strings, finite_numbers, first_cells, indexed_vectors

_VECTOR = re.compile(r"\s*+(?:\S++\s++)??(?:(?:qid|-?\d++):[^\s#]++\s*+)++(?:#.*)?")
_PAIR = re.compile(r"(qid|[0-9]+):.*")
_SEVERAL_LABELS = re.compile(r"[-+]?[0-9]+(,[-+]?[0-9]+)+")
_QID = re.compile(rb"\s*+(?:[^\s#]\S*+\s++)??qid:0*([0-9]+)")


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
        labels, rest = self._labels(chunk, lines.take(rows), rows)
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
        return chunk.make_corpus(rows, offsets, {"label": labels}, vectors)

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
        ids = numbers.ids.astype(np.int64)
        offsets = group_offsets(ids)
        if self.unit is Unit.LIST:
            # Ids are given in order of first use, so one that falls has been seen before.
            chunk.refuse(
                np.diff(ids, prepend=0) < 0,
                rows,
                "this qid came earlier too; the candidates of a list must be on adjacent lines",
            )
        return offsets

    def default_output(self) -> str:
        return "columns" if self.unit is Unit.SENTENCE else "labels"

    def finish(self, corpus: Corpus) -> Corpus:
        if self.unit is Unit.LIST:
            return corpus
        return replace(corpus, columns={"label": _merge_spellings(corpus.columns["label"])})


def _without_comments(lines: Slices) -> Slices:
    """`#` may be part of a label, as in `C#`, but not start one."""
    labels, rest = first_cells(lines)
    ends = np.where(lines.starts_with(b"#"), labels.starts, rest.partition("#")[0].ends)
    return Slices(lines.data, lines.starts, ends).strip()


def _merge_spellings(labels: Column) -> Column:
    first: dict[str, str] = {}
    return labels.map(lambda label: first.setdefault(label_key(label), label))
