import base64
import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.scopes import Caller, Role
from tests.support.examples import examples
from tests.support.facts import entities, fact, periods, propose, refusal, say, values
from tests.support.memory import Memory

LEASE = b"The lease of the Porto office runs until 2031."


@pytest.fixture
def ada(memory):
    return memory.seen_by(Caller("ada", grants={"team:eng": Role.EDITOR, "team:skunkworks": Role.EDITOR}))


@pytest.fixture
def ben(memory):
    return memory.seen_by(Caller("ben", grants={"team:eng": Role.EDITOR}))


def share(user, *refs, scope="eng", **more):
    return [row["ref"] for row in user.share(refs=refs, scope=scope, **more)["shared"]]


def everything(user, scopes=None):
    query = "SELECT * { GRAPH ?g { ?s ?p ?o } } ORDER BY ?g ?s ?p ?o"
    return json.dumps(user.sparql(query=query, scopes=scopes, limit=1000)["rows"])


def employ(user, company, since, until=None, **more):
    known = entities(Cy="Person", **{company: "Organization"})
    stated = fact("Cy", "works_at", company, since, until)
    return user.remember(entities=known, facts=[stated], **more)["facts"][0]["ref"]


def preserve(user, content=LEASE):
    declared = {"filename": "lease.txt", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    ticket = user.preserve(upload=declared)["ticket"]
    return user.upload_original(ticket=ticket, content_base64=base64.b64encode(content).decode())["ref"]


def test_a_note_crosses_with_its_provenance_and_dates(ada, ben):
    said = {"text": "Cy fixed the build.", "author": "Cy", "source": "standup", "metadata": {"ticket": 41}}
    note = ada.remember(**said, observed_at="2024-03-04", entities=entities(Cy="Person"))["note"]["ref"]
    before = everything(ada, "personal")
    [copy] = share(ada, note)
    shown = ben.get(ref=copy)
    assert said.items() <= shown.items()
    assert (shown["observed_at"], shown["scope"]) == ("2024-03-04T00:00:00Z", "eng")
    assert [one["name"] for one in shown["mentions"]] == ["Cy"]
    recorded = ada.get(ref=note)["provenance"]["recorded_at"]
    assert shown["provenance"]["shared_from"] == {"ref": None, "actor": "ada", "recorded_at": recorded}
    assert ada.get(ref=copy)["provenance"]["shared_from"]["ref"] == note
    assert copy in [hit["ref"] for hit in ben.recall(query="who fixed the build")["hits"]]
    assert everything(ada, "personal") == before


def test_sharing_twice_adds_nothing(ada):
    written = ada.remember(
        text="Cy works at Acme.",
        source="hr",
        entities=[{"name": "Cy", "kind": "Person", "aliases": ["C"], "properties": {"desk": 4}}],
        facts=[fact("Cy", "works_at", "Acme", object_kind="Organization")],
    )
    note = written["note"]["ref"]
    ada.write_document(path="plans/Q3.md", body="Ask [[Cy]].")
    refs = [note, written["facts"][0]["ref"], "Cy", "plans/Q3.md", ada.pin(text="Be brief.")["ref"]]
    refs += [ada.add_insight(text="Cy is employed.", sources=[note])["ref"], preserve(ada)]
    ada.wait_for_idle()
    first, second = (ada.share(refs=refs, scope="eng") for _ in range(2))
    assert {row["outcome"] for row in first["shared"]} == {"created"}
    assert second["commit"] is None
    assert second["shared"] == [{**row, "outcome": "unchanged"} for row in first["shared"]]


def test_a_fact_reveals_neither_its_scope_nor_its_note(ada, ben):
    written = ada.remember(
        text="Overheard at the sauna: Cy joined Acme.",
        entities=[{"name": "Cy", "kind": "Person", "aliases": ["Mole"], "properties": {"salary": 91234}}],
        facts=[fact("Cy", "works_at", "Acme", "2020", object_kind="Organization", evidence="at the sauna")],
        scope="skunkworks",
    )
    reply = ada.share(refs=written["facts"][0]["ref"], scope="eng")
    assert "lacks those words" in reply["warnings"][0]
    assert periods(ben, "Cy", "works_at") == [("Acme", 2020, None)]
    seen = everything(ben) + json.dumps([ben.get(ref=reply["shared"][0]["ref"]), ben.get(ref="Cy")])
    assert "Acme" in seen
    for secret in ("skunkworks", "sauna", "Mole", "91234", written["note"]["ref"]):
        assert secret not in seen


def test_a_note_brings_only_the_names_that_it_says(ada, ben):
    note = ada.remember(text="The benefits go to Acme.", entities=entities(Ben="Person", Acme="Organization"))
    [copy] = share(ada, note["note"]["ref"])
    assert [one["name"] for one in ben.get(ref=copy)["mentions"]] == ["Acme"]


def test_a_fact_that_is_shared_with_its_note_rests_on_the_copy(ada, ben):
    stated = fact("Cy", "works_at", "Acme", evidence="joined Acme")
    written = ada.remember(
        text="Cy joined Acme.", entities=entities(Cy="Person", Acme="Organization"), facts=[stated]
    )
    copy, note = share(ada, written["facts"][0]["ref"], written["note"]["ref"])
    assert ben.get(ref=copy)["evidence"] == "joined Acme"
    assert copy in ben.forget(ref=note)["erased"]


def test_a_fact_outlasts_a_shared_note_as_it_does_at_home(ada, ben):
    employ(ada, "Acme", "2020", text="Until spring.", expires_at="2021")
    stated = employ(ada, "Acme", "2020", text="For good.")
    share(ada, stated, ada.get(ref=stated)["provenance"]["sources"][0]["ref"])
    assert values(ben, "Cy", "works_at") == ["Acme"]


def test_a_fact_takes_its_place_among_the_values_of_the_destination(ada, ben):
    old, new = employ(ada, "Globex", "2018"), employ(ada, "Acme", "2024")
    employ(ben, "Initech", "2022", scope="eng")
    share(ada, new)
    assert periods(ben, "Cy", "works_at") == [("Initech", 2022, 2024), ("Acme", 2024, None)]
    share(ada, old)
    assert values(ben, "Cy", "works_at") == ["Acme"]


@examples(10)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.integers(2000, 2008), st.integers(0, 3)), min_size=1))
def test_a_whole_history_reads_the_same_in_the_destination(tmp_path_factory, history):
    with Memory(tmp_path_factory.mktemp("history")) as memory:
        for company, since, years in history[:6]:
            employ(memory, company, str(since), str(since + years) if years else None)
        rows = memory.list_facts(subject="Cy", include_inactive=True)["facts"]
        share(memory, *(row["ref"] for row in rows if row["valid_from"] != row["valid_until"]))
        for year in map(str, range(2000, 2013)):
            home, there = (
                values(memory, "Cy", "works_at", at=year, scopes=one) for one in ("personal", "eng")
            )
            assert there == home


