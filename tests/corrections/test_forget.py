import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from kg.model.scopes import Caller, Role
from kg.storage.layers import GRAPH, INDEX, JOURNAL
from tests.support.facts import entities, fact, periods, refusal, say, values
from tests.support.reads import every_read

CANARY = "xylograph"
ANY_TERM = f"""SELECT * {{
  GRAPH ?g {{ ?s ?p ?o }} FILTER (CONTAINS(LCASE(CONCAT(STR(?g), STR(?s), STR(?p), STR(?o))), "{CANARY}"))
}}"""


def plant_note(memory):
    written = memory.remember(
        text=f"# Code {CANARY}\nThe code word is {CANARY}.",
        author=CANARY,
        source=f"https://example.org/{CANARY}",
        metadata={CANARY: CANARY},
        facts=[
            {"subject": "Vault", "predicate": f"{CANARY}_word", "value": CANARY},
            fact("Vault", "owned_by", "Ana", evidence=f"word is {CANARY}"),
        ],
        idempotency_key="planted",
    )
    memory.remember(scope=["personal", "team"], facts=[fact("Vault", "because", written["note"]["ref"])])
    return "forget", {"ref": written["note"]["ref"]}


def plant_fact(memory):
    written = memory.remember(facts=[{"subject": "Vault", "predicate": "has_status", "value": CANARY}])
    later = memory.remember(facts=[{"subject": "Vault", "predicate": "has_status", "value": "open"}])
    refs = [one["facts"][0]["ref"] for one in (written, later)]
    memory.mark_contradiction(first=refs[0], second=refs[1], reason=f"Not {CANARY}.")
    return "forget", {"ref": refs[0]}


def plant_entity(memory):
    memory.remember(
        text="A new colleague.",
        entities=[
            {"name": CANARY, "kind": "Person", "properties": {"desk": CANARY}},
            *entities(Twin="Person"),
        ],
        facts=[fact("Vault", "owned_by", CANARY), fact("Twin", "reports_to", "Ana")],
        idempotency_key="planted",
    )
    memory.merge(keep=CANARY, drop="Twin")
    memory.unmerge(ref="Twin")
    memory.update_entity(ref=CANARY, name="Renamed")
    return "forget", {"ref": "Renamed", "cascade": True}


def plant_scope(memory):
    memory.remember(
        scope="lab", text=f"The code word is {CANARY}.", entities=[{"name": CANARY, "kind": "Topic"}]
    )
    memory.remember(scope=["lab", "team"], facts=[{"subject": "Vault", "predicate": "code", "value": CANARY}])
    memory.import_rdf(
        scope="lab", graph=f"urn:{CANARY}", text=f'<urn:{CANARY}> <urn:says> [ <urn:is> "{CANARY}" ] .'
    )
    return "forget_scope", {"scope": "lab", "confirm": "lab"}


def sightings(memory, **read):
    probes = ["Vault", "Ana", "Twin", "code word", "colleague"]
    found = [(name, answer) for name, _, answer in every_read(memory, probes, include_inactive=True, **read)]
    found.append(("recall", memory.recall(query=CANARY, include_inactive=True, **read)["hits"]))
    found.append(("sparql", memory.sparql(query=ANY_TERM, **read)["rows"]))
    return {name for name, answer in found if CANARY in json.dumps(answer).lower()}


def in_journal(directory):
    with closing(sqlite3.connect(directory / JOURNAL / "journal.sqlite")) as journal:
        return any(CANARY in line for line in journal.iterdump())


