"""The options of `rerank`."""

from dataclasses import dataclass
from typing import ClassVar

from slpy.learn.settings import Defaults
from slpy.tasks.options import Options, nbest_option, no_scale_option


@dataclass(frozen=True)
class RerankerOptions(Options):
    defaults: ClassVar = {"lists": Defaults(C=0.1, tol=0.01, epochs=200, narrows_gap=True)}

    no_scale: bool | None = no_scale_option()
    nbest: int | None = nbest_option()
