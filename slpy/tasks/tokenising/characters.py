"""Kinds of character, which let a tokeniser treat one that it never saw like those that it did."""

import re
from functools import lru_cache
from unicodedata import category, name

# Model files hold counts by kind, so the numbers never change.
KINDS = 13
SPACE, LOWER, UPPER, CASELESS, DIGIT, MARK, STOP, PAUSE, OPEN, CLOSE, DASH, SIGN, PICTURE = range(
    KINDS
)
LETTERS = (LOWER, UPPER, CASELESS)

_BY_CATEGORY = {
    "Ll": LOWER,
    "Lu": UPPER,
    "Lt": UPPER,
    "Lo": CASELESS,
    "Lm": CASELESS,
    **dict.fromkeys(("Nd", "Nl", "No"), DIGIT),
    **dict.fromkeys(("Mn", "Mc", "Me", "Cf"), MARK),
    "Ps": OPEN,
    "Pi": OPEN,
    "Pe": CLOSE,
    "Pf": CLOSE,
    "Pd": DASH,
    # A character that is newer than Python's tables is most likely an emoji.
    "So": PICTURE,
    "Cn": PICTURE,
}
_STOP = re.compile("^(?!INVERTED).*(FULL STOP|QUESTION MARK|EXCLAMATION MARK|DANDA|ELLIPSIS)")
_PAUSE = re.compile("COMMA|COLON")


@lru_cache(2**16)
def kind_of(character: str) -> int:
    if character.isspace():
        return SPACE
    if (group := category(character)) != "Po":
        is_skin_tone = name(character, "").startswith("EMOJI MODIFIER")
        return MARK if is_skin_tone else _BY_CATEGORY.get(group, SIGN)
    title = name(character, "")
    return STOP if _STOP.search(title) else PAUSE if _PAUSE.search(title) else SIGN


@lru_cache(2**16)
def script_of(character: str) -> str:
    """The first word of its name, such as LATIN, THAI or CJK."""
    return name(character, "").partition(" ")[0].partition("-")[0]


def folded(text: str) -> str:
    """In lower case and with one kind of apostrophe, and just as long."""
    lower = text.lower()
    if len(lower) != len(text):
        lower = "".join(character.lower()[0] for character in text)
    return lower.replace("’", "'")
