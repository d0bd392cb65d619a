"""The options of `lemma`."""

from dataclasses import dataclass
from typing import ClassVar

from slpy.learn.settings import Defaults
from slpy.tasks.options import Kind, Options, option


@dataclass(frozen=True)
class LemmatizerOptions(Options):
    defaults: ClassVar = {"lemmas": Defaults(C=0.04, tol=0.1, epochs=100)}

    use: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train="The columns to read beside the word: any of upos,xpos,feats.  [default: the"
        " filled ones]",
    )
    keep_labels: bool | None = option(
        Kind.SWITCH, predict="Keep the input's lemmas, and fill in those that are _."
    )
