"""Python labels of any type, and the texts that stand for them in a classifier's model."""

import math
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from slpy.base.errors import DataError
from slpy.base.wording import FOR_SEVERAL_LABELS
from slpy.data.column import BLANK, Column
from slpy.data.from_python.arguments import array_if_offered, checked_list
from slpy.tasks.multiclass.labels import LABEL_TYPES


class Spelling:
    """Starts from a model's labels and texts. Equal labels, such as 1 and 1.0, share a text."""

    def __init__(self, labels: list[Any], texts: list[str]) -> None:
        self._texts = dict(zip(labels, texts, strict=True))
        self.labels = dict(zip(texts, labels, strict=True))

    def text_of(self, label: Any) -> str:
        label = _plain(label)
        return self._texts[label] if label in self._texts else normalize("NFC", str(label))

    def column(self, y: Any, partial: bool = False) -> Column:
        """The labels' texts, which are known from here on."""
        given = _label_list(y)
        if partial:
            given = [
                BLANK if np.ndim(label) == 0 and _is_missing(label) else label for label in given
            ]
        try:
            texts = {label: self.text_of(label) for label in dict.fromkeys(given)}
        except TypeError as error:
            raise DataError(
                f"y must hold one label for each example ({error}); {FOR_SEVERAL_LABELS}"
            ) from None
        spelled: dict[str, Any] = {}
        for label, text in texts.items():
            if _is_missing(label):
                raise DataError(
                    f"y holds {text}, and None, NaN and inf are no classes; leave out the examples"
                    " that have no label, or give partial=True"
                )
            if (other := spelled.setdefault(text, label)) is not label:
                raise DataError(f"the labels {other!r} and {label!r} are spelled alike; keep one")
            self._texts[_plain(label)] = text
            self.labels.setdefault(text, _plain(label))
        return Column.verbatim(map(texts.__getitem__, given))


def _label_list(y: Any) -> list[Any]:
    if y is None:
        raise DataError("y should be a 1d array or a list of labels, unless X is a Corpus")
    if isinstance(y := array_if_offered(y), np.ndarray):
        if y.shape[1:] == (1,):  # a frame of one column
            y = y[:, 0]
        if y.ndim == 1 and y.dtype.kind in "biufU":
            return list(y.tolist())
    return checked_list(y, "y")


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label or _plain(label) in (math.inf, -math.inf))
    except TypeError:  # pandas' NA is neither equal nor unequal to anything
        return True


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label


def common_type(labels: list[Any]) -> str:
    """The labels' type, if a model file can give them back in it; otherwise they become text."""
    types = {type(label).__name__ for label in labels}
    if types == {"int", "float"}:
        return "float"
    return types.pop() if len(types) == 1 and types <= LABEL_TYPES.keys() else "str"


def array_of(labels: list[Any]) -> NDArray[Any]:
    is_plain = set(map(type, labels)) in ({str}, {int}, {float}, {bool})
    return np.array(labels) if is_plain else np.fromiter(labels, object, len(labels))
