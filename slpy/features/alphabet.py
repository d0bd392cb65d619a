"""How each character is spelled in an n-gram, and what part it plays in a token.

The table travels in the model, so that neither these rules nor a newer Unicode can change what
an old model sees. A character that is not in it is an unknown symbol.
"""

import unicodedata
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Ids
from slpy.base.state import State, require, stored_array


class Role(IntEnum):
    SYMBOL = 0  # a token by itself
    SPACE = 1
    LETTER = 2  # runs of letters and digits are tokens
    MARK = 3  # belongs to the token before it
    UNSPACED = 4  # a token by itself, in a script that does not separate words


class Shape(IntEnum):
    PLAIN = 0
    CAPITAL = 1
    DIGIT = 2


_SHAPES = {"Lu": Shape.CAPITAL, "Lt": Shape.CAPITAL, "Nd": Shape.DIGIT}
_LAST_CODE = 0x10FFFF
_PAGE_BITS = 6  # as in ngrams.pyx
_SPELLING_BYTES = 4
_ENTRY_BYTES = 3 + _SPELLING_BYTES
_UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)
# These turn up in text of any kind: Latin-1, spaces, invisible signs and the wide forms of ASCII.
_COMMON = (range(0x100), range(0x2000, 0x2070), (0x3000, 0xFE0F, 0xFEFF), range(0xFF01, 0xFF5F))


class Alphabet:
    """For each code point a row of `entries`: its role, shape, spelling's size and spelling."""

    def __init__(self, codes: Ids, entries: NDArray[np.uint8]) -> None:
        self.codes, self.entries = codes, entries

    @staticmethod
    @cache
    def common() -> "Alphabet":
        """What every column of text starts from."""
        empty = Alphabet(np.empty(0, np.int32), np.empty((0, _ENTRY_BYTES), np.uint8))
        return empty._with(set(chain(*_COMMON)))

    def extended(self, texts: list[str]) -> Self:
        """With the characters of these texts, in every case. Known ones stay as they are."""
        seen = "".join(set().union(*(text for text in texts if not text.isascii())))
        return self._with(set(map(ord, seen + seen.upper() + seen.lower() + seen.casefold())))

    def _with(self, wanted: set[int]) -> Self:
        if not (codes := sorted(wanted.difference(self.codes.tolist()))):
            return self
        entries = np.frombuffer(b"".join(_entry(chr(code)) for code in codes), np.uint8)
        return type(self)(
            np.append(self.codes, np.array(codes, np.int32)),
            np.vstack([self.entries, entries.reshape(-1, _ENTRY_BYTES)]),
        )

    @cached_property
    def table(self) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """The page of each run of 64 code points, and the entries of one page after another.

        Runs without a known character share page 0, which keeps thousands of columns small.
        The last run stands for all higher ones.
        """
        runs, places = np.divmod(self.codes, 1 << _PAGE_BITS)
        is_known = np.bincount(runs, minlength=runs.max(initial=0) + 2) > 0
        pages = np.cumsum(is_known) * is_known
        unknown = np.frombuffer(_entry(_UNKNOWN), np.uint8)
        entries = np.tile(unknown, ((pages.max() + 1) << _PAGE_BITS, 1))
        entries[(pages[runs] << _PAGE_BITS) + places] = self.entries
        return pages.astype(np.uint16), entries

    def state(self) -> State:
        return {"codes": self.codes, "entries": self.entries}

    @classmethod
    def from_state(cls, state: State) -> Self:
        codes = stored_array(state["codes"], np.int32)
        entries = stored_array(state["entries"], np.uint8, (len(codes), _ENTRY_BYTES))
        require(((codes >= 0) & (codes <= _LAST_CODE)).all())
        require((entries[:, :3] <= (max(Role), max(Shape), _SPELLING_BYTES)).all())
        require(ord("\n") not in entries[:, 3:])  # which ends an n-gram's name
        return cls(codes, entries)


def _entry(character: str) -> bytes:
    role, spelling = _role_and_spelling(character)
    shape = _SHAPES.get(unicodedata.category(character), Shape.PLAIN)
    return bytes([role, shape, len(spelling)]) + spelling.ljust(_SPELLING_BYTES, b"\0")


def _role_and_spelling(character: str) -> tuple[Role, bytes]:
    category = unicodedata.category(character)
    if category[0] == "Z" or category == "Cc" or character == "\N{ZERO WIDTH SPACE}":
        return Role.SPACE, b""
    if category == "Cf" or character == "\N{VARIATION SELECTOR-16}":
        return Role.MARK, b""
    if category == "Cs":
        return Role.SYMBOL, _UNKNOWN.encode()
    # The dot is what folding leaves of the Turkish capital İ.
    folded = unicodedata.normalize("NFKC", character).casefold().replace("i\u0307", "i")
    if " " in folded or len(folded.encode()) > _SPELLING_BYTES:
        folded = character
    folded = folded.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if category[0] == "M":
        return Role.MARK, folded.encode()
    if category[0] not in "LN":
        return Role.SYMBOL, folded.encode()
    is_unspaced = unicodedata.name(folded[0], "").startswith(_UNSPACED_SCRIPTS)
    return Role.UNSPACED if is_unspaced and category != "Nd" else Role.LETTER, folded.encode()
