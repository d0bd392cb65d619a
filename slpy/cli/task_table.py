"""All that differs between the tasks' commands: their own flags, and the words of their help."""

from typing import NamedTuple

import click

from slpy.cli import options
from slpy.cli.options import Flag, columns


class TaskEntry(NamedTuple):
    name: str
    summary: str
    # Of the files in the examples.
    extension: str
    train: tuple[Flag, ...] = ()
    predict: tuple[Flag, ...] = ()
    evaluate: tuple[Flag, ...] = ()
    reading: tuple[Flag, ...] = options.READING
    extra_commands: tuple[str, ...] = ()
    # The values of C that `tune` tries.
    grid: tuple[float, ...] = (0.003, 0.01, 0.03, 0.1, 0.3, 1)


_TAGS = columns(
    "--target",
    "The columns to learn or score: any of upos,xpos,feats (by default the filled ones of"
    " upos,xpos), or a column's number.",
)
_LABELS = columns("--target", "The number of the column to learn or score.  [default: the last]")
_CLASSES = columns("--target", "The header name of a table's column of labels.")
_TEXTS = columns("--use", "The header names of the table's columns to read.")
_NO_SCALE = click.option(
    "--no-scale",
    is_flag=True,
    default=None,
    help="Use feature values as they are: the textbook objective.",
)
# The best C varies widely with the number of features and the noise.
_WIDE_GRID = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)

TASK_TABLE = (
    TaskEntry(
        "pos",
        "Part-of-speech and morphological tagging.",
        "conllu",
        train=(
            _TAGS,
            columns("--use", "The columns to read.  [default: the word]"),
            options.TEMPLATES,
            _NO_SCALE,
        ),
        predict=(
            options.NBEST,
            columns("--target", "The column that --nbest lists.  [default: the model's first]"),
            options.KEEP_LABELS,
        ),
        evaluate=(_TAGS,),
        extra_commands=("jackknife",),
    ),
    TaskEntry(
        "seq",
        "Sequence labelling: chunks, entities, your own features.",
        "txt",
        train=(
            _LABELS,
            columns("--use", "The numbers of the columns to read.  [default: left of the target]"),
            options.TEMPLATES,
            _NO_SCALE,
        ),
        predict=(options.NBEST, options.KEEP_LABELS),
        evaluate=(_LABELS,),
    ),
    TaskEntry(
        "dep",
        "Labelled dependency parsing.",
        "conllu",
        train=(
            columns(
                "--use",
                "The columns to read beside the word: any of lemma,upos,xpos,feats.  [default: the"
                " filled ones of upos,xpos]",
            ),
            options.ORDER,
            options.PROJECTIVE,
        ),
        evaluate=(options.PUNCT, options.SUBTYPES),
        grid=(0.001, 0.003, 0.01, 0.03),
    ),
    TaskEntry(
        "multiclass",
        "Cost-sensitive classification of vectors or documents.",
        "tsv",
        train=(_CLASSES, _TEXTS, options.COSTS, _NO_SCALE),
        predict=(options.NBEST,),
        evaluate=(_CLASSES, options.COSTS),
        grid=_WIDE_GRID,
        reading=(*options.READING, options.DELIMITER),
    ),
    TaskEntry(
        "rerank",
        "Choosing the best of n candidates.",
        "nbest",
        train=(_NO_SCALE,),
        predict=(options.NBEST,),
        grid=_WIDE_GRID,
    ),
)
