import pytest

from tests.support.facts import entities, fact, periods, plain_values, refusal, say, values
from tests.support.reads import every_read


@pytest.fixture
def duplicates(memory):
    memory.remember(
        text="Billing and Search keep their data in it.",
        entities=[
            {"name": "PostgreSQL", "kind": "Technology", "properties": {"port": 5432}},
            {"name": "Postgres", "kind": "Technology", "aliases": ["pg"]},
            *entities(Billing="System", Search="System", Ana="Person", Ben="Person"),
        ],
        facts=[
            fact("PostgreSQL", "owned_by", "Ana", "2020"),
            fact("Postgres", "owned_by", "Ben", "2022"),
            fact("Billing", "depends_on", "PostgreSQL", "2020"),
            fact("Billing", "depends_on", "Postgres", "2021"),
            fact("Search", "depends_on", "Postgres", "2021"),
        ],
    )
    memory.remember(scope="team", facts=[fact("Postgres", "located_in", "Search", "2021")])
    return memory


def test_the_two_become_one_with_one_timeline(duplicates):
    dropped = duplicates.get(ref="Postgres")

    duplicates.merge(keep="PostgreSQL", drop="Postgres")

    kept = duplicates.get(ref=dropped["ref"])
    assert (kept["name"], kept["aliases"]) == ("PostgreSQL", ["Postgres", "pg"])
    assert periods(duplicates, "pg", "owned_by") == [("Ana", 2020, 2022), ("Ben", 2022, None)]
    assert values(duplicates, "Billing", "depends_on") == ["PostgreSQL"]
    assert plain_values(duplicates, "Search", "depends_on") == ["PostgreSQL"]
    assert duplicates.sparql(query="SELECT ?t { ?t a kg:Technology }")["rows"] == [[kept["iri"]]]
    assert duplicates.sparql(query=f"ASK {{ <{dropped['iri']}> owl:sameAs <{kept['iri']}> }}")["boolean"]
    assert values(duplicates, "Postgres", "owned_by", as_of="commits/2", at="2021") == []


def test_a_later_write_about_the_dropped_name_lands_on_the_kept_entity(duplicates):
    keep = duplicates.merge(keep="PostgreSQL", drop="Postgres")["keep"]["ref"]

    written = duplicates.remember(
        entities=entities(Postgres="Technology"), facts=[fact("Ana", "uses", "Postgres")]
    )

    assert (written["entities"][0]["ref"], written["entities"][0]["outcome"]) == (keep, "reused")
    assert values(duplicates, "Ana", "uses") == ["PostgreSQL"]
    assert duplicates.merge(keep="PostgreSQL", drop="Postgres")["commit"] is None


def test_unmerging_gives_back_the_same_answers_from_every_read_and_history_keeps_both_steps(duplicates):
    def answers():
        about_the_past = {"history", "diff", "status"}
        found = every_read(duplicates, ["PostgreSQL", "Postgres", "Billing"], leave_out=about_the_past)
        return found + every_read(duplicates, ["PostgreSQL"], leave_out=about_the_past, scopes="team")

    before = answers()
    duplicates.merge(keep="PostgreSQL", drop="Postgres")
    assert answers() != before

    duplicates.unmerge(ref="Postgres")

    assert answers() == before
    operations = [commit["operation"] for commit in duplicates.history(ref="Postgres")["commits"]]
    assert operations[:2] == ["unmerge", "merge"]


def test_a_chain_of_merges_is_undone_link_by_link(memory):
    for name in "ABC":
        say(memory, name, "uses", f"Tool {name}", "2020")
    memory.merge(keep="B", drop="A")
    memory.merge(keep="C", drop="A")
    assert len(refusal(memory, "unmerge", ref="C").details["candidates"]) == 2

    memory.unmerge(ref="B")

    assert (values(memory, "A", "uses"), values(memory, "C", "uses")) == (["Tool A", "Tool B"], ["Tool C"])


def test_a_merge_that_would_break_a_shape_is_refused(memory):
    memory.remember(
        entities=entities(Ada="Person", Acme="Organization", Apollo="Project"),
        facts=[fact("Ada", "works_at", "Acme")],
    )

    assert "Organization" in refusal(memory, "merge", keep="Apollo", drop="Acme").message
    assert "two entities" in refusal(memory, "merge", keep="Ada", drop="ada").message
    assert "nothing to undo" in refusal(memory, "unmerge", ref="Ada").message
