"""A corpus's annotation, sorted by how it is drawn."""

from bisect import bisect_left
from functools import cached_property, partial

import numpy as np

from slpy.base.errors import DataError
from slpy.data.alignment import NONE, Segmentation
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.data.misc import attribute
from slpy.data.spans import SpanLabels, is_span_label, mark_spans
from slpy.reports.view.diagram import Arc, Diagram, Item, Label, Layer, LayerKind

# Of a longer sentence, only so many words are drawn.
MOST_WORDS = 1_000

# Its first and last row, and its type.
RowSpan = tuple[int, int, str]

_NO_TAGS = ("form", "1", "head", "deprel", "deps", "misc")
_KINDS = {"lemma": LayerKind.LEMMA, "feats": LayerKind.FEATURE}


class AnnotatedCorpus:
    """Makes the diagrams of a corpus's sentences."""

    def __init__(self, corpus: Corpus) -> None:
        if corpus.unit is not Unit.SENTENCE or corpus.words is None:
            raise DataError(f"{corpus.start}: only sentences of words can be drawn")
        self.corpus, self.words = corpus, corpus.words
        self.relations = corpus.filled("deprel")
        names = (n for n in corpus.columns if n not in _NO_TAGS and not n.startswith("misc:"))
        self.tags = {name: column for name in names if (column := corpus.filled(name))}
        self.tags |= _spans_in_misc(corpus)
        self.spans = {
            name: row_spans(column, corpus)
            for name, column in self.tags.items()
            if name not in _KINDS and _marks_spans(column)
        }

    @cached_property
    def segmentation(self) -> Segmentation:
        return Segmentation.of(self.corpus)

    def rows(self, sentence: int) -> range:
        """Those that are drawn."""
        return range(*self.corpus.offsets[sentence : sentence + 2])[:MOST_WORDS]

    def diagram(self, sentence: int) -> Diagram:
        corpus, rows = self.corpus, self.rows(sentence)
        length = corpus.offsets[sentence + 1] - rows.start
        return Diagram(
            sentence + 1,
            corpus.where(rows.start) if corpus.origin.files else "",
            corpus.surface.texts[sentence],
            [Label(self.words.cell(row)) for row in rows],
            self.arcs(rows),
            [self.multiword_tokens(rows), *(self.layer(name, rows) for name in self.tags)],
            notes=[f"The first {len(rows):,} of {length:,} words."] * int(length > len(rows)),
        )

    def arcs(self, rows: range) -> list[Arc]:
        arcs = []
        for word, head in enumerate(self.segmentation.heads[rows.start : rows.stop].tolist()):
            if head != NONE:
                is_drawn = head in rows and head != rows[word]
                label = Label(self.relation(rows[word], is_drawn))
                arcs.append(Arc(word, head - rows.start if is_drawn else None, [label]))
        return arcs

    def relation(self, row: int, is_head_drawn: bool = True) -> str:
        """An arc's label. It names a head that the arc cannot reach."""
        relation = self.relations.cell(row) if self.relations else BLANK
        relation = "" if relation == BLANK else relation
        head = int(self.segmentation.heads[row])
        return relation if is_head_drawn or head < 0 else f"{relation} of {self.words.cell(head)}"

    def multiword_tokens(self, rows: range) -> Layer:
        side, items = self.segmentation, []
        for token in range(*np.searchsorted(side.first_words, [rows.start, rows.stop])):
            if side.is_multiword[first := int(side.first_words[token])]:
                last = int(np.searchsorted(side.starts, side.starts[first], "right")) - 1
                items.append(item_within(rows, first, last, Label(side.tokens.cell(token))))
        return Layer("token", LayerKind.TOKEN, items)

    def title(self, name: str) -> str:
        return f"column {name}" if name.isdigit() else name

    def layer(self, name: str, rows: range) -> Layer:
        title = self.title(name)
        if name in self.spans:
            chosen = spans_within(self.spans[name], rows)
            items = [item_within(rows, first, last, Label(kind)) for first, last, kind in chosen]
            return Layer(title, LayerKind.SPAN, items)
        cells = (parts_of(name, self.tags[name].cell(row)) for row in rows)
        items = [Item(k, k, list(map(Label, parts))) for k, parts in enumerate(cells)]
        return Layer(title, _KINDS.get(name, LayerKind.TAG), items)


def parts_of(name: str, cell: str) -> list[str]:
    """The lines on which a cell is shown."""
    return [] if cell == BLANK else cell.split("|") if name == "feats" else [cell]


def item_within(rows: range, first: int, last: int, label: Label) -> Item:
    return Item(max(first, rows.start) - rows.start, min(last, rows[-1]) - rows.start, [label])


def row_spans(column: Column, corpus: Corpus) -> list[RowSpan]:
    labels = SpanLabels.of(column.strings)
    starts, ends, types = (part.tolist() for part in labels.spans(column.ids, corpus.offsets))
    return list(zip(starts, ends, (labels.type_names[k] for k in types), strict=True))


def spans_within(spans: list[RowSpan], rows: range) -> list[RowSpan]:
    """Of spans in order, those that start in these rows."""
    return spans[bisect_left(spans, (rows.start,)) : bisect_left(spans, (rows.stop,))]


def _marks_spans(column: Column) -> bool:
    labels = [label for label in column.compact().strings if label != BLANK]
    return mark_spans(labels) or labels == ["O"]


def _spans_in_misc(corpus: Corpus) -> dict[str, Column]:
    """The attributes of MISC, such as NER=B-PER, whose values mark spans."""
    if (misc := corpus.filled("misc")) is None:
        return {}
    pairs = (pair.partition("=") for cell in misc.strings for pair in cell.split("|"))
    keys = dict.fromkeys(key for key, _, value in pairs if is_span_label(value))
    columns = {f"misc:{key}": misc.map(partial(attribute, key)) for key in keys}
    return {name: column for name, column in columns.items() if _marks_spans(column)}
