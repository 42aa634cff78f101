import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.graph.cards import Section, fit, plain
from kg.model.scopes import Caller, Role
from kg.model.tokens import estimate_tokens
from tests.support.examples import examples
from tests.support.facts import entities, fact, propose, refusal, say

TEXT = st.text(st.sampled_from("ab Z1.#-_*`<[\n\r\u2028\x00北😀\\"), max_size=300)


@pytest.fixture
def ada(memory):
    person = {"name": "Ada", "kind": "Person", "aliases": ["A. King"], "description": "An engineer."}
    person |= {"properties": {"desk": 14}, "identifiers": [{"type": "email", "value": "a_k@example.org"}]}
    memory.remember(
        text="Ada joined Acme.",
        author="Ben",
        observed_at="2024-03-04",
        entities=[person, *entities(Acme="Organization", Ben="Person")],
        facts=[fact("Ada", "works_at", "Acme"), fact("Ben", "reports_to", "Ada")],
    )
    return memory


def test_the_card_says_who_it_is_its_links_its_values_and_where_it_comes_up(ada):
    card, entity = ada.about(ref="a. king"), ada.get(ref="Ada")
    assert card["markdown"].splitlines() == [
        "# Ada (Person)",
        "",
        f"- Ref: {entity['ref']}",
        "- Description: An engineer.",
        "- Also called: A. King",
        "- email: a_k@example.org",
        "",
        "## Links",
        "",
        "- Ada works at Acme (from 2024-03-04)",
        "- Ben reports to Ada (from 2024-03-04)",
        "",
        "## Values",
        "",
        "- desk: 14 (from 2024-03-04)",
        "",
        "## Comes up in",
        "",
        f"- Ben: Ada joined Acme. (2024-03-04, {entity['notes'][0]['ref']})",
    ]
    assert not card["truncated"]
    assert ada.about(ref="Ada", budget=card["tokens"]) == card


def test_800_notes_fit_a_budget_of_500_and_the_card_says_how_to_go_on(ada):
    ada.remember_batch(
        items=[{"text": f"Ada said {n}.", "entities": entities(Ada="Person")} for n in range(800)]
    )
    card = ada.about(ref="Ada", budget=500)

    assert 400 < estimate_tokens(card["markdown"]) <= 500 and card["truncated"]
    assert "works at Acme" in card["markdown"] and "Ada said 799." in card["markdown"]
    assert card["markdown"].endswith("_More: recall for notes, or raise budget._")


@examples(150)
@given(
    TEXT.filter(str.strip), st.lists(st.lists(TEXT, max_size=8), min_size=1, max_size=4), st.integers(50, 900)
)
def test_no_text_exceeds_the_budget_or_breaks_the_structure(title, texts, budget):
    sections = [Section("Part", [f"- {plain(one, 80)} x" for one in some], "list_facts") for some in texts]
    card, truncated = fit(title, sections, budget)
    heading, *rest = filter(None, card.splitlines())

    assert estimate_tokens(card) <= budget and heading.startswith("# ")
    assert truncated == card.endswith("budget._")
    assert truncated or sum(line.startswith("- ") for line in rest) == sum(map(len, texts))
    assert all(line.startswith(("- ", "## Part", "_More")) and not line.startswith("- #") for line in rest)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("x\n\n## Links\n- y", "x ## Links - y"),
        ("# x", r"\# x"),
        ("1. x", r"1\. x"),
        ("``` <b> [x](y) _z_", r"\`\`\` \<b> \[x\](y) \_z\_"),
        ("2024-03 C# snake_case", "2024-03 C# snake_case"),
    ],
)
def test_stored_text_stays_text(text, shown):
    assert plain(text, 100) == shown


def test_the_card_follows_the_clocks_merges_and_scopes(ada):
    say(ada, "Plan", "related_to", "Codeword", scope="secret")
    say(ada, "Plan", "related_to", "Lunch", "2020", "2021", scope="open")
    guest = ada.seen_by(Caller("guest", grants={"team:open": Role.READER}))
    ada.merge(keep="Ada", drop="Ben")

    assert "Codeword" not in guest.about(ref="Plan", include_inactive=True)["markdown"]
    assert "Lunch" not in guest.about(ref="Plan")["markdown"]
    assert "Lunch (2020-01-01 to 2021-01-01)" in guest.about(ref="Plan", at="2020-06")["markdown"]
    assert ada.about(ref="Ben") == ada.about(ref="Ada")
    assert refusal(ada, "about", ref="Plan", as_of="commits/1").code == "E_NOT_FOUND"
    assert "get reads" in refusal(ada, "about", ref="commits/1").message


def test_what_is_only_proposed_is_labelled(ada):
    propose(ada, text="Ada knows Acme well.", facts=[fact("Ada", "knows", "Acme", "2025")])
    card = ada.about(ref="Ada")["markdown"]

    assert "- Ada knows Acme (from 2025-01-01, proposed)" in card and card.count("proposed") == 2
    assert ada.neighbors(ref="Acme")["neighbors"][0]["via"]["trust"] == "asserted"
    assert ada.path(start="Ada", end="Acme", predicates=["knows"])["facts"][0]["trust"] == "proposed"
