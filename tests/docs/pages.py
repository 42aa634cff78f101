"""The manual's pages, and the fenced examples in them."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.needs import CHECKOUT

README, CONTRIBUTING = CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md"
MANUAL = sorted((CHECKOUT / "docs").glob("*.md"))
PAGES = [README, CONTRIBUTING, *MANUAL]

_NOT_RUN = re.compile(r"<!-- not run: (\S.*) -->\s*")


class Example(NamedTuple):
    line: int
    language: str
    label: str
    """What follows the language: the operation that takes a JSON example, or the path of a file."""
    text: str
    is_run: bool


def tokens(markdown):
    return MarkdownIt("commonmark").enable("table").parse(markdown)


def examples(markdown):
    found, before = [], ""
    for token in tokens(markdown):
        if token.type == "fence":
            language, _, label = token.info.partition(" ")
            found.append(
                Example(token.map[0] + 1, language, label, token.content, not _NOT_RUN.fullmatch(before))
            )
        before = token.content
    return found
