"""The kinds of file that slpy writes, and how an earlier one of each is known by its first bytes.

A file that was cut short still counts, so that a failed run can be repeated.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from slpy.data.confidence import CONFIDENCE, without_last_probabilities
from slpy.data.kinds import CONLLU_COLUMNS
from slpy.io.detection import format_class
from slpy.io.formats.base import Sample, mostly
from slpy.io.lines import split_line
from slpy.io.options import ReadOptions
from slpy.io.registry import TABLE
from slpy.io.source import suffix_of


@dataclass(frozen=True)
class OutputKind:
    """What an output will be, which decides what it may replace."""

    # For messages: "a model".
    name: str
    # Whether a file, given its first bytes and its path, is an earlier output of this kind.
    recognises: Callable[[bytes, str], bool]
    # The input that the output is a fuller version of.
    extends: str | None = None


def _is_model(head: bytes, path: str) -> bool:
    if b"\0" in head[:8] and b'{"__metadata__":{"slpy":'.startswith(head[8:32]):
        return True
    # One that is damaged at its start is known by its name.
    return b"\0" in head and path.removesuffix(".partial").endswith(".slpy")


def _is_log(head: bytes, path: str) -> bool:
    line = head.partition(b"\n")[0]
    if line == head:
        return b'{"name": "'.startswith(head[:10]) and not head.endswith(b"}")
    return {"epoch", "seconds"} <= _keys(line.decode(errors="replace"))


def _is_report(head: bytes, path: str) -> bool:
    """Scores as aligned columns, or as an indented JSON object."""
    score = rb"(accuracy|f1|score|uas)"
    if head.startswith(b'{\n  "'):
        return bool(re.search(rb'"%b": ' % score, head))
    is_aligned = b"\t" not in head and re.search(rb"(?m)  -?\d+\.\d\d+$", head)
    return bool(is_aligned and re.search(rb"(?i)\b%b(  |\n)" % score, head))


def _is_picture(head: bytes, path: str) -> bool:
    """Matplotlib names itself at the top of a PNG or SVG, and has its own mark in a PDF."""
    if head.startswith((b"\x89PNG", b"<?xml")):
        is_cut_short = len(head) < 2**10 and not re.search(rb"IEND|</svg>|/>\s*$", head)
        return b"Matplotlib" in head[: 2**10] or is_cut_short
    return b"%PDF-1.4\n%\xac\xdc \xab\xba\n".startswith(head[:16])


def _starts_as(start: str, head: bytes, path: str) -> bool:
    return start.encode().startswith(head[: len(start)])


PAGE_START = (
    '<!DOCTYPE html>\n<html>\n<meta charset="utf-8">\n<meta name="generator" content="slpy">\n'
)
DRAWING_START = '<svg class="slpy"'

PAGE = OutputKind("a page", partial(_starts_as, PAGE_START))
DRAWING = OutputKind("a drawing", partial(_starts_as, DRAWING_START))
MODEL = OutputKind("a model", _is_model)
LOG = OutputKind("a log", _is_log)
REPORT = OutputKind("the scores", _is_report)
PICTURE = OutputKind("a picture", _is_picture)


def data_kind(
    format: str, start: bytes, extends: str | None = None, labels: Collection[str] = ()
) -> OutputKind:
    """The kind of an output in a data format, from its first bytes.

    `labels` are those that an output of bare labels may hold.
    """
    recognises = partial(_is_data, format, start, frozenset(labels))
    name = f"output in the {format} format" if start else "an empty output"
    return OutputKind(name, recognises, extends)


def _is_data(format: str, start: bytes, labels: frozenset[str], head: bytes, path: str) -> bool:
    if start.startswith(head):
        return True
    head = head.rstrip(b"\0")  # as a crash may leave them
    old = Sample.of(path, head if b"\n" in head else head + b"\n")
    new = Sample.of(path, start)
    if b"\0" in head or not old.filled:
        return False
    if format in ("columns", "table"):
        old, new = (Sample(path, [*map(without_last_probabilities, s.lines)]) for s in (old, new))
    if format == "labels":
        known = labels.union(map(without_last_probabilities, new.lines))
        known |= {line for line in old.lines if without_last_probabilities(line) in known}
        return mostly(lambda line: line in known or not re.search(r"[\s,;]", line), old.filled)
    if format == "table" and _same_row(old.lines[0], "".join(new.lines[:1]), labels):
        return True
    return _IS_ALIKE.get(format, _is_like_text)(old, new)


def _is_like_conllu(old: Sample, new: Sample) -> bool:
    """A file with lemmas, tags or trees that the output lacks is taken for a treebank.

    So is one with trees and sentence ids of its own, if the output is made from plain text.
    """
    lost = _annotation(old) - _annotation(new)
    if _first_id(old) == "1":  # as slpy numbers text, which a later step may have parsed
        lost &= {"lemmas"}
    elif _first_id(old) and _first_id(new) == "1":
        lost |= _annotation(old) & {"trees"}
    return _fits("conllu", old) and not lost


def _first_id(sample: Sample) -> str | None:
    ids = (line.partition("=")[2].strip() for line in sample.lines if line.startswith("# sent_id"))
    return next(ids, None)


def _annotation(sample: Sample) -> set[str]:
    rows = [cells for line in sample.uncommented if len(cells := line.split("\t")) == 10]
    fields = {2: "lemmas", 3: "tags", 4: "tags", 6: "trees"}
    return {name for index, name in fields.items() if any(row[index] != "_" for row in rows)}


def _is_like_columns(old: Sample, new: Sample) -> bool:
    """The answers are a further column, so a gold file has one fewer."""
    has_sentences = "" in old.lines or not any(" " in line and "\t" in line for line in old.lines)
    return has_sentences and (not new.filled or _width(old) == _width(new))


def _width(sample: Sample) -> int:
    lines = [line for line in sample.filled if not line.startswith(("-DOCSTART-", "#"))]
    widths = Counter(len(split_line(line)) for line in lines)
    return max(widths, key=widths.__getitem__, default=0)


def _is_like_table(old: Sample, new: Sample) -> bool:
    """The header has the column of answers, if the output's has. It may span lines."""
    has_answers = re.compile(r"\Wpredicted\b").search
    for index, line in enumerate(new.lines):
        if has_answers(line):
            return any(map(has_answers, old.lines[index : index + 1]))
    return old.lines[:1] == new.lines[:1]


