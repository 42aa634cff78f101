"""Each query in queries/examples, on one small story."""

import pytest

from tests.sessions.procedures import RELEASE, walk
from tests.support.memory import Memory
from tests.support.needs import CHECKOUT

EXAMPLES = CHECKOUT / "queries" / "examples"
KG, OWNER = "urn:kg:term#", "urn:kg:agents/owner"
JOINED = "Ada signed a contract with Globex."
ANSWERS = {
    "now_who_works_where": [["Ada", "Globex"], ["Ben", "Acme"]],
    "now_entities_by_kind": [
        [f"{KG}Place", 3],
        [f"{KG}System", 3],
        [f"{KG}Organization", 2],
        [f"{KG}Person", 2],
    ],
    "now_dependency_chains": [["Billing", "Ledger"], ["Shop", "Billing"], ["Shop", "Ledger"]],
    "changed_employment_history": [
        ["Ada", "Acme", "2020-01-01T00:00:00Z", "2023-01-01T00:00:00Z"],
        ["Ada", "Globex", "2023-01-01T00:00:00Z", None],
        ["Ben", "Acme", "2021-01-01T00:00:00Z", None],
    ],
    "changed_replaced_values": [["Ada", f"{KG}works_at", "Acme", "Globex", "2023-01-01T00:00:00Z"]],
    "changed_retractions": [
        ["Ben", f"{KG}born_in", "Lima", "A namesake", False],
        ["Ledger", f"{KG}depends_on", "Shop", "Decoupled", True],
    ],
    "changed_merged_entities": [["Benjamin", "Ben", OWNER]],
    "said_evidence_for_facts": [["Ada", f"{KG}works_at", "Ben", JOINED, "standup"]],
    "said_commits_by_actor": [
        [OWNER, "remember", 4],
        [OWNER, "retract", 2],
        [OWNER, "mark_contradiction", 1],
        [OWNER, "merge", 1],
    ],
    "said_notes_about_a_topic": [["Ben", JOINED, "Ada"]],
    "sessions_transition_outcomes": [["Build", "Hotfix", "failed", 1]],
    "sessions_standing_entries": [["rules", "Never force-push", "monday"]],
    "contested_marked_contradictions": [["Ben", "tea", "coffee", "He drinks only one"]],
    "contested_between_scopes": [
        ["Ada", f"{KG}lives_in", "Oslo", "urn:kg:graph/current/personal:owner"],
        ["Ada", f"{KG}lives_in", "Rome", "urn:kg:graph/current/team:team"],
    ],
}


def fact(subject, predicate, object, since="2020"):
    return {"subject": subject, "predicate": predicate, "object": object, "valid_from": since}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    kinds = {
        "Person": "Ada Ben Benjamin",
        "Organization": "Acme Globex",
        "Place": "Oslo Rome Lima",
        "System": "Shop Billing Ledger",
    }
    with Memory(tmp_path_factory.mktemp("examples")) as memory:
        written = memory.remember(
            entities=[{"name": name, "kind": kind} for kind in kinds for name in kinds[kind].split()],
            facts=[
                *({"subject": "Ben", "predicate": "prefers", "value": one} for one in ("tea", "coffee")),
                fact("Benjamin", "works_at", "Acme", "2021"),
                fact("Ben", "born_in", "Lima"),
                fact("Ada", "lives_in", "Oslo"),
                fact("Shop", "depends_on", "Billing"),
                fact("Billing", "depends_on", "Ledger"),
                fact("Ledger", "depends_on", "Shop"),
            ],
        )
        tea, coffee, _, born, *_, cycle = (one["ref"] for one in written["facts"])
        memory.remember(text="Ada is at Acme.", facts=[fact("Ada", "works_at", "Acme")])
        memory.remember(
            text=JOINED,
            author="Ben",
            source="standup",
            entities=[{"name": "Ada", "kind": "Person"}],
            facts=[fact("Ada", "works_at", "Globex", "2023")],
        )
        memory.retract(ref=born, wrong=True, reason="A namesake")
        memory.retract(ref=cycle, valid_until="2022", reason="Decoupled")
        memory.merge(keep="Ben", drop="Benjamin")
        memory.mark_contradiction(first=tea, second=coffee, reason="He drinks only one")
        memory.remember(facts=[fact("Ada", "lives_in", "Rome")], scope="team")
        yield memory


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("sessions")) as memory:
        memory.remember(**RELEASE)
        memory.session_set_context(session="monday", section="rules", content="Use tabs")
        memory.session_set_context(
            session="monday", section="rules", content="Never force-push", retire="Use tabs"
        )
        walk(memory, "monday", "Build Hotfix", "failed")
        yield memory


@pytest.mark.parametrize("name", sorted({*ANSWERS, *(path.stem for path in EXAMPLES.iterdir())}))
def test_an_example_gives_its_answer(story, sessions, name):
    memory = sessions if name.startswith("sessions_") else story
    assert memory.sparql(query=(EXAMPLES / f"{name}.rq").read_text())["rows"] == ANSWERS[name]


def test_list_queries_gives_the_examples_only_when_asked(story):
    listed = {one["name"]: one for one in story.list_queries(examples=True)["examples"]}

    assert {name: one["query"] for name, one in listed.items()} == {
        file.stem: file.read_text() for file in EXAMPLES.glob("*.rq")
    }
    assert listed["changed_employment_history"]["description"].endswith("gives today's belief.")
    assert "examples" not in story.list_queries()


def test_exact_terms_tell_an_iri_from_text_and_keep_languages_and_datatypes(story):
    query = 'SELECT * { VALUES ?x { <urn:a> "urn:a" "chat"@fr 1 UNDEF } }'

    assert [cell for [cell] in story.sparql(query=query, exact_terms=True)["rows"]] == [
        {"type": "uri", "value": "urn:a"},
        {"type": "literal", "value": "urn:a"},
        {"type": "literal", "value": "chat", "xml:lang": "fr"},
        {"type": "literal", "value": "1", "datatype": "http://www.w3.org/2001/XMLSchema#integer"},
        None,
    ]
    [[long]] = story.sparql(query=f'SELECT ("{"x" * 40_000}" AS ?x) {{}}', exact_terms=True)["rows"]
    assert long["value"] == "x" * 30_000 + "…"
