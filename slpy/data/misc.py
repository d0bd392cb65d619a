"""The attributes of CoNLL-U's MISC column. An input or an answer `misc:KEY` is one of them."""

_PREFIX = "misc:"
# These tell how the text was spelled. All others are annotation.
_OF_TEXT = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "SpacesInToken=", "TokenRange=")


def key_of(name: str) -> str | None:
    return name[len(_PREFIX) :] or None if name.startswith(_PREFIX) else None


def column_name(given: str) -> str:
    """A column's name as a user gave it, in lower case but for an attribute's key."""
    name = given.lower()
    return _PREFIX + given[len(_PREFIX) :] if key_of(name) else name


def attribute(key: str, cell: str) -> str:
    """Its value, or `_` where the word has none."""
    pairs = (pair.partition("=") for pair in cell.split("|"))
    return next((value for name, _, value in pairs if name == key and value), "_")


def without_annotation(cell: str) -> str:
    return "|".join(pair for pair in cell.split("|") if pair.startswith(_OF_TEXT)) or "_"


def with_attribute(key: str, cell: str, value: str) -> str:
    """The attribute keeps its place, or else comes last. A value of `_` removes it."""
    if key not in cell and value != "_":  # the usual case, and much quicker
        return f"{key}={value}" if cell == "_" else f"{cell}|{key}={value}"
    pairs = [] if cell == "_" else cell.split("|")
    keys = [pair.partition("=")[0] for pair in pairs]
    place = keys.index(key) if key in keys else len(pairs)
    pairs[place : place + 1] = [f"{key}={value}"] * (value != "_")
    return "|".join(pairs) or "_"
