"""The choice of a format for a file."""

import re
from pkgutil import resolve_name

from slpy.base.errors import DataError, UsageError
from slpy.base.messages import warn
from slpy.base.wording import flag
from slpy.data.kinds import Unit
from slpy.io.formats.base import Format, Sample
from slpy.io.options import ReadOptions
from slpy.io.registry import FORMATS, TABLE, formats_for
from slpy.io.source import suffix_of

# These cannot be mistaken for text, so a task that cannot use them says so.
_UNMISTAKABLE = ("conllu", "jsonl", "nbest", "svmlight")
# A line that is more likely to open a Penn file, or a sentence in columns, than to be text.
_OPENING = re.compile(
    r"\s*(\*x\*|={4}|\(\s*(\(|$)|\([A-Z][^)]*$|\([A-Z]\S* +\()"
    r"|\S+(\t\S+\t\d+(\t\S+)?| +[^\sa-z]+ +\d+( +\S+)?|\t[A-Z]\S*)$"
)


def format_class(name: str) -> type[Format]:
    reader: type[Format] = resolve_name(f"slpy.io.formats.{TABLE[name].path}")
    return reader


def check_input_format(options: ReadOptions) -> None:
    if options.format not in (None, "labels", *(usable := formats_for(options.unit))):
        raise UsageError(
            f"{options.flag('format', options.format)} is not among the formats that can be read"
            f" here: {', '.join(usable)}"
        )


def choose_reader(sample: Sample, options: ReadOptions) -> Format:
    if options.no_header and options.format not in (None, "table", "labels"):
        raise UsageError(
            f"{flag('no_header', True)} is for tables, not for"
            f" {options.flag('format', options.format)}"
        )
    name = (
        options.format
        or ("table" if options.no_header else None)
        or _guess(sample.clipped(), options)
    )
    if options.unit and options.unit not in TABLE[name].units:
        raise DataError(
            f"{sample.name}:1: this is in the {name} format, which holds no"
            f" {options.unit.value[0]}s for this task; it reads"
            f" {', '.join(formats_for(options.unit))} (name one with {options.flag('format')})"
        )
    if options.delimiter is not None and name != "table" and options.format != "labels":
        raise UsageError(
            f"{flag('delimiter')} is for tables, but {sample.name} is read as {name}; "
            f"drop it or add {options.flag('format', 'table')}"
        )
    return format_class(name)(sample, options)


def is_decided(sample: Sample, data: bytes, options: ReadOptions) -> bool:
    """Whether to answer a pipe that has paused: not while it has sent no whole example."""
    reader = choose_reader(sample, options)
    if reader.name == "text" and options.format is None and reader.unit is Unit.SENTENCE:
        return not (sample.lines[-1] and _OPENING.match(sample.clipped().filled[0]))
    return reader.cut(data, True) > 0


def check_still_text(sample: Sample, options: ReadOptions) -> None:
    """Sentences that happen to be of one length look like columns, so those get only a warning."""
    if (name := _guess(sample.clipped(), options)) != "text":
        message = (
            f"{sample.name}:1: the input paused at its start and is read as text, but it goes on"
            f" like the {name} format; name the format with {options.flag('format')}"
        )
        if name != "columns":
            raise DataError(message)
        warn(message)


def _guess(sample: Sample, options: ReadOptions) -> str:
    if options.unit is Unit.TEXT:  # any text is raw text, whatever it looks like
        is_named = suffix_of(sample.name) in TABLE["conllu"].suffixes
        fits = format_class("conllu").fits(sample, options) if sample.filled else options.labelled
        return "conllu" if is_named or fits else "raw"
    candidates = [name for name in formats_for(options.unit) if not name.startswith("raw")]
    for name, entry in TABLE.items():
        if suffix_of(sample.name) in entry.suffixes:
            return name
    if not sample.filled:
        return options.preferred if options.preferred in candidates else candidates[0]
    for name in FORMATS:
        is_possible = name in candidates or name in _UNMISTAKABLE
        if is_possible and format_class(name).fits(sample, options):
            return name
    if options.labelled and "text" in candidates:
        candidates.remove("text")
    raise DataError(
        f"{sample.name}:{sample.lines.index(sample.filled[0]) + 1}: cannot tell the format; "
        f"name it with {options.flag('format')}, one of {', '.join(candidates)}"
    )