def test_an_end_follows_only_when_the_fact_is_shared_again(ada, ben):
    stated = employ(ada, "Acme", "2020")
    share(ada, stated)
    employ(ada, "Globex", "2023")
    assert periods(ben, "Cy", "works_at") == [("Acme", 2020, None)]
    assert ada.share(refs=[stated], scope="eng")["shared"][0]["outcome"] == "updated"
    assert periods(ben, "Cy", "works_at") == [("Acme", 2020, 2023)]


def test_a_proposal_stays_one(ada, ben):
    employ(ben, "Initech", "2020", scope="eng")
    stated = fact("Cy", "works_at", "Acme", "2024", object_kind="Organization")
    [copy] = share(ada, propose(ada, facts=[stated])["facts"][0]["ref"])
    assert (ben.get(ref=copy)["trust"], ben.get(ref="Acme")["trust"]) == ("proposed", "proposed")
    assert ("Initech", 2020, None) in periods(ben, "Cy", "works_at")


def test_an_entity_brings_the_details_of_one_scope_and_no_relations(ada, ben):
    email = {"type": "email", "value": "cy@example.org"}
    cy = {"name": "Cy", "kind": "Person", "identifiers": [email], "properties": {"deskNumber": 4}}
    ada.remember(entities=[cy], facts=[fact("Cy", "works_at", "Acme", object_kind="Organization")])
    ada.remember(entities=[{"name": "Cy", "aliases": ["Mole"]}], scope="skunkworks")
    assert share(ada, "Cy") == [ada.get(ref="Cy")["ref"]]
    shown = ben.get(ref="cy@example.org")
    assert (shown["properties"], shown["aliases"]) == ({"deskNumber": 4}, [])
    assert "Acme" not in everything(ben)
    share(ada, "Cy", source_scope="skunkworks")
    assert ben.get(ref="Cy")["aliases"] == ["Mole"]


