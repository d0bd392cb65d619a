"""What a format provides. A new one is a subclass in its own file, listed in io/registry.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from slpy.base.arrays import Offsets
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Naming, Unit
from slpy.io.chunk import Chunk
from slpy.io.options import ReadOptions

_GUESS_CHARACTERS = 2**14


@dataclass(frozen=True)
class Sample:
    """The first lines of a file, without the spaces and tabs at their ends."""

    name: str
    lines: list[str]
    # The same lines with their tabs, each of which may end an empty cell.
    with_tabs: Sequence[str] = ()

    @classmethod
    def of(cls, name: str, data: bytes) -> "Sample":
        lines = data.decode(errors="replace").split("\n")[:-1]
        return cls(name, [line.rstrip(" \t\r") for line in lines], lines)

    def clipped(self) -> "Sample":
        """Without the ends of very long lines, which would only slow a guess down."""
        return Sample(self.name, [_clip(line) for line in self.lines])

    @cached_property
    def filled(self) -> list[str]:
        return [line for line in self.lines if line]

    @cached_property
    def uncommented(self) -> list[str]:
        return [line for line in self.filled if not line.lstrip().startswith("#")]


class Format(ABC):
    """One file's reader. It learns the file's dialect from the sample, and never revises it."""

    name: ClassVar[str]
    unit = Unit.SENTENCE
    naming = Naming.LOOSE
    # A streamed chunk's size in blocks: more where a token takes many bytes.
    chunk_blocks = 1
    # The line that is written once, above the first chunk.
    header = ""

    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        self.options = options

    @classmethod
    def fits(cls, sample: Sample, options: ReadOptions) -> bool:
        """Whether the file is meant to be in this format, even if some lines are faulty."""
        return False

    def cut(self, data: bytes, paused: bool) -> int:
        """How many bytes of these whole lines hold whole groups."""
        return len(data)

    @abstractmethod
    def parse(self, chunk: Chunk) -> Corpus:
        """The chunk's corpus, with text as it is spelled."""

    def default_output(self) -> str:
        """The format that `predict` writes unless it is told another."""
        return self.name

    def count_sentences(self, chunk: Chunk) -> int:
        """Formats that can be turned into CoNLL-U say how many sentence ids a chunk takes."""
        return 0

    def order_check(self) -> Callable[[Chunk], Chunk]:
        """What one file's chunks pass through in turn, for faults that span them."""
        return lambda chunk: chunk

    def finish(self, corpus: Corpus) -> Corpus:
        """A last look at all that was read, for what does not show in a chunk."""
        return corpus


class EditableFormat(Format):
    """A format whose files are kept as they are around the answers."""

    @abstractmethod
    def write_back(self, chunk: Chunk, answers: Answers, header: bool) -> bytes:
        """The chunk's own text with the answers put in."""

    def group_lines(self, chunk: Chunk) -> tuple[Offsets, Offsets]:
        """Each group's first line in the chunk, and the line after its last."""
        starts = chunk.rows()[chunk.verbatim.offsets[:-1]]
        return starts, np.append(starts[1:], len(chunk.lines))


def _clip(line: str) -> str:
    if len(line) <= _GUESS_CHARACTERS:
        return line
    start = line[:_GUESS_CHARACTERS]
    return start[: max(start.rfind(" "), start.rfind("\t"))] or start


def mostly(test: Callable[[str], object], items: Sequence[str]) -> bool:
    return 2 * sum(bool(test(item)) for item in items) > len(items)
