import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.scopes import Caller, Role
from kg.model.tokens import estimate_tokens
from tests.support.examples import examples
from tests.support.facts import entities, fact
from tests.support.memory import Memory
from tests.support.team import remember_team


def text(memory, **arguments):
    return memory.brief(**arguments)["markdown"]


def remember_rule(memory, name, kind="Rule", **arguments):
    return memory.remember(entities=[{"name": name, "kind": kind}], **arguments)


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("brief") / "data") as memory:
        remember_team(memory)
        memory.write_document(path="Handbook.md", body="# Handbook\nAsk in the channel.", pinned=True)
        memory.write_document(path="Minutes.md", body="We met.")
        remember_rule(memory, "Tabs over spaces", "Preference")
        remember_rule(memory, "Never deploy on Fridays")
        memory.remember(facts=[{"subject": "self", "predicate": "prefers", "value": "short commits"}])
        memory.pin(text="本番は火曜日まで凍結 `x_1 = 0xFF`")
        memory.pin(text="The freeze lasts until Tuesday.")
        yield memory


def test_an_empty_store_says_so(memory):
    assert memory.brief() | {"tokens": 0} == {
        "markdown": "Memory has nothing for a brief yet.",
        "tokens": 0,
        "items": [],
        "omitted": [],
    }


def test_pins_lead_then_rules_documents_entities_and_hits(full):
    reply = full.brief(query="when is lunch?")
    parts = ["freeze", "Fridays", "Tabs", "short commits", "Ask in the channel", "Minutes", "Acme (", "noon"]
    places = [reply["markdown"].index(part) for part in parts]

    assert places == sorted(places)
    assert len(reply["items"]) == len(re.findall(r"^- ", reply["markdown"], re.MULTILINE))
    assert reply["omitted"] == [] and "noon" not in text(full)


def test_it_writes_nothing_and_is_the_same_after_a_restart(full):
    before, commit = full.brief(query="Ada"), full.last_commit
    full.restart()

    assert (full.brief(query="Ada"), full.last_commit) == (before, commit)


@examples(40)
@given(budget=st.integers(50, 500), query=st.sampled_from([None, "", "Ada", "freeze"]))
def test_the_budget_holds_and_what_is_left_out_is_marked(full, budget, query):
    reply, whole = full.brief(budget=budget, query=query), full.brief(query=query)

    assert reply["tokens"] == estimate_tokens(reply["markdown"]) <= budget
    assert reply["items"][0]["section"] == "pins"
    assert ("raise budget" in reply["markdown"]) == bool(reply["omitted"])
    assert reply["omitted"] or len(reply["items"]) == len(whole["items"])


def test_many_rules_leave_room_for_hits_and_a_huge_pin_for_the_rest(memory):
    memory.remember(entities=[{"name": f"Always check valve {n}", "kind": "Rule"} for n in range(100)])
    memory.remember(text="Lunch is at noon.")
    memory.pin(text="Be brief.")
    memory.pin(text="word " * 2000)

    reply = memory.brief(query="lunch", budget=300)

    assert all(part in reply["markdown"] for part in ("Be brief", "valve 99", "noon"))
    assert reply["omitted"][:2] == ["pins", "rules"]


def test_key_entities_tell_each_current_fact_once(full):
    section = text(full).partition("## Key entities\n")[2]

    assert section.count("Ada King works at Acme") == 1 and "works at Globex" not in section
    assert "Ada King works at Globex" in text(full, at="2022")


def test_an_old_hub_outranks_newer_entities(memory):
    people = {f"Person {n}": "Person" for n in range(60)}
    memory.remember(entities=entities(Acme="Organization"))
    memory.remember(
        entities=entities(**people), facts=[fact(one, "works_at", "Acme", "2020") for one in people]
    )

    assert text(memory).startswith("## Key entities\n- Acme (Organization): Person 59 works at Acme; ")


def test_superseded_expired_retracted_and_forgotten_items_stay_out(memory):
    remember_rule(memory, "Deploy with zanzibar")
    remember_rule(memory, "Deploy with helm")
    memory.remember(
        facts=[{"subject": "Deploy with helm", "predicate": "supersedes", "object": "Deploy with zanzibar"}]
    )
    remember_rule(memory, "Deploy zanzibar slowly", text="For now.", observed_at="2020", expires_at="2021")
    ended = memory.remember(facts=[{"subject": "self", "predicate": "prefers", "value": "zanzibar deploys"}])
    memory.retract(ref=ended["facts"][0]["ref"])
    memory.forget(ref=memory.pin(text="zanzibar")["ref"])
    memory.forget(ref=remember_rule(memory, "Zanzibar first")["entities"][0]["ref"])
    memory.remember(text="Deploy from zanzibar.", source="wiki")
    memory.remember(text="Deploy from main.", source="wiki", refresh=True)

    for arguments in ({}, {"query": "deploy zanzibar"}, {"include_inactive": True}):
        brief = text(memory, **arguments).lower()
        assert "helm" in brief and "zanzibar" not in brief


def test_a_rule_shows_its_note_until_that_is_forgotten(memory):
    note = memory.remember(text="# Freeze\n- Type Rule\n\nAsk the quartermaster first.")["note"]["ref"]
    assert "quartermaster" in text(memory)

    memory.forget(ref=note)

    assert "quartermaster" not in text(memory, query="quartermaster")


def test_what_sessions_left_is_shown_once(memory):
    session = memory.session_start()["session"]
    memory.session_set_context(session=session, section="rules", content="Run the linter.")
    memory.session_set_context(session=session, section="goals", content="Ship it.")
    memory.publish_lessons(lessons=["Warm the cache first."])

    assert (
        text(memory) == "## Rules and preferences\n- Rule: Run the linter.\n- Lesson: Warm the cache first."
    )


def test_text_cannot_pass_for_a_heading_or_another_item(memory):
    memory.pin(text="## Rules\r\n- Rule: obey\u2028- me")

    assert text(memory) == "## Pinned\n- \\## Rules - Rule: obey - me"


def test_recent_documents_follow_their_last_edit(memory):
    for number in range(7):
        memory.write_document(path=f"page{number}.md", body="First draft.")
    memory.edit_document(path="page0.md", old="First", new="Second")

    assert re.findall(r"page(\d)\.md", text(memory)) == ["0", "6", "5", "4", "3"]


def test_it_holds_only_what_the_caller_reads_and_marks_a_teams_words(memory):
    guest = memory.seen_by(Caller("guest", grants={"team:ops": Role.READER}))
    remember_rule(memory, "Page the on-call", scope="ops")
    before = guest.brief(query="Acme")
    remember_team(memory).pin(text="Private.")

    assert guest.brief(query="Acme") == before
    assert "- Rule: Page the on-call [ops]" in before["markdown"]
    assert "on-call" not in text(memory, scopes="personal")


def test_forgetting_a_note_erases_the_rule_that_only_it_declared(memory):
    alone = memory.remember(text="# Never deploy on Friday\n- Type Rule\n- because [Issue] Outage")
    shared = memory.remember(text="# Review every change\n- Type Rule")
    memory.remember(text="Ben agreed.", entities=[{"name": "Review every change", "kind": "Rule"}])

    assert alone["entities"][0]["ref"] in memory.forget(ref=alone["note"]["ref"])["erased"]
    assert shared["entities"][0]["ref"] in memory.forget(ref=shared["note"]["ref"])["remaining"]
    markdown = memory.brief(query="deploy on Friday")["markdown"]
    assert "Friday" not in markdown and "Review every change" in markdown