def test_a_document_brings_its_present_text_and_links_only_within_the_destination(ada, ben):
    ada.remember(entities=[{"name": "Project Falcon", "kind": "Project", "aliases": ["it"]}])
    ada.write_document(path="Plan.md", body="A rude draft.")
    ada.write_document(path="Plan.md", body="Ship [[it]].", overwrite=True, tags=["q3"])
    [copy] = share(ada, "Plan")
    assert (ben.read_document(path="Plan.md")["body"], ben.get(ref=copy)["revision"]) == ("Ship [[it]].", 1)
    assert "rude" not in everything(ben)
    assert "Falcon" not in everything(ben)
    ada.edit_document(path="Plan.md", old="Ship", new="Delay")
    assert ben.get(ref=copy)["body"] == "Ship [[it]]."
    assert share(ada, "Plan") == [copy]
    ben.edit_document(path="Plan.md", old="Delay", new="Cancel")
    assert ada.share(refs="Plan", scope="eng")["commit"] is None
    ada.edit_document(path="Plan.md", old="Delay", new="Rush")
    assert refusal(ada, "share", refs="Plan", scope="eng").code == "E_CONFLICT"


@pytest.mark.parametrize("is_converted", [True, False])
def test_an_original_brings_its_text_and_outlives_its_source_in_the_same_blob(ada, ben, is_converted):
    original = preserve(ada)
    if is_converted:
        ada.wait_for_idle()
    [copy] = share(ada, original)
    ada.wait_for_idle()
    assert {"ref": copy, "scope": "eng"} in ada.forget(ref=original)["shared_copies"]
    assert len([hit for hit in ben.recall(query="Porto office")["hits"] if "2031" in hit["text"]]) == 1
    blobs = [path for path in (ada.directory / "blobs").rglob("*") if path.is_file()]
    assert [path.read_bytes() for path in blobs] == [LEASE]
    ben.forget(ref=copy)
    assert not blobs[0].exists()


def test_lessons_pins_and_corrections_reach_the_brief_of_the_team(ada, ben):
    ada.remember(entities=entities(Billing="System"))
    [lesson] = ada.publish_lessons(lessons=[{"text": "Never deploy on Friday.", "subject": "Billing"}])[
        "lessons"
    ]
    note = ada.remember(text="Standup is at nine.")["note"]["ref"]
    correction = ada.correct(ref=note, text="Standup is at ten.")["ref"]
    share(ada, lesson["ref"], ada.pin(text="Answer in Portuguese.")["ref"], correction, note)
    assert values(ben, lesson["ref"], "related_to") == ["Billing"]
    assert "Answer in Portuguese." in json.dumps(ben.brief())
    assert "at ten" in json.dumps(ben.recall(query="standup"))


