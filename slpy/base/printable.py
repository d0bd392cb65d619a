"""Users' text, made safe to show on a terminal."""

import re

# Control characters, line separators, and the marks that reorder what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SHORT = {"\t": r"\t", "\n": r"\n", "\r": r"\r"}


def printable(text: str) -> str:
    """The text as one line that cannot steer a terminal. The escapes are those of JSON."""
    return _UNSAFE.sub(lambda found: _SHORT.get(found[0], f"\\u{ord(found[0]):04x}"), text)


def quote(text: str) -> str:
    """Text from a file, short enough for a message of one line."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
