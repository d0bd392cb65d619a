"""Sphinx's settings for `make docs`.

The site's root is the repository's, so a link means the same in both. The README is the first
page, and its table of pages is the menu.
"""

import re
import shutil
from pathlib import Path
from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, using
from pygments.lexers.shell import BashLexer
from pygments.token import Generic

project = html_title = "slpy"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "*/README.md", "tests/saved_models/README.md"]
exclude_patterns = [".*", "build"]
nitpicky = True
myst_heading_anchors = 4
smartquotes = False  # it would turn --flag into a dash

html_theme = "furo"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_show_copyright = html_show_sphinx = html_copy_source = html_use_index = False


class Console(RegexLexer):
    """Only $ is a prompt. Pygments would take CoNLL-U's comments for commands too."""

    tokens: ClassVar = {
        "root": [
            (r"(\$ )((?:.*\\\n)*.*\n)", bygroups(Generic.Prompt, using(BashLexer))),
            (r".*\n", Generic.Output),
        ]
    }


def add_menu(app, name, source):
    """A row of the table with a first cell starts a group of pages."""
    if name != root_doc:
        return
    groups = {}
    rows = re.findall(r"(?m)^\|(.*?)\|(.*?\.md\).*?)\|", source[0].partition("## Documentation")[2])
    for title, links in rows:
        pages = groups.setdefault(title.strip(" *") or next(reversed(groups)), [])
        pages += [f"{x} <{path}>" for x, path in re.findall(r"\[(.*?)\]\((.*?)\.md\)", links)]
    for title, pages in groups.items():
        source[0] += "\n".join(
            ["\n```{toctree}", ":hidden:", f":caption: {title}", *pages, "```\n"]
        )


def add_index(app, error):
    if not error:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.add_lexer("console", Console)
    app.connect("source-read", add_menu)
    app.connect("build-finished", add_index)
