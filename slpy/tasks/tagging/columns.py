"""Which of a corpus's columns a tagger learns, reads and is scored on.

Column files number their columns. Every other format names them as CoNLL-U does, except that
vectors have the one column `label`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from slpy.base.errors import DataError, UsageError
from slpy.data.column import Column
from slpy.data.corpus import Corpus

TAG_COLUMNS = ("upos", "xpos", "feats")
WORD_COLUMNS = ("form", "1")
_READABLE = ("form", "lemma", *TAG_COLUMNS)


def is_numbered(corpus: Corpus) -> bool:
    return "1" in corpus.columns


def spoken(name: str) -> str:
    return f"column {name}" if name.isdigit() else name


def words_of(corpus: Corpus) -> Column | None:
    return next((corpus.columns[name] for name in WORD_COLUMNS if name in corpus.columns), None)


def input_column(corpus: Corpus, name: str) -> Column:
    """The word is found under either of its names, so that a model reads any format."""
    column = words_of(corpus) if name in WORD_COLUMNS else corpus.columns.get(name)
    if column is None:
        raise lacking(corpus, name, "is missing")
    return column


def lacking(corpus: Corpus, name: str, fault: str) -> DataError:
    remedy = "train with --use 1" if name.isdigit() else f"train without --use {name}"
    return DataError(
        f"{corpus.where(0)}: the model reads column {name}, which {fault} here;"
        f" supply it, or {remedy}"
    )


def choose_targets(
    corpus: Corpus, given: Sequence[str] | None, task: str, inputs: Sequence[str] = ()
) -> list[str]:
    """The columns to learn or score. None of them is all `_`."""
    if corpus.vectors:
        if given:
            raise UsageError("--target has no effect on vectors, which have one label each")
        targets = ["label"]
    elif is_numbered(corpus):
        targets = [_numbered_target(corpus, given, task)]
    else:
        targets = _named_targets(corpus, [name.lower() for name in given or ()])
        if not given:
            targets = [name for name in targets if name not in map(str.lower, inputs)] or targets
    for name in targets:
        if not corpus.columns[name].is_filled():
            remedy = "" if corpus.vectors else "; --target names the columns to use"
            raise DataError(f"{corpus.where(0)}: the target column {name} is all _{remedy}")
    return targets


def choose_inputs(
    corpus: Corpus, given: Sequence[str] | None, targets: Sequence[str], task: str
) -> list[str]:
    """The columns to read. The first is taken for the word."""
    if not is_numbered(corpus):
        given = [name.lower() for name in given or ()]
        inputs = ["form", *("form" if name == "word" else name for name in given)]
    elif given:
        inputs = list(given)
    elif task == "seq" and targets[0] != "1":
        inputs = [str(number) for number in range(1, int(targets[0]))]
    else:
        inputs = ["1"]
    for name in inputs:
        if name not in _READABLE and not is_numbered(corpus):
            raise UsageError(f"--use takes any of {', '.join(_READABLE)} here, not {name!r}")
        _require_column(corpus, name, "--use")
        if name in targets:
            raise UsageError(
                "the target is the word column; name the column of labels with --target"
                if name == inputs[0]
                else f"column {name} is in both --use and --target; a tagger cannot read its answer"
            )
        if given and name in given and not corpus.columns[name].is_filled():
            raise DataError(f"{corpus.where(0)}: column {name}, named by --use, is all _")
    return list(dict.fromkeys(inputs))


def template_column(corpus: Corpus, use: Sequence[str] | None, target: str, number: int) -> str:
    """The column that a template's 0-based `col` means: of the file, or else of those in --use."""
    names = list(corpus.columns) if use is None else use
    if number >= len(names):
        hint = "" if use is None else "; --use adds more"
        raise ValueError(f"there is no column {number}, counting from 0{hint}")
    if names[number] == target:
        raise ValueError(f"column {number}, counting from 0, is the target")
    return names[number]


def tag_columns(corpus: Corpus) -> dict[str, Column]:
    """The columns in which a file may hold a tagger's answers."""
    if corpus.vectors or is_numbered(corpus):
        last = list(corpus.columns)[-1]
        return {last: corpus.columns[last]}
    present = (name for name in TAG_COLUMNS if name in corpus.columns)
    return {name: corpus.columns[name] for name in present if corpus.columns[name].is_filled()}


def most_alike(labels: Sequence[str], candidates: Mapping[str, Column]) -> str:
    """Outside CoNLL-U a column's name does not say what tags it holds, but the tags do."""
    return max(candidates, key=lambda name: np.mean(candidates[name].ids_in(labels) >= 0))


def _numbered_target(corpus: Corpus, given: Sequence[str] | None, task: str) -> str:
    width = len(corpus.columns)
    if width == 1:
        raise DataError(f"{corpus.where(0)}: found 1 column, expected a word and a label")
    if given:
        if len(given) > 1:
            raise UsageError("in a column file, --target is one column's number")
        _require_column(corpus, given[0], "--target")
        return given[0]
    if task == "pos" and width > 2:
        raise UsageError(
            f"{corpus.name} has {width} columns; say which holds the tags, as in --target 2"
        )
    return str(width)


def _named_targets(corpus: Corpus, given: Sequence[str] | None) -> list[str]:
    for name in given or ():
        if name in ("word", "form"):
            raise UsageError("the target is the word column; use any of upos, xpos, feats")
        if name not in TAG_COLUMNS:
            raise UsageError(
                f"in the {corpus.format} format, --target takes any of upos, xpos, feats,"
                f" not {name!r}"
            )
        _require_column(corpus, name, "--target")
    if given:
        return list(dict.fromkeys(given))
    present = (name for name in TAG_COLUMNS[:2] if name in corpus.columns)
    if filled := [name for name in present if corpus.columns[name].is_filled()]:
        return filled
    raise DataError(f"{corpus.where(0)}: there are no tags; the UPOS and XPOS columns are all _")


def _require_column(corpus: Corpus, name: str, flag: str) -> None:
    if name not in corpus.columns:
        raise DataError(
            f"{corpus.where(0)}: {flag} names column {name}, but the columns are"
            f" {', '.join(corpus.columns)}"
        )
