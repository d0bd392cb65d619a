"""The options of `rerank`."""

from dataclasses import dataclass

from slpy.tasks.options import Options, nbest_option, no_scale_option


@dataclass(frozen=True)
class RerankerOptions(Options):
    no_scale: bool | None = no_scale_option()
    nbest: int | None = nbest_option()
