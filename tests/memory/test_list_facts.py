import pytest

from kg.memory.paging import HUB_FACTS
from tests.support.facts import entities, fact, refusal, say


@pytest.fixture
def hub(memory):
    parts = {f"Part{number}": "Component" for number in range(30)}
    facts = [fact(part, "part_of", "Hub", str(2000 + index % 3)) for index, part in enumerate(parts)]
    memory.remember(
        entities=entities(Hub="System", **parts), facts=[*facts, fact("Hub", "depends_on", "Part7")]
    )
    return memory


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ({}, 31),
        ({"entity": "Hub"}, 31),
        ({"object": "Hub"}, 30),
        ({"predicate": "partOf"}, 30),
        ({"entity": "Part7"}, 2),
        ({"subject": "Part7", "object": "Hub"}, 1),
        ({"entity": "Hub", "predicate": "depends_on"}, 1),
        ({"object": "Hub", "entity": "Part7"}, 1),
        ({"object": "Hub", "at": "2001-06"}, 20),
    ],
)
def test_pages_give_each_matching_fact_once(hub, pattern, count):
    refs, cursor = [], None
    while True:
        page = hub.list_facts(**pattern, limit=7, cursor=cursor)
        refs += [row["ref"] for row in page["facts"]]
        if not (cursor := page["next_cursor"]):
            break

    assert len(refs) == len(set(refs)) == count


def test_get_pages_an_entitys_facts_and_keeps_its_properties_whole(hub):
    hub.remember(entities=[{"name": "Hub", "properties": {"port": 80}}])

    first = hub.get(ref="Hub", limit=20)
    second = hub.get(ref="Hub", limit=20, cursor=first["next_cursor"])

    assert (len(first["facts"]), len(second["facts"]), second["next_cursor"]) == (20, 12, None)
    assert first["properties"] == second["properties"] == {"port": 80}


def test_a_cursor_of_another_listing_is_refused(hub):
    for cursor in ("nonsense", hub.list_facts(limit=1)["next_cursor"]):
        assert "cursor" in refusal(hub, "list_facts", entity="Hub", cursor=cursor).message


def test_an_unknown_predicate_gives_no_facts_and_near_names(memory):
    say(memory, "Ana", "lives_in", "Porto")

    reply = memory.list_facts(predicate="live_in")

    assert reply["facts"] == []
    assert "lives_in" in reply["warnings"][0]


def test_explain_returns_the_sparql_that_ran(hub):
    [query] = hub.list_facts(subject="Hub", explain=True)["explain"]["queries"]

    assert hub.get(ref="Hub")["iri"] in query


def test_a_hub_is_paged_in_recorded_order_and_only_as_far_as_asked(memory):
    readings = [
        {"subject": "Gauge", "predicate": "reading", "value": n, "valid_from": str(2020 - n % 3)}
        for n in range(HUB_FACTS)
    ]
    memory.remember(entities=entities(Gauge="System"), facts=readings)
    begun_in_time_order = memory.list_facts(subject="Gauge", limit=400)
    memory.remember(entities=[{"name": "Gauge", "properties": {"port": 80}}])

    first = memory.get(ref="Gauge", limit=600)
    second = memory.get(ref="Gauge", limit=600, cursor=first["next_cursor"])
    rest = memory.list_facts(subject="Gauge", limit=1000, cursor=begun_in_time_order["next_cursor"])

    assert [row["value"] for row in first["facts"] + second["facts"]] == [*range(HUB_FACTS), 80]
    assert (first["properties"], second["next_cursor"]) == ({"port": 80}, None)
    assert len({row["ref"] for row in begun_in_time_order["facts"] + rest["facts"]}) == HUB_FACTS + 1
    assert [row["value"] for row in memory.list_facts(subject="Gauge", at="2018", limit=2)["facts"]] == [2, 5]
    [query] = memory.list_facts(subject="Gauge", explain=True)["explain"]["queries"]
    assert query.count("facts/") < HUB_FACTS / 4
