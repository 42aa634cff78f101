import base64
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.importers.mcp_memory import read_mcp_memory
from kg.importers.mem0 import read_mem0
from kg.model.errors import KgError
from kg.model.scopes import Caller
from tests.importers.files import counts, entity, facts, lines, relation
from tests.support.memory import Memory

GRAPH = [
    entity("Alice Ng", "person", "Lives in Lisbon", "Prefers green tea"),
    entity("Acme", "organization"),
    relation("Alice Ng", "works at", "Acme"),
]
MEMORY = {"id": "m1", "memory": "Likes tea", "user_id": "u1", "created_at": "2024-07-20T01:30:36-07:00"}


def notes(memory):
    return [memory.get(ref=item["ref"]) for item in memory.find(type="note")["items"]]


def test_a_file_with_no_last_newline_spaced_relations_and_a_missing_entity_comes_in_whole(memory, test_data):
    text = (test_data / "peer-files" / "memory.jsonl").read_text()
    assert not text.endswith("\n")

    reply = memory.import_mcp_memory(text=text, filename="memory.jsonl")

    assert counts(reply) == (2, 3, 2)
    assert ["Nobody" in warning for warning in reply["warnings"]] == [True]
    assert facts(memory) == {("Alice Ng", "works_at", "Acme"), ("Alice Ng", "knows", "Nobody")}
    hit = memory.recall(query="green tea", types=["note"])["hits"][0]
    assert (hit["text"], hit["trust"], hit["source"]) == (
        "Alice Ng: Prefers green tea",
        "asserted",
        "memory.jsonl",
    )
    again = memory.import_mcp_memory(text=text, filename="memory.jsonl")
    assert (again["commit"], counts(again)) == (None, (0, 0, 0))


@pytest.mark.parametrize(
    "content",
    [
        lines(*GRAPH).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lines(*GRAPH).encode("utf-16"),
        lines(*GRAPH).replace("\n", "").encode(),
        lines(*reversed(GRAPH)).encode(),
        gzip.compress(json.dumps(GRAPH, indent=1).encode()),
        json.dumps({"entities": GRAPH[:2], "relations": GRAPH[2:]}).replace('"type"', '"x"').encode(),
    ],
    ids=["bom and crlf", "utf-16", "one line", "relations first", "gzipped array", "read_graph"],
)
def test_each_form_of_the_graph_reads_alike(memory, content):
    reply = memory.import_mcp_memory(content_base64=base64.b64encode(content).decode())

    assert (counts(reply), reply["warnings"]) == ((2, 2, 1), [])


@pytest.mark.parametrize("bad", ['{"type":"entity","na', '{"type":"entity"}', "7", '{"type":"relation"}'])
def test_a_bad_line_is_named_and_nothing_is_written(memory, bad):
    with pytest.raises(KgError, match="line 4"):
        memory.import_mcp_memory(text=f"{lines(*GRAPH)}\n{bad}")

    assert memory.last_commit == 0


def test_what_the_server_accepts_but_kg_cannot_name_is_skipped_with_its_line(memory):
    reply = memory.import_mcp_memory(text=lines(*GRAPH, entity("", "person"), {"type": "marker"}))

    assert (counts(reply), reply["skipped"]) == ((2, 2, 1), 2)
    assert [warning[:14] for warning in reply["warnings"]] == ["Skipped line 4", "Skipped line 5"]


def test_a_curator_defines_missing_kinds_and_anyone_else_keeps_them_as_a_property(memory):
    guest = memory.seen_by(Caller("guest"))

    reply = guest.import_mcp_memory(text=lines(entity("Rex", "pet dog", "Barks")))
    memory.import_mcp_memory(text=lines(entity("Fido", "pet dog")))

    assert "pet dog" in reply["warnings"][0]
    assert (guest.get(ref="Rex")["kind"], guest.get(ref="Rex")["properties"]) == (
        "Concept",
        {"entity_type": "pet dog"},
    )
    assert memory.get(ref="Fido")["kind"] == "PetDog"
    assert guest.import_mcp_memory(text=lines(entity("Rex", "pet dog", "Barks")))["entities"] == 0


def test_relations_that_our_rules_refuse_are_kept_as_notes_and_reported(memory):
    text = lines(
        *GRAPH,
        entity("Initech", "organization"),
        entity("Robot", "product"),
        relation("Alice Ng", "worksAt", "Initech"),
        relation("Robot", "works_at", "Acme"),
        relation("Robot", "rdf:type", "Acme"),
    )

    reply = memory.import_mcp_memory(text=text)

    assert facts(memory) == {
        ("Alice Ng", "works_at", "Initech"),
        ("Alice Ng", "related_to", "Acme"),
        ("Robot", "related_to", "Acme"),
    }
    assert {"Alice Ng works at Acme", "Robot works at Acme"} <= {note["text"] for note in notes(memory)}
    assert len(reply["warnings"]) == 3
    assert memory.import_mcp_memory(text=text)["commit"] is None


def test_an_entity_that_its_kind_refuses_keeps_its_observations(memory):
    memory.define_kind(name="Invoice", description="A bill.", property_schema={"required": ["total"]})
    text = lines(entity("INV-1", "invoice", "Is overdue"), *GRAPH)

    reply = memory.import_mcp_memory(text=text)

    assert (reply["notes"], reply["entities"], reply["skipped"]) == (3, 3, 0)
    assert "total" in reply["warnings"][0]
    assert memory.import_mcp_memory(text=text)["commit"] is None


def test_without_strict_shapes_a_misfit_keeps_its_predicate(directory):
    with Memory(directory, strict=False) as memory:
        memory.import_mcp_memory(text=lines(*GRAPH[:2], relation("Acme", "works_at", "Alice Ng")))

        assert facts(memory) == {("Acme", "works_at", "Alice Ng")}