def test_what_points_at_an_unshared_record_is_refused(ada):
    note = ada.remember(text="Sales fell.")["note"]["ref"]
    insight = ada.add_insight(text="Trouble ahead.", sources=[note])["ref"]
    error = refusal(ada, "share", refs=[insight], scope="eng")
    assert error.code == "E_VALIDATION"
    assert note in error.message


def test_copies_survive_a_forget_which_lists_those_that_the_caller_sees(ada, ben, memory):
    written = ada.remember(text="Cy joined Acme.", facts=[fact("Cy", "knows", "self", subject_kind="Person")])
    note = written["note"]["ref"]
    copies = share(ada, note, written["facts"][0]["ref"])
    [hidden] = share(ben, copies[0], scope="personal")
    listed = ada.forget(ref=note)["shared_copies"]
    assert sorted(one["ref"] for one in listed) == sorted(copies)
    assert ben.get(ref=hidden)["text"] == ben.get(ref=copies[0])["text"] == "Cy joined Acme."
    assert ben.get(ref=copies[1])["state"] == "active"


def test_a_shared_entity_survives_the_first_forget_and_not_the_second(ada, ben):
    share(ada, employ(ada, "Acme", "2020"))
    cy = ada.get(ref="Cy")["ref"]
    assert {"ref": cy, "scope": "eng"} in ada.forget(ref=cy, cascade=True)["shared_copies"]
    assert values(ben, "Cy", "works_at") == ["Acme"]
    ada.forget(ref=cy, cascade=True)
    assert refusal(ben, "get", ref=cy).code == "E_NOT_FOUND"


def test_the_caller_must_edit_both_scopes(ada, memory):
    note = ada.remember(text="Ours.", scope="eng")["note"]["ref"]
    private = ada.remember(text="Mine.")["note"]["ref"]
    reader = memory.seen_by(Caller("cy", grants={"team:eng": Role.READER}))
    own = reader.remember(text="Theirs.")["note"]["ref"]
    assert refusal(reader, "share", refs=[note], scope="personal").code == "E_PERMISSION"
    assert refusal(reader, "share", refs=[own], scope="eng").code == "E_PERMISSION"
    assert refusal(reader, "share", refs=[private], scope="personal").code == "E_NOT_FOUND"


def test_one_bad_ref_or_a_dry_run_shares_nothing(ada):
    good = ada.remember(text="Fine.")
    wrong = say(ada, "a", "related_to", "b")["ref"]
    ada.retract(ref=wrong, wrong=True, reason="Mistaken.")
    for bad in (wrong, good["commit"]):
        assert refusal(ada, "share", refs=[good["note"]["ref"], bad], scope="eng").code == "E_VALIDATION"
    assert refusal(ada, "share", refs=[good["note"]["ref"]]).code == "E_VALIDATION"
    assert ada.share(refs=[good["note"]["ref"]], scope="eng", dry_run=True)["commit"] is None


def test_a_copy_must_fit_the_shapes_of_today(memory):
    older = say(memory, "Cy", "runs", "Atlas")["ref"]
    memory.define_predicate(name="runs", description="Operates.", object_kinds=["System"])
    error = refusal(memory, "share", refs=[older], scope="eng")
    assert error.code == "E_VALIDATION"
    assert "System" in error.message


def test_a_required_property_crosses_with_its_entity_and_is_not_needed_at_the_end_of_a_fact(memory):
    schema = {"type": "object", "required": ["tier"], "properties": {"tier": {"type": "integer"}}}
    memory.define_kind(name="Service", description="Runs.", property_schema=schema)
    service = {"name": "Billing", "kind": "Service", "properties": {"tier": 1}}
    [written] = memory.remember(entities=[service], facts=[fact("self", "uses", "Billing")])["facts"]
    share(memory, written["ref"], scope="ops")
    share(memory, "Billing")
    assert memory.get(ref="Billing", scopes="ops")["properties"] == {}
    assert memory.get(ref="Billing", scopes="eng")["properties"] == {"tier": 1}
