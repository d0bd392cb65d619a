"""A text as a row of pieces, atoms or tokens, with the attributes that features are made of."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from struct import Struct
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Mask, Offsets, runs_of
from slpy.base.composing import composed
from slpy.data.column import Column
from slpy.data.surface import Surface
from slpy.data.tokens import as_form, pieces_of
from slpy.tasks.tokenising.characters import DIGIT, KINDS, LETTERS, MARK, folded, kind_of

Hashes = NDArray[np.uint32]

# What a name means never changes, as models store templates that use them.
ATTRIBUTES = (
    *("word", "form", "shape", "first", "last", "length", "pre1", "pre2", "pre3"),
    *("suf1", "suf2", "suf3", "suf4", "suf5", "gap", "outline"),
)
CONTEXTS = 2 * KINDS * KINDS
ADDRESS = re.compile(
    r"(?:(?:https?|ftp)://|(?<![\w.])www\.)(?:[\w/.,;:?!@#%&=+~*$'-]|\(\w*\))*(?:[\w/=#]|\(\w*\))"
    r"|(?<![\w.+-])\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+",
    re.ASCII,
)
_LONGEST = 40
_SAME_MARK = re.compile(r"(.)(?=\1)", re.DOTALL)
_ROW = Struct(f"{len(ATTRIBUTES)}I")


@dataclass(frozen=True, eq=False)
class Pieces:
    """All arrays are [piece]. A gap goes by the piece before it."""

    starts: Offsets
    ends: Offsets
    spelled: Column
    passages: Offsets

    @classmethod
    def of(cls, text: Surface, starts: Offsets, ends: Offsets) -> Self:
        (spelled,) = pieces_of(text.text, (starts, ends))
        return cls(starts, ends, spelled, runs_of(text.places()[0], starts))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def forms(self) -> Column:
        return self.spelled.map(_form_of)

    @cached_property
    def ends_passage(self) -> Mask:
        return np.diff(self.passages, append=-2).astype(np.bool_)

    @cached_property
    def attributes(self) -> Hashes:
        """[piece, attribute]. `gap` is 1 before white space, and `outline` is that with `shape`."""
        rows = [_attributes(_shortened(piece)) for piece in self.spelled.strings]
        table = np.frombuffer(b"".join(rows), np.uint32).reshape(-1, len(ATTRIBUTES))
        found = table.take(self.spelled.ids, axis=0)
        found[:, -2] = (np.roll(self.starts, -1) > self.ends) | self.ends_passage
        found[:, -1] = found[:, ATTRIBUTES.index("shape")] + found[:, -2]
        return found

    def column(self, name: str) -> Hashes:
        return self.attributes[:, ATTRIBUTES.index(name)]

    @cached_property
    def contexts(self) -> Offsets:
        """Each gap's white space and the kinds of character around it, as one number."""
        pairs = self.column("last") * KINDS + np.roll(self.column("first"), -1)
        return (2 * pairs + self.column("gap")).astype(np.int64)


def hashed(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _form_of(piece: str) -> str:
    return piece if piece.isascii() and piece.isalnum() else composed(as_form(piece))


def _shortened(piece: str) -> str:
    if len(piece) > 6 and not piece.isalpha() and ADDRESS.fullmatch(piece):
        return "a@a.a"
    return piece if len(piece) <= _LONGEST else piece[: _LONGEST // 2] + piece[-_LONGEST // 2 :]


@lru_cache(2**16)
def _attributes(piece: str) -> bytes:
    form = _form_of(piece)
    word = folded(form)
    kinds = [kind for kind in map(kind_of, form) if kind != MARK] or [MARK]
    shape = _SAME_MARK.sub("", "".join(map(_mark_of, form)))
    starts, ends = (word[:1], word[:2], word[:3]), (word[-1:], word[-2:], word[-3:], word[-4:])
    keys = [*map(crc32, map(str.encode, (word, form, shape, *starts, *ends, word[-5:])))]
    return _ROW.pack(*keys[:3], kinds[0], kinds[-1], min(len(form), 8), *keys[3:], 0, 0)


@lru_cache(2**16)
def _mark_of(character: str) -> str:
    """What stands for it in a shape."""
    return chr(kind) if (kind := kind_of(character)) in (*LETTERS, DIGIT, MARK) else character
