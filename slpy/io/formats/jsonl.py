"""JSON Lines: tokens with lists of labels, text with spans, or a document with its label."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.base.messages import note, warn
from slpy.base.printable import quote
from slpy.data.column import BLANK, Column
from slpy.data.confidence import CONFIDENCE
from slpy.data.corpus import Answers, Corpus
from slpy.data.entities import Span, iob2_labels, spans_of
from slpy.data.kinds import CONLLU_COLUMNS, LABEL, PREDICTED, Naming, Unit
from slpy.data.misc import column_name
from slpy.data.passages import text_corpus
from slpy.data.roles import Roles
from slpy.data.spans import is_span_label
from slpy.data.surface import LazySurface, Surface
from slpy.io import confidences
from slpy.io import json_records as records
from slpy.io.chunk import Chunk
from slpy.io.formats.base import EditableFormat, Sample
from slpy.io.json_records import Record, RecordError, Tokenised
from slpy.io.options import ReadOptions

_START = re.compile(r'\s*(\[\s*)?\{\s*("[^"]*"\s*:|$)')
# Of several lists of labels, the first of these is the one to learn.
_LABEL_KEYS = ("ner_tags", "ner", "tags", "labels", LABEL)
_BETWEEN = "\n\n"


class Jsonl(EditableFormat):
    """The first objects show which keys hold what. A sentence's spans are its column `label`."""

    name = "jsonl"

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        firsts = []
        for line in sample.filled[:50]:
            with suppress(RecordError):  # `parse` reports it
                firsts.append(records.parsed(line))
        lists = {
            key: None for first in firsts for key, x in first.items() if x and records.is_cells(x)
        }
        keys = {key: None for first in firsts for key in first}
        lists.pop(CONFIDENCE, None)
        self.word_key = next((key for key in (*records.WORD_KEYS, "1") if key in lists), None)
        self.word_key = self.word_key or ("tokens" if "tokens" in keys else None)
        self.span_key = next(filter(None, map(records.span_key, firsts)), None)
        has_class = LABEL in lists or any(not isinstance(f.get(LABEL, []), list) for f in firsts)
        is_document = has_class and not self.word_key
        self.unit = options.unit or (Unit.EXAMPLE if is_document else Unit.SENTENCE)
        self.label: str | None = None
        if self.unit is Unit.EXAMPLE:
            self._choose_cells(list(keys))
        else:
            self._choose_lists(firsts, list(lists), "text" in keys)

    def _choose_cells(self, keys: list[str]) -> None:
        """Beside a text, keys such as `id` and `label_text` are read only if they are named."""
        named = [key for key in self.options.named_columns if key in keys]
        if "text" in keys or keys in ([LABEL], [LABEL, CONFIDENCE]):
            usual = [key for key in keys if key in ("text", PREDICTED)]
            self.keys = list(dict.fromkeys([*usual, *(named if {*named} - {"text"} else [LABEL])]))
        else:
            self.keys = keys
        self.naming = Naming.LOOSE if {*self.keys} <= {"text", LABEL} else Naming.HEADER

    def _choose_lists(self, firsts: list[Record], lists: list[str], has_text: bool) -> None:
        """The lists with an item for each token. Answers for vectors come without tokens."""
        guide = self.word_key or (None if has_text else next(iter(lists), None))
        first = next(
            (f for f in firsts if isinstance(f.get(guide or ""), list) and f[guide or ""]), {}
        )
        self.keys = [
            key
            for key in lists
            if key != self.word_key
            and isinstance(first.get(key), list)
            and (key in _LABEL_KEYS or len(first[key]) == len(first[guide or ""]))
        ]
        self.has_words = bool(self.word_key or has_text or not self.keys)
        self.has_spans = self.has_words and not self.keys and bool(has_text or self.span_key)
        others = [name for name in map(column_name, self.keys) if name not in CONLLU_COLUMNS]
        if self.word_key == "1":
            self.naming = Naming.NUMBERS
        elif self.has_spans:
            self.label = LABEL
        else:
            likely = [name for name in _LABEL_KEYS if name in others]
            self.label = next(iter(likely or others * (len(others) == 1)), None)

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        return bool(_START.match(sample.filled[0]))

    def parse(self, chunk: Chunk) -> Corpus:
        found = _records(chunk)
        if self.options.checks_labels:
            kept = {k: r for k, r in found.items() if r.get("answer") not in ("reject", "ignore")}
            if len(kept) < len(found):
                note(f"{chunk.name}: leaving out the objects whose answer is reject or ignore")
            found = kept
        return (self._examples if self.unit is Unit.EXAMPLE else self._sentences)(chunk, found)

    def _examples(self, chunk: Chunk, found: dict[int, Record]) -> Corpus:
        cells: dict[str, list[str]] = {key: [] for key in self.keys}
        for line, record in found.items():
            with _at(chunk, line):
                for key in self.keys:
                    cells[key].append(self._cell(record, key))
        columns = {key: Column.verbatim(column) for key, column in cells.items()}
        return chunk.make_corpus(np.array(list(found), np.int64), None, columns)

    def _cell(self, record: Record, key: str) -> str:
        value = records.text_of(record) if key == "text" else record.get(key)
        if key == LABEL and not self.options.checks_labels and isinstance(value, list | dict):
            return BLANK
        if isinstance(value, list) and records.is_cells(value):  # as doccano writes a class
            if len(value) > 1:
                raise RecordError("the line has several labels; a document must have one")
            value = value[0] if value else None
        if value is None and key == LABEL and self.options.labelled:
            raise RecordError(f'there is no "{LABEL}"; the keys are {", ".join(record)}')
        return "" if value is None and self.naming is Naming.HEADER else records.cell(value)

    def _sentences(self, chunk: Chunk, found: dict[int, Record]) -> Corpus:
        cells: dict[str, list[str]] = {key: [] for key in self.keys}
        forms: list[str] = []
        labels: list[str] = []
        sizes: dict[int, int] = {}
        texts: list[Tokenised] = []
        misfits: list[tuple[int, Span]] = []
        tokens = self._tokens(chunk, found)
        for line, record in found.items():
            with _at(chunk, line):
                words, text = tokens(line)
                if not words:
                    continue
                sizes[line] = len(words)
                forms += words
                texts.append(text)
                for key in self.keys:
                    cells[key] += self._list(record, key, len(words))
                if self.has_spans:
                    spans = (
                        records.given_spans(record, text.text) if self.options.checks_labels else []
                    )
                    own, odd = iob2_labels(spans, text.starts, text.ends)
                    labels += own if self.options.checks_labels else [BLANK] * len(words)
                    misfits += [(line, span) for span in odd]
        for line, span in misfits[:1]:
            warn(
                f"{chunk.name}:{chunk.first_line + line}: {len(misfits):,} of the spans, such as"
                f' {quote(span.text)}, cut through a word and take all of it; give "tokens" to'
                " split words otherwise"
            )
        named = {"1" if self.word_key == "1" else "form": forms} if self.has_words else {}
        named |= {column_name(key): column for key, column in cells.items()}
        named |= {LABEL: labels} if self.has_spans else {}
        rows = np.repeat(np.array(list(sizes), np.int64), list(sizes.values()))
        columns = {name: Column.verbatim(column) for name, column in named.items()}
        corpus = chunk.make_corpus(rows, offsets_of(list(sizes.values())), columns)
        spelling = LazySurface(_surface, texts) if self.has_spans else None
        return replace(corpus, roles=Roles(label=self.label), spelling=spelling)

    def _tokens(
        self, chunk: Chunk, found: dict[int, Record]
    ) -> Callable[[int], tuple[list[str], Tokenised]]:
        """The words of the object on a line."""
        if key := self.word_key or (not self.has_words and self.keys[0]):
            return lambda line: records.given_tokens(found[line], key)
        texts = []
        for line, record in found.items():
            with _at(chunk, line):
                texts.append(records.text_of(record))
        return dict(zip(found, _by_unicode_rules(texts), strict=True)).__getitem__

    def _list(self, record: Record, key: str, size: int) -> list[str]:
        value = record.get(key)
        if isinstance(value, list) and len(value) == size:
            return [records.cell(item).strip(" \t") or BLANK for item in value]
        if not self.options.checks_labels:
            return [BLANK] * size
        count = len(value) if isinstance(value, list) else "no"
        raise RecordError(f'found {count} items under "{key}", expected {size}, one for each token')

    def finish(self, corpus: Corpus) -> Corpus:
        is_bare = self.unit is Unit.SENTENCE and self.has_spans and not self.span_key
        if is_bare and self.options.labelled and corpus.columns[LABEL].strings == ["O"]:
            raise DataError(
                f'{corpus.start}: there are no labels; expected "text" with "spans", or "tokens"'
                " with a list of labels"
            )
        return corpus

    def count_sentences(self, chunk: Chunk) -> int:
        return chunk.n_filled_lines

    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        corpus, found = chunk.verbatim, _records(chunk)
        own = [found[line] for line in chunk.rows()[corpus.offsets[:-1]].tolist()]
        answers, sure = confidences.split(answers)
        if sure and CONFIDENCE in self.keys:
            raise DataError(f'{corpus.start}: there is a key "{CONFIDENCE}" already; rename it')
        for name, column in answers.items():
            if self.unit is Unit.EXAMPLE:
                key = PREDICTED if self.naming is Naming.HEADER else LABEL
                for record, label in zip(own, column.cells(), strict=True):
                    old = record.get(key)
                    record[key] = (
                        [label] if isinstance(old, list) else records.value_like(label, old)
                    )
            elif (
                self.has_spans
                and name not in CONLLU_COLUMNS
                and all(map(is_span_label, column.strings))
            ):
                self._put_spans(corpus, own, column, sure)
            else:
                self._put_lists(corpus, own, name, column)
        confidences.put_in_records(corpus, own, sure)
        return records.json_lines(found.values())

    def _put_spans(self, corpus: Corpus, own: list[Record], labels: Column, sure: Answers) -> None:
        for group, spans in enumerate(spans_of(labels, corpus.surface)):
            record = own[group]
            key = records.span_key(record) or self.span_key or "spans"
            words = records.given_tokens(record, self.word_key)[1] if self.word_key else None
            record[key] = records.spelled_spans(spans, key, words)
            confidences.put_in_spans(corpus, group, spans, record[key], sure)

    def _put_lists(self, corpus: Corpus, own: list[Record], name: str, labels: Column) -> None:
        """An answer that has no key of its own takes the place of the file's labels."""
        keys = {column_name(key): key for key in self.keys}
        if name not in keys and name not in CONLLU_COLUMNS and ":" not in name:
            name = self.label if self.label in keys else LABEL if name.isdigit() else name
        key, cells = keys.get(name, name), labels.cells()
        words = [] if self.word_key else corpus.columns[next(iter(corpus.columns))].cells()
        for record, (start, end) in zip(own, pairwise(corpus.offsets.tolist()), strict=True):
            if words:
                record["tokens"] = words[start:end]
            old = record[key][0] if isinstance(record.get(key), list) and record[key] else None
            record[key] = [records.value_like(label, old) for label in cells[start:end]]


