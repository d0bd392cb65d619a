"""What tells a reader which sentence or row an output is about, where it holds only answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from slpy.data.corpus import Corpus
from slpy.data.kinds import Naming, Unit
from slpy.io.excerpts import as_spelled, excerpts
from slpy.io.formats.base import EditableFormat
from slpy.io.json_records import Record, parsed

_SENT_ID = re.compile(r"# ?sent_id *= *(.*\S)")


def identifiers(corpus: Corpus) -> list[Record]:
    """For each group: its JSON object, its table's row, or its words and any `sent_id`.

    Vectors and plain documents have nothing but their order, and get empty records.
    """
    if corpus.format == "jsonl":
        return [parsed(lines[0]) for lines in _lines(corpus)]
    spelled = corpus if corpus.spelling else as_spelled(corpus)
    if corpus.naming is Naming.HEADER:
        rows = zip(*(column.cells() for column in spelled.columns.values()), strict=True)
        return [dict(zip(spelled.columns, row, strict=True)) for row in rows]
    if corpus.unit is not Unit.SENTENCE or spelled.words is None:
        return [{} for _ in range(corpus.n_groups)]
    words, bounds = spelled.words.cells(), pairwise(corpus.offsets.tolist())
    records: list[Record] = [{"form": words[start:end]} for start, end in bounds]
    if corpus.format == "conllu":
        for record, lines in zip(records, _lines(corpus), strict=False):
            record.update(("sent_id", m[1]) for m in map(_SENT_ID.match, lines) if m)
    return records


def _lines(corpus: Corpus) -> Iterator[list[str]]:
    for chunk, groups in excerpts(corpus):
        assert isinstance(chunk.reader, EditableFormat)
        starts, ends = chunk.reader.group_lines(chunk)
        for group in range(len(starts)) if groups is None else groups:
            yield [chunk.lines.text(line) for line in range(starts[group], ends[group])]
