import re
from functools import cache
from itertools import pairwise

import pytest

from tests.docs.pages import MANUAL, PAGES, README, tokens


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    pairs = pairwise(tokens(page.read_text()))
    headings = [text.content for opening, text in pairs if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    inline = [child for token in tokens(page.read_text()) for child in token.children or ()]
    targets = {child.attrs.get("href") or child.attrs.get("src") for child in inline}
    return sorted(target for target in targets if target and "://" not in target)


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} - set(links(README)) == set()
