"""Tokens given as dicts of CoNLL-U's columns, as the `conllu` package makes them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from slpy.base.errors import DataError

# With the two names that `conllu` also accepts for the tags.
_COLUMNS = frozenset(
    "id form lemma upos xpos feats head deprel deps misc upostag xpostag".split()  # noqa: SIM905
)
_NO_WORD = re.compile(r"\d+[-.][1-9]\d*")


def is_conllu_token(token: Any) -> bool:
    return isinstance(token, Mapping) and "form" in token and _COLUMNS.issuperset(token)


def token_cells(token: Mapping[str, Any], names: Iterable[str], number: int) -> dict[str, Any]:
    """The filled cells among `names`, for a token of example `number`."""
    if isinstance(place := token.get("id"), tuple) or _NO_WORD.fullmatch(str(place)):
        raise DataError(
            f"example {number}: the token with id {place!r} is a range or an empty node, which"
            " has no head or tag to learn; keep only the tokens whose id is a whole number"
        )
    cells = {name: cell for name in names if (cell := token.get(name))}
    if isinstance(feats := cells.get("feats"), Mapping):
        cells["feats"] = "|".join(f"{name}={value}" for name, value in feats.items())
    return cells
