"""The options of `multiclass`."""

from collections.abc import Mapping
from dataclasses import dataclass

from slpy.base.paths import FilePath
from slpy.tasks.options import Kind, Options, nbest_option, no_scale_option, option

_TARGET = "The header name of a table's column of labels.  [default: label]"
_COSTS = "Lines of `gold predicted cost`; other mistakes cost 1."


@dataclass(frozen=True)
class ClassifierOptions(Options):
    target: tuple[str, ...] | None = option(Kind.COLUMNS, train=_TARGET, evaluate=_TARGET)
    use: tuple[str, ...] | None = option(
        Kind.COLUMNS, train="The header names of the table's columns to read."
    )
    costs: FilePath | Mapping[tuple[str, str], float] | None = option(
        Kind.FILE, train=_COSTS, evaluate=_COSTS
    )
    no_scale: bool | None = no_scale_option()
    nbest: int | None = nbest_option()