@contextmanager
def _at(chunk: Chunk, line: int) -> Iterator[None]:
    try:
        yield
    except RecordError as error:
        raise chunk.error(line, str(error)) from None


def _records(chunk: Chunk) -> dict[int, Record]:
    """By the index of their lines."""
    found = {}
    for line in chunk.filled_lines()[1].tolist():
        with _at(chunk, line):
            found[line] = records.parsed(chunk.lines.text(line))
    return found


def _by_unicode_rules(texts: list[str]) -> Iterator[tuple[list[str], Tokenised]]:
    from slpy.data.unicode_rules import tokenised

    starts = ends = np.empty(0, np.int64)
    if (whole := _BETWEEN.join(texts)).strip():
        starts, ends = tokenised(text_corpus(whole)).surface.places()
    firsts = offsets_of([len(text) + len(_BETWEEN) for text in texts])
    bounds = pairwise(np.searchsorted(starts, firsts).tolist())
    for text, first, (low, high) in zip(texts, firsts[:-1], bounds, strict=True):
        own = Tokenised(
            text, (starts[low:high] - first).tolist(), (ends[low:high] - first).tolist()
        )
        yield [text[start:end] for start, end in zip(own.starts, own.ends, strict=True)], own


def _surface(texts: list[Tokenised]) -> Surface:
    count = len(texts)
    return Surface(
        offsets_of([len(text.starts) for text in texts]),
        [text.text for text in texts],
        [""] * count,
        ["\n"] * count,
        np.zeros(count, np.int32),
        np.fromiter(chain.from_iterable(text.starts for text in texts), np.int64),
        np.fromiter(chain.from_iterable(text.ends for text in texts), np.int64),
    )
