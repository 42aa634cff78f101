import pytest
from pyoxigraph import Literal, NamedNode

from kg.model.scopes import Caller
from kg.model.terms import XSD
from kg.model.values import to_literal
from kg.ontology.datatypes import for_storage, read_as
from tests.ontology.zoo import EX, PREFIXES, ZOO, load, load_file, ontology, refused
from tests.support.facts import entities, fact
from tests.support.memory import Memory
from tests.support.server import Server

TAGGED = """zoo:AnimalShape a sh:NodeShape ; sh:targetClass zoo:Animal ;
    sh:property [ sh:path zoo:tag ; sh:minCount 1 ; sh:datatype xsd:int ; sh:maxInclusive 99 ] ."""
GRAPH = "http://example.org/animals"


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("zoo")) as memory:
        load(memory, ZOO)
        memory.remember(entities=entities(Rex="Dog", Ma="Dog", Pa="Dog", Bo="Dog", North="Cage"))
        load(memory, "zoo:fido a zoo:Dog ; zoo:keptIn zoo:somewhere .")
        yield memory


@pytest.fixture
def tagged(memory):
    load(memory, ZOO)
    load(memory, ontology("shapes", TAGGED))
    return memory


def value(predicate, given):
    return {"subject": "Rex", "predicate": predicate, "value": given}


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (
            [fact("North", "keptIn", "North")],
            "subject of keptIn must be of kind Animal, but 'North' is of kind Cage",
        ),
        ([fact("Rex", "keptIn", "Ma")], "must be of kind Cage or OpenRange, but 'Ma' .* for 'Rex'"),
        ([value("legs", 300)], "must be a value of type xsd:unsignedByte, but '300'"),
        ([value("legs", "four")], "xsd:unsignedByte"),
        ([value("born", "2020-02-30")], "xsd:date"),
        ([fact("Rex", "born", "Ma")], "xsd:date"),
        ([value("parent", "Ma")], "must be an entity"),
        (
            [fact("Rex", "parent", one) for one in ("Ma", "Pa", "Bo")],
            "Animal allows at most 2 parent, but 'Rex'",
        ),
        ([fact("Rex", "parent", one, "2001", valid_until="2002") for one in ("Ma", "Pa", "Bo")], "at most 2"),
    ],
)
def test_a_fact_that_breaks_an_imported_axiom_is_refused(zoo, facts, expected):
    with refused(expected):
        zoo.remember(facts=facts)


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        ("zoo:a a zoo:Cage ; zoo:keptIn zoo:b .", "subject of keptIn must be of kind Animal"),
        ('zoo:a zoo:legs "4" .', "xsd:unsignedByte"),
        ('zoo:a zoo:born "soon"^^xsd:date .', "xsd:date"),
        ("zoo:fido a zoo:Cage .", "Animal and Cage are disjoint"),
        ("zoo:somewhere a zoo:Dog .", "object of keptIn"),
        ("zoo:fido zoo:keptIn zoo:elsewhere .", "keptIn is single-valued"),
        ("zoo:fido zoo:parent zoo:a, zoo:b, [] .", "at most 2"),
        ("<http://example.org/a b> zoo:legs 4 .", "line"),
    ],
)
def test_triples_that_break_an_axiom_are_refused(zoo, turtle, expected):
    with refused(expected):
        load(zoo, turtle)


def test_an_open_world_and_values_that_take_turns_are_accepted(zoo):
    strangers = 'zoo:a zoo:keptIn zoo:b ; zoo:legs "04"^^xsd:int . zoo:b a <http://example.org/Barn> .'
    assert load(zoo, strangers, dry_run=True)["warnings"] == []
    turns = [
        fact("Rex", "parent", one, f"200{n}", valid_until=f"200{n + 2}")
        for n, one in enumerate(["Ma", "Pa", "Bo"])
    ]
    assert zoo.remember(facts=turns, dry_run=True)["warnings"] == []


def test_an_iri_with_a_space_is_refused_wherever_it_is_written(zoo):
    spaced = "http://example.org/a b"
    for operation, arguments in (
        ("remember", {"facts": [{"subject": "Rex", "predicate": spaced, "value": 1}]}),
        ("define_kind", {"name": "Cat", "description": "Purrs.", "same_as": [spaced]}),
        ("add_identifier", {"ref": "Rex", "type": "iri", "value": spaced}),
        ("import_rdf", {"text": "<urn:a> <urn:b> 1 .", "graph": spaced}),
    ):
        with refused("%20"):
            zoo.call(operation, **arguments)


