"""The options of `multiclass`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from slpy.base.paths import FilePath
from slpy.learn.settings import Defaults
from slpy.tasks.options import (
    EncoderOptions,
    Kind,
    confidence_option,
    lexicon_option,
    nbest_option,
    no_scale_option,
    option,
)

_TARGET = (
    "A table's column of labels, by its name or with --no-header its number.  [default: label]"
)
_PARTIAL = "Pass over the examples whose label is _ or empty."
_COSTS = "Lines of `gold predicted cost`, with * for any label; other mistakes cost 1."


@dataclass(frozen=True)
class ClassifierOptions(EncoderOptions):
    defaults: ClassVar = {
        "text": Defaults(
            C=3,
            tol=0.1,
            epochs=200,
            perceptron_rate=0.3,
            narrows_gap=True,
            crf_C_factor=10,
            crf_tol=0.05,
        ),
        "numbers": Defaults(C=1, tol=0.1, epochs=200, narrows_gap=True, crf_C_factor=10),
    }

    target: tuple[str, ...] | None = option(Kind.COLUMNS, train=_TARGET, evaluate=_TARGET)
    use: tuple[str, ...] | None = option(Kind.COLUMNS, train="The table's columns to read.")
    categories: tuple[str, ...] | None = option(
        Kind.COLUMNS, train="The table's columns whose cells are codes, not amounts or text."
    )
    costs: FilePath | Mapping[tuple[str, str], float] | None = option(
        Kind.FILE, train=_COSTS, evaluate=_COSTS
    )
    lexicon: Any = lexicon_option()
    no_scale: bool | None = no_scale_option()
    nbest: int | None = nbest_option()
    confidence: bool | None = confidence_option()
    partial: bool | None = option(Kind.SWITCH, train=_PARTIAL, evaluate=_PARTIAL)
