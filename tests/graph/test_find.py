import pytest

from kg.model.scopes import Caller
from tests.support.facts import entities, fact, refusal
from tests.support.memory import Memory
from tests.support.team import found, remember_team, shown

IMPORTED = """
@prefix ex: <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
ex:dee a <urn:kg:term#Person> ; rdfs:label "Dee"@en ; ex:shoeSize 38.5 ; ex:mentor ex:eve .
ex:eve a <http://xmlns.com/foaf/0.1/Person> ; rdfs:label "Eve" .
ex:rock a ex:Mineral . [] a <urn:kg:term#Person> .
"""


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("team")) as memory:
        yield remember_team(memory)


def pages(memory, **arguments):
    cursor = None
    while True:
        page = memory.find(cursor=cursor, **arguments)
        yield [shown(item) for item in page["items"]]
        if not (cursor := page["next_cursor"]):
            return


@pytest.mark.parametrize(
    ("filter", "names"),
    [
        ("", "Ada King,Ben,Cy,Acme,Globex"),
        ('name = "ada-king"', "Ada King"),
        ("name : KIN", "Ada King"),
        ('name = "*e*x"', "Globex"),
        ("name < b", "Ada King,Acme"),
        ("alias = countess", "Ada King"),
        ("kind = person", "Ada King,Ben,Cy"),
        ("kind != Person", "Acme,Globex"),
        ("confidence < 0.5", "Ben"),
        ("confidence = 1 kind = Person", "Ada King,Cy"),
        ("desk > 10", "Ada King"),
        ("properties.desk = 14.0", "Ada King"),
        ("kind = Person desk != 14", "Ben,Cy"),
        ("desk:*", "Ada King,Ben"),
        ("remote = true", "Ben"),
        ("home.city = Porto", "Cy"),
        ('worksAt = "acme"', "Ada King,Ben"),
        ('"works at" : cm', "Ada King,Ben"),
        ("related(works_at, Globex)", ""),
        ("related(works_at, Countess, in)", "Acme"),
        ("related(*, Acme) -desk > 10", "Ben"),
        ("recorded_at > 2020 scope = personal trust = asserted name = Cy", "Cy"),
    ],
)
def test_entities_are_found_by_any_field(team, filter, names):
    assert (",".join(found(team, filter)), team.find(filter=filter)["warnings"]) == (names, [])


@pytest.mark.parametrize(
    ("type", "filter", "expected"),
    [
        ("note", "text : BUILD", ["Ada"]),
        ("note", "author != Ben", ["Lunch"]),
        ("note", "source = standup", ["Ada"]),
        ("note", "observed_at >= 2024-03-04T01:00:01+01:00", ["Lunch"]),
        ("note", "metadata.ticket = 41", ["Ada"]),
        ("note", "metadata.tags = urgent", ["Ada"]),
        ("note", "metadata.review.score < 3", ["Ada"]),
        ("note", "NOT metadata.tags:*", ["Lunch"]),
        ("note", "related(mentions, Countess)", ["Ada"]),
        ("fact", "predicate = worksAt", ["Ada King Acme", "Ben Acme"]),
        ("fact", "subject = Ben object = Acme", ["Ben Acme"]),
        ("fact", "value > 10", ["Ada King 14"]),
        ("fact", "valid_from < 2022", ["Ben Acme"]),
        ("fact", "confidence < 1", ["Ben Acme"]),
        ("fact", "attributes.level = 3", ["Ada King Acme"]),
    ],
)
def test_notes_and_facts_are_found_by_any_field(team, type, filter, expected):
    assert found(team, filter, type=type) == expected


