import shutil
from datetime import datetime, timedelta

import pytest

from kg.model.scopes import Caller, Role
from tests.sources.outside import Model, serving
from tests.support.facts import entities, fact, propose, refusal
from tests.support.memory import Memory

FAILURES = [
    "The nightly deploy failed on a locked migration. Lunch was late.",
    "Again the nightly deploy failed on a locked migration.",
    "The nightly deploy failed: a locked migration, and pager 4711 rang.",
]


def notes(memory, texts=FAILURES, **payload):
    return [memory.remember(text=text, **payload)["note"]["ref"] for text in texts]


def recalled(memory, query, **read):
    return {hit["ref"]: hit for hit in memory.recall(query=query, mode="summaries", **read)["hits"]}


def states(memory, **read):
    return {row["ref"]: row["state"] for row in memory.list_insights(**read)["insights"]}


@pytest.fixture
def model():
    with serving(Model()) as served:
        served.answer = "<think>Hm.</think> Migrations block deploys."
        yield served


@pytest.fixture
def modelled(directory, model):
    with Memory(directory, extractor_url=model.url, extractor_model="small") as opened:
        yield opened


def test_an_insight_cites_its_sources_and_gains_more_when_repeated(memory):
    first, second, _ = notes(memory)
    replies = [memory.add_insight(text="Unlock first.", sources=one) for one in (first, [first], [second])]

    assert [reply["outcome"] for reply in replies] == ["created", "unchanged", "updated"]
    assert memory.get(ref=replies[0]["ref"])["sources"] == [first, second]
    assert recalled(memory, "unlock")[replies[0]["ref"]]["type"] == "insight"
    assert len(memory.sparql(query="SELECT * { ?s a kgs:Insight ; kgs:cites ?source }")["rows"]) == 2
    assert states(memory, as_of="commits/3") == {}


def test_an_insight_without_real_sources_is_refused(memory):
    [note] = notes(memory, ["Hello."])
    codes = [
        refusal(memory, "add_insight", text="x", sources=one).code
        for one in ([], ["commits/1"], [note, "Nobody"])
    ]

    assert codes == ["E_VALIDATION", "E_VALIDATION", "E_NOT_FOUND"]
    assert refusal(memory, "list_insights", state="warm").code == "E_VALIDATION"


def test_an_unused_insight_is_demoted_and_revives_for_whoever_recalls_it(memory):
    ref = memory.add_insight(text="Unlock first.", sources=notes(memory, scope="a"), scope="a")["ref"]
    other, commit = memory.seen_by(Caller("other", grants={"team:a": Role.READER})), memory.last_commit
    [row] = memory.list_insights()["insights"]
    due = (datetime.fromisoformat(row["created_at"]) + timedelta(days=30)).isoformat()
    assert (row["state"], states(memory, at=due, state="demoted")) == ("hot", {ref: "demoted"})

    assert ref in recalled(memory, "unlock")
    memory.restart()
    other = memory.seen_by(other.caller)

    assert (states(memory, at=due), states(other, at=due)) == ({ref: "hot"}, {ref: "demoted"})
    assert memory.list_insights()["insights"][0]["uses"] == 1
    assert memory.last_commit == commit


def test_a_demoted_insight_ranks_below_one_in_use(memory):
    sources = notes(memory)
    texts = ("Unlock first.", "Unlock the table before noon.")
    unused, used = (memory.add_insight(text=text, sources=sources)["ref"] for text in texts)
    created = datetime.fromisoformat(memory.list_insights()["insights"][0]["created_at"])
    assert list(recalled(memory, "noon")) == [used]

    later = recalled(memory, "unlock", at=(created + timedelta(days=30)).isoformat())

    assert [(ref, hit.get("demoted")) for ref, hit in later.items()] == [(used, None), (unused, True)]
    assert list(recalled(memory, "unlock")) == [unused, used]


def test_the_summaries_mode_points_to_the_overview_if_nothing_was_written(memory):
    notes(memory)

    assert "overview" in memory.recall(query="deploy", mode="summaries")["warnings"][0]


