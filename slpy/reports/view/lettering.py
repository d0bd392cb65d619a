"""Users' text as it is drawn: escaped, of bounded length, and with a width and a direction."""

import html
import re
from functools import cache
from unicodedata import bidirectional, category, east_asian_width

from slpy.base.printable import printable

MOST_LETTERS = 60

# What XML forbids, beyond what `printable` escapes.
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
# Scripts with broad letters: from Tamil to Sinhala, Myanmar, and from Ethiopic to Khmer.
_BROAD = re.compile("[\u0b80-\u0dff\u1000-\u109f\u1200-\u17ff]")


def escaped(text: str) -> str:
    """Safe between tags and in an attribute, in HTML and in XML."""
    return html.escape(_visible(text))


def shortened(text: str) -> str:
    return text if len(text) <= MOST_LETTERS else text[: MOST_LETTERS - 1] + "…"


def width(text: str, size: float) -> float:
    """An estimate for a font of this size. The reader's font is unknown, so it is generous."""
    return size * sum(map(_ems, _visible(shortened(text))))


def is_right_to_left(text: str) -> bool:
    """By most letters, since a sentence may well open with a foreign name."""
    kinds = list(map(bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _visible(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))


@cache
def _ems(letter: str) -> float:
    kind = category(letter)
    if kind in ("Mn", "Me", "Cf"):
        return 0.0
    if letter in " !'(),-./:;I[]fijlrt|·":
        return 0.38
    if letter in "#%+<=>@MWmw~…—":
        return 0.96
    if letter < "\u0250":
        return 0.72 if kind == "Lu" else 0.63
    if kind == "So" or _BROAD.match(letter):
        return 1.25
    return 1.0 if east_asian_width(letter) in "WF" or kind == "Lu" else 0.75
