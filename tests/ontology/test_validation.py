import jsonschema
import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.model.terms import KGS, RDF
from kg.storage.store import Intent
from tests.support.memory import Memory

CAST = [
    {"name": "Ada", "kind": "Person"},
    {"name": "Acme", "kind": "Organization"},
    {"name": "Kafka", "kind": "Technology"},
]
ROOM = {"name": "Room", "description": "A space with walls."}
PARTS = [
    {"type": "integer", "minimum": 1, "exclusiveMaximum": 10},
    {"type": "number", "maximum": 2.5},
    {"type": "string", "minLength": 2, "maxLength": 3, "pattern": '^[a-z"]'},
    {"type": "string", "enum": ["red", 'a"}']},
    {"type": "boolean"},
    {"type": "array", "items": {"type": "string"}},
    {"type": ["integer", "string"]},
    {"type": "integer", "multipleOf": 5},
]
VALUES = [0, 1, 10, 2.5, 2.6, 3.0, True, "1", "red", "Red", 'a"}', "long", ["a"], [1], {"a": 1}]


def works(subject, **end):
    return {"subject": subject, "predicate": "works_at", **end}


def room(name, kind="Room", **properties):
    return [{"name": name, "kind": kind, "properties": properties}]


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        (
            works("Kafka", object="Acme"),
            "subject of works_at must be of kind Person, but 'Kafka' is of kind Tech",
        ),
        (works("Ada", object="Kafka"), "object of works_at must be of kind Organization, but 'Kafka'"),
        (works("Ada", value="Acme"), "'Acme' is a value"),
        (works("Ada", value=""), "'' is a value"),
        (works("Ada", value=1.5), "'1.5' is a value"),
        (works("Kafka", object="Acme", valid_from="2001", valid_until="2002"), "subject of works_at"),
    ],
)
def test_a_fact_outside_its_domain_or_range_is_refused_with_all_that_came_with_it(memory, fact, expected):
    with pytest.raises(KgError, match=f"E_VALIDATION.*{expected}"):
        memory.remember(text="Hired.", entities=CAST, facts=[fact])
    assert memory.last_commit == 0


def test_a_narrower_kind_and_any_of_several_kinds_fit(memory):
    memory.define_kind(name="Engineer", description="Builds things.", parent="Person")
    memory.define_kind(name="Welder", description="Joins metal.", parent="Engineer")
    memory.define_predicate(name="pays", description="Gives money.", subject_kinds=["Person", "Organization"])
    memory.remember(entities=[*CAST, {"name": "Bo", "kind": "Welder"}], facts=[works("Bo", object="Acme")])
    for subject in ("Bo", "Acme"):
        assert memory.remember(facts=[{"subject": subject, "predicate": "pays", "value": 5}])["commit"]
    with pytest.raises(KgError, match="Organization or Person"):
        memory.remember(facts=[{"subject": "Kafka", "predicate": "pays", "value": 5}])


def test_without_strict_a_violation_is_written_with_a_warning(directory):
    with Memory(directory, strict=False) as memory:
        reply = memory.remember(entities=CAST, facts=[works("Kafka", object="Acme")])
        assert ["must be of kind Person" in warning for warning in reply["warnings"]] == [True]
        assert len(memory.list_facts(subject="Kafka")["facts"]) == 1


def test_data_that_a_later_definition_breaks_does_not_block_its_correction(memory):
    def led_by(leader, since):
        return [{"subject": "Acme", "predicate": "led_by", "object": leader, "valid_from": since}]

    memory.remember(entities=CAST, facts=led_by("Kafka", "2020"))
    memory.define_predicate(name="led_by", description="Its head.", single_valued=True, object_kinds="Person")
    assert memory.remember(facts=led_by("Ada", "2022"))["facts"][0]["superseded"]
    with pytest.raises(KgError, match="must be of kind Person"):
        memory.remember(facts=led_by("Kafka", "2024"))


@pytest.mark.parametrize("part", PARTS, ids=str)
def test_a_property_schema_takes_what_jsonschema_takes(memory, part):
    memory.define_kind(**ROOM, property_schema={"properties": {"floorMark": part}})

    def is_taken(value):
        try:
            return bool(memory.remember(entities=room("Lab", floor_mark=value), dry_run=True))
        except KgError as error:
            assert "By the schema of Room, the property floor_mark of 'Lab' must fit" in error.message
            return False

    judge = jsonschema.Draft202012Validator(part)
    assert list(filter(is_taken, VALUES)) == list(filter(judge.is_valid, VALUES))


def test_required_and_forbidden_properties_hold_for_narrower_kinds(memory):
    schema = {"properties": {"seats": {}, "floor": {}}, "required": ["seats"], "additionalProperties": False}
    memory.define_kind(**ROOM, property_schema=schema)
    memory.define_kind(name="Kitchen", description="Where food is made.", parent="Room")
    with pytest.raises(KgError, match="seats of 'Galley' is required"):
        memory.remember(entities=room("Galley", "Kitchen"))
    with pytest.raises(KgError, match="colour of 'Galley' is not allowed"):
        memory.remember(entities=room("Galley", "Kitchen", seats=4, colour="red"))
    memory.remember(entities=room("Galley", "Kitchen", seats=4))
    assert memory.remember(entities=room("Galley", "Kitchen", floor=2))["commit"]


def test_a_schema_holds_for_a_value_fact_and_follows_its_own_references(memory):
    schema = {"properties": {"seats": {"$ref": "#/$defs/count"}}, "$defs": {"count": {"type": "integer"}}}
    memory.define_kind(**ROOM, property_schema=schema)
    memory.remember(entities=room("Lab", seats=4))
    with pytest.raises(KgError, match="given: 'many'"):
        memory.remember(facts=[{"subject": "Lab", "predicate": "seats", "value": "many"}])


@pytest.mark.parametrize(("attributes", "expected"), [({}, "is required"), ({"stars": 6}, "must fit")])
def test_a_predicate_schema_checks_the_attributes_of_its_facts(memory, attributes, expected):
    schema = {"properties": {"stars": {"type": "integer", "maximum": 5}}, "required": ["stars"]}
    memory.define_predicate(name="rated", description="Gave stars to.", property_schema=schema)
    fact = {"subject": "Ada", "predicate": "rated", "object": "Kafka"}
    with pytest.raises(KgError, match=f"attribute stars of this fact {expected}"):
        memory.remember(entities=CAST, facts=[{**fact, "attributes": attributes}])
    assert memory.remember(entities=CAST, facts=[{**fact, "attributes": {"stars": 5}}])["commit"]


def test_no_feature_can_commit_a_malformed_record(memory):
    def note_without_text(change):
        change.create("notes", {RDF.type: KGS.Note, KGS.trust: "asserted"}, change.scopes)
        return {}

    owner = Caller.owner()
    with pytest.raises(KgError, match="not a well-formed record"):
        memory.engine.services.store.write(Intent(owner, "test", owner.write_scopes(None)), note_without_text)
    assert memory.last_commit == 0