def _same_row(old: str, new: str, labels: frozenset[str]) -> bool:
    """With no header, a table starts with a row and its answer, which may have changed."""
    rows = [{line.removesuffix(x) for x in labels if line.endswith(x)} for line in (old, new)]
    return bool(rows[0] & rows[1] - {""})


def _is_like_jsonl(old: Sample, new: Sample) -> bool:
    """The objects hold nothing but answers and what the output's hold."""
    keys = _own_keys(old.filled[0])
    expected = {*CONLLU_COLUMNS, "label", "candidates", CONFIDENCE}
    expected |= _own_keys("".join(new.filled[:1]))
    return bool(keys) and all(key in expected or key.isdigit() for key in keys)


def _own_keys(line: str) -> set[str]:
    """An n-best list quotes its input, which makes it no likelier to be a copy of other data."""
    keys = _keys(line)
    return {"candidates"} if {"input", "candidates"} <= keys else keys


def _keys(line: str) -> set[str]:
    try:
        return set(json.loads(line).keys())
    except (AttributeError, RecursionError, ValueError):  # perhaps cut short
        return set(re.findall(r'(?:^\{|, )"(\w+)": ', line)) if line.startswith("{") else set()


def _is_like_slash(old: Sample, new: Sample) -> bool:
    return mostly(lambda token: "/" in token, " ".join(old.filled).split())


def _is_like_two_line(old: Sample, new: Sample) -> bool:
    lengths = [len(split_line(line)) for line in old.filled]
    return all(words == tags for words, tags in zip(lengths[::2], lengths[1::2], strict=False))


def _is_like_text(old: Sample, new: Sample) -> bool:
    return _marks(old) <= _marks(new)


def _marks(sample: Sample) -> set[str]:
    """The signs that a file is more than a sentence or document a line."""
    if not sample.filled:
        return set()
    found = {name: _fits(name, sample) for name in ("conllu", "svmlight", "slash", "documents")}
    found["layout"] = any(not line or line[0] in " \t" for line in sample.lines)
    found["json"] = bool(_keys(sample.filled[0]))
    if any(suffix_of(sample.name) in entry.suffixes for entry in TABLE.values()):
        found["first line " + sample.filled[0]] = True  # named like data: only a rerun will do
    return {name for name, is_found in found.items() if is_found}


def _fits(format: str, sample: Sample) -> bool:
    return format_class(format).fits(sample.clipped(), ReadOptions(labelled=None))


_IS_ALIKE: dict[str, Callable[[Sample, Sample], bool]] = {
    "conllu": _is_like_conllu,
    "columns": _is_like_columns,
    "table": _is_like_table,
    "jsonl": _is_like_jsonl,
    "spans": _is_like_jsonl,
    "slash": _is_like_slash,
    "two-line": _is_like_two_line,
}
