"""The references, and the output that the guides show, are those of today's code."""

import pytest

from doctools.pages import GENERATED, current


@pytest.mark.parametrize("page", GENERATED, ids=lambda page: page.name)
def test_the_page_is_current(page):
    for path, text in current(page).items():
        assert path.read_text(encoding="utf-8") == text, "`python -m doctools` rewrites it"
