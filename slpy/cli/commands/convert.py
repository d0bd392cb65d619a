"""`slpy convert`."""

from typing import Any

from slpy.cli import flags
from slpy.cli.command import Paths, command
from slpy.io.registry import text_formats


@command(
    flags.FILES,
    flags.output_format(required=True),
    flags.OUTPUT,
    *flags.reading(None, text_formats(None)),
    examples=["convert wsj/*.mrg --output-format conllu -o wsj.conllu"],
)
def convert(files: Paths, **given: Any) -> None:
    """Write files in another format."""
    from slpy.api.conversion import convert

    convert(files or "-", **given)
