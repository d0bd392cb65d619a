"""The Penn Treebank's bracketed trees, read as tagged words with dependency heads."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from slpy.base import limits
from slpy.base.arrays import Ids
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.io.chunk import Chunk
from slpy.io.formats.base import Format, Sample
from slpy.io.formats.ptb_heads import head_child
from slpy.io.options import ReadOptions

_HEADER = re.compile(rb"^\*x\*.*", re.MULTILINE)
_NAME, _GAP = r"[^ \t\r\n()]", r"[ \t\r\n]"
_TOKEN = re.compile(
    rf"\({_GAP}*+(?P<tag>{_NAME}++){_GAP}++(?P<word>{_NAME}++){_GAP}*+\)"
    rf"|\({_GAP}*+(?P<phrase>{_NAME}*+)|(?P<close>\))|(?P<stray>{_NAME}++)"
)
_START = re.compile(r"\s*\(\s*([A-Z][^\s()]*\s*)?\(")
_DEEP_START = re.compile(r"(\s*+\(\s*+[A-Z]*+){20}")
_LEAF = re.compile(r"\([^\s()]+ [^\s()]+\)")
_TOPS = ("", "ROOT", "TOP")


class Ptb(Format):
    name = "ptb"

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        text = " ".join(line for line in sample.filled[:50] if not line.startswith("*x*"))
        return bool((_START.match(text) and _LEAF.search(text)) or _DEEP_START.match(text))

    def cut(self, data: bytes, paused: bool) -> int:
        text, depths = _depths(data)
        if depths.min(initial=0) < 0 or depths.max(initial=0) > limits.TREE_DEPTH:
            return len(data)  # which `parse` refuses
        ends = np.flatnonzero((text == ord("\n")) & (depths == 0))
        return int(ends[-1]) + 1 if len(ends) else 0

    def parse(self, chunk: Chunk) -> Corpus:
        trees = _Trees(chunk)
        trees.read()
        rows = np.array(trees.rows, np.int64)
        cells = {"form": trees.words, "xpos": trees.tags, "head": list(map(str, trees.heads))}
        columns = {name: Column.verbatim(column) for name, column in cells.items()}
        return chunk.make_corpus(rows, np.array(trees.offsets, np.int64), columns)

    def default_output(self) -> str:
        return "conllu"

    def count_sentences(self, chunk: Chunk) -> int:
        return chunk.verbatim.n_groups


@dataclass(slots=True)
class _Phrase:
    label: str
    line: int
    # Each child's label, and the row of its head word.
    labels: list[str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)


class _Trees:
    """Finds heads as brackets close, so that no tree is built and nothing recurses."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.words: list[str] = []
        self.tags: list[str] = []
        self.heads: list[int] = []
        self.rows: list[int] = []
        self.offsets = [0]
        self._open: list[_Phrase] = []

    def read(self) -> None:
        text = _without_headers(self.chunk.raw_lines.data).decode()
        line = counted = 0
        for token in _TOKEN.finditer(text):
            line += text.count("\n", counted, token.start())
            counted = token.start()
            if token["word"]:
                self._add_word(token["word"], token["tag"], line)
            elif token["close"]:
                self._close(line)
            elif token["stray"]:
                raise self.chunk.error(
                    line, f"the token {quote(token[0])} has no tag; expected (TAG word)"
                )
            else:
                self._begin(token["phrase"], line)
        if self._open:
            raise self._unclosed()

    def _add_word(self, word: str, tag: str, line: int) -> None:
        if tag == "-NONE-":
            return
        if not self._open:
            raise self.chunk.error(line, "unbalanced brackets: this word is outside any tree")
        self.words.append(word)
        self.tags.append(tag.partition("|")[0] or tag)
        self.heads.append(0)
        self.rows.append(line)
        self._open[-1].labels.append(self.tags[-1])
        self._open[-1].rows.append(len(self.words) - 1)

    def _begin(self, label: str, line: int) -> None:
        if len(self._open) >= limits.TREE_DEPTH:
            raise self.chunk.error(
                line, f"brackets are nested deeper than the limit of {limits.TREE_DEPTH:,}"
            )
        if label in _TOPS and self._open and len(self.words) > self.offsets[-1]:
            raise self._unclosed()
        self._open.append(_Phrase(label, line))

    def _close(self, line: int) -> None:
        if not self._open:
            raise self.chunk.error(line, "unbalanced brackets: this ) closes nothing")
        phrase = self._open.pop()
        if not phrase.rows:
            return
        label = _category(phrase.label)
        head = phrase.rows[head_child(label, phrase.labels) if len(phrase.rows) > 1 else 0]
        for row in phrase.rows:
            if row != head:
                self.heads[row] = head - self.offsets[-1] + 1
        if self._open:
            self._open[-1].labels.append(label)
            self._open[-1].rows.append(head)
        else:
            self.offsets.append(len(self.words))

    def _unclosed(self) -> DataError:
        return self.chunk.error(self._open[0].line, "unbalanced brackets: this tree is not closed")


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    """`NP-SBJ-1` and `NP=2` are `NP`."""
    return re.split("[-=|]", label)[0]


def _without_headers(data: bytes) -> bytes:
    return _HEADER.sub(lambda header: b" " * len(header[0]), data) if b"*x*" in data else data


def _depths(data: bytes) -> tuple[NDArray[np.uint8], Ids]:
    text = np.frombuffer(_without_headers(data), np.uint8)
    steps = (text == ord("(")).astype(np.int8) - (text == ord(")"))
    return text, np.cumsum(steps, dtype=np.int32)
