"""The options of `pos` and `seq`, which differ only in the columns that they take by default."""

from dataclasses import dataclass, replace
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

_TAGS = "any of upos,xpos,feats, misc:KEY, or a column's name or number.  [default: upos,xpos]"
_PARTIAL = "A label _ is not annotated. CoNLL-U needs no flag."
_MOVED = "Where this file has the columns that the model reads, the word first."
_USUAL = Defaults(
    C=1, tol=0.25, epochs=100, perceptron_rate=2, is_relative=True, crf_C_factor=25, crf_tol=0.1
)


@dataclass(frozen=True)
class TaggerOptions(EncoderOptions):
    # Each gap is the one past which dev accuracy stopped rising.
    defaults: ClassVar = {
        "words": replace(_USUAL, C=1.2),
        "joint tags": replace(_USUAL, tol=0.4, perceptron_rate=0.6),
        "own features": replace(_USUAL, tol=0.05, crf_C_factor=50),
    }
    # Whether, in a column file, the target is the last column and all before it are read.
    takes_all_columns: ClassVar[bool] = False

    target: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train=f"The columns to learn: {_TAGS}",
        predict="The column that --nbest lists.  [default: the model's first]",
        evaluate=f"The columns to score: {_TAGS}",
    )
    use: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train="The columns to read.  [default: the word]",
        predict=_MOVED,
        evaluate=_MOVED,
    )
    templates: FilePath | None = option(
        Kind.FILE, train="CRF++ templates, instead of the built-in features."
    )
    lexicon: Any = lexicon_option()
    no_scale: bool | None = no_scale_option()
    partial: bool | None = option(Kind.SWITCH, train=_PARTIAL, evaluate=_PARTIAL)
    nbest: int | None = nbest_option()
    confidence: bool | None = confidence_option()
    strict: bool | None = option(
        Kind.SWITCH, evaluate="Count only well-formed spans: none that starts with I-."
    )
    keep_labels: bool | None = option(
        Kind.SWITCH, predict="Keep the input's labels, and fill in those that are _."
    )


@dataclass(frozen=True)
class SeqOptions(TaggerOptions):
    takes_all_columns = True

    target: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train="The number of the column to learn.  [default: the last]",
        predict="The column that --nbest lists.  [default: the model's first]",
        evaluate="The number of the column to score.  [default: the last]",
    )
    use: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train="The numbers of the columns to read.  [default: left of the target]",
        predict=_MOVED,
        evaluate=_MOVED,
    )
