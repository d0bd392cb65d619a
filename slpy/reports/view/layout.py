"""Where a diagram's parts go, in pixels, from left to right.

An arc rises from its head, runs level and drops to its dependent. Its label lies between the
dependent and the next word, where no other arc can cross it, and stays in sight with its word
however long the arc is.
"""

from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from slpy.reports.view.diagram import Arc, Diagram, Layer, LayerKind
from slpy.reports.view.lettering import width

FONT_SIZES = {LayerKind.WORD: 15, LayerKind.LEMMA: 12, LayerKind.TOKEN: 12, LayerKind.FEATURE: 10}
SMALL_FONT = 11
# Between two labels, and between the ends of two arcs at one word.
SPACE, PORT = 6, 7
# A sentence without arcs is broken into lines of about this width.
LINE_WIDTH = 1_000
_PADDING = 12


class Route(NamedTuple):
    """An arc's course. A level counts from 1, just above the words."""

    arc: Arc
    level: int
    word_x: float
    head_x: float
    label_x: float


class Geometry:
    """Gives each word a column that is wide enough for all that is above and below it."""

    def __init__(self, diagram: Diagram, layers: list[Layer]) -> None:
        arcs, n_words = diagram.arcs, len(diagram.words)
        levels = _levels(arcs, n_words)
        ports = _ports(arcs, levels)
        # [word]: how far from its middle the ends of its arcs reach.
        reach = [0.0] * n_words
        for (_, word), shift in ports.items():
            reach[word] = max(reach[word], abs(shift))
        self.widths = _column_widths(layers, arcs, reach)
        # [word]: from its middle to the next word's.
        steps = [(a + b) / 2 for a, b in zip(self.widths, self.widths[1:], strict=False)]
        for arc in arcs:
            if arc.head is not None:
                gap = arc.word - (arc.head < arc.word)
                needed = label_width(arc) + reach[gap] + reach[gap + 1] + _PADDING + SPACE
                steps[gap] = max(steps[gap], needed)
        self.middles = list(accumulate(steps, initial=self.widths[0] / 2))
        self.routes = []
        for k, (arc, level) in enumerate(zip(arcs, levels, strict=True)):
            middle = self.middles[arc.word]
            word_x = head_x = label_x = middle + ports[k, arc.word]
            if arc.head is not None:
                head_x = self.middles[arc.head] + ports[k, arc.head]
                side = 1 if arc.head > arc.word else -1
                near = middle + side * reach[arc.word]
                far = self.middles[arc.word + side] - side * reach[arc.word + side]
                label_x = (near + far) / 2
            self.routes.append(Route(arc, level, word_x, head_x, label_x))
        self.lines = [range(n_words)] if arcs else self._lines(layers)

    def left(self, word: int) -> float:
        return self.middles[word] - self.widths[word] / 2

    def right(self, word: int) -> float:
        return self.middles[word] + self.widths[word] / 2

    def _lines(self, layers: list[Layer]) -> list[range]:
        """Lines that break no bar."""
        joined = {k for layer in layers for i in layer.items for k in range(i.first, i.last)}
        lines, start, last_break = [], 0, 0
        for word in range(len(self.widths)):
            if word - 1 not in joined:
                last_break = word
            if self.right(word) - self.left(start) > LINE_WIDTH and last_break > start:
                lines.append(range(start, last_break))
                start = last_break
        return [*lines, range(start, len(self.widths))]


def font_size(kind: LayerKind) -> int:
    return FONT_SIZES.get(kind, SMALL_FONT)


def label_width(arc: Arc) -> float:
    return sum(width(label.text, SMALL_FONT) + SPACE for label in arc.labels if label.text)


def _levels(arcs: list[Arc], n_words: int) -> list[int]:
    """Each arc goes just above the shorter ones that it overlaps, and a root above them all."""

    def length(k: int) -> int:
        head = arcs[k].head
        return n_words if head is None else abs(head - arcs[k].word)

    # [gap]: the highest level in use before each word, and after the last.
    tops = np.zeros(n_words + 1, np.int64)
    levels = [0] * len(arcs)
    for k in sorted(range(len(arcs)), key=length):
        word, head = arcs[k].word, arcs[k].head
        gaps = (
            slice(word, word + 2)
            if head is None
            else slice(min(word, head) + 1, max(word, head) + 1)
        )
        tops[gaps] = levels[k] = int(tops[gaps].max()) + 1
    return levels


def _ports(arcs: list[Arc], levels: list[int]) -> dict[tuple[int, int], float]:
    """For each arc and each of its words, how far right of the word's middle it ends.

    Lower arcs end further out, so that arcs which share a word never cross there.
    """
    ends: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for k, (arc, level) in enumerate(zip(arcs, levels, strict=True)):
        if arc.head is None:
            ends[arc.word].append((0, level, k))
            continue
        left, right = sorted((arc.word, arc.head))
        ends[left].append((1, -level, k))
        ends[right].append((-1, level, k))
    return {
        (k, word): PORT * (place - (len(found) - 1) / 2)
        for word, found in ends.items()
        for place, (_, _, k) in enumerate(sorted(found))
    }


def _column_widths(layers: list[Layer], arcs: list[Arc], reach: list[float]) -> list[float]:
    widths = [2 * half + _PADDING for half in reach]
    for arc in arcs:
        if arc.head is None:
            needed = label_width(arc) + 2 * reach[arc.word] + SPACE
            widths[arc.word] = max(widths[arc.word], needed)
    for layer in sorted(layers, key=lambda layer: layer.kind.is_bar):
        size, padding = font_size(layer.kind), _PADDING + SPACE * layer.kind.is_bar
        for first, last, labels in layer.items:
            needed = max((width(label.text, size) for label in labels), default=0) + padding
            lack = max(0, needed - sum(widths[first : last + 1])) / (last + 1 - first)
            widths[first : last + 1] = [old + lack for old in widths[first : last + 1]]
    return widths