def test_what_was_dismissed_never_comes_back_even_after_a_rebuild(memory, directory):
    sources = notes(memory)
    own = memory.add_insight(text="Deploy at noon.", sources=sources)["ref"]
    [found], [summary] = memory.reflect()["insights"], memory.consolidate()["summaries"]
    for ref in (own, found["ref"], summary["ref"]):
        memory.dismiss(ref=ref)
    memory.restart(lambda: [shutil.rmtree(directory / layer) for layer in ("graph", "index", "state")])
    notes(memory, ["The nightly deploy failed, a locked migration."])

    assert memory.add_insight(text="Deploy at noon.", sources=sources)["outcome"] == "dismissed"
    assert (memory.reflect()["commit"], memory.consolidate()["commit"]) == (None, None)
    assert recalled(memory, "deploy") == states(memory) == {}
    assert states(memory, state="dismissed") == dict.fromkeys((own, found["ref"]), "dismissed")


def test_insights_are_paged(memory):
    sources = notes(memory)
    refs = [memory.add_insight(text=f"Lesson {number}", sources=sources)["ref"] for number in range(3)]
    first = memory.list_insights(limit=2)

    assert [*states(memory, limit=2), *states(memory, cursor=first["next_cursor"])] == refs[::-1]
    assert first["counts"] == {"hot": 3, "demoted": 0, "dismissed": 0}


def test_reflection_finds_what_recurs_what_comes_up_and_what_is_shared(memory):
    failures = notes(memory)
    notes(memory, ["Ada sails.", "Ada bakes bread.", "Ada moved desks."], entities=entities(Ada="Person"))
    memory.remember(
        entities=entities(Bob="Person", Cy="Person", Acme="Organization"),
        facts=[fact(one, "works_at", "Acme") for one in ("Ada", "Bob", "Cy")],
    )
    propose(memory, text="The nightly deploy failed on a locked migration, they say.")
    assert memory.reflect(dry_run=True, limit=1)["more"]
    found = {one["rule"]: one for one in memory.reflect()["insights"]}

    assert found["recurring"]["sources"] == failures
    assert "locked migration" in found["recurring"]["text"]
    assert found["theme"]["text"].startswith("Ada comes up in 3 notes: ")
    assert found["in_common"]["text"] == "3 have “works at Acme” in common: Ada, Bob, Cy."
    assert memory.reflect()["commit"] is None


def test_reflection_replaces_an_insight_whose_evidence_has_grown(memory):
    notes(memory)
    memory.reflect()
    notes(memory, ["The nightly deploy failed, a locked migration."])
    [grown] = memory.reflect()["insights"]

    assert (list(states(memory)), len(grown["sources"])) == ([grown["ref"]], 4)


def test_consolidation_is_shorter_cites_each_note_once_and_keeps_them_all(memory):
    texts = [f"Ada flew to gate{number}. She was tired." for number in range(23)]
    sources = notes(memory, texts, entities=entities(Ada="Person")) + notes(memory)
    sources += notes(memory, ["Shall we?", "寿司を食べよう。", "!!!"], conversation="lunch")
    notes(memory, ["The lease ends in May."])
    first, rest = memory.consolidate(limit=1), memory.consolidate()
    summaries = first["summaries"] + rest["summaries"]

    assert (first["more"], rest["more"]) == (True, False)
    assert [one["rule"] for one in summaries] == ["entity", "entity", "conversation", "wording"]
    assert sorted(ref for one in summaries for ref in one["sources"]) == sources
    assert summaries[0]["text"].count("She was tired.") == 1
    assert summaries[-1]["ref"] in recalled(memory, "migration")
    assert [memory.get(ref=ref)["text"] for ref in sources[:23]] == texts
    assert memory.consolidate()["commit"] is None


