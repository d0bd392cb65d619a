"""A corpus, with any answers that models have added, as the bytes of an output format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from slpy.base.errors import ModelError, UsageError
from slpy.base.wording import flag
from slpy.data.column import Column, whole_numbers
from slpy.data.corpus import Answers, Corpus
from slpy.data.entities import spans_of
from slpy.data.kinds import CHOSEN, LABEL, Naming, Unit
from slpy.io import confidences, sentences
from slpy.io.blank_lines import lined_up
from slpy.io.chunk import Chunk
from slpy.io.excerpts import as_spelled, cut_out, excerpts
from slpy.io.formats.base import EditableFormat
from slpy.io.formats.conllu import Conllu
from slpy.io.json_records import json_lines
from slpy.io.registry import OUTPUT_FORMATS
from slpy.io.slices import Slices, weave


def render(corpus: Corpus, output_format: str | None = None, header: bool = True) -> bytes:
    """All that no model has changed is spelled as in the files that were read.

    Outputs can be joined end to end, given `header=False` for all but the first.
    """
    output_format = output_format or usual_format(corpus)
    check_output_format(corpus, output_format)
    _check_encodable(corpus.answers)
    answers = confidences.with_confidences(corpus, output_format)
    chunks = [chunk for chunk, _ in corpus.origin.chunks]
    is_kept = not corpus.origin.is_cleared or output_format == "conllu"
    if chunks and is_kept and _is_edited_in_place(chunks[0], output_format):
        return b"".join(_edited(corpus, answers, header))
    if output_format == "spans":
        spelled = corpus if corpus.spelling else as_spelled(corpus)
        return _write_spans(replace(spelled, answers=corpus.answers), answers)
    if output_format == "conllu":
        before = chunks[0].sentences_before if chunks else 0
        return sentences.write_conllu(as_spelled(corpus), answers, before)
    data = _WRITERS[output_format](as_spelled(corpus), answers)
    empty = b'{"label": null}' if output_format == "jsonl" else b""
    return lined_up(data, empty, corpus) if corpus.answers else data


def usual_format(corpus: Corpus) -> str:
    """With no answers, a corpus keeps its format if that can be written."""
    is_kept = not corpus.answers and corpus.format in (*OUTPUT_FORMATS, "documents")
    return corpus.format if is_kept else corpus.origin.output_format


def keeps_input(corpus: Corpus, output_format: str) -> bool:
    """Whether this format has room for all that the corpus's file holds."""
    format, usual = corpus.format, corpus.origin.output_format
    if corpus.origin.is_cleared:
        return False
    if output_format == format:
        return output_format in (usual, "text", "documents")
    if format == "text":
        return output_format in ("conllu", "columns", "slash")
    is_malt_tab = format == "columns" and usual == "conllu" and "head" in corpus.columns
    return output_format == "conllu" and (is_malt_tab or format in ("slash", "two-line"))


def check_output_format(corpus: Corpus, output_format: str) -> None:
    """Refuse an output format that cannot hold the corpus's answers, or with none the corpus."""
    answers = corpus.answers
    if corpus.unit is Unit.TEXT:
        raise UsageError(f"{corpus.name}: raw text must be tokenised before it is written")
    if corpus.vectors and not answers:
        raise UsageError(f"{corpus.name}: slpy writes answers for feature vectors, but no vectors")
    if corpus.unit is not Unit.SENTENCE:
        allowed = ["jsonl"] if answers or corpus.naming is Naming.HEADER else ["text", "jsonl"]
    elif corpus.vectors:
        allowed = ["columns", "jsonl"]
    else:
        too_small = (
            ("slash", "text", "spans") if "head" in answers else ("text",) if answers else ()
        )
        allowed = [name for name in OUTPUT_FORMATS if name not in too_small]
    if output_format not in (*allowed, usual_format(corpus)):
        raise UsageError(
            f"cannot write {flag('output_format', output_format)} from this {corpus.format} input"
            f"{' and its answers' * bool(answers)}; it can write {', '.join(allowed)}"
        )