@pytest.mark.parametrize("plant", [plant_note, plant_fact, plant_entity, plant_scope])
def test_a_forgotten_canary_is_in_no_read_at_any_time_after_a_restart_or_a_rebuild(memory, directory, plant):
    memory.remember(
        entities=entities(Vault="System", Ana="Person"), facts=[fact("Vault", "owned_by", "Ana", "2020")]
    )
    operation, arguments = plant(memory)
    assert {"recall", "sparql", "list_facts", "history"} <= sightings(memory)
    assert in_journal(directory)

    assert memory.call(operation, **arguments)["found"]

    assert not in_journal(directory)
    for commit in range(1, memory.last_commit + 1):
        assert sightings(memory, as_of=f"commits/{commit}") == set()
    survivors = memory.list_facts(include_inactive=True)
    for deleted in ((), (GRAPH, INDEX)):
        memory.restart(lambda deleted=deleted: [shutil.rmtree(directory / layer) for layer in deleted])
        assert sightings(memory) == sightings(memory, as_of="commits/2") == set()
        assert memory.list_facts(include_inactive=True) == survivors


def test_layers_that_missed_the_erasure_do_not_bring_the_record_back(memory, directory, tmp_path):
    ref = memory.remember(text=f"The code word is {CANARY}.")["note"]["ref"]
    memory.restart(lambda: shutil.copytree(directory, tmp_path / "before"))
    memory.forget(ref=ref)

    def put_back():
        for layer in (GRAPH, INDEX):
            shutil.rmtree(directory / layer)
            shutil.copytree(tmp_path / "before" / layer, directory / layer)

    memory.restart(put_back)

    assert sightings(memory) == set()


def test_a_tombstone_keeps_the_ref_and_who_when_and_why(memory):
    ref = memory.remember(text="Private.")["note"]["ref"]

    memory.forget(ref=ref, reason="Asked for by its author.")

    [commit] = memory.history(ref=ref)["commits"]
    assert (commit["operation"], commit["actor"]) == ("forget", "owner")
    assert "Asked for by its author." in json.dumps(commit)
    assert refusal(memory, "get", ref=ref).code == "E_NOT_FOUND"
    assert memory.forget(ref=ref)["found"] is False


def test_a_fact_with_another_source_outlives_a_forgotten_note(memory):
    said = {"entities": entities(Ana="Person", Go="Technology", Zig="Technology")}
    first = memory.remember(
        text="One.", facts=[fact("Ana", "uses", "Go"), fact("Ana", "uses", "Zig")], **said
    )
    memory.remember(text="Two.", facts=[fact("Ana", "uses", "Zig")])

    reply = memory.forget(ref=first["note"]["ref"])

    assert values(memory, "Ana", "uses") == ["Zig"]
    assert reply["erased"] == [first["note"]["ref"], first["facts"][0]["ref"]]
    assert reply["remaining"] == [entity["ref"] for entity in first["entities"]]


