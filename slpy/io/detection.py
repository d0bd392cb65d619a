"""The choice of a format for a file."""

from pkgutil import resolve_name

from slpy.base.errors import DataError, UsageError, warn
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions
from slpy.io.registry import FORMATS, TABLE
from slpy.io.source import suffix_of

_VECTORS = ("svmlight", "crfsuite", "nbest")
# These cannot be mistaken for text, so a task that cannot use them says so.
_UNMISTAKABLE = ("conllu", "nbest", "svmlight")


def format_class(name: str) -> type[Format]:
    reader: type[Format] = resolve_name(f"slpy.io.formats.{TABLE[name].path}")
    return reader


def formats_for(task: str) -> list[str]:
    return [name for name in FORMATS if task in TABLE[name].tasks]


def check_input_format(options: ReadOptions) -> None:
    name = options.format
    if name is not None and (name not in TABLE or options.task not in TABLE[name].tasks):
        raise UsageError(
            f"{options.task} cannot read {options.format_flag} {name}; "
            f"it reads {', '.join(formats_for(options.task))}"
        )


def choose_reader(sample: Sample, options: ReadOptions) -> Format:
    name = options.format or _guess(sample.clipped(), options)
    if options.task not in TABLE[name].tasks:
        holds = "vectors in the " if name in _VECTORS else "in the "
        raise DataError(
            f"{sample.name}:1: this is {holds}{name} format, which {options.task} cannot read; "
            f"it reads {', '.join(formats_for(options.task))} (name one with {options.format_flag})"
        )
    if options.delimiter is not None and name != "table" and options.format != "labels":
        raise UsageError(
            f"--delimiter is for tables, but {sample.name} is read as {name}; "
            f"drop it or add {options.format_flag} table"
        )
    return format_class(name)(sample, options)


def warn_if_not_text(sample: Sample, options: ReadOptions) -> None:
    if (name := _guess(sample.clipped(), options)) != "text":
        warn(
            f"{sample.name}:1: the input paused at its start and is read as text, but it goes on"
            f" like the {name} format; name the format with {options.format_flag}"
        )


def _guess(sample: Sample, options: ReadOptions) -> str:
    candidates = formats_for(options.task)
    for name, entry in TABLE.items():
        if suffix_of(sample.name) in entry.suffixes:
            return name
    if not sample.filled:
        return options.preferred if options.preferred in candidates else candidates[0]
    for name in FORMATS:
        is_possible = name in candidates or name in _UNMISTAKABLE
        if is_possible and format_class(name).fits(sample, options):
            return name
    if options.needs_labels and "text" in candidates:
        candidates.remove("text")
    raise DataError(
        f"{sample.name}:{sample.lines.index(sample.filled[0]) + 1}: cannot tell the format; "
        f"name it with {options.format_flag}, one of {', '.join(candidates)}"
    )
