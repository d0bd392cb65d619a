"""`label TAB text`, or fastText's `__label__x text`."""

import re

import numpy as np

from slpy.base.arrays import Mask, Offsets
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, either, flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats import fasttext
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices, weave
from slpy.io.source import suffix_of

_HEADER_REMEDY = either("name the label's column with --target", "read it with format='table'")
_COLUMN_NAME = re.compile(
    r"(?i)(\w+[ _])?(label|class|category|topic|tag|target|sentiment|intent"
    r"|text|sentence|body|content|document|message|review|tweet|question)s?\d?"
)
# Among so many documents, a class seldom has only one.
_MANY_DOCUMENTS = 20
_TITLE_ROWS = 4
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
# Programs write TSV with no quoting too, so a cell goes on only over lines that have no tab.
_OPEN_CELL = re.compile(rb'\t"(?:[^"\n]++|"")*+\n(?:[^"\t]++|"")*+')
_LONG_CELL = re.compile(_OPEN_CELL.pattern + rb'"[ \t]*$', re.MULTILINE)


class Documents(EditableFormat):
    name = "documents"
    unit = Unit.EXAMPLE

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.is_fasttext = fasttext.is_fasttext(sample)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if fasttext.is_fasttext(sample) or (options.labelled and suffix_of(sample.name) == ".tsv"):
            return True
        data = "\n".join([*sample.lines, ""]).encode()
        lines = Sample.of(sample.name, _LONG_CELL.sub(b"\tsome words", data)).filled
        if options.unit is None:
            # Tabs between single words are a tokenised sentence.
            return mostly(_has_label_and_words, lines)
        return not mostly(lambda line: "\t" not in line, lines)

    def cut(self, data: bytes, paused: bool) -> int:
        tab = data.rfind(b"\t")
        if tab < 0 or self.is_fasttext or not _OPEN_CELL.fullmatch(data, tab):
            return len(data)
        return data.rfind(b"\n", 0, tab) + 1

    def continued_lines(self, chunk: Chunk) -> Mask:
        """Which of the chunk's lines go on with a quoted cell."""
        starts = chunk.raw_lines.starts
        found = np.zeros(len(starts), np.bool_)
        if not self.is_fasttext and b'\t"' in chunk.data:
            for cell in _LONG_CELL.finditer(chunk.data):
                found[slice(*np.searchsorted(starts, cell.span()))] = True
        return found

    def _records(self, chunk: Chunk) -> tuple[Slices, Offsets]:
        """Each document as the file has it, and the index of its first line."""
        firsts = np.flatnonzero(~self.continued_lines(chunk))
        is_filled = chunk.lines.lengths[firsts] > 0
        records = chunk.raw_lines.merge(np.append(firsts, len(chunk.lines)))
        return records.take(is_filled), firsts[is_filled]

    def parse(self, chunk: Chunk) -> Corpus:
        records, rows = self._records(chunk)
        if self.is_fasttext:
            labels, texts = fasttext.labels_and_texts(records.strip())
            layout = f"{fasttext.PREFIX}x text"
        else:
            labels, texts = _labels_and_texts(records)
            layout = f"label TAB text, or a table whose label column is named with {flag('target')}"
        if self.options.checks_labels:
            missing = labels.matches(lambda label: not label)
            chunk.refuse(missing, rows, f"the line has no label; expected {layout}")
            several = labels.matches(lambda label: fasttext.PREFIX in label[1:])
            cause = "the line has several labels, and a document must have one"
            chunk.refuse(several, rows, f"{cause}; {FOR_SEVERAL_LABELS}")
        labels = labels.map(lambda label: label or BLANK)
        return chunk.make_corpus(rows, None, {"label": labels, "text": texts})

    def default_output(self) -> str:
        return "labels"

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        return weave(self._records(chunk)[0].strip(), b"\n").data

    def finish(self, corpus: Corpus) -> Corpus:
        if self.options.checks_labels and not self.is_fasttext and corpus.n_rows > 2:
            labels = corpus.columns["label"]
            names = [name for name, _ in corpus.origin.files]
            firsts = [row for _, row in corpus.origin.files]
            starts = [row for k, row in enumerate(firsts) if not k or names[k] != names[k - 1]]
            counts = np.bincount(np.delete(labels.ids, starts), minlength=len(labels.strings))
            for row in starts:
                if not counts[labels.ids[row]]:
                    self._refuse_late_header(corpus, row)
                    self._doubt_first_line(corpus, row, counts)
        return corpus

    def _refuse_late_header(self, corpus: Corpus, first: int) -> None:
        for row in range(first + 1, min(first + _TITLE_ROWS + 1, corpus.n_rows)):
            cells = "\t".join(corpus.columns[name].cell(row) for name in ("label", "text"))
            if all(map(_COLUMN_NAME.fullmatch, cells.split("\t"))) and not self.options.format:
                raise DataError(
                    f"{corpus.where(row)}: if this line is a header, remove those above it, and if"
                    f" not, give {self.options.flag('format', self.name)}"
                )

    def _doubt_first_line(self, corpus: Corpus, row: int, counts: Offsets) -> None:
        label, text = (corpus.columns[name].cell(row) for name in ("label", "text"))
        message = (
            f"{corpus.where(row)}: the label {quote(label)} occurs nowhere else;"
            f" if this line is a header, {_HEADER_REMEDY}"
        )
        cells = [label, *text.split("\t")]
        are_short = all(len(cell) < 30 and len(cell.split()) < 3 for cell in cells)
        stands_out = corpus.n_rows >= _MANY_DOCUMENTS and 1 not in counts
        is_header = are_short and (stands_out or any(map(_COLUMN_NAME.fullmatch, cells)))
        if is_header and self.options.format is None:
            raise DataError(f"{message}, and if not, give {self.options.flag('format', self.name)}")
        warn(message)


def _labels_and_texts(records: Slices) -> tuple[Column, Column]:
    """A line with no tab is all text."""
    has_label = records.count("\t") > 0
    before, after = (part.strip() for part in records.partition("\t"))
    starts = np.where(has_label, after.starts, before.starts)
    texts = Slices(records.data, starts, np.where(has_label, after.ends, before.ends)).column()
    labels = before.only(has_label).column()
    return (labels.map(_unquote), texts.map(_unquote)) if b'"' in records.data else (labels, texts)


def _unquote(cell: str) -> str:
    """Spreadsheets quote some cells of a TSV file, or all of them."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _has_label_and_words(line: str) -> bool:
    return line.count("\t") == 1 and " " in line.partition("\t")[2]
