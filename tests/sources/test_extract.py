import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.scopes import Caller
from kg.sources.language_model import parts
from kg.sources.outline import read_outline
from tests.sources.outside import Model, finished, serving, texts
from tests.support.facts import fact, plain_values, refusal
from tests.support.memory import Memory
from tests.support.shell import eventually

OUTLINE = """\
# Use queues
- Type Decision
- depends_on [System] Billing

- Ada --lives in--> Porto:Place
2. Ada:Person --works_at--> Acme:Organization
A --> B <!-- a comment -->
Start --> Finish
Write `Bob:Person --knows--> Cy:Person` to say so.
```
Eve:Person --works_at--> Evil:Organization
```
"""
ANSWER = {
    "entities": [{"name": "Ada", "kind": "Person"}, {"name": "Acme", "kind": "Organization"}],
    "facts": [{"subject": "Ada", "predicate": "works_at", "object": "Acme", "confidence": 0.99}],
}


@pytest.fixture
def model():
    with serving(Model()) as served:
        served.answer = ANSWER
        yield served


@pytest.fixture
def modelled(directory, model):
    with Memory(directory, extractor_url=model.url, extractor_model="small") as opened:
        yield opened


def triples(job):
    return [
        (one["subject"]["name"], one["predicate"], one["object"]["name"]) for one in job["result"]["facts"]
    ]


def saved_jobs(directory):
    with closing(sqlite3.connect(directory / "state" / "jobs.sqlite")) as database:
        return str(database.execute("SELECT * FROM jobs").fetchall())


def test_an_outline_is_proposed_and_supersedes_nothing(memory):
    memory.remember(facts=[fact("Ada", "lives_in", "Lisbon", subject_kind="Person", object_kind="Place")])

    job = finished(memory, memory.extract(text=OUTLINE))

    assert triples(job) == [
        ("Use queues", "depends_on", "Billing"),
        ("Ada", "lives_in", "Porto"),
        ("Ada", "works_at", "Acme"),
    ]
    assert {(one["trust"], one["confidence"]) for one in job["result"]["facts"]} == {("proposed", 0.5)}
    assert [one["name"] for one in job["result"]["entities"] if one["outcome"] == "reused"] == ["Ada"]
    assert job["result"]["skipped_lines"] == [8]
    assert plain_values(memory, "Ada", "lives_in") == ["Lisbon"]


def test_the_same_text_is_the_same_job_and_a_dry_run_none(memory):
    assert memory.extract(text=OUTLINE, dry_run=True)["job"] is None
    first = memory.extract(text=OUTLINE)
    finished(memory, first)

    again = memory.extract(text=OUTLINE)

    assert (again["job"], again["state"], again["commit"]) == (first["job"], "done", None)


def test_a_refused_line_is_named_and_a_model_must_be_set_up(memory):
    job = finished(memory, memory.extract(text="Notes\n\nAda:Person --works_at--> Nowhere"))

    assert (job["error"][:8], "Name:Kind" in job["error"], memory.count()["count"]) == ("Line 3: ", True, 0)
    assert "extractor_url" in refusal(memory, "extract", text="Ada.", extractor="model").message


def test_a_models_reply_lands_as_proposed(modelled, model):
    model.next_replies = [(429, {}), (400, {"error": "temperature is not supported"})]
    model.answer = f"<think>Two names.</think>\n```json\n{str(ANSWER).replace(chr(39), chr(34))}\n```"

    job = finished(modelled, modelled.extract(text="Ada joined Acme."))

    assert (triples(job), job["result"]["facts"][0]["confidence"]) == ([("Ada", "works_at", "Acme")], 0.5)
    system, user = model.requests[-1]["body"]["messages"]
    assert ("Organization, " in system["content"], user["content"]) == (True, "Ada joined Acme.")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("Sure! Ada works at Acme.", "Malformed JSON"),
        ("", "Malformed JSON"),
        ([], "not a JSON object"),
        ({"facts": [{"subject": "Ada"}]}, "predicate is missing"),
        (ANSWER | {"scope": "team"}, "Unknown argument"),
        ({"entities": [{"name": "Ada", "kind": "Wizard"}]}, "Wizard"),
        (ANSWER | {"facts": [{"subject": "Acme", "predicate": "works_at", "object": "Ada"}]}, "works_at"),
    ],
)
def test_a_bad_reply_fails_the_job_keeps_the_text_and_can_be_tried_again(modelled, model, answer, words):
    model.answer = answer

    job = finished(modelled, modelled.extract(text="Ada joined Acme."))

    assert (job["state"], words in job["error"]) == ("failed", True)
    assert (texts(modelled), modelled.count()["count"]) == (["Ada joined Acme."], 0)
    model.answer = ANSWER
    again = finished(modelled, modelled.extract(text="Ada joined Acme."))
    assert (again["ref"], again["state"]) == (job["ref"], "done")


