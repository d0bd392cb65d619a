"""Confidences on their way out. They reach a format's writer as further, last, answers."""

from itertools import pairwise
from typing import Any

import numpy as np

from slpy._ext.text.scan import contains
from slpy.base.errors import UsageError
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.confidence import CONFIDENCE, SPAN, as_column
from slpy.data.corpus import Answers, Corpus
from slpy.data.entities import Span
from slpy.data.kinds import LABEL, Unit
from slpy.data.misc import key_of

_PREFIX = f"{CONFIDENCE}:"
_WITH_ROOM = ("conllu", "columns", "table", "labels", "jsonl", "spans")


def with_confidences(corpus: Corpus, output_format: str) -> Answers:
    """The corpus's answers, and then their confidences."""
    answers, confidences = corpus.answers, corpus.confidences
    if confidences and output_format not in _WITH_ROOM:
        raise UsageError(
            f"the {output_format} format has no room for {flag('confidence', True)}; give"
            f" {flag('output_format', 'conllu')}, columns or jsonl"
        )
    if output_format == "conllu":
        return {**answers, **_attributes(corpus)}
    names = [*answers, SPAN] if output_format in ("jsonl", "spans") else answers
    added = {_PREFIX + name: as_column(confidences[name]) for name in names if name in confidences}
    return {**answers, **added}


def split(answers: Answers) -> tuple[dict[str, Column], dict[str, Column]]:
    """What `with_confidences` joined: the answers, and the confidences under the same names."""
    return (
        {name: c for name, c in answers.items() if not name.startswith(_PREFIX)},
        {name[len(_PREFIX) :]: c for name, c in answers.items() if name.startswith(_PREFIX)},
    )


def put_in_records(corpus: Corpus, records: list[dict[str, Any]], confidences: Answers) -> None:
    """Give each group's JSON object the key. With several answers, it holds an object."""
    values: dict[str, list[Any]] = {}
    for name in (name for name in confidences if name != SPAN):
        values[name] = numbers = list(map(float, confidences[name].cells()))
        if corpus.unit is Unit.SENTENCE:
            values[name] = [numbers[start:end] for start, end in pairwise(corpus.offsets.tolist())]
    for record, row in zip(records, zip(*values.values(), strict=True), strict=False):
        record[CONFIDENCE] = dict(zip(values, row, strict=True)) if len(row) > 1 else row[0]


def put_in_spans(
    corpus: Corpus, group: int, spans: list[Span], items: list[Any], confidences: Answers
) -> None:
    """Give the key to the JSON object of each span of one sentence. A triple has no room."""
    if column := confidences.get(SPAN):
        first, end = corpus.offsets[group : group + 2]
        starts = corpus.surface.starts[first:end]
        for span, item in zip(spans, items, strict=True):
            if isinstance(item, dict):
                item[CONFIDENCE] = float(column.cell(first + np.searchsorted(starts, span.start)))


def _attributes(corpus: Corpus) -> dict[str, Column]:
    """For MISC. An answer with no confidence removes that of the answer which it replaces."""
    found = {}
    for name in corpus.answers:
        column = key_of(name) or ("xpos" if name.isdigit() or name == LABEL else name)
        key = f"Conf{column[0].upper()}{column[1:]}"
        if name in corpus.confidences:
            found[f"misc:{key}"] = as_column(corpus.confidences[name])
        elif corpus.format == "conllu" and any(
            contains(chunk.data, f"{key}=".encode()) for chunk, _ in corpus.origin.chunks
        ):
            found[f"misc:{key}"] = Column.repeat(BLANK, corpus.n_rows)
    return found
