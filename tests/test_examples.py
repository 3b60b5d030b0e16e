import pytest

from tests.support import CHECKOUT
from tests.transcripts import BLOCK, normalised, rerun

PAGES = sorted(page for pattern in ("examples/*.md", "README*.md", "docs/guide*.md") for page in CHECKOUT.glob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_shows_what_its_commands_print(page):
    text = page.read_text(encoding="utf-8")
    assert BLOCK.search(text)
    assert normalised(rerun(page)) == normalised(text), f"run: python -m tests.transcripts {page}"
