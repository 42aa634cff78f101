import re

import pytest

from tests.docs.pages import README

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
_PAGE = re.compile(r"\]\((docs/[\w-]+\.md)")


def headline_figures():
    section = README.read_text().partition("\n## Measured\n")[2].partition("\n## ")[0]
    return section.split("\n- ")[1:]


def test_the_readme_opens_with_two_commands_a_picture_figures_limits_and_the_pages():
    parts = re.findall(r"^(make \w+|!\[|## .+)", README.read_text(), re.MULTILINE)

    assert parts[:6] == ["make demo", "make test", "![", "## Measured", "## Limits", "## Documentation"]


@pytest.mark.parametrize("headline", headline_figures(), ids=lambda text: "+".join(_PAGE.findall(text)))
def test_a_headline_figure_stands_on_the_page_that_it_links_to(headline):
    pages = "\n".join((README.parent / path).read_text() for path in _PAGE.findall(headline))

    assert set(_NUMBER.findall(headline)) - set(_NUMBER.findall(pages)) == set()
