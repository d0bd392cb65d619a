"""fastText's lines, in which a token that starts with `__label__` is a label wherever it stands."""

import re

import numpy as np

from slpy.data.column import Column
from slpy.io.formats.base import Sample, mostly
from slpy.io.slices import Slices
from slpy.io.vector_cells import first_cells

PREFIX = "__label__"
# fastText ends a token at any of C's white space.
_LABEL = re.compile(rf"{PREFIX}(?<!\S{PREFIX})(\S*)\s*", re.ASCII)


def is_fasttext(sample: Sample) -> bool:
    if not any(map(_LABEL.search, sample.filled)):
        return False
    has_tabs = mostly(lambda line: "\t" in line, sample.filled)
    return not has_tabs or mostly(_LABEL.search, sample.filled)


def labels_and_texts(lines: Slices) -> tuple[Column, Column]:
    """Several labels come joined, each after the first with its prefix."""
    prefix = PREFIX.encode()
    if lines.starts_with(prefix).all() and lines.data.count(prefix) == len(lines):
        labels, texts = first_cells(lines)
        starts = np.minimum(labels.starts + len(prefix), labels.ends)
        return Slices(lines.data, starts, labels.ends).column(), texts.column()
    whole = lines.column()
    return whole.map(_labels), whole.map(lambda line: _LABEL.sub("", line).strip(" \t"))


def _labels(line: str) -> str:
    return f" {PREFIX}".join(dict.fromkeys(_LABEL.findall(line)))
