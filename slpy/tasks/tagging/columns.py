"""Which of a corpus's columns a tagger learns and reads, from the format and the options."""

from collections.abc import Iterable, Sequence

from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.data.confidence import are_probabilities
from slpy.data.corpus import Corpus
from slpy.data.kinds import LABEL, TAG_COLUMNS, Naming
from slpy.data.misc import column_name, key_of
from slpy.data.schema import no_such_column, tag_columns
from slpy.tasks.tagging.options import TaggerOptions

_READABLE = ("form", "lemma", *TAG_COLUMNS)
_TARGET, _USE = flag("target"), flag("use")


def choose_targets(corpus: Corpus, options: TaggerOptions, likely: Iterable[str] = ()) -> list[str]:
    """The columns to learn or score. None is all `_`. `likely` are a model's own targets."""
    if corpus.vectors and options.target:
        raise UsageError(f"{_TARGET} has no effect on vectors, which have one label each")
    given = options.target or [
        name for name in likely if name not in (LABEL, corpus.word_column) and corpus.filled(name)
    ]
    if corpus.vectors:
        targets = [LABEL]
    elif corpus.naming is Naming.NUMBERS:
        targets = [_numbered_target(corpus, given, options)]
    else:
        targets = _named_targets(corpus, list(map(column_name, given)), options)
    for name in targets:
        if not corpus.filled(name):
            remedy = "" if corpus.vectors else f"; {_TARGET} names the columns to use"
            raise DataError(f"{corpus.where(0)}: the target column {name} is all _{remedy}")
    return targets


def choose_inputs(corpus: Corpus, options: TaggerOptions, targets: Sequence[str]) -> list[str]:
    """The columns to read. The first is the word."""
    given, is_numbered = list(options.use or ()), corpus.naming is Naming.NUMBERS
    if not is_numbered:
        given = ["form" if name == "word" else name for name in map(column_name, given)]
        inputs = ["form", *given]
    elif options.takes_all_columns and not given:
        others = map(str, range(int(corpus.word_column) + 1, int(targets[0])))
        # A constant column says nothing, and input would have to supply it.
        inputs = [corpus.word_column, *(name for name in others if _varies(corpus, name))]
    else:
        inputs = given or [corpus.word_column]
    for name in inputs:
        if name not in (*_READABLE, *tag_columns(corpus)) and not key_of(name) and not is_numbered:
            raise UsageError(
                f"{_USE} takes any of {', '.join(_READABLE)}, misc:KEY here, not {name!r}"
            )
        _require_column(corpus, name, _USE)
        if name in targets:
            raise UsageError(
                f"the target is the word column; name the column of labels with {_TARGET}"
                if name == inputs[0]
                else f"column {name} is in both {_USE} and {_TARGET}; a tagger cannot read its"
                " answer"
            )
        if name in given and not corpus.filled(name):
            raise DataError(f"{corpus.where(0)}: column {name}, named by {_USE}, is all _")
    return list(dict.fromkeys(inputs))


def template_column(corpus: Corpus, use: Sequence[str] | None, target: str, number: int) -> str:
    """The column that a template's 0-based `col` means: of the file, or else of those in `use`."""
    names = list(corpus.columns) if use is None else use
    if number >= len(names):
        hint = "" if use is None else f"; {_USE} adds more"
        raise ValueError(f"there is no column {number}, counting from 0{hint}")
    if names[number] == target:
        raise ValueError(f"column {number}, counting from 0, is the target")
    return names[number]


def _numbered_target(corpus: Corpus, given: Sequence[str], options: TaggerOptions) -> str:
    width = sum(map(str.isdigit, corpus.columns))
    # A corrected prediction may still have its confidences, after the labels.
    while width > 2 and are_probabilities(corpus.columns[str(width)].strings):
        width -= 1
    if width == 1 and not given:
        raise DataError(f"{corpus.where(0)}: found 1 column, expected a word and a label")
    if len(given) > 1:
        raise UsageError(f"in a column file, {_TARGET} is one column's number")
    if not given and corpus.word_column == "2" and (width > 3 or corpus.roles.label == "1"):
        label = corpus.roles.label or "3"
        raise DataError(
            f"{corpus.where(0)}: column 1 holds {'labels' if label == '1' else 'token numbers'},"
            f" not words; name the columns, as in {flag('target', int(label))} {flag('use', 2)}"
        )
    if not given and width > 2 and not options.takes_all_columns:
        raise UsageError(
            f"{corpus.name} has {width} columns; say which holds the tags, as in"
            f" {flag('target', int(corpus.word_column) + 1)}"
        )
    name = given[0] if given else str(width)
    _require_column(corpus, name, _TARGET)
    return name


def _named_targets(corpus: Corpus, given: Sequence[str], options: TaggerOptions) -> list[str]:
    usable = dict.fromkeys([*TAG_COLUMNS, *tag_columns(corpus)])
    for name in given:
        if name in ("word", "form"):
            raise UsageError("the target is the word column; use any of upos, xpos, feats")
        if name not in usable and not key_of(name):
            raise UsageError(
                f"in the {corpus.format} format, {_TARGET} takes any of {', '.join(usable)},"
                f" misc:KEY, not {name!r}"
            )
        _require_column(corpus, name, _TARGET)
    if given:
        return list(dict.fromkeys(given))
    read = [name.lower() for name in options.use or ()]
    if corpus.roles.label:
        is_pos = not options.takes_all_columns and "pos_tags" in corpus.columns
        return ["pos_tags" if is_pos else corpus.roles.label]
    if filled := [name for name in ("upos", "xpos") if corpus.filled(name)]:
        return [name for name in filled if name not in read] or filled
    if others := [name for name in tag_columns(corpus) if name not in TAG_COLUMNS]:
        raise DataError(f"{corpus.where(0)}: name the labels with {_TARGET}: {', '.join(others)}")
    raise DataError(f"{corpus.where(0)}: there are no tags; the UPOS and XPOS columns are all _")


def _varies(corpus: Corpus, name: str) -> bool:
    ids = corpus.columns[name].ids
    return bool((ids != ids[0]).any())


def _require_column(corpus: Corpus, name: str, option: str) -> None:
    if name not in corpus.columns:
        raise no_such_column(corpus, name, f"which {option} names")
