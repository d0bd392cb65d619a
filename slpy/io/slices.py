"""Lines and cells as positions in a text, so that no Python object is made for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from slpy._ext.text import decimals, interning, scan, weaving
from slpy.base.arrays import Doubles, Ids, Mask, Offsets, offsets_of
from slpy.data.column import Column


@dataclass(frozen=True, eq=False)
class Slices:
    """Slice i is `data[starts[i]:ends[i]]`, of UTF-8 text. Both arrays are int64 [slice]."""

    data: bytes
    starts: Offsets
    ends: Offsets

    @classmethod
    def lines(cls, data: bytes) -> Self:
        """Each line that a line feed ends, without it."""
        offsets = scan.line_offsets(data)
        return cls(data, offsets[:-1], offsets[1:] - 1)

    @classmethod
    def of(cls, column: Column) -> "Slices":
        encoded = list(map(str.encode, column.strings))
        offsets = offsets_of(np.fromiter(map(len, encoded), np.int64))
        data = b"".join([*encoded, weaving.PADDING])
        return cls(data, offsets[:-1], offsets[1:]).take(column.ids.astype(np.int64))

    @classmethod
    def repeat(cls, text: bytes, times: int) -> Self:
        starts, ends = (np.broadcast_to(np.int64(place), times) for place in (0, len(text)))
        return cls(text + weaving.PADDING, starts, ends)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lengths(self) -> Offsets:
        return self.ends - self.starts

    def text(self, index: int) -> str:
        return self.data[self.starts[index] : self.ends[index]].decode()

    def take(self, chosen: Offsets | Ids | Mask | slice) -> "Slices":
        return Slices(self.data, self.starts[chosen], self.ends[chosen])

    def only(self, kept: Mask) -> "Slices":
        """The same slices, with those that are not kept made empty."""
        return Slices(self.data, self.starts, np.where(kept, self.ends, self.starts))

    def merge(self, offsets: Offsets) -> "Slices":
        """One slice for each run of slices."""
        return Slices(self.data, self.starts[offsets[:-1]], self.ends[offsets[1:] - 1])

    def strip(self) -> "Slices":
        """Without spaces and tabs at either end. Other white space belongs to the text."""
        return Slices(self.data, *scan.strip(self.data, self.starts, self.ends))

    def starts_with(self, prefix: bytes) -> Mask:
        text = np.frombuffer(self.data, np.uint8)
        found = self.lengths >= len(prefix)
        for place, byte in enumerate(prefix):
            if found.any():
                found &= text.take(self.starts + place, mode="clip") == byte
        return found

    def count(self, character: str) -> Offsets:
        return scan.count(self.data, self.starts, self.ends, ord(character))

    def partition(self, character: str, last: bool = False) -> tuple["Slices", "Slices"]:
        """What comes before and after a character. Without it, everything comes before."""
        places = scan.find(self.data, self.starts, self.ends, ord(character), last)
        after = np.minimum(places + 1, self.ends)
        return Slices(self.data, self.starts, places), Slices(self.data, after, self.ends)

    def field(self, index: int) -> "Slices":
        """One of the fields that single tabs separate."""
        return Slices(self.data, *scan.field(self.data, self.starts, self.ends, index))

    def split(self, at_spaces: bool | Mask) -> tuple["Slices", Offsets]:
        """The cells between tabs, or spaces too, and the offsets of each slice's cells."""
        flags = np.broadcast_to(np.asarray(at_spaces, np.uint8), len(self))
        cells, offsets = scan.split(self.data, self.starts, self.ends, flags)
        return Slices(self.data, *cells), offsets

    def tokens(self) -> tuple["Slices", Offsets]:
        """Each slice split at tabs if it has any, and else at spaces."""
        return self.split(self.count("\t") == 0)

    def column(self) -> Column:
        return Column(*interning.intern(self.data, self.starts, self.ends))

    def numbers(self) -> Doubles:
        """Each slice's value, or NaN where it is not a decimal number."""
        return decimals.numbers(self.data, self.starts, self.ends)


def weave(*parts: Slices | bytes, tail: bytes = b"") -> Slices:
    """Slice i is slice i of each part in turn; bytes are repeated in every slice."""
    (size,) = {len(part) for part in parts if isinstance(part, Slices)}
    slices = [part if isinstance(part, Slices) else Slices.repeat(part, size) for part in parts]
    data, offsets = weaving.weave([(s.data, s.starts, s.ends) for s in slices], size, tail)
    return Slices(data, offsets[:-1], offsets[1:])


def splice(data: bytes, edits: Sequence[tuple[Slices, Slices | bytes]]) -> bytes:
    """Replace slices of the data. Each edit has one slice a row, and they come in text order."""
    done = np.concatenate([[0], edits[-1][0].ends])
    tail = data[done[-1] :]
    done = done[:-1]
    parts: list[Slices | bytes] = []
    for old, new in edits:
        parts += [Slices(data, done, old.starts), new]
        done = old.ends
    return weave(*parts, tail=tail).data


def endings(offsets: Offsets, inner: str, last: str) -> Slices:
    """What follows each row: one text within a group, and another at its end."""
    ids = np.zeros(offsets[-1], np.int32)
    ids[offsets[1:] - 1] = 1
    return Slices.of(Column(ids, [inner, last]))