def test_a_shape_on_animal_holds_for_a_dog_on_every_path(tagged):
    with refused("By the shape AnimalShape, the tag of '.*rex' must have at least 1"):
        load(tagged, "zoo:rex a zoo:Dog .")
    with refused("tag of 'Rex' must have at least 1"):
        tagged.remember(entities=entities(Rex="Dog"))
    with refused(r"must be at most 99 \(given: '100'"):
        tagged.remember(entities=[{"name": "Rex", "kind": "Dog", "properties": {"zoo:tag": 100}}])
    tagged.remember(
        entities=[{"name": "Rex", "kind": "Dog", "properties": {"zoo:tag": 7}}, *entities(Bo="Topic")]
    )
    with refused("at least 1"):
        tagged.retract(subject="Rex", predicate="zoo:tag")
    with refused("tag of 'Bo'"):
        tagged.update_entity(ref="Bo", kind="Dog")
    assert tagged.forget(ref="Rex", cascade=True)["found"]


def test_an_xsd_int_conforms_as_it_was_given(tagged):
    load(tagged, 'zoo:rex a zoo:Dog ; zoo:tag "7"^^xsd:int .', graph=GRAPH)
    tagged.restart()
    assert load(tagged, 'zoo:rex rdfs:label "Rex" .', graph=GRAPH)["commit"]
    for arguments in ({}, {"graph": GRAPH}, {"graph": GRAPH, "shapes": PREFIXES + TAGGED}):
        assert tagged.validate(**arguments)["conforms"]
    with refused("must be a value of type xsd:int"):
        load(tagged, "zoo:bo a zoo:Dog ; zoo:tag 7 .")


def test_a_new_rule_lists_what_breaks_it_and_then_refuses_only_new_violations(memory):
    load(memory, ZOO)
    [rex] = memory.remember(entities=entities(Rex="Dog"))["entities"]
    memory.seen_by(Caller("ana")).remember(entities=entities(Secret="Dog"))
    curator = memory.seen_by(Caller("owner", curator=True))
    [warning] = load(curator, ontology("shapes", TAGGED))["warnings"]
    assert rex["ref"] in warning
    assert curator.remember(facts=[value("legs", 4)])["commit"]
    report = curator.validate()
    assert [(one["ref"], one["rule"]) for one in report["violations"]] == [(rex["ref"], "sh:minCount")]


def test_a_changed_range_lists_the_facts_and_triples_that_break_it(memory):
    memory.remember(
        entities=entities(Acme="Organization", Kafka="Technology"), facts=[fact("Acme", "led_by", "Kafka")]
    )
    load(memory, "zoo:a kg:led_by 5 .")
    warnings = memory.define_predicate(name="led_by", description="Its head.", object_kinds=["Person"])[
        "warnings"
    ]
    assert ["must be of kind Person" in one for one in warnings] == [True, True]
    assert [one["rule"] for one in memory.validate()["violations"]] == ["range", "range"]


def test_what_is_not_enforced_is_named_and_never_run(memory):
    shapes = """zoo:Asks sh:targetClass kg:Person ; a sh:NodeShape ;
        sh:sparql [ sh:select "SELECT $this { $this ?p ?o }" ] .
    zoo:Broken sh:targetClass kg:Person ; sh:property [ sh:path zoo:a ; sh:minCount "some" ] .
    zoo:Mild sh:targetClass kg:Person ;
        sh:property [ sh:path zoo:b ; sh:minCount 1 ; sh:severity sh:Warning ] .
    zoo:Dog rdfs:subClassOf [ owl:onProperty zoo:a ; owl:someValuesFrom zoo:Dog ] ."""
    [warning] = load(memory, ontology("shapes", shapes))["warnings"]
    assert all(
        part in warning for part in ("sh:sparql of Asks", "malformed shape Broken", "owl:someValuesFrom")
    )
    reply = memory.remember(entities=entities(Ada="Person"))
    assert ["shape Mild" in one for one in reply["warnings"]] == [True]


def test_validate_takes_a_caller_s_own_shapes_and_sees_only_their_data(zoo):
    report = zoo.validate(shapes=PREFIXES + TAGGED, limit=2)
    assert (report["conforms"], report["violations"][0]["ref"], report["more_violations"]) == (
        False,
        f"{EX}fido",
        3,
    )
    assert zoo.seen_by(Caller("ana")).validate(shapes=PREFIXES + TAGGED)["conforms"]
    for shapes, expected in (("not turtle", "not Turtle"), (PREFIXES, "no shape with a target")):
        with refused(expected):
            zoo.validate(shapes=shapes)
    with refused("no user graph", "E_NOT_FOUND"):
        zoo.validate(graph=GRAPH)


