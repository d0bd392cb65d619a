"""Large inputs, made from the corpora."""

import re
from collections.abc import Sequence
from pathlib import Path

import slpy

_WORD_LINE = re.compile(r"^\d+\t([^\t]+)", re.MULTILINE)
_COPY = "\0"
_NEW_WORD_EVERY = 10


def count_words(treebank: Path) -> int:
    return len(_WORD_LINE.findall(treebank.read_text(encoding="utf-8")))


def repeated(treebanks: Sequence[Path], copies: int, path: Path) -> int:
    """Write the files one after another, `copies` times. Return the number of words."""
    with path.open("wb") as file:
        for treebank in [*treebanks] * copies:
            file.write(treebank.read_bytes())
    return copies * sum(map(count_words, treebanks))


def raw_text(treebanks: Sequence[Path], path: Path, copies: int = 1) -> int:
    """Write their running text, one after another. Return the number of words."""
    corpora = [slpy.read(treebank) for treebank in treebanks]
    texts = [corpus.surface.raw_text() for corpus in corpora]
    path.write_text("\n\n".join(texts * copies), "utf-8")
    return copies * sum(corpus.n_rows for corpus in corpora)


def ever_new_text(treebank: Path, copies: int, path: Path) -> int:
    """Write a sentence a line, `copies` times. Return the number of words.

    Every tenth word has a prefix that occurs nowhere else, so the vocabulary never stops growing.
    """
    lines, count = [], 0
    for sentence in treebank.read_text(encoding="utf-8").split("\n\n"):
        words = [
            word if position % _NEW_WORD_EVERY else f"{_COPY}x{position}{word}"
            for position, word in enumerate(_WORD_LINE.findall(sentence), count)
        ]
        count += len(words)
        lines += [" ".join(words) + "\n"] * bool(words)
    text = "".join(lines)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(text.replace(_COPY, str(copy)) for copy in range(copies))
    return copies * count
