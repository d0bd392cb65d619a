"""`slpy inspect`."""

import click

from slpy.cli import flags
from slpy.cli.command import command


@command(click.argument("model"), flags.JSON, flags.TOP, examples=["inspect pos.slpy --top 5"])
def inspect(model: str, top: int | None, as_json: bool) -> None:
    """Show what a model holds, and how it was trained."""
    from slpy.api.inspection import inspect_file

    inspect_file(model, top, as_json)
