"""Spans by their characters in a sentence's text, to and from a label for each word."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slpy.base.arrays import Doubles, runs_of
from slpy.data.column import Column
from slpy.data.spans import SpanLabels
from slpy.data.surface import Surface


class Span(NamedTuple):
    """`text` is `sentence.text[start:end]`. Offsets count code points."""

    start: int
    end: int
    label: str
    text: str


class ScoredSpan(Span):
    """A span whose probability is an attribute, so that it unpacks like any other."""

    confidence: float


def spans_of(
    labels: Column, surface: Surface, confidences: Doubles | None = None
) -> list[list[Span]]:
    """For each sentence. `confidences` is [word]: that of the span in which it lies."""
    found: list[list[Span]] = [[] for _ in surface.texts]
    if not found:
        return found
    table, offsets = SpanLabels.of(labels.strings), surface.offsets
    firsts, lasts, types = table.spans(labels.ids, offsets)
    owners = runs_of(offsets, firsts)
    parts = owners, surface.starts[firsts], surface.ends[lasts], types
    for first, k, start, end, kind in zip(*(x.tolist() for x in (firsts, *parts)), strict=True):
        span = Span(start, end, table.type_names[kind], surface.texts[k][start:end])
        if confidences is not None:
            span = ScoredSpan(*span)
            span.confidence = float(confidences[first])
        found[k].append(span)
    return found


def words_in(start: int, end: int, starts: Sequence[int], ends: Sequence[int]) -> range:
    """The words that some characters touch."""
    return range(bisect_right(ends, start), bisect_left(starts, end))


def iob2_labels(
    spans: Iterable[Span], starts: Sequence[int], ends: Sequence[int]
) -> tuple[list[str], list[Span]]:
    """A label for each word, and the spans that start or end inside a word.

    Those take the whole word, unless the span before has it. No two spans may overlap.
    """
    labels, misfits = ["O"] * len(starts), []
    for span in sorted(spans):
        words = words_in(span.start, span.end, starts, ends)
        if not words or starts[words[0]] < span.start or ends[words[-1]] > span.end:
            misfits.append(span)
        for place, word in enumerate([k for k in words if labels[k] == "O"]):
            labels[word] = f"{'I' if place else 'B'}-{span.label}"
    return labels, misfits
