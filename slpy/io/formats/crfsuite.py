"""CRFsuite's `label TAB attribute[:value] ...`, with a blank line between sequences."""

import re
from dataclasses import replace

import numpy as np

from slpy.base.arrays import Offsets, offsets_of
from slpy.data.column import BLANK, Vectors
from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample, mostly
from slpy.io.lines import cut_at_blank_line, group_offsets
from slpy.io.options import ReadOptions
from slpy.io.slices import Slices
from slpy.io.vector_cells import example_weights, finite_numbers

_ATTRIBUTE = re.compile(r"[^=]+=.*|.+:([-+.,0-9eE]+|nan|-?inf)|[a-z][^:\s]*:.+|__[BE]OS__")
_WEIGHT = "@weight:"
_ESCAPE = re.compile(r"\\([:\\])")


class Crfsuite(Format):
    name = "crfsuite"
    chunk_blocks = 8

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        if sample.filled[0].startswith(_WEIGHT):
            return True
        lines = [line for line in sample.filled if not line.startswith(_WEIGHT)]
        if options.preferred == "columns" or not mostly(lambda line: "\t" in line, lines):
            return False
        items = [line.split("\t")[1:] for line in lines[:100]]
        attributes = [attribute for item in items for attribute in item]
        if options.preferred == cls.name:
            return True
        # A column file may have such cells too, but has as many in each line, and a label last.
        is_ragged = len({len(item) for item in items}) > 1
        lasts = [item[-1] for item in items if item]
        return mostly(_ATTRIBUTE.fullmatch, attributes) and (
            is_ragged or (len(items[0]) > 1 and mostly(_ATTRIBUTE.fullmatch, lasts))
        )

    def cut(self, data: bytes, paused: bool) -> int:
        return cut_at_blank_line(data)

    def parse(self, chunk: Chunk) -> Corpus:
        lines, filled = chunk.filled_lines()
        declares = lines.starts_with(_WEIGHT.encode())
        rows, blocks = filled[~declares], filled - np.arange(len(filled))
        offsets = group_offsets(blocks[~declares])
        labels, attributes = chunk.raw_lines.take(rows).partition("\t")
        labels = labels.strip()
        if self.options.checks_labels:
            chunk.refuse(labels.lengths == 0, rows, "the line has no label before its first tab")
        spaced = (attributes.lengths == 0) & (labels.count(" ") > 0)
        chunk.refuse(spaced, rows, "the line has no tab; expected label TAB attribute TAB ...")
        columns = {"label": labels.column().map(lambda label: _unescaped(label) or BLANK)}
        corpus = chunk.make_corpus(rows, offsets, columns, _vectors(chunk, attributes, rows))
        if not declares.any():
            return corpus
        sequences, places = blocks[~declares][offsets[:-1]], filled[declares]
        chunk.refuse(~np.isin(blocks[declares], sequences), places, "this weight has no sequence")
        weights = np.ones(len(sequences))
        given = example_weights(chunk, lines.take(declares).partition(":")[1].strip(), places)
        weights[np.searchsorted(sequences, blocks[declares])] = given
        return replace(corpus, weights=weights)

    def default_output(self) -> str:
        return "columns"


def _vectors(chunk: Chunk, lines: Slices, rows: Offsets) -> Vectors:
    cells, offsets = lines.split(at_spaces=False)
    has_escapes = b"\\" in chunk.data
    if has_escapes:
        # The same places in a text whose escaped colons are hidden.
        hidden = chunk.data.replace(b"\\\\", b"__").replace(b"\\:", b"__")
        cells = Slices(hidden, cells.starts, cells.ends)
    names, texts = cells.partition(":", last=True)
    # Unescaped colons are common in words, as in `w=:` and `w=http://`.
    has_value = ~np.isnan(texts.numbers())
    odd = np.flatnonzero(~has_value & (texts.lengths > 0))
    has_value[odd] = texts.take(odd).column().matches(_is_faulty_number)
    values = np.ones(len(cells), np.float32)
    value_offsets = offsets_of(has_value.astype(np.int64))[offsets]
    values[has_value] = finite_numbers(chunk, texts.take(has_value), rows, value_offsets)
    features = Slices(
        chunk.data, cells.starts, np.where(has_value, names.ends, cells.ends)
    ).column()
    if has_escapes:
        features = features.map(_unescaped)
    return Vectors(offsets, features, values)


def _unescaped(name: str) -> str:
    return _ESCAPE.sub(r"\1", name) if "\\" in name else name


def _is_faulty_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(nan|inf|infinity|[0-9]+,[0-9]+)", text, re.IGNORECASE))
