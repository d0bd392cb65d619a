"""The manual's examples run, and its links lead somewhere."""

import re
from urllib.parse import urlparse

import pytest

from doctools.blocks import BLOCK, ROOT, run_blocks
from doctools.pages import GENERATED, PAGES
from slpy.base import limits

MAINTAINERS = ("architecture.md", "training-call.md")
SOURCES = ("slpy", "cython_ext")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


# test_generated_docs.py runs the others.
@each_of([page for page in PAGES if page not in GENERATED])
def test_the_blocks_run(page, tmp_path):
    run_blocks(page, tmp_path)


@pytest.mark.parametrize(
    "block", ["sh\nfalse | cat", "console\n$ slpy pos train", "python\nraise RuntimeError"]
)
def test_a_block_that_fails_is_noticed(tmp_path, block):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(RuntimeError):
        run_blocks(page, tmp_path)


def test_output_is_replaced_unless_only_times_differ(tmp_path):
    text = "```console\n$ echo new\n{}\n$ echo 0.2 s\n0.1 s\n```\n"
    (page := tmp_path / "page.md").write_text(text.format("old"))
    assert run_blocks(page, tmp_path) == text.format("new")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_of(PAGES)
def test_the_links_lead_somewhere(page):
    for link in map(urlparse, re.findall(r"\]\(([^)\s]+)\)", prose(page))):
        if not link.scheme:
            target = page.parent / link.path if link.path else page
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


@each_of([ROOT / "CONTRIBUTING.md", *(ROOT / "docs" / name for name in MAINTAINERS)])
def test_the_source_files_that_a_page_names_exist(page):
    sources = [f"/{path}" for folder in SOURCES for path in (ROOT / folder).rglob("*.p*")]
    for name in re.findall(r"`([\w/]+\.(?:py|pyx|pxd))`", prose(page)):
        assert name == "setup.py" or any(path.endswith(f"/{name}") for path in sources), name


def test_every_limit_is_listed():
    table = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").partition("## Limits")[2]
    for name in filter(str.isupper, vars(limits)):
        value = getattr(limits, name)
        shown = f"{value // 2**20} MB" if name.endswith("BYTES") else f"{value:,}"
        assert f"| {shown} " in table, name
