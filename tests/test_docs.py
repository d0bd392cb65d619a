"""Runs the `sh` and `python` blocks of each page in order, in a directory of the page's own."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse

import pytest

from slpy.base import limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
# Lines that fetch, install or build. The tests run in what they have made.
SET_UP = re.compile(
    r"^(git|pip|python3? -m (pip|venv)|cd slpy|make (demo|test|lint|bench|sanitize|clean))\b.*",
    re.MULTILINE,
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def checkout(scratch, monkeypatch):
    """What a reader has after `make demo`, with .venv active."""
    for name in "data_samples", "examples":
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("results"))
    programs = scratch / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "activate").touch()
    for name, arguments in ("python", ""), ("slpy", "-m slpy"):
        script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n'
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.syspath_prepend(scratch)


def run_shell(code):
    script = SET_UP.sub("", code.replace("\\\n", ""))
    command = ["bash", "-euo", "pipefail", "-c", script]
    result = subprocess.run(command, input=b"", capture_output=True, timeout=200)
    assert result.returncode == 0, f"{code}\n{result.stderr.decode()}"


@each_page
def test_the_blocks_run(page, checkout):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        code = re.sub(rf"(?m)^{block[1]}", "", block[3])
        if block[2] == "sh":
            run_shell(code)
        elif block[2] == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(3))
            exec(compile(lines_before + code, page, "exec"), names)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_the_links_lead_somewhere(page):
    for link in map(urlparse, re.findall(r"\]\(([^)\s]+)\)", prose(page))):
        if not link.scheme:
            target = page.parent / link.path if link.path else page
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_every_limit_is_listed():
    table = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").partition("## Limits")[2]
    for name in filter(str.isupper, vars(limits)):
        value = getattr(limits, name)
        shown = f"{value // 2**20} MB" if name.endswith("BYTES") else f"{value:,}"
        assert f"| {shown} " in table, name