@pytest.mark.parametrize(
    ("type", "filter", "warning"),
    [
        ("entity", "badge = 7", "holds text"),
        ("entity", "badge > 1", "holds text"),
        ("entity", 'desk = "14"', "holds numbers"),
        ("entity", "confidence > high", "holds numbers"),
        ("entity", 'remote = "true"', "holds booleans"),
        ("entity", "works_at > 3", "holds entities"),
        ("entity", "dsek > 1", "Did you mean desk"),
        ("entity", "works_at = Acmee", "Did you mean 'Acme'"),
        ("entity", "related(work_at, Acme)", "Did you mean works_at"),
        ("note", "metadata.ticket = 42", "holds text"),
        ("note", "metadata.tiket = 41", "Did you mean metadata.ticket"),
        ("note", "ticket = 41", "Did you mean metadata.ticket"),
    ],
)
def test_an_empty_result_that_may_be_a_slip_comes_with_a_warning(team, type, filter, warning):
    reply = team.find(type=type, filter=filter)
    assert reply["items"] == []
    assert warning in " ".join(reply["warnings"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"filter": "kind = Persn"}, "position 8"),
        ({"kind": "Persn"}, "Did you mean Person"),
        ({"filter": 'recorded_at > "last spring"'}, "ISO 8601"),
        ({"filter": "near(a, b)"}, "related(predicate, target)"),
        ({"filter": "desk = null"}, "NOT field:*"),
        ({"type": "note", "kind": "Person"}, "Only entities"),
        ({"order_by": "name,,"}, "order_by"),
        ({"cursor": "nonsense"}, "cursor"),
    ],
)
def test_what_cannot_be_meant_is_refused(team, arguments, message):
    assert message in refusal(team, "find", **arguments).message


@pytest.mark.parametrize(
    ("order_by", "names"),
    [
        (None, "Ada King,Ben,Cy,Acme,Globex"),
        ("name", "Acme,Ada King,Ben,Cy,Globex"),
        ("name DESC", "Globex,Cy,Ben,Ada King,Acme"),
        ("desk", "Ben,Ada King,Cy,Acme,Globex"),
        ("-desk, name", "Ada King,Ben,Acme,Cy,Globex"),
        ("confidence, kind desc", "Ben,Cy,Acme,Globex,Ada King"),
        ("recency", "Globex,Acme,Cy,Ben,Ada King"),
    ],
)
def test_pages_follow_the_order(team, order_by, names):
    assert ",".join(name for page in pages(team, order_by=order_by, limit=2) for name in page) == names


@pytest.mark.parametrize("filter", ["", "subject = Ben", "confidence > 0"])
def test_the_latest_facts_come_first(team, filter):
    paged = pages(team, type="fact", filter=filter, order_by="recency", limit=2)
    assert [name for page in paged for name in page] == found(team, filter, type="fact")[::-1]


def test_a_cursor_serves_only_its_own_order(team):
    cursor = team.find(order_by="name", limit=1)["next_cursor"]
    assert "cursor" in refusal(team, "find", order_by="desk", cursor=cursor).message


def test_a_write_between_pages_repeats_and_skips_nothing(memory):
    memory.remember(entities=entities(B="Person", D="Person", F="Person"))
    paged = pages(memory, order_by="name", limit=2)
    assert next(paged) == ["B", "D"]
    memory.remember(entities=entities(A="Person", E="Person"))
    assert list(paged) == [["E", "F"]]


def test_the_most_recalled_come_first(memory):
    for text in ("Apples are red.", "Bananas are yellow.", "Cherries are dark."):
        memory.remember(text=text)
    for query in ("bananas", "bananas", "apples"):
        memory.recall(query=query)
    assert found(memory, type="note", order_by="times_recalled") == ["Bananas", "Apples", "Cherries"]


def test_a_common_condition_is_paged_like_a_rare_one(memory):
    for batch in range(3):
        people = [{"name": f"p{batch} {number}", "kind": "Person"} for number in range(400)]
        memory.remember(entities=[*people, {"name": f"o{batch}", "kind": "Organization"}])
    assert [len(page) for page in pages(memory, kind="Person", limit=500)] == [500, 500, 200]
    assert list(pages(memory, filter="kind != Person", limit=2)) == [["o0", "o1"], ["o2"]]


