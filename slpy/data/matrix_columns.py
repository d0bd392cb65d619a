"""The columns of the matrix that an estimator was fitted on."""

from dataclasses import dataclass
from typing import Self

from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.base.state import State, require, stored_strings


@dataclass(frozen=True)
class MatrixColumns:
    """A model knows a matrix's columns by their places, so later input must have the same ones.

    What is not known is None: an array has no names, and a file or a dict has no width either.
    """

    width: int | None = None
    names: list[str] | None = None

    def check(self, found: Self) -> None:
        if self.width is not None and found.width not in (None, self.width):
            raise DataError(
                f"X has {found.width} features, but slpy is expecting {self.width} features as"
                " input, which the training data had"
            )
        self._check_names(found)

    def extended(self, found: Self) -> Self:
        """Continued training may add columns on the right."""
        if found.width is None or self.width is None:
            return found
        if found.width > self.width:
            self._check_names(found)
            return found
        self.check(found)
        return found if found.names else self

    def state(self) -> State:
        return {"width": self.width, "names": self.names}

    @classmethod
    def from_state(cls, state: State) -> Self:
        width, names = state["width"], state["names"]
        require(isinstance(width, int | None))
        require(names is None or len(stored_strings(names)) == width)
        return cls(width, names)

    def _check_names(self, found: Self) -> None:
        for expected, name in zip(self.names or (), found.names or (), strict=False):
            if name != expected:
                raise DataError(
                    "X must have the columns of the training data, in the same order; it has"
                    f" {quote(name)} in the place of {quote(expected)}"
                )
