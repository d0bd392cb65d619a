"""The options of `pipeline`: its own two, and those of its stages, which it passes on."""

from dataclasses import Field, dataclass, fields, make_dataclass
from typing import Any

from slpy.tasks.lemmatising.options import LemmatizerOptions
from slpy.tasks.options import EncoderOptions, Kind, Options, option
from slpy.tasks.parsing.options import ParserOptions
from slpy.tasks.tagging.options import TaggerOptions
from slpy.tasks.tokenising.options import TokeniserOptions

# By task, in the order in which they annotate.
STAGES: dict[str, type[Options]] = {
    "tok": TokeniserOptions,
    "pos": TaggerOptions,
    "lemma": LemmatizerOptions,
    "dep": ParserOptions,
}
# What a pipeline can learn. Relations come with the heads.
TARGETS = ("upos", "xpos", "feats", "lemma", "head")

# These make sense for one stage alone, or for another table of scores.
_NOT_PASSED = {"target", "use", "templates", "no_scale", "nbest", "strict", "punct", "subtypes"}
# The first stage that has an option gives its help.
_PASSED = {
    each.name: each
    for options in reversed(STAGES.values())
    for each in fields(options)
    if each.name not in _NOT_PASSED
}


@dataclass(frozen=True)
class OwnOptions(EncoderOptions):
    target: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train=f"The columns to learn: any of {','.join(TARGETS)}.  [default: the filled ones]",
    )
    use: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train="The columns that the parser reads beside the word.  [default: the tags and lemmas"
        " that are learned]",
    )

    def for_stage(self, task: str, **chosen: Any) -> Options:
        """The options that the stage shares with the pipeline, and any chosen for it."""
        names = (each.name for each in fields(STAGES[task]) if each.name in _PASSED)
        return STAGES[task](**{name: getattr(self, name) for name in names}, **chosen)


def _for_pipeline(each: "Field[Any]") -> Any:
    """The CoNLL 2018 table has no options, so `evaluate` takes only those that `predict` does."""
    kind, help = each.metadata["kind"], each.metadata["help"]
    return option(kind, **{c: help[c] for c in help if c != "evaluate" or "predict" in help})


PipelineOptions: type[OwnOptions] = make_dataclass(
    "PipelineOptions",
    [(name, each.type, _for_pipeline(each)) for name, each in _PASSED.items()],
    bases=(OwnOptions,),
    frozen=True,
)
PipelineOptions.__module__ = __name__  # for pickle
