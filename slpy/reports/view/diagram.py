"""What the picture of a sentence shows, apart from where it goes. Words count from 0."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from slpy.reports.view.lettering import is_right_to_left


class Mark(StrEnum):
    """How a thing compares with the gold answer. The value is a CSS class."""

    PLAIN = "plain"
    WRONG = "wrong"
    GOLD = "gold"


class LayerKind(StrEnum):
    """What a layer holds. The value is a CSS class."""

    WORD = "word"
    LEMMA = "lemma"
    TAG = "tag"
    FEATURE = "feature"
    # These two are bars under their words.
    TOKEN = "token"
    SPAN = "span"

    @property
    def is_bar(self) -> bool:
        return self in (LayerKind.TOKEN, LayerKind.SPAN)


class Label(NamedTuple):
    text: str
    mark: Mark = Mark.PLAIN


class Item(NamedTuple):
    """Labels, one under another, for the words from `first` to `last`."""

    first: int
    last: int
    labels: list[Label]


class Layer(NamedTuple):
    """A row under the arcs. Its items are in order and do not overlap."""

    name: str
    kind: LayerKind
    items: list[Item]


class Arc(NamedTuple):
    word: int
    # None for a root, or for a head that is not in the picture.
    head: int | None
    # Side by side.
    labels: list[Label]
    mark: Mark = Mark.PLAIN


@dataclass
class Diagram:
    """One sentence's words, with the arcs above them and the layers below."""

    # Counted from 1, and `file:line` if it has one.
    number: int
    place: str
    text: str
    words: list[Label]
    arcs: list[Arc]
    layers: list[Layer]
    # The words before which a gold sentence starts.
    breaks: list[int] = field(default_factory=list)
    errors: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def is_right_to_left(self) -> bool:
        return is_right_to_left("".join(word.text for word in self.words))