def test_a_key_repeats_its_reply_and_refuses_another_file(memory):
    first = memory.import_mcp_memory(text=lines(*GRAPH), idempotency_key="k")

    assert memory.import_mcp_memory(text=lines(*GRAPH), idempotency_key="k") == first
    with pytest.raises(KgError, match="E_CONFLICT"):
        memory.import_mcp_memory(text=lines(*GRAPH[:2]), idempotency_key="k")


@pytest.mark.parametrize("size", [550, pytest.param(21_000, marks=pytest.mark.slow)])
def test_a_long_file_takes_several_commits_and_can_pause(memory, size):
    text = lines(entity("Log", "topic", *(f"entry {number}" for number in range(size))))

    first = memory.import_mcp_memory(text=text, pause_after=0.001)
    rest = memory.import_mcp_memory(text=text, cursor=first.get("next_cursor"))

    assert (first["notes"] + rest["notes"], memory.count(type="note")["count"]) == (size, size)
    assert memory.last_commit > 1


def test_mem0s_own_export_comes_in_once(memory, test_data):
    text = (test_data / "peer-files" / "mem0_get_all.json").read_text()

    assert counts(memory.import_mem0(text=text)) == (3, 0, 0)
    assert memory.import_mem0(text=text)["commit"] is None
    assert (
        memory.count(type="note", filter='metadata.topic = "home" AND metadata.user_id = "u1"')["count"] == 3
    )


@pytest.mark.parametrize(
    "wrap", [lambda one: [one], lambda one: {"count": 1, "results": [one]}, lambda one: one]
)
def test_mem0s_user_agent_run_times_and_metadata_are_kept(memory, wrap):
    more = {"agent_id": "a1", "run_id": "r1", "updated_at": "2024-08-01T00:00:00Z", "categories": ["food"]}
    more["expiration_date"] = "2999-01-01"
    item = MEMORY | more | {"metadata": {"user_id": 7}, "hash": "abc"}

    memory.import_mem0(text=json.dumps(wrap(item)))

    [note] = notes(memory)
    assert (note["author"], note["conversation"], note["observed_at"]) == ("u1", "r1", "2024-07-20T08:30:36Z")
    assert note["metadata"] == more | {"user_id": 7, "mem0_user_id": "u1", "mem0_id": "m1"}
    assert note["expires_at"] == "2999-01-01T00:00:00Z"


def test_memories_that_are_one_note_keep_both_agents(memory):
    text = json.dumps([MEMORY | {"agent_id": "a"}, MEMORY | {"id": "m2", "agent_id": "b"}, {"memory": " "}])

    reply = memory.import_mem0(text=text)

    assert (reply["notes"], reply["skipped"], len(reply["warnings"])) == (1, 1, 2)
    assert notes(memory)[0]["metadata"]["agent_id"] == ["a", "b"]
    assert memory.import_mem0(text=text)["commit"] is None


def test_a_memory_that_mem0_has_reworded_supersedes_its_old_wording(memory):
    memory.import_mem0(text=json.dumps([MEMORY]))
    memory.import_mem0(text=json.dumps([MEMORY | {"memory": "Likes green tea"}]))

    assert [hit["text"] for hit in memory.recall(query="tea", types=["note"])["hits"]] == ["Likes green tea"]


def test_mem0s_graph_takes_its_kinds_from_the_predicates(memory):
    relations = [
        {"source": "alice", "relationship": "likes", "target": "pizza"},
        {"source": "alice", "relationship": "works_at", "destination": "acme"},
    ]

    memory.import_mem0(text=json.dumps({"results": [MEMORY], "relations": relations}))

    assert facts(memory) == {("alice", "likes", "pizza"), ("alice", "works_at", "acme")}
    assert memory.get(ref="alice")["kind"] == "Person"


def test_a_memory_with_a_bad_time_is_named(memory):
    with pytest.raises(KgError, match=r"results\[1\].*03/04/2024"):
        memory.import_mem0(text=json.dumps({"results": [MEMORY, MEMORY | {"created_at": "03/04/2024"}]}))


FIELDS = "type name entityType observations from to relationType memory results metadata created_at id"
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text() | st.sampled_from(["entity", "relation", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_content_gives_a_plan_or_a_refusal(content):
    for read in (read_mcp_memory, read_mem0):
        try:
            assert all(step.place.startswith("line ") for step in read(content).steps)
        except KgError as error:
            assert error.code in ("E_VALIDATION", "E_TOO_LARGE")


@given(st.lists(st.text(min_size=1).filter(str.strip), unique=True), st.booleans())
def test_a_memorys_text_is_kept_exactly(texts, is_escaped):
    content = "\n".join(json.dumps({"memory": text}, ensure_ascii=is_escaped) for text in texts).encode()

    assert [step.payload.text for step in read_mem0(content).steps] == texts


def test_namesakes_in_other_scopes_keep_nothing_out(memory):
    memory.create_scope(name="crew")
    for email in ("a@example.org", "b@example.org"):
        identifiers = [{"type": "email", "value": email}]
        memory.create_entity(
            name="Alice Ng", kind="Person", identifiers=identifiers, force=True, scope="crew"
        )

    reply = memory.import_mcp_memory(text=lines(*GRAPH))

    assert (counts(reply), reply["skipped"]) == ((2, 2, 1), 0)
    assert ["gets its own" in warning for warning in reply["warnings"]] == [True]


def test_a_name_that_is_padded_with_nul_is_the_same_name(memory):
    memory.import_mcp_memory(text=lines(entity("Alice Ng\0", "person"), *GRAPH[1:]))
    assert memory.count()["count"] == 2
