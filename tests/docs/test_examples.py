"""Every fenced example runs, unless the line before it is `<!-- not run: REASON -->`.

A page is followed from its top. It finds the files of given/files in its working folder, and the store as
given/before/<page>.sh leaves it. commands/ holds the stand-ins for the few commands that cannot run here.
"""

from contextlib import closing

import pytest

from tests.docs.pages import CONTRIBUTING, PAGES, README, Example, examples
from tests.docs.reader import HERE, Reader, outside_urls

_NOT_FOR_KG = {
    "caddyfile": "a proxy's settings",
    "nginx": "a proxy's settings",
    "ini": "a systemd unit, which needs root",
    "yaml": "Prometheus's settings",
    "markdown": "a note or a reply",
    "text": "a diagram",
}


def runnable(page):
    found = [one for one in examples(page.read_text()) if one.is_run and one.language not in _NOT_FOR_KG]
    # Its other examples change the source, so test_contributing.py runs them in a copy.
    return [one for one in found if one.text.startswith("make ")] if page == CONTRIBUTING else found


def case(page):
    return pytest.param(page, id=page.stem, marks=[] if page == README else pytest.mark.slow)


@pytest.mark.parametrize("page", [case(page) for page in PAGES if runnable(page)])
def test_the_examples_of_a_page_run_in_order(page, tmp_path):
    before = HERE / "given" / "before" / f"{page.stem}.sh"

    with closing(Reader(tmp_path, auth="kg admin token create ada" in page.read_text())) as reader:
        if before.exists():
            reader.sh(before.read_text())
        for example in runnable(page):
            try:
                reader.follow(example)
            except Exception as error:
                error.add_note(f"The example is at {page.name}:{example.line}:\n{example.text}")
                raise


def test_every_example_has_a_language_that_is_run_or_excused():
    languages = {example.language for page in PAGES for example in runnable(page)}

    assert languages <= {"sh", "console", "python", "sparql", "json", "toml", "turtle"}


def test_only_a_mark_with_a_reason_straight_before_an_example_excuses_it():
    fence = "```sh\nkg status\n```\n"
    page = f"<!-- not run: it needs root -->\n{fence}{fence}<!-- not run: -->\n{fence}"

    assert [example.is_run for example in examples(page)] == [False, True, True]


def test_a_url_of_another_host_or_port_is_noticed():
    urls = ["https://kg.example.org/mcp", "http://127.0.0.1:87100", "postgresql://db.example.org/kg"]

    assert outside_urls(" ".join([*urls, "http://127.0.0.1:8710/mcp"])) == urls


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "kg no-such-command\ntrue"),
        ("sh", "kg serve --no-such-flag"),
        ("sh", "make no-such-target"),
        ("sh", "curl http://127.0.0.1:8710/no-such-route"),
        ("python", "graph.get('Nobody')"),
        ("sparql", "SELECT * { ?who kg:no_such_predicate ?what }"),
    ],
)
def test_a_wrong_example_fails(language, text, tmp_path):
    with closing(Reader(tmp_path)) as reader, pytest.raises(AssertionError):
        reader.follow(Example(1, language, "", text, is_run=True))
