"""For each kind of file: its sentences as CRFsuite's items, and how to write their labels."""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from benchmarks.peers.crfsuite_features import (
    Items,
    chunk_features,
    entity_features,
    spelling_in_context,
)


class Sentence(NamedTuple):
    items: Items
    labels: list[str]
    # From predicted labels to the text that `slpy predict` would write.
    render: Callable[[list[str]], str]


def conllu(path: str, column: int) -> Iterator[Sentence]:
    for lines in _blocks(path):
        rows = [line.split("\t") for line in lines]
        words = [row for row in rows if row[0].isdigit()]
        items = spelling_in_context([word[1] for word in words])
        render = partial(_fill_column, rows, words, column)
        yield Sentence(items, [word[column] for word in words], render)


def columns(path: str, features: Callable[[list[str], list[str]], Items]) -> Iterator[Sentence]:
    """Lines of word, tag and label."""
    for lines in _blocks(path):
        words, tags, labels = map(list, zip(*map(str.split, lines), strict=True))
        yield Sentence(features(words, tags), labels, partial(_add_column, lines))


def svmhmm(path: str) -> Iterator[Sentence]:
    """All the values are 1, so `index:1` serves as a feature's name with no parsing."""
    with gzip.open(path, "rt") as file:
        for _, group in groupby(map(str.split, file), key=lambda row: row[1]):
            rows = list(group)
            yield Sentence([row[2:] for row in rows], [row[0] for row in rows], _label_lines)


def attributes(path: str) -> Iterator[Sentence]:
    """CRFsuite's own format, with no values."""
    for lines in _blocks(path):
        rows = [line.rstrip("\n").split("\t") for line in lines]
        yield Sentence([row[1:] for row in rows], [row[0] for row in rows], _label_lines)


READERS: dict[str, Callable[[str], Iterator[Sentence]]] = {
    "upos": partial(conllu, column=3),
    "xpos": partial(conllu, column=4),
    "chunks": partial(columns, features=chunk_features),
    "entities": partial(columns, features=entity_features),
    "svmhmm": svmhmm,
    "attributes": attributes,
}


def _blocks(path: str) -> Iterator[list[str]]:
    with open(path, encoding="utf-8") as file:
        for is_blank, lines in groupby(file, key=str.isspace):
            if not is_blank:
                yield list(lines)


def _fill_column(
    rows: list[list[str]], words: list[list[str]], column: int, labels: list[str]
) -> str:
    for word, label in zip(words, labels, strict=True):
        word[column] = label
    return "".join(map("\t".join, rows)) + "\n"


def _add_column(lines: list[str], labels: list[str]) -> str:
    pairs = zip(lines, labels, strict=True)
    return "".join(f"{line.rstrip()} {label}\n" for line, label in pairs) + "\n"


def _label_lines(labels: list[str]) -> str:
    return "\n".join(labels) + "\n"
