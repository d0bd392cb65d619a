"""The options of `tok`."""

from dataclasses import dataclass

from slpy.tasks.options import Options


@dataclass(frozen=True)
class TokeniserOptions(Options):
    """There are none: the treebank shows what there is to learn."""
