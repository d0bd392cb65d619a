"""`label TAB text`, or fastText's `__label__x text`."""

import re

import numpy as np

from slpy.base.messages import warn
from slpy.base.printable import quote
from slpy.base.wording import FOR_SEVERAL_LABELS, either, flag
from slpy.data.column import BLANK
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample, mostly
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices, weave
from slpy.io.source import suffix_of
from slpy.io.vector_cells import first_cells

_PREFIX = "__label__"
_HEADER_REMEDY = either("name the label's column with --target", "read it with format='table'")
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


class Documents(EditableFormat):
    name = "documents"
    unit = Unit.EXAMPLE

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.is_fasttext = _is_fasttext(sample)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if options.labelled and suffix_of(sample.name) == ".tsv":
            return True
        if options.unit is None:
            # Tabs between single words are a tokenised sentence.
            return _is_fasttext(sample) or mostly(_has_label_and_words, sample.filled)
        return _is_fasttext(sample) or not mostly(lambda line: "\t" not in line, sample.filled)

    def parse(self, chunk: Chunk) -> Corpus:
        lines, rows = chunk.filled_lines()
        if self.is_fasttext:
            has_label = lines.starts_with(_PREFIX.encode())
            labels, texts = first_cells(lines)
            starts = np.minimum(labels.starts + len(_PREFIX), labels.ends)
            labels = Slices(chunk.data, starts, labels.ends)
        else:
            raw = chunk.raw_lines.take(rows)
            has_label = raw.count("\t") > 0
            labels, texts = (part.strip() for part in raw.partition("\t"))
        if self.options.checks_labels:
            layout = f"label TAB text, or a table whose label column is named with {flag('target')}"
            if self.is_fasttext:
                layout = f"{_PREFIX}x text"
            missing = ~has_label | (labels.lengths == 0)
            chunk.refuse(missing, rows, f"the line has no label; expected {layout}")
            several = texts.starts_with(_PREFIX.encode())
            cause = "the line has several labels, and a document must have one"
            chunk.refuse(several, rows, f"{cause}; {FOR_SEVERAL_LABELS}")
        starts = np.where(has_label, texts.starts, lines.starts)
        texts = Slices(chunk.data, starts, np.where(has_label, texts.ends, lines.ends))
        label, text = labels.only(has_label).column(), texts.column()
        if not self.is_fasttext and b'"' in chunk.data:
            label, text = label.map(_unquote), text.map(_unquote)
        label = label.map(lambda label: label or BLANK)
        return chunk.make_corpus(rows, None, {"label": label, "text": text})

    def default_output(self) -> str:
        return "labels"

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        return weave(chunk.filled_lines()[0], b"\n").data

    def finish(self, corpus: Corpus) -> Corpus:
        labels = corpus.columns["label"]
        may_have_header = self.options.checks_labels and not self.is_fasttext and corpus.n_rows > 2
        if may_have_header and labels.ids[0] not in labels.ids[1:]:
            warn(
                f"{corpus.where(0)}: the label {quote(labels.cell(0))} occurs nowhere else; "
                f"if this line is a header, {_HEADER_REMEDY}"
            )
        return corpus


def _unquote(cell: str) -> str:
    """Spreadsheets quote some cells of a TSV file, or all of them."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _is_fasttext(sample: Sample) -> bool:
    return mostly(lambda line: line.lstrip().startswith(_PREFIX), sample.filled)


def _has_label_and_words(line: str) -> bool:
    return line.count("\t") == 1 and " " in line.partition("\t")[2]
