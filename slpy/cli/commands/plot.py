"""`slpy plot`."""

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command


@command(
    click.argument("logs", nargs=-1, metavar="[LOG]..."),
    flags.PICTURE,
    examples=[
        "pos train train.conllu -m pos.slpy --dev dev.conllu --log dcd.log",
        "plot dcd.log -o curves.svg",
    ],
)
def plot(logs: Paths, output: str) -> None:
    """Draw dev scores and duality gaps against training time."""
    from slpy.reports.log_curves import plot

    plot(logs or ("-",), output)