def _check_encodable(answers: Answers) -> None:
    for column in answers.values():
        try:
            "".join(column.strings).encode()
        except UnicodeEncodeError as error:  # a label that was given in Python
            character = error.object[error.start]
            raise ModelError(f"a label holds {character!a}, which UTF-8 cannot write") from None


def _is_edited_in_place(chunk: Chunk, output_format: str) -> bool:
    """Malt-TAB is not: its answers belong in its own columns, so it is laid out anew."""
    is_own = output_format == chunk.format and chunk.reader.default_output() in (
        chunk.format,
        "labels",
    )
    return is_own and isinstance(chunk.reader, EditableFormat)


def _edited(corpus: Corpus, answers: Answers, header: bool) -> Iterator[bytes]:
    start = 0
    for chunk, groups in excerpts(corpus):
        assert isinstance(chunk.reader, EditableFormat)
        part = chunk if groups is None else cut_out(chunk, groups)
        if corpus.origin.is_cleared and isinstance(chunk.reader, Conllu):
            part = chunk.reader.cleared(part)
        rows = slice(start, start := start + part.verbatim.n_rows)
        own = {name: Column(column.ids[rows], column.strings) for name, column in answers.items()}
        yield chunk.reader.write_back(part, own, header)
        header = False


def _write_lines(column: Column) -> bytes:
    return weave(Slices.of(column), b"\n").data


def _write_text(corpus: Corpus, answers: Answers) -> bytes:
    if corpus.unit is Unit.SENTENCE:
        return sentences.as_lines(corpus, sentences.words_of(corpus), "text").data
    return _write_lines(corpus.columns["text"].map(lambda text: text.replace("\n", " ")))


def _write_labels(corpus: Corpus, answers: Answers) -> bytes:
    if corpus.unit is Unit.LIST:
        return "".join(f"{place}\n" for place in _choices(corpus, answers)).encode()
    sentences.check_cells(corpus, answers, "a line")
    cells = [part for column in answers.values() for part in (b"\t", Slices.of(column))]
    return weave(*cells[1:], b"\n").data


def _choices(corpus: Corpus, answers: Answers) -> list[int]:
    places = np.flatnonzero(answers[CHOSEN].matches("1".__eq__)) - corpus.offsets[:-1]
    return list(places.tolist())


def _write_jsonl(corpus: Corpus, answers: Answers) -> bytes:
    """An object for each group: lists with an item for each token, or single values."""
    if corpus.unit is Unit.LIST:
        return json_lines({LABEL: place} for place in _choices(corpus, answers))
    is_sentence = corpus.unit is Unit.SENTENCE
    answers, sure = confidences.split(answers)
    columns = dict(answers or corpus.columns)
    if is_sentence and answers and not corpus.vectors:
        columns = {"form": sentences.words_of(corpus), **answers}
    cells = {name: _json_cells(c, is_sentence and name == "head") for name, c in columns.items()}
    if is_sentence:
        bounds = pairwise(corpus.offsets.tolist())
        records = [{name: cells[name][start:end] for name in cells} for start, end in bounds]
    else:
        records = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    confidences.put_in_records(corpus, records, sure)
    return json_lines(records)


def _write_spans(corpus: Corpus, answers: Answers) -> bytes:
    if not corpus.n_rows:
        return b""
    records, (_, sure) = [], confidences.split(answers)
    for group, spans in enumerate(spans_of(corpus.span_labels, corpus.surface)):
        items = [span._asdict() for span in spans]
        confidences.put_in_spans(corpus, group, spans, items, sure)
        records.append({"text": corpus.surface.texts[group], "spans": items})
    return json_lines(records)


def _json_cells(column: Column, numeric: bool) -> list[object]:
    if not numeric:
        return list(column.cells())
    return [None if number < 0 else number for number in whole_numbers(column).tolist()]


_WRITERS: dict[str, Callable[[Corpus, Answers], bytes]] = {
    "columns": sentences.write_columns,
    "slash": sentences.write_slash,
    "text": _write_text,
    "labels": _write_labels,
    "jsonl": _write_jsonl,
}
