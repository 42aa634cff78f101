from concurrent.futures import ThreadPoolExecutor

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, plain_values, propose, refusal, say, values


def test_a_proposed_fact_shows_as_such_and_supersedes_nothing_until_promoted(memory):
    lisbon = say(memory, "Ana", "lives_in", "Lisbon", "2020")["ref"]
    porto = fact("Ana", "lives_in", "Porto", "2024", confidence=0.9, object_kind="Place")
    ref = propose(memory, facts=[porto])["facts"][0]["ref"]
    rows = memory.list_facts(subject="Ana")["facts"]
    assert [(row["trust"], row["confidence"]) for row in rows] == [("asserted", 1), ("proposed", 0.5)]
    assert plain_values(memory, "Ana", "lives_in") == ["Lisbon"]

    assert memory.promote(ref=ref)["superseded"] == [lisbon]

    assert values(memory, "Ana", "lives_in") == plain_values(memory, "Ana", "lives_in") == ["Porto"]
    assert memory.promote(ref=ref)["commit"] is None
    assert memory.get(ref=ref, as_of="commits/2")["trust"] == "proposed"


def test_marked_facts_both_stay_as_contested_until_one_of_them_or_the_mark_ends(memory):
    first, second = (say(memory, "Ana", "drinks", drink)["ref"] for drink in ("Tea", "Nothing"))

    mark = memory.mark_contradiction(first=first, second=second, reason="Tea is something.")

    assert [row["contested_by"] for row in memory.list_facts(subject="Ana")["facts"]] == [[second], [first]]
    assert memory.mark_contradiction(first=second, second=first, reason="Tea is something.")["commit"] is None
    for ended in (mark["ref"], second):
        memory.mark_contradiction(first=first, second=second, reason="Still so.")
        memory.retract(ref=ended)
        assert not memory.get(ref=first)["contested"]


def test_a_mark_is_no_more_visible_than_either_fact(memory):
    public = say(memory, "Ana", "drinks", "Tea", scope="team")["ref"]
    private = say(memory, "Ana", "drinks", "Nothing")["ref"]

    assert memory.mark_contradiction(first=public, second=private, reason="…")["scope"] == [
        "personal",
        "team",
    ]

    assert not memory.seen_by(Caller("ben", grants={"team:team": Role.READER})).get(ref=public)["contested"]


def test_concurrent_feedback_counts_once_each(memory):
    ref = memory.remember(text="Restart the cache first.")["note"]["ref"]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda index: memory.feedback(ref=ref, useful=index >= 4), range(18)))

    assert memory.get(ref=ref)["feedback"] == {"useful": 14, "not_useful": 4, "confidence": 0.75}


def test_a_reference_is_one_entity_for_each_scope_and_uri(memory):
    in_project, uri = memory.seen_by(Caller.owner("web")), "https://example.org/a?b=c"

    first, again = in_project.reference(uri=uri, label="The spec"), memory.reference(uri=uri)

    assert (first["created"], first["scope"], again["created"], again["uid"]) == (
        True,
        "personal",
        False,
        first["uid"],
    )
    assert memory.get(ref=first["uid"])["kind"] == "ExternalRef"
    assert memory.reference(uri=uri, scope="team")["ref"] != first["ref"]
    assert "scheme" in refusal(memory, "reference", uri="example.org/a").message
    memory.remember(entities=entities(Api="System"), facts=[fact("Api", "has_primary_source", first["ref"])])
    assert values(memory, "Api", "has_primary_source") == ["The spec"]


def test_a_recorded_source_is_unverified_and_does_not_keep_an_expiring_fact_alive(memory):
    on_call = fact("Ana", "has_status", "Pager", subject_kind="Person", object_kind="Status")
    written = memory.remember(text="On call.", facts=[on_call], ttl_seconds=3600)
    origin = {"ref": written["facts"][0]["ref"], "connector": "slack", "stream": "ops", "external_id": 17}

    source = memory.record_source(**origin)

    assert memory.record_source(**origin)["commit"] is None
    assert memory.get(ref=source["ref"])["external_id"] == "17"
    assert memory.get(ref=origin["ref"])["provenance"]["sources"][1]["verification"] == "unverified"
    memory.remember(text="On call.", ttl_seconds=7200)
    assert values(memory, "Ana", "has_status", at="2999") == []


def test_feedback_on_a_record_that_is_never_a_hit_is_refused(memory):
    refs = [memory.session_start()["ref"], memory.save_query(name="all", query="ASK {}")["ref"], "commits/1"]

    assert {refusal(memory, "feedback", ref=ref, useful=True).code for ref in refs} == {"E_VALIDATION"}
