"""Feature templates. A model keeps its own, so the built-in ones below are free to change."""

from collections.abc import Sequence
from typing import NamedTuple


class Part(NamedTuple):
    """One attribute of the cell that lies at some distance from the token."""

    # A position among the columns that the model reads. The first holds the word.
    column: int
    distance: int
    # A name in attributes.py.
    attribute: str = "word"


class Template(NamedTuple):
    """A feature's name is the parts' texts with `pieces` around them.

    Templates with the same pieces share their features, as in CRF++.
    """

    pieces: tuple[str, ...]
    parts: tuple[Part, ...]


_OF_THE_WORD = [
    "word[0]",
    "lower[0]",
    "shape[0]",
    *(f"prefix{size}[0]" for size in range(1, 5)),
    *(f"suffix{size}[0]" for size in range(1, 7)),
    *(f"lower[{distance}]" for distance in (-2, -1, 1, 2)),
    *(f"suffix3[{distance}]" for distance in (-1, 1)),
    *(f"shape[{distance}] shape[{distance + 1}]" for distance in (-1, 0)),
    *(f"lower[{distance}] lower[{distance + 1}]" for distance in range(-2, 2)),
    "lower[-1] lower[1]",
    "lower[0] lower[2]",
    "lower[0] shape[1]",
    "lower[-1] suffix2[0]",
]
# Longer stems and endings, which help with inflection.
_FOR_FEATS = ["prefix5[0]", "prefix6[0]", "suffix7[0]", "suffix8[0]"]
# A morpheme means the same however many others follow it, so these share their features.
_INFIXES = [Template(("infix=", ""), (Part(0, 0, f"infix{after}"),)) for after in range(1, 9)]
_OF_ANOTHER_COLUMN = [
    *(f"tag[{distance}]" for distance in range(-2, 3)),
    *(f"tag[{distance}] tag[{distance + 1}]" for distance in range(-2, 2)),
    *(f"tag[{distance - 1}] tag[{distance}] tag[{distance + 1}]" for distance in range(-1, 2)),
]
_OF_A_LEXICON = [
    *(f"tag[{distance}]" for distance in range(-1, 2)),
    "tag[-1] tag[0]",
    "tag[0] tag[1]",
    "tag[0] shape[0]",
]


def built_in(columns: Sequence[str], for_feats: bool = False) -> list[Template]:
    texts = _OF_THE_WORD + _FOR_FEATS * for_feats
    templates = [Template(("bias",), ()), *(_parse(text, 0, "") for text in texts)]
    for position, name in enumerate(columns[1:], 1):
        name = f"column{name}" if name.isdigit() else name
        templates += [_parse(text, position, name) for text in _OF_ANOTHER_COLUMN]
    return templates


def for_lexicons(names: Sequence[str], first: int) -> list[Template]:
    """For the columns that lexicons make, which stand from position `first` on."""
    return [_parse(text, k, name) for k, name in enumerate(names, first) for text in _OF_A_LEXICON]


def for_inflection(column: int) -> list[Template]:
    """Infixes, and the ambiguity classes that stand in this column."""
    return [*_INFIXES, *(_parse(text, column, "tags") for text in _OF_A_LEXICON)]


def _parse(text: str, column: int, column_name: str) -> Template:
    """`tag` stands for the cell of the given column; any other name is an attribute of the word."""
    parts = []
    for part in text.split():
        attribute, distance = part.removesuffix("]").split("[")
        is_tag = attribute == "tag"
        parts.append(Part(column, int(distance)) if is_tag else Part(0, int(distance), attribute))
    name = text.replace("tag", column_name).replace(" ", "|")
    return Template((f"{name}=", *["|"] * (len(parts) - 1), ""), tuple(parts))