def test_forgetting_a_note_erases_all_that_was_drawn_from_it(memory):
    sources = notes(memory, [*FAILURES, "The nightly deploy failed, a locked migration."])
    own = memory.add_insight(text="Pager 4711 is noisy.", sources=sources[2])["ref"]
    second = memory.add_insight(text="So mute 4711.", sources=own)["ref"]
    drawn = [one["ref"] for one in memory.reflect()["insights"] + memory.consolidate()["summaries"]]
    memory.forget(ref=sources.pop(2))

    assert {refusal(memory, "get", ref=ref).code for ref in (own, second, *drawn)} == {"E_NOT_FOUND"}
    assert recalled(memory, "deploy 4711", include_inactive=True) == states(memory) == {}
    assert [one["sources"] for one in memory.consolidate()["summaries"]] == [sources]


@pytest.mark.parametrize(
    "end",
    [
        lambda memory, ref: memory.retract(ref=ref),
        lambda memory, ref: memory.retract(ref=ref, wrong=True),
        lambda memory, ref: memory.remember(facts=[fact(notes(memory, ["All well."])[0], "supersedes", ref)]),
    ],
)
def test_what_a_rule_drew_from_a_note_leaves_recall_with_it(memory, end):
    sources = notes(memory)
    memory.reflect()
    commit = memory.consolidate()["commit"]
    end(memory, sources[0])

    assert recalled(memory, "deploy") == {}
    assert len(recalled(memory, "deploy", as_of=commit)) == 2


def test_an_insight_ends_when_a_fact_is_displaced_or_a_note_expires(memory):
    memory.remember(
        entities=entities(A="Project", B="Project", C="Project", late="Status", done="Status"),
        facts=[fact(one, "has_status", "late") for one in "ABC"],
    )
    notes(memory, expires_at="2990-01-01")
    assert len(memory.reflect()["insights"]) == 2
    memory.remember(facts=[fact("A", "has_status", "done")])

    assert (len(states(memory)), len(states(memory, at="2991"))) == (1, 0)


def test_what_is_drawn_is_no_more_visible_than_its_sources(memory):
    hidden = notes(memory, scope="b")
    notes(memory, scope="c")
    outer = memory.seen_by(Caller("outer", grants={"team:a": Role.EDITOR, "team:c": Role.READER}))
    written = [
        memory.add_insight(text="Deploy at noon.", sources=hidden, scope="a"),
        *memory.reflect(scope="a", scopes="b")["insights"],
        *memory.consolidate(scope="a", scopes="b")["summaries"],
    ]

    assert [one["scope"] for one in written] == [["a", "b"]] * 3
    assert states(outer) == recalled(outer, "deploy") == {}
    assert outer.reflect()["insights"] == outer.consolidate()["summaries"] == []


@pytest.mark.parametrize(("operation", "field"), [("reflect", "insights"), ("consolidate", "summaries")])
def test_what_a_model_wrote_is_proposed_and_asked_for_once(modelled, model, operation, field):
    sources = notes(modelled)
    notes(modelled, ["The lease ends in May."])
    [drawn] = modelled.call(operation)[field]

    assert (drawn["text"], drawn["sources"]) == ("Migrations block deploys.", sources)
    assert recalled(modelled, "block")[drawn["ref"]]["trust"] == "proposed"
    assert modelled.call(operation)["commit"] is None
    assert len(model.requests) == 1
    assert "lease" not in str(model.requests)
    modelled.promote(ref=drawn["ref"])
    assert modelled.get(ref=drawn["ref"])["trust"] == "asserted"


def test_a_failing_model_writes_nothing(modelled, model):
    notes(modelled)
    model.answer, model.next_replies = " ", [(401, {})]

    assert [refusal(modelled, name).code for name in ("reflect", "consolidate")] == ["E_UNAVAILABLE"] * 2


def test_an_insight_a_summary_and_a_dismissal_are_found_by_their_bare_ids(memory):
    note = memory.remember(text="Ada likes tea.", entities=[{"name": "Ada", "kind": "Person"}])["note"]
    insight = memory.add_insight(text="Offer Ada tea.", sources=[note["ref"]])["ref"]
    summary = memory.set_summary(ref="Ada", text="A tea drinker.")["ref"]
    dismissal = memory.dismiss(ref=insight)["dismissal"]

    for ref in (insight, summary, dismissal):
        assert memory.get(ref=ref.partition("/")[2])["ref"] == ref