def test_a_schema_sees_typed_values_as_json_and_a_range_keeps_its_bounds(memory):
    aged = """zoo:age rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
        owl:withRestrictions ([ xsd:maxInclusive 30 ]) ] ."""
    load(memory, ZOO + aged)
    schema = {"properties": {"born": {"type": "string"}, "legs": {"type": "integer"}}}
    memory.define_schema(kind="Dog", version=1, definition=schema)
    memory.remember(
        entities=[{"name": "Rex", "kind": "Dog", "properties": {"born": "2020-05-01", "age": 30}}]
    )
    assert load(memory, 'zoo:bo a zoo:Dog ; zoo:legs "04"^^xsd:int .')["commit"]
    with refused("with maxInclusive 30, but '31'"):
        memory.remember(facts=[value("age", 31)])


def test_earlier_versions_of_a_schema_stay_readable(memory):
    first, second = {"properties": {"seats": {"type": "integer"}}}, {"required": ["floor"]}
    memory.define_kind(name="Room", description="A space with walls.")
    memory.define_schema(kind="Room", version=1, definition=first)
    memory.remember(entities=entities(Lab="Room"))
    [warning] = memory.define_schema(kind="Room", version="2b", definition=second)["warnings"]
    assert "floor of 'Lab' is required" in warning
    assert memory.define_schema(kind="Room", version=1, definition=first)["commit"] is None
    with refused("already has a version", "E_CONFLICT"):
        memory.define_schema(kind="Room", version=1, definition=second)
    with refused("floor of 'Hall' is required"):
        memory.remember(entities=entities(Hall="Room"))
    versions = memory.describe_term(name="Room")["schema_versions"]
    assert versions == [{"version": 1, "definition": first}, {"version": "2b", "definition": second}]


@pytest.mark.parametrize(
    ("given", "datatype", "stored"),
    [
        (7, "int", ("7", "integer")),
        (7.0, "short", ("7", "integer")),
        (1.50, "decimal", ("1.5", "decimal")),
        (3, "double", ("3", "double")),
        ("2024-03-01", "dateTime", ("2024-03-01T00:00:00Z", "dateTime")),
        ("2024-03-01T10:00:00+00:00", "dateTimeStamp", ("2024-03-01T10:00:00Z", "dateTime")),
        (1977, "gYear", ("1977", "gYear")),
        ("P1D", "duration", ("P1D", "duration")),
        ("https://example.org/", "anyURI", ("https://example.org/", "anyURI")),
        (-1, "nonNegativeInteger", None),
        (1.5, "integer", None),
        ("7", "integer", None),
        (7, "string", None),
        ("true", "boolean", None),
        ('x") } #', "date", None),
    ],
)
def test_a_json_value_is_read_as_the_datatype_that_is_asked_for(given, datatype, stored):
    literal, wanted = to_literal(given), [NamedNode(XSD.iri + datatype)]
    if stored is None:
        assert read_as(literal, wanted) is None
    else:
        typed = for_storage(literal, wanted)
        assert typed == Literal(stored[0], datatype=NamedNode(XSD.iri + stored[1]))
        assert read_as(typed, wanted) is not None


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_the_music_graph_and_its_schema_load_in_either_order(memory, test_data, order):
    for name in ("music_schema.ttl", "music.ttl.gz")[::order]:
        assert load_file(memory, test_data / "instances" / name)["warnings"] == []
    assert memory.count(kind="Artist")["count"] == 308
    assert memory.get(ref="David Bowie", kind="SoloArtist")["triples"]
    assert memory.validate()["conforms"]


def test_sparql_update_and_the_graph_store_keep_the_same_shapes(directory):
    with Server(directory) as server:
        server.call("import_rdf", text=ZOO + TAGGED)

        def status(path, media_type, text):
            return server.request("POST", path, text.encode(), {"Content-Type": media_type}).status

        def update(text):
            return status("/sparql", "application/sparql-update", f"PREFIX zoo: <{EX}> {text}")

        assert status(f"/store?graph={GRAPH}", "text/turtle", f"{PREFIXES} zoo:rex a zoo:Dog .") == 400
        assert update("INSERT DATA { zoo:rex a zoo:Dog ; zoo:tag 7 }") == 400
        assert update('INSERT DATA { zoo:rex a zoo:Dog ; zoo:tag "7"^^xsd:int }') < 300
        assert update("DELETE WHERE { zoo:rex zoo:tag ?tag }") == 400
        assert update("DELETE WHERE { zoo:rex ?said ?of }") < 300
