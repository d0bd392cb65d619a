"""The commands that belong to no one task."""

from typing import Any

import click

from slpy.cli import options
from slpy.cli.options import command, pop_reading


@command(
    options.FILES,
    options.output_format(required=True),
    options.OUTPUT,
    *options.READING,
    options.DELIMITER,
    examples=["convert wsj/*.mrg --output-format conllu -o wsj.conllu"],
)
def convert(files: tuple[str, ...], output_format: str, output: str | None, **flags: Any) -> None:
    """Write files in another format."""
    from slpy.api.convert import convert

    convert(files or ("-",), pop_reading("convert", flags), output or "-", output_format)


@command(click.argument("model"), options.JSON, options.TOP, examples=["inspect pos.slpy --top 5"])
def inspect(model: str, as_json: bool, top: int | None) -> None:
    """Show what a model holds, and how it was trained."""
    from slpy.api.inspect import inspect

    inspect(model, top, as_json)


@command(
    click.argument("logs", nargs=-1, metavar="[LOG]..."),
    options.PICTURE,
    examples=[
        "pos train train.conllu -m pos.slpy --dev dev.conllu --log dcd.log",
        "plot dcd.log -o curves.svg",
    ],
)
def plot(logs: tuple[str, ...], output: str) -> None:
    """Draw dev scores and duality gaps against training time."""
    from slpy.reports.log_curves import plot

    plot(logs or ("-",), output)
