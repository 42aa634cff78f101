import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.documents.markdown import Markdown
from tests.support.examples import examples


def targets(body):
    return [link.target for link in Markdown(body).links]


@pytest.mark.parametrize(
    "code",
    [
        "`{}`",
        "`` a ` {} ``",
        "```\n{}\n```",
        "~~~\n{}\n~~~",
        "    {}",
        "> ```\n> {}\n> ```",
        "- a\n  ```\n  {}\n  ```",
    ],
)
def test_code_declares_nothing(code):
    markdown = Markdown(f"[[A]]\n\n{code.format('- [is] [[B]] #tag')}\n\nA stray ` [[C]]")

    assert (targets(markdown.body), markdown.tags, markdown.observations) == (["A", "C"], [], [])


def test_links_stand_in_tables_and_front_matter_and_are_not_attachments():
    body = (
        '---\nup: "[[A]]"\n---\n| [[B\\|b]] |\n\\[[no]] [[#Here]] ![[x.PNG]] [[v1.2]] [w](https://x.org/y.md)'
    )

    assert targets(body) == ["A", "B", "v1.2"]


def test_tasks_and_citations_are_not_observations():
    body = "- [ ] a\n- [x] b\n- [12] c\n- [text](url) d\n- [[E]] f\n* [home] Lisbon #place (since 2020)"

    [one] = Markdown(body).observations
    assert (one.category, one.text, one.tags, one.context) == (
        "home",
        "Lisbon #place",
        ("place",),
        "since 2020",
    )


def test_tags_come_from_front_matter_and_text():
    body = "---\nTags: a, b\n---\n# Title\n#c/d x#no #12 [[E #no]] #é"

    assert Markdown(body).tags == ["a", "b", "c/d", "é"]


def test_front_matter_keeps_text_as_text():
    body = "---\na: no\nb: 007\nc: 2024-03-04\nd: 1.10\ne: [3, true, '4', 2.5]\nf:\ng: .inf\n---\n"

    values = {"a": "no", "b": "007", "c": "2024-03-04", "d": "1.10", "e": [3, True, "4", 2.5], "f": None}
    assert Markdown(body).front_matter.values == values | {"g": ".inf"}


@pytest.mark.parametrize("yaml", ["a: &a [*a]", "a: " + "[" * 2000, "just words", 'a: "\\ud800"', "a: \x01"])
def test_front_matter_that_cannot_be_read_says_why(yaml):
    markdown = Markdown(f"---\n{yaml}\n---\n[[A]]")

    assert markdown.front_matter.problem
    assert targets(markdown.body) == ["A"]


PIECES = [
    "---\n",
    "[[",
    "]]",
    "a",
    "b.md",
    "#",
    "|",
    "`",
    "- ",
    "\r\n",
    "\r",
    "\n",
    "](",
    ")",
    "[",
    ": ",
    "\\",
    " ",
]


@examples(400)
@given(st.lists(st.sampled_from([*PIECES, "\x0c", "\u2028", "\0", "\ufeff", "> ", "&a ", "*a", "{", "!"])))
def test_any_text_parses_and_each_link_knows_its_place(pieces):
    body = "".join(pieces)
    markdown = Markdown(body)

    assert json.loads(json.dumps(markdown.front_matter.values)) == markdown.front_matter.values
    assert all(body[slice(*link.span)].strip() == link.target.strip() for link in markdown.links)
    assert all(one.text for one in markdown.observations)
    assert markdown.title != ""
