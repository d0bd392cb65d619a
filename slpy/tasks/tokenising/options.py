"""The options of `tok`."""

from dataclasses import dataclass
from typing import ClassVar

from slpy.learn.settings import Defaults
from slpy.tasks.options import Options


@dataclass(frozen=True)
class TokeniserOptions(Options):
    """There are none: the treebank shows what there is to learn."""

    defaults: ClassVar = {
        "tokens": Defaults(C=0.3, tol=0.05, epochs=50),
        "sentences": Defaults(C=0.03, tol=0.05, epochs=50),
        "words": Defaults(C=0.5, tol=0.05, epochs=50),
    }
