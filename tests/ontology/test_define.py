import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller

BUG = {"name": "bug report", "description": "An account of a defect that a user met."}


def term(memory, name):
    ontology = memory.describe_ontology(query=name)
    return next(one for one in ontology["kinds"] + ontology["predicates"] if one["name"] == name)


def test_a_new_kind_can_be_used_in_any_spelling_and_outlives_a_restart(memory):
    reply = memory.define_kind(**BUG, parent="issue", aliases=["Ticket"])
    assert (reply["outcome"], reply["iri"]) == ("created", "urn:kg:term#BugReport")
    memory.restart()
    for spelling in ("bug_report", "kg:BugReport", "urn:kg:term#BugReport", "TICKET"):
        [entity] = memory.remember(entities=[{"name": "Crash", "kind": spelling}])["entities"]
        assert entity["kind"] == "BugReport"
    summary = term(memory, "BugReport")
    assert (summary["parents"], summary["origin"], summary["count"]) == (["Issue"], "defined", 1)


@pytest.mark.parametrize(
    "again",
    [
        {"name": "BUG-REPORT", "description": "Something else."},
        {"name": "ticket", "description": "Something else."},
        {"name": "Complaint", "description": "Something else.", "aliases": ["Ticket"]},
        {"name": "BugReports", "description": "An account of defects that users met."},
    ],
)
def test_the_same_kind_again_is_reused(memory, again):
    memory.define_kind(**BUG, aliases=["Ticket"])
    reply = memory.define_kind(**again)
    assert (reply["outcome"], reply["name"], reply["commit"]) == ("reused", "BugReport", None)


def test_a_similar_kind_is_created_with_its_close_match(memory):
    memory.define_kind(**BUG)
    reply = memory.define_kind(name="SecurityBugReport", description="A disclosed vulnerability.")
    assert (reply["outcome"], reply["close_match"]) == ("created", "BugReport")
    assert 0.8 <= reply["similarity"] < 1
    assert memory.define_kind(name="Recipe", description="How to cook a dish.")["close_match"] is None


def test_force_changes_a_kind_but_cannot_make_it_its_own_ancestor(memory):
    memory.define_kind(**BUG)
    memory.define_kind(name="Crash", description="The program died.", parent="BugReport")
    assert memory.define_kind(**BUG, parent="Issue", force=True)["outcome"] == "updated"
    with pytest.raises(KgError, match="which is under it"):
        memory.define_kind(**BUG, parent="Crash", force=True)
    assert term(memory, "BugReport")["parents"] == ["Issue"]


@pytest.mark.parametrize("name", ['Say "hi" {x}', "C++ library", "a/b#c", "顧客"])
def test_any_name_stays_a_name(memory, name):
    kind = memory.define_kind(name=name, description='"""} .')["name"]
    memory.define_predicate(name=f"has {name}", description="\\", subject_kinds=[name])
    reply = memory.remember(
        entities=[{"name": "It", "kind": name}],
        facts=[{"subject": "It", "predicate": f"has {name}", "value": 1}],
    )
    assert (reply["entities"][0]["kind"], reply["warnings"]) == (kind, [])


def test_defining_a_predicate_again_keeps_what_is_left_out(memory):
    first = {"name": "reviewedBy", "description": "Who checks it.", "single_valued": True}
    assert memory.define_predicate(**first, object_kinds=["Person", "Role"])["outcome"] == "created"
    again = memory.define_predicate(name="reviewed by", description="Who signs.", subject_kinds=["Document"])
    summary = term(memory, "reviewed_by")
    assert (again["outcome"], summary["description"], summary["cardinality"]) == (
        "updated",
        "Who signs.",
        "single",
    )
    assert (summary["subject_kinds"], summary["object_kinds"]) == (["Document"], ["Person", "Role"])
    memory.define_predicate(name="reviewed_by", description="Anyone.", single_valued=False, object_kinds=[])
    summary = term(memory, "reviewed_by")
    assert (summary["cardinality"], "object_kinds" in summary) == ("multi", False)


def test_equivalents_and_inverses_are_owl_that_an_analyst_can_query(memory):
    memory.define_kind(name="Book", description="A bound work.", same_as="schema:Book")
    memory.define_predicate(name="contains", description="Holds.", inverse="is in", transitive=True)
    query = """SELECT * {
        kg:Book owl:equivalentClass <https://schema.org/Book> ; skos:exactMatch ?same .
        kg:contains a owl:TransitiveProperty ; owl:inverseOf kg:is_in . kg:is_in a rdf:Property }"""
    assert len(memory.sparql(query=query)["rows"]) == 1


def test_restating_a_core_predicate_is_harmless(memory):
    reply = memory.define_predicate(name="works at", description="Employer.", single_valued=True)
    assert (reply["outcome"], reply["commit"]) == ("reused", None)


@pytest.mark.parametrize(
    ("operation", "arguments", "expected"),
    [
        ("define_kind", {"name": "person", "force": True}, "E_CONFLICT.*core term"),
        ("define_kind", {"name": "Dog", "parent": "Persn"}, "no kind 'Persn'. Did you mean Person"),
        ("define_kind", {"name": "Dog", "same_as": ["a dog"]}, "not an absolute IRI"),
        ("define_kind", {"name": "kg:"}, "cannot be a kind"),
        ("define_kind", {"name": "Dog", "property_schema": {"type": "dog"}}, "not a JSON Schema"),
        ("define_kind", {"name": "Dog", "property_schema": {"required": ["rdf:type"]}}, "keeps itself"),
        ("define_kind", {"name": "Dog", "property_schema": {"oneOf": [{}]}}, "cannot use 'oneOf'"),
        (
            "define_kind",
            {"name": "Dog", "property_schema": {"properties": {"a": {"$ref": "b"}}}},
            "never fetched",
        ),
        ("define_predicate", {"name": "works_at", "single_valued": False}, "E_CONFLICT.*core term"),
        ("define_predicate", {"name": "kgs:trust"}, "keeps itself"),
        ("define_predicate", {"name": "in", "single_valued": True, "transitive": True}, "Drop one"),
    ],
)
def test_a_bad_definition_is_refused_and_changes_nothing(memory, operation, arguments, expected):
    with pytest.raises(KgError, match=expected):
        memory.call(operation, description="Anything.", **arguments)
    assert memory.last_commit == 0


@pytest.mark.parametrize("operation", ["define_kind", "define_predicate"])
def test_only_a_curator_changes_the_vocabulary_and_everyone_reads_it(memory, operation):
    ana = memory.seen_by(Caller("ana"))
    with pytest.raises(KgError, match=r"E_PERMISSION.*curator"):
        ana.call(operation, **BUG)
    name = memory.seen_by(Caller("ben", curator=True)).call(operation, **BUG)["name"]
    assert term(ana, name)["origin"] == "defined"


def test_names_that_only_share_a_stem_are_not_called_identical(memory):
    assert memory.define_kind(name="Organizer", description="Whoever runs a meetup.")["similarity"] < 0.9


def test_a_schemas_version_may_be_a_decimal(memory):
    memory.define_kind(name="Shelf", description="It holds books.")
    assert memory.define_schema(kind="Shelf", version=1.5, definition={})["version"] == "1.5"