def test_facts_are_matched_on_both_clocks(team):
    assert found(team, "works_at = Globex", at="2022") == ["Ada King"]
    assert found(team, "works_at = Globex", include_inactive=True) == ["Ada King"]
    assert found(team, "valid_until = 2024", type="fact", include_inactive=True) == ["Ada King Globex"]
    assert found(team, as_of="commits/1") == []


def test_an_expired_note_is_found_only_in_its_time(memory):
    memory.remember(text="Freeze until June.", observed_at="2020-01", expires_at="2999")
    counts = [len(found(memory, type="note", at=at)) for at in (None, "2019", "2021", "3000")]
    assert counts == [1, 0, 1, 0]


def test_as_of_sees_the_names_kinds_and_metadata_of_then(memory):
    memory.remember(text="Plan.", metadata={"stage": "draft"}, entities=entities(Apollo="Project"))
    memory.remember(text="Plan.", metadata={"stage": "final"})
    memory.update_entity(ref="Apollo", name="Artemis", kind="Product")
    for filter, type, then, now in (
        ("name = Apollo", "entity", ["Apollo"], []),
        ("name : Artemis", "entity", [], ["Artemis"]),
        ("kind = Project", "entity", ["Apollo"], []),
        ("kind = Product", "entity", [], ["Artemis"]),
        ("metadata.stage = draft", "note", ["Plan."], []),
        ("metadata.stage = final", "note", [], ["Plan."]),
    ):
        assert found(memory, filter, type=type, as_of="commits/1") == then
        assert found(memory, filter, type=type) == now


def test_a_merged_entity_is_found_once_with_the_facts_of_both(memory):
    memory.remember(
        entities=entities(Postgres="Technology", PostgreSQL="Technology", Billing="System"),
        facts=[
            fact("Billing", "depends_on", "Postgres"),
            {"subject": "Postgres", "predicate": "port", "value": 1},
        ],
    )
    memory.merge(keep="PostgreSQL", drop="Postgres")
    for filter in ("kind = Technology", "port = 1", "alias = Postgres", "name : postgres"):
        assert found(memory, filter) == ["PostgreSQL"]
    assert found(memory, "depends_on = Postgres") == found(memory, "depends_on = PostgreSQL") == ["Billing"]
    assert found(memory, kind="Technology", as_of="commits/1") == ["Postgres", "PostgreSQL"]
    assert found(memory, "port = 1", as_of="commits/1") == ["Postgres"]
    memory.unmerge(ref="Postgres")
    assert found(memory, kind="Technology") == ["Postgres", "PostgreSQL"]
    assert found(memory, kind="Technology", as_of="commits/2") == ["PostgreSQL"]


def test_an_imported_individual_of_any_class_is_an_entity(memory):
    memory.import_rdf(text=IMPORTED)
    memory.remember(entities=entities(Ada="Person"))
    assert sorted(found(memory, kind="Person")) == ["Ada", "Dee", "Eve"]
    assert sorted(found(memory)) == ["Ada", "Dee", "Eve", "rock"]
    for filter in ("name = dee", "shoe_size = 38.5", "mentor = Eve", '"http://example.org/shoeSize" > 1'):
        assert found(memory, filter) == ["Dee"]


def test_an_individual_is_not_found_as_of_a_commit_before_its_import(memory):
    before = memory.remember(entities=entities(Ada="Person"))["commit"]
    after = memory.import_rdf(text=IMPORTED)["commit"]
    for as_of, people in ((before, ["Ada"]), (after, ["Ada", "Dee", "Eve"])):
        assert sorted(found(memory, kind="Person", as_of=as_of)) == people
        assert found(memory, kind="Person", order_by="name", as_of=as_of) == people
        assert memory.count(kind="Person", as_of=as_of)["count"] == len(people)
    assert found(memory, as_of=before) == ["Ada"]


