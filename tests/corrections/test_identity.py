from tests.support.facts import entities, fact, refusal


def test_a_likely_duplicate_is_listed_and_not_written_unless_forced(memory):
    first = memory.create_entity(name="PostgreSQL", kind="Technology", properties={"port": 5432})

    second = memory.create_entity(name="Postgres", kind="Technology")

    assert (second["outcome"], second["commit"]) == ("duplicate_candidates", None)
    assert [one["ref"] for one in second["candidates"]] == [first["ref"]]
    assert memory.create_entity(name="Postgres", kind="Technology", force=True)["outcome"] == "created"
    assert memory.get(ref="PostgreSQL")["properties"] == {"port": 5432}


def test_a_known_identifier_reuses_the_entity(memory):
    email = [{"type": "email", "value": "ada@example.org"}]
    first = memory.create_entity(name="Ada", kind="Person", identifiers=email)

    second = memory.create_entity(name="Countess", kind="Person", identifiers=email, force=True)

    assert (second["outcome"], second["ref"]) == ("reused", first["ref"])


def test_a_renamed_entity_keeps_its_former_name_as_an_alias_and_its_facts_follow(memory):
    memory.remember(
        entities=entities(Ada="Person", Acme="Organization"), facts=[fact("Ada", "works_at", "Acme")]
    )

    reply = memory.update_entity(ref="Acme", name="Zenith", description="A maker of anvils.")

    assert (reply["outcome"], memory.get(ref="acme")["aliases"]) == ("updated", ["Acme"])
    assert [hit["text"] for hit in memory.recall(query="zenith", types=["fact"])["hits"]] == [
        "Ada works at Zenith"
    ]
    assert memory.get(ref=reply["ref"], as_of="commits/1")["name"] == "Acme"
    assert memory.update_entity(ref="Zenith", name="Zenith")["commit"] is None


def test_an_update_cannot_break_a_shape_or_take_anothers_name(memory):
    people = entities(Ada="Person", Ben="Person", Acme="Organization")
    memory.remember(entities=people, facts=[fact("Ada", "works_at", "Acme")])

    assert "works_at" in refusal(memory, "update_entity", ref="Ada", kind="Place").message
    assert refusal(memory, "update_entity", ref="Ada", name="ben").code == "E_CONFLICT"
    assert memory.update_entity(ref="Ben", kind="Place")["kind"] == "Place"


def test_an_identifier_finds_one_entity_and_an_outside_one_shows_as_an_exact_match(memory):
    memory.remember(entities=entities(Ada="Person", Ben="Person"))

    memory.add_identifier(ref="Ada", value="Countess")
    memory.add_identifier(ref="Countess", type="wikidata", value="Q7259")

    assert memory.get(ref="Q7259")["name"] == "Ada"
    matches = memory.sparql(query='SELECT ?m { ?e rdfs:label "Ada" ; skos:exactMatch ?m }')["rows"]
    assert matches == [["http://www.wikidata.org/entity/Q7259"]]
    assert refusal(memory, "add_identifier", ref="Ben", type="wikidata", value="Q7259").code == "E_CONFLICT"
    assert "IRI" in refusal(memory, "add_identifier", ref="Ben", type="iri", value="no iri").message
    assert "snake_case" in refusal(memory, "add_identifier", ref="Ben", type="a:b", value="1").message


def test_kind_picks_among_namesakes_in_writes_and_listings(memory):
    for kind in ("Person", "Technology"):
        memory.remember(entities=[{"name": "Kafka", "kind": kind, "properties": {"made_as": kind}}])

    assert memory.add_identifier(ref="Kafka", value="Franz", kind="Person")["kind"] == "Person"
    assert [row["value"] for row in memory.list_facts(subject="Kafka", kind="Person")["facts"]] == ["Person"]
    memory.forget(ref="Kafka", kind="Person", cascade=True)
    assert memory.get(ref="Kafka")["kind"] == "Technology"
