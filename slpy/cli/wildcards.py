"""Refuses a wildcard after an option that takes one file.

The shell turns `--dev dev/*.mrg` into `--dev dev/1.mrg dev/2.mrg`, in which the second file would
be training data.
"""

import os
import re
from itertools import count, takewhile

import click

_TRAINING_NAME = re.compile(r"(?<![a-z])train(ing)?(?![a-z])", re.IGNORECASE)


class _Argument(str):
    """An argument that still knows its place after click has sorted it."""

    place: int


def check_wildcards(command: click.Command, ctx: click.Context, arguments: list[str]) -> None:
    """Look at the files that directly follow the value of each option that names a FILE."""
    options = [p for p in command.params if p.metavar == "FILE" and p.name != "output"]
    flags = {flag for option in options for flag in option.opts}
    placed = list(map(_Argument, arguments))
    for place, marked in enumerate(placed):
        marked.place = place
    values = command.make_parser(ctx).parse_args([*placed])[0].get("files")
    files = {file.place for file in values} if isinstance(values, tuple) else set()
    for place, argument in enumerate(arguments[:-1]):
        flag, equals, value = argument.partition("=")
        if flag not in flags or place in files:
            continue
        end = place + (1 if equals else 2)
        value = value if equals else arguments[end - 1]
        following = [arguments[k] for k in takewhile(files.__contains__, count(end))]
        for other in following:
            if other == "-" or (len(following) == len(files) and _is_training_data(other, value)):
                continue
            if flag == "--dev" and (not os.path.isdir(value) or _are_siblings(value, other)):
                raise click.UsageError(
                    f"{other} follows --dev {value}, and could be dev or training data; put the"
                    " training files before --dev, and give --dev a folder or repeat it for each"
                    " file",
                    ctx,
                )
            is_like_value = len(files) > 1 and _are_of_a_series(value, other, True)
            if flag == "--lexicon" and is_like_value:
                raise click.UsageError(
                    f"{other} follows --lexicon {value}, and could be a lexicon or training data;"
                    " put the training files first, and repeat --lexicon for each file",
                    ctx,
                )
            if len(files) > 1 and _are_of_a_series(value, other, min(files) < place):
                raise click.UsageError(
                    f"{flag} takes one file, but {other} follows {value}; if it is data, put it"
                    f" before {flag}",
                    ctx,
                )


def _is_training_data(path: str, value: str) -> bool:
    """Whether the names leave no doubt, as in `--dev dev.conllu train.conllu`."""
    paths = [os.path.abspath(name) for name in (path, value)]
    ours, theirs = (name.removeprefix(os.path.commonpath(paths)) for name in paths)
    return bool(_TRAINING_NAME.search(ours) and not _TRAINING_NAME.search(theirs))


def _are_siblings(first: str, second: str) -> bool:
    return os.path.dirname(os.path.abspath(first)) == os.path.dirname(os.path.abspath(second))


def _are_of_a_series(first: str, second: str, has_data_before: bool) -> bool:
    """Whether one wildcard is likely to have given both names."""
    (stem, suffix), (other_stem, other_suffix) = (
        os.path.splitext(os.path.basename(name)) for name in (first, second)
    )
    is_alike = has_data_before or stem[:4] == other_stem[:4]
    return _are_siblings(first, second) and suffix == other_suffix and is_alike