def test_what_is_hidden_shows_in_no_item_and_no_warning(memory):
    ben = memory.seen_by(Caller("ben"))
    asked = [("entity", "desk = x OR works_at = Acme"), ("note", "metadata.tiket = 1"), ("fact", "")]
    before = [ben.find(type=type, filter=filter) for type, filter in asked]
    remember_team(memory)
    assert [ben.find(type=type, filter=filter) for type, filter in asked] == before


def test_explain_returns_the_sparql_that_ran(team):
    assert any(
        "?value > 10" in query for query in team.find(filter="desk > 10", explain=True)["explain"]["queries"]
    )


def test_what_was_withdrawn_shows_at_an_earlier_as_of_and_what_was_forgotten_never(memory):
    written = memory.remember(
        text="Canary.",
        metadata={"word": "old"},
        entities=entities(Ada="Person", Acme="Organization"),
        facts=[fact("Ada", "works_at", "Acme")],
    )
    memory.remember(text="Canary.", metadata={"word": "new"})
    memory.retract(ref=written["facts"][0]["ref"], wrong=True)
    assert found(memory, "works_at = Acme", include_inactive=True) == []
    assert found(memory, "works_at = Acme", as_of="commits/1") == ["Ada"]
    assert found(memory, "metadata.word = old", type="note", as_of="commits/1") == ["Canary."]
    memory.forget(ref=written["note"]["ref"])
    assert found(memory, "metadata.word = old OR text:*", type="note", as_of="commits/1") == []


@pytest.mark.parametrize("type", ["entity", "note", "fact"])
def test_recency_under_as_of_gives_what_it_gave_then(memory, type):
    def latest(**read):
        return [
            name for page in pages(memory, type=type, order_by="recency", limit=2, **read) for name in page
        ]

    then = {}
    for name in ("Ada", "Bob", "Cy", "Dee", "Eve"):
        written = memory.remember(
            text=name,
            entities=entities(**{name: "Person"}),
            facts=[{"subject": name, "predicate": "desk", "value": 1}],
        )
        then[written["commit"]] = latest()
    memory.update_entity(ref="Ada", name="Countess")
    memory.retract(subject="Bob", predicate="desk")
    assert {commit: latest(as_of=commit) for commit in then} == then
    assert latest(as_of="1960") == []


def test_a_type_may_be_plural_or_in_capitals(team):
    assert team.find(type="Notes") == team.find(type="note")
    assert team.count(type="entities") == team.count()


def test_a_key_that_no_value_of_a_predicate_has_is_warned_of(team):
    reply = team.find(filter="works_at.name = Acme")
    assert reply["items"] == [] and "works_at.name" in reply["warnings"][0]


def test_has_looks_at_the_items_of_a_list_and_the_keys_of_an_object(memory):
    properties = {
        "Pen": {"tags": ["red", "cheap"], "sizes": [1, 2], "spec": {"width": 3}},
        "Ink": {"tags": "dark red", "sizes": 3, "spec": {"depth": 3}},
    }
    things = [{"name": name, "kind": "Product", "properties": one} for name, one in properties.items()]
    written = memory.remember(entities=things)["commit"]

    def matches(filter, **read):
        return {item["name"] for item in memory.find(filter=filter, **read)["items"]}

    assert matches("tags:red") == {"Pen", "Ink"}
    assert matches("tags:cheap") == matches("sizes:2") == {"Pen"}
    assert matches("NOT tags:cheap") == matches("spec:depth") == {"Ink"}
    assert memory.count(type="fact", filter="value:cheap")["count"] == 1
    assert "Write :" in memory.find(filter="tags = cheap")["warnings"][0]
    memory.update_entity(ref="Pen", properties={"tags": ["blue"]})
    assert (matches("tags:cheap"), matches("tags:cheap", as_of=written)) == (set(), {"Pen"})