def test_a_forget_leaves_no_text_in_the_jobs(memory, directory):
    done = finished(memory, memory.extract(text="Zelda:Person --works_at--> Acme:Organization"))
    failed = memory.extract(text="Acme --owned_by--> Quentin")
    assert "Quentin" in finished(memory, failed)["error"]

    for ref in (failed["note"]["ref"], done["result"]["note"], "Zelda"):
        memory.forget(ref=ref)

    assert [word for word in ("Zelda", "Quentin", "Acme") if word in saved_jobs(directory)] == []
    result = memory.get(ref=done["ref"])["result"]
    assert ([one["name"] for one in result["entities"]], result["facts"]) == (["Acme"], [])


def test_a_job_that_waits_for_the_model_can_be_cancelled_and_survives_a_restart(modelled, model):
    model.answering.clear()
    cancelled, kept = modelled.extract(text="Never mind."), modelled.extract(text="Ada joined Acme.")
    eventually(lambda: model.requests)
    modelled.cancel_job(ref=cancelled["job"])
    eventually(lambda: len(model.requests) == 2)

    modelled.restart(meanwhile=model.answering.set)

    assert [finished(modelled, one)["state"] for one in (cancelled, kept)] == ["cancelled", "done"]


def test_a_running_job_says_how_long_it_will_take(modelled, model):
    def answer_only_once(request):
        model.answering.clear()
        return Model.reply(model, request)

    model.reply = answer_only_once
    job = modelled.extract(text="Ada joined Acme. " * 600)["job"]
    eventually(lambda: len(model.requests) == 2)

    [row] = modelled.list_jobs(state="running")["jobs"]
    assert (row["progress"], row["eta_seconds"] is None) == ({"done": 1, "total": 2}, False)
    assert modelled.cancel_job(ref=job)["eta_seconds"] is None


def test_a_setting_extracts_every_note_in_its_scope_even_if_the_jobs_are_lost(directory, model):
    settings = {"extractor_url": model.url, "extractor_model": "small", "extract_every_note": True}
    model.answering.clear()
    with Memory(directory, Caller("ben", "web"), **settings) as memory:
        note = memory.remember(text="Ada joined Acme.")["note"]["ref"]
        eventually(lambda: model.requests)
        memory.restart(meanwhile=lambda: (shutil.rmtree(directory / "state"), model.answering.set()))
        memory.wait_for_idle()
        memory.restart()

        [job] = memory.list_jobs()["jobs"]
        [found] = memory.get(ref=job["ref"])["result"]["facts"]
        assert (found["scope"], found["trust"], len(model.requests)) == ("project", "proposed", 2)
        assert (memory.get(ref=note)["derived"], memory.get(ref=note)["mentions"]) == ([found["ref"]], [])


names = st.text(st.characters(categories=["L", "N"], include_characters=" :-.>"), min_size=1, max_size=20)
names = names.map(str.strip).filter(lambda name: name and "-->" not in name)
kinds = st.sampled_from([None, "Person", "Legal Entity"])
predicates = st.sampled_from(["works_at", "works at", "worksAt"])


@given(
    st.lists(st.tuples(names, kinds, predicates, names, kinds), max_size=5),
    st.sampled_from(["", "- ", "  * ", "12. "]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_facts_written_as_an_outline_read_back(facts, bullet, newline):
    def end(name, kind):
        return f'"{name}":{kind}' if kind else f'"{name}"'

    lines = [f"{bullet}{end(a, kind_a)} --{link}--> {end(b, kind_b)}" for a, kind_a, link, b, kind_b in facts]

    read = read_outline("\ufeff" + newline.join(["Some prose.", *lines]))

    assert [(f.subject, f.subject_kind, f.predicate, f.object, f.object_kind) for f in read.facts] == facts


@given(st.lists(st.sampled_from(["a", " ", "\n", "--", "-->", ":", '"', "```", "- ", "B"])).map("".join))
def test_any_line_is_a_fact_or_skipped_or_prose(text):
    outline = read_outline(text)

    assert all("-->" in text.splitlines()[number - 1] for number in (*outline.lines, *outline.skipped))
    assert not set(outline.lines) & set(outline.skipped)


@given(st.lists(st.sampled_from(["x" * 3_000, " ", "\n", "\n\n"])).map("".join))
def test_the_parts_of_a_text_are_short_and_lose_nothing(text):
    assert "".join(parts(text)) == text
    assert max(map(len, parts(text))) <= 8_000


def test_the_outline_says_that_it_finds_nothing_in_prose(memory):
    assert "finds nothing in prose" in memory.extract(text="Ada works at Acme.")["warnings"][0]
    assert memory.extract(text="# Queues\n- Type Decision")["warnings"] == []
