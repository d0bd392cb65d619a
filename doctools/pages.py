"""The pages of the manual, and what each should hold now."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from doctools import api_reference, command_reference
from doctools.blocks import ROOT, run_blocks

_NOTICE = "<!-- Written from the code by `python -m doctools`. Edit the code, not this page. -->"
_REFERENCES = {
    ROOT / "docs" / "api-reference.md": api_reference.page,
    ROOT / "docs" / "command-reference.md": command_reference.page,
}

PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *_REFERENCES})
# The references, and the pages that show what their commands print.
GENERATED = [
    page for page in PAGES if page in _REFERENCES or "```console" in page.read_text("utf-8")
]


def current(page: Path) -> dict[Path, str]:
    """The text of the page, and of each SVG picture in it that its own commands draw."""
    if page in _REFERENCES:
        return {page: f"{_NOTICE}\n\n{_REFERENCES[page]()}\n"}
    with TemporaryDirectory() as directory:
        files = {page: run_blocks(page, Path(directory))}
        for link in re.findall(r"\]\((\S+\.svg)\)", files[page]):
            if (drawn := Path(directory, Path(link).name)).exists():
                files[page.parent / link] = drawn.read_text(encoding="utf-8")
    return files