def test_forgetting_a_value_does_not_make_the_former_one_current_again(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    memory.forget(ref=say(memory, "Ana", "lives_in", "Porto", "2024")["ref"])

    say(memory, "Ana", "lives_in", "Faro", "2010")

    assert periods(memory, "Ana", "lives_in") == [("Faro", 2010, 2020), ("Lisbon", 2020, 2024)]


def test_an_entity_with_live_facts_needs_cascade(memory):
    ref = say(memory, "Ana", "uses", "Go")["ref"]

    assert "cascade" in refusal(memory, "forget", ref="Go").message
    memory.retract(ref=ref)
    assert ref in memory.forget(ref="Go")["erased"]


def test_a_dry_run_lists_what_would_go_and_erases_nothing(memory):
    ref = say(memory, "Ana", "uses", "Go")["ref"]

    assert ref in memory.forget(ref="Go", cascade=True, dry_run=True)["erased"]

    memory.restart()
    assert values(memory, "Ana", "uses", as_of="commits/1") == ["Go"]


def test_a_replayed_write_neither_shows_nor_restores_what_was_forgotten(memory):
    payload = {"entities": entities(Ana="Person"), "idempotency_key": "once"}
    memory.remember(**payload)
    memory.forget(ref="Ana")

    assert "forgotten" in refusal(memory, "remember", **payload).message


def test_forgetting_one_scope_leaves_the_other_whole(memory):
    for scope in ("red", "blue"):
        memory.remember(scope=scope, text=f"The {scope} plan.", entities=entities(Plan="Project"))
    editor = memory.seen_by(Caller("ben", grants={"team:red": Role.EDITOR}))
    assert refusal(editor, "forget_scope", scope="red", confirm="red").code == "E_PERMISSION"
    assert "confirm" in refusal(memory, "forget_scope", scope="red", confirm="blue").message

    memory.forget_scope(scope="red", confirm="red")

    assert [hit["text"] for hit in memory.recall(query="plan", types=["note"])["hits"]] == ["The blue plan."]
    assert memory.get(ref="Plan")["scopes"] == ["blue"]
    assert memory.forget_scope(scope="red", confirm="red")["found"] is False
    assert memory.remember(scope="red", text="The red plan.")["note"]["outcome"] == "created"


def test_a_reader_cannot_forget_and_a_stranger_finds_nothing(memory):
    ref = memory.remember(scope="team", text="Ours.")["note"]["ref"]

    reader = memory.seen_by(Caller("ben", grants={"team:team": Role.READER}))

    assert refusal(reader, "forget", ref=ref).code == "E_PERMISSION"
    assert memory.seen_by(Caller("cy")).forget(ref=ref)["found"] is False


def test_a_dry_run_names_what_would_go_and_stay_and_the_erasure_repeats_none_of_it(memory):
    named = entities(Ana="Person", Acme="Organization")
    memory.remember(text="Ana joined Acme.", entities=named, facts=[fact("Ana", "works_at", "Acme")])

    plan = memory.forget(ref="Ana", cascade=True, dry_run=True)
    assert [plan["names"][ref] for ref in plan["erased"]] == ["Ana", "Ana works at Acme"]
    assert [plan["names"][ref] for ref in plan["remaining"]] == ["Ana joined Acme."]

    done = memory.forget(ref="Ana", cascade=True)
    assert done["erased"] == plan["erased"]
    assert "Ana" not in json.dumps(done)


def test_what_stays_is_counted_beyond_the_hundred_that_are_listed(memory):
    memory.create_scope(name="yard")
    names = [{"name": "Belfry", "kind": "Topic"}]
    memory.remember_batch(items=[{"text": f"It rang {number}.", "entities": names} for number in range(102)])
    rung = memory.remember(facts=[{"subject": "Belfry", "predicate": "rang", "value": n} for n in range(101)])
    memory.share(refs=[one["ref"] for one in rung["facts"]], scope="yard")
    plan = memory.forget(ref="Belfry", scope="personal", cascade=True, dry_run=True)

    assert len(plan["remaining"]) == len(plan["shared_copies"]) == 100
    assert (plan["more_remaining"], plan["more_shared_copies"]) == (3, 2)


def test_the_reply_lists_the_insights_summaries_and_corrections_that_go_too(memory):
    note = memory.remember(text="Ada keeps bees.", entities=[{"name": "Ada", "kind": "Person"}], scope="a")
    note = note["note"]["ref"]
    insight = memory.add_insight(text="Ada likes insects.", sources=[note], scope="a")["ref"]
    summary = memory.set_summary(ref="Ada", text="A beekeeper.", scope="a")["ref"]
    correction = memory.correct(ref=note, text="Ada keeps wasps.", scope="a")["ref"]
    hidden = memory.add_insight(text="Ada is brave.", sources=[note], scope=["a", "b"])["ref"]
    editor = memory.seen_by(Caller("editor", grants={"team:a": Role.EDITOR}))

    preview, done = editor.forget(ref=note, dry_run=True), editor.forget(ref=note)

    assert set(preview["erased"]) == {note, insight, summary, correction}
    assert done["erased"] == preview["erased"]
    assert preview["names"][insight] == "Ada likes insects."
    assert refusal(memory, "get", ref=hidden).code == "E_NOT_FOUND"
