"""Predicted sentences against gold ones: how many errors each has, and diagrams that mark them.

The predicted sentences are the ones drawn. Gold words that they lack are shown under the predicted
words that cover the same text.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from slpy.base.arrays import Mask, Offsets, offsets_of
from slpy.data.alignment import NONE, ROOT, Alignment
from slpy.data.column import BLANK, Column
from slpy.data.diagnostics.labels import are_alien
from slpy.data.kinds import Naming
from slpy.data.labels import match_labels
from slpy.reports.view.annotation import (
    AnnotatedCorpus,
    RowSpan,
    item_within,
    parts_of,
    spans_within,
)
from slpy.reports.view.diagram import Arc, Diagram, Item, Label, Layer, LayerKind, Mark


class Comparison:
    """Finds the errors of a predicted corpus, and makes diagrams of them."""

    def __init__(self, gold: AnnotatedCorpus, predicted: AnnotatedCorpus) -> None:
        self.gold, self.predicted = gold, predicted
        self.alignment = Alignment.of(gold.segmentation, predicted.segmentation)
        # The gold column for each predicted one that is compared.
        self.partners = _paired_columns(gold, predicted)
        # [predicted word], for each thing that is compared.
        self.is_wrong = {"words": self._is_split_wrongly()}
        self.wrong_spans: dict[str, set[RowSpan]] = {}
        self.missed_spans: dict[str, list[RowSpan]] = {}
        wanted, found = gold.segmentation.sentence_bounds, predicted.segmentation.sentence_bounds
        # [predicted sentence + 1]: whether a gold sentence starts where it does.
        self.is_gold_start = np.isin(found, wanted)
        # The predicted rows at which only a gold sentence starts.
        missed = np.setdiff1d(wanted, found)
        self.missed_starts = predicted.segmentation.covering(missed, missed + 1)[0]
        wrong_ends = np.append(
            self.missed_starts, predicted.corpus.offsets[~self.is_gold_start] - 1
        )
        # The predicted rows at which there are errors.
        places = {"sentences": wrong_ends, "words": np.flatnonzero(self.is_wrong["words"])}
        places.update([*self._wrong_tags(), *self._wrong_arcs()])
        # [predicted sentence]
        self.errors = {
            name: np.diff(np.searchsorted(np.sort(rows), predicted.corpus.offsets))
            for name, rows in places.items()
        }

    def worst_first(self) -> Offsets:
        return np.argsort(-sum(self.errors.values(), np.int64(0)), kind="stable")

    def diagram(self, sentence: int) -> Diagram:
        diagram, rows = self.predicted.diagram(sentence), self.predicted.rows(sentence)
        counts = {self.title(name): int(count[sentence]) for name, count in self.errors.items()}
        diagram.errors = {name: count for name, count in counts.items() if count}
        tokens, *tags = diagram.layers
        diagram.layers = [tokens, self._gold_words(diagram, rows)]
        for name, layer in zip(self.predicted.tags, tags, strict=True):
            diagram.layers += self._marked(name, layer, rows)
        if "head" in self.is_wrong:
            diagram.arcs = self._marked_arcs(diagram.arcs, rows)
        self._mark_ends(diagram, sentence, rows)
        return diagram

    def title(self, name: str) -> str:
        return self.predicted.title(name)

    def _is_split_wrongly(self) -> Mask:
        """Whether a word is no gold word, or shares its text with a gold word that was missed."""
        alignment = self.alignment
        first, stop = alignment.gold.covering(alignment.predicted.starts, alignment.predicted.ends)
        missed_before = offsets_of(np.equal(alignment.to_predicted, NONE).astype(np.int64))
        return np.equal(alignment.to_gold, NONE) | (missed_before[stop] > missed_before[first])

    def _wrong_tags(self) -> Iterator[tuple[str, Offsets]]:
        gold, predicted = self.gold, self.predicted
        for name, other in self.partners.items():
            if name in predicted.spans and other in gold.spans:
                yield name, self._compare_spans(name, other)
            elif name not in predicted.spans:
                differ = self._differ(gold.tags[other], predicted.tags[name], name)
                yield name, self._note(name, differ)

    def _wrong_arcs(self) -> Iterator[tuple[str, Offsets]]:
        gold, predicted, alignment = self.gold, self.predicted, self.alignment
        if gold.corpus.filled("head") and predicted.corpus.filled("head"):
            is_known = gold.segmentation.heads[alignment.gold_rows] != NONE
            yield "head", self._note("head", is_known & ~alignment.has_right_head)
            if gold.relations and predicted.relations:
                differ = self._differ(gold.relations, predicted.relations)
                yield "deprel", self._note("deprel", differ)

    def _differ(self, gold: Column, predicted: Column, name: str = "") -> Mask:
        """[pair]. A gold `_` is not annotated, except that a word may have no features."""
        if name == "feats":
            return ~self.alignment.agree(gold.map(_in_order), predicted.map(_in_order))
        is_known = gold.matches(BLANK.__ne__)[self.alignment.gold_rows]
        return is_known & ~self.alignment.agree(gold, predicted)

    def _note(self, name: str, is_pair_wrong: Mask) -> Offsets:
        rows = self.alignment.predicted_rows[is_pair_wrong]
        self.is_wrong[name] = np.zeros(self.predicted.corpus.n_rows, np.bool_)
        self.is_wrong[name][rows] = True
        return rows

    def _compare_spans(self, name: str, other: str) -> Offsets:
        gold, predicted = self.alignment.gold, self.alignment.predicted
        wanted = {(gold.starts[a], gold.ends[b], kind) for a, b, kind in self.gold.spans[other]}
        found = {
            (predicted.starts[a], predicted.ends[b], kind): (a, b, kind)
            for a, b, kind in self.predicted.spans[name]
        }
        wrong = self.wrong_spans[name] = {found[key] for key in found.keys() - wanted}
        missed = self.missed_spans[name] = []
        for start, end, kind in sorted(wanted - found.keys()):
            first, stop = predicted.covering(start, end)
            missed.append((int(first), int(stop) - 1, kind))
        return np.array([span[0] for span in (*wrong, *missed)], np.int64)

    def _gold_words(self, diagram: Diagram, rows: range) -> Layer:
        """Mark the words that are split wrongly, and give the gold words for each run of them."""
        gold, predicted = self.alignment.gold, self.alignment.predicted
        is_wrong = self.is_wrong["words"][rows.start : rows.stop]
        for word in np.flatnonzero(is_wrong).tolist():
            diagram.words[word] = diagram.words[word]._replace(mark=Mark.WRONG)
        starts, items = predicted.starts[rows.start : rows.stop], []
        in_wrong_token = np.isin(starts, starts[is_wrong])
        runs = np.flatnonzero(np.diff(in_wrong_token, prepend=False, append=False)).reshape(-1, 2)
        for first, stop in runs.tolist():
            covered = gold.covering(predicted.starts[rows[first]], predicted.ends[rows[stop - 1]])
            text = " · ".join(map(self.gold.words.cell, range(*covered)))
            items.append(Item(first, stop - 1, [Label(text, Mark.GOLD)]))
        return Layer("gold words", LayerKind.TOKEN, items)

    def _marked(self, name: str, layer: Layer, rows: range) -> list[Layer]:
        if name in self.wrong_spans:
            spans = spans_within(self.predicted.spans[name], rows)
            for span, item in zip(spans, layer.items, strict=True):
                if span in self.wrong_spans[name]:
                    item.labels[0] = Label(span[2], Mark.WRONG)
            missed = _apart(
                item_within(rows, first, last, Label(kind, Mark.GOLD))
                for first, last, kind in spans_within(self.missed_spans[name], rows)
            )
            return [layer, Layer("gold", LayerKind.SPAN, missed)]
        for row, item in zip(rows, layer.items, strict=False):
            if name in self.is_wrong and self.is_wrong[name][row]:
                cell = self.gold.tags[self.partners[name]].cell(self.alignment.to_gold[row])
                item.labels[:] = _corrected(item.labels, parts_of(name, cell))
        return [layer]

    def _marked_arcs(self, arcs: list[Arc], rows: range) -> list[Arc]:
        """A wrong head gets a gold arc beside it, and a wrong relation alone a gold label."""
        alignment, by_word = self.alignment, {arc.word: arc for arc in arcs}
        gold_arcs = []
        for word, row in enumerate(rows):
            arc, gold_row = by_word.get(word), int(alignment.to_gold[row])
            if arc and "deprel" in self.is_wrong and self.is_wrong["deprel"][row]:
                arc.labels[0] = Label(arc.labels[0].text or BLANK, Mark.WRONG)
                if not self.is_wrong["head"][row]:
                    arc.labels.append(Label(self.gold.relation(gold_row), Mark.GOLD))
            if self.is_wrong["head"][row]:
                if arc:
                    by_word[word] = arc._replace(mark=Mark.WRONG)
                gold_head = alignment.gold.heads[gold_row]
                head = ROOT if gold_head == ROOT else int(alignment.to_predicted[gold_head])
                label = Label(self.gold.relation(gold_row, head in rows), Mark.GOLD)
                place = head - rows.start if head in rows else None
                gold_arcs.append(Arc(word, place, [label], Mark.GOLD))
        return [*by_word.values(), *gold_arcs]

    def _mark_ends(self, diagram: Diagram, sentence: int, rows: range) -> None:
        first, stop = np.searchsorted(self.missed_starts, [rows.start, rows.stop])
        diagram.breaks = (self.missed_starts[first:stop] - rows.start).tolist()
        if diagram.breaks:
            diagram.notes.append("A gold sentence starts at each dashed upright line.")
        if not self.is_gold_start[sentence]:
            diagram.notes.append("The gold sentence starts earlier.")
        if not self.is_gold_start[sentence + 1]:
            diagram.notes.append(f"The gold sentence goes on into sentence {sentence + 2:,}.")


def _paired_columns(gold: AnnotatedCorpus, predicted: AnnotatedCorpus) -> dict[str, str]:
    """Outside CoNLL-U a column's name says little, so the labels decide."""
    corpora = gold.corpus, predicted.corpus
    if all(corpus.naming is Naming.CONLLU for corpus in corpora):
        return {name: name for name in predicted.tags if name in gold.tags}
    names = list(predicted.tags)
    if all(corpus.naming is Naming.NUMBERS for corpus in corpora):
        # Answers are added after the input's columns, of which some are gold.
        names = [name for name in names if name not in gold.corpus.columns] or names
    answers = {f"={name}": predicted.tags[name] for name in reversed(names)}
    known = {name: column.compact().strings for name, column in reversed(gold.tags.items())}
    return {
        name[1:]: other
        for name, other in reversed(match_labels(answers, known, by_name=False).items())
        if not are_alien(answers[name], known[other])
    }


def _in_order(features: str) -> str:
    return "|".join(sorted(features.split("|")))


def _corrected(found: list[Label], wanted: list[str]) -> list[Label]:
    """The labels with the wrong ones marked, and then the missing ones."""
    texts = [label.text for label in found]
    marked = [Label(text, Mark.PLAIN if text in wanted else Mark.WRONG) for text in texts]
    return marked + [Label(text, Mark.GOLD) for text in wanted if text not in texts]


def _apart(items: Iterable[Item]) -> list[Item]:
    """Two gold spans may lie in one predicted word. They then share a bar."""
    result: list[Item] = []
    for item in items:
        if result and item.first <= (before := result[-1]).last:
            label = Label(f"{before.labels[0].text} · {item.labels[0].text}", Mark.GOLD)
            result[-1] = Item(before.first, item.last, [label])
        else:
            result.append(item)
    return result
