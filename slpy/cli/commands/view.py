"""`slpy view`."""

from typing import Any

from slpy.cli import flags
from slpy.cli.command import Paths, command
from slpy.data.kinds import Unit
from slpy.io.registry import text_formats


@command(
    flags.FILES,
    *flags.VIEWING,
    *flags.reading(Unit.SENTENCE, text_formats(Unit.SENTENCE)),
    examples=[
        "view out.conllu -o out.html",
        "view out.conllu --gold test.conllu -o errors.html",
        "view out.conllu --sentence 3 -o tree.svg",
    ],
)
def view(files: Paths, **given: Any) -> None:
    """Draw trees, tags and spans, and mark their errors."""
    from slpy.api.viewing import view_files

    view_files(files or ("-",), **given)
