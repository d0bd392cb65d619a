"""A chunk and its answers as the bytes of an output format."""

import json
from collections.abc import Callable, Iterable
from itertools import pairwise

from slpy.base.errors import ModelError, UsageError
from slpy.data.checks import whole_numbers
from slpy.data.column import Column
from slpy.io import sentences
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Answers, EditableFormat
from slpy.io.registry import OUTPUT_FORMATS
from slpy.io.slices import Slices, weave

_DOCUMENTS = ("documents", "table")


def render(
    chunk: Chunk, answers: Answers, output_format: str | None = None, header: bool = True
) -> bytes:
    """The chunk with the answers put in; with none, the chunk as it is in another format.

    Outputs can be joined end to end, given `header=False` for all but the first.
    """
    reader, corpus = chunk.reader, chunk.verbatim
    task = reader.options.task
    check_output_format(task, chunk.format, output_format)
    _check_answers(answers, corpus.n_groups if task == "rerank" else corpus.n_rows)
    output_format = output_format or reader.default_output()
    stays_as_it_is = output_format == chunk.format == reader.default_output()
    if isinstance(reader, EditableFormat) and stays_as_it_is:
        return reader.write_back(chunk, answers, header)
    if output_format == "text" and chunk.format in _DOCUMENTS:
        return _write_lines(corpus.columns["text"])
    return _WRITERS[output_format](chunk, answers)


def keeps_input(chunk: Chunk, output_format: str) -> bool:
    """Whether this format has room for all that the chunk's file holds."""
    usual = chunk.reader.default_output()
    if output_format == chunk.format:
        return output_format in (usual, "text")
    if chunk.format == "text":
        return output_format in ("conllu", "columns", "slash")
    is_malt_tab = chunk.format == "columns" and usual == "conllu" and "head" in chunk.corpus.columns
    return output_format == "conllu" and (is_malt_tab or chunk.format in ("slash", "two-line"))


def check_output_format(task: str, input_format: str | None, output_format: str | None) -> None:
    """Refuse an output format that cannot hold the answer. The input's may be unknown as yet."""
    if output_format is None:
        return
    if task in ("multiclass", "rerank") or input_format == "table":
        allowed = ["jsonl"]
    elif input_format == "documents":
        allowed = ["text", "jsonl"]
    elif input_format in ("svmlight", "crfsuite"):
        allowed = ["columns", "jsonl"]
    else:
        too_small = {"convert": (), "dep": ("slash", "text")}.get(task, ("text",))
        allowed = [name for name in OUTPUT_FORMATS if name not in too_small]
    if output_format not in allowed:
        source = f" from {input_format} input" if input_format else ""
        raise UsageError(
            f"{task} cannot write --output-format {output_format}{source}; "
            f"it can write {', '.join(allowed)}"
        )


def _check_answers(answers: Answers, expected: int) -> None:
    for column in answers.values():
        if len(column.ids) != expected:
            raise ValueError(f"expected {expected} answers in each column")
        try:
            "".join(column.strings).encode()
        except UnicodeEncodeError as error:  # a label that was given in Python
            character = error.object[error.start]
            raise ModelError(f"a label holds {character!a}, which UTF-8 cannot write") from None


def _write_lines(column: Column) -> bytes:
    return weave(Slices.of(column), b"\n").data


def _write_labels(chunk: Chunk, answers: Answers) -> bytes:
    (labels,) = answers.values()
    if chunk.reader.options.task != "rerank":
        sentences.check_cells(chunk.verbatim, answers, "a line")
    return _write_lines(labels)


def _write_jsonl(chunk: Chunk, answers: Answers) -> bytes:
    """An object for each group: lists with an item for each token, or single values."""
    corpus, task = chunk.verbatim, chunk.reader.options.task
    is_sentence = task not in ("multiclass", "rerank") and chunk.format not in _DOCUMENTS
    columns = dict(answers or corpus.columns)
    if is_sentence and answers and not corpus.vectors:
        columns = {"form": sentences.words_of(corpus), **answers}
    numeric = "label" if task == "rerank" else "head" if is_sentence else None
    cells = {name: _json_cells(column, name == numeric) for name, column in columns.items()}
    if is_sentence:
        bounds = pairwise(corpus.offsets.tolist())
        records = [{name: cells[name][start:end] for name in cells} for start, end in bounds]
    else:
        records = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return json_lines(records)


def json_lines(records: Iterable[object]) -> bytes:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # Some readers of JSON Lines end a line at these too.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode(errors="backslashreplace")


def _json_cells(column: Column, numeric: bool) -> list[object]:
    if not numeric:
        return list(column.cells())
    return [None if number < 0 else number for number in whole_numbers(column).tolist()]


_WRITERS: dict[str, Callable[[Chunk, Answers], bytes]] = {
    "conllu": sentences.write_conllu,
    "columns": sentences.write_columns,
    "slash": sentences.write_slash,
    "text": sentences.write_text,
    "two-line": sentences.write_two_line,
    "labels": _write_labels,
    "jsonl": _write_jsonl,
}
