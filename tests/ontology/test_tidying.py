import pytest

from kg.model.scopes import Caller
from tests.ontology.zoo import EX, ZOO, load, refused, rows
from tests.support.facts import entities, fact


@pytest.fixture
def ana(memory):
    """Her data is hidden from the curator, and follows all the same."""
    memory.define_kind(name="Squad", description="People who work together.", parent="Organization")
    memory.define_kind(name="Guild", description="A squad that shares a craft.", parent="Squad")
    memory.define_predicate(
        name="sits_with", description="Their group.", single_valued=True, object_kinds=["Squad"]
    )
    user = memory.seen_by(Caller("ana"))
    moves = [fact("Ada", "sits_with", "Red", "2020"), fact("Ada", "sits_with", "Blue", "2022")]
    user.remember(text="Moved.", entities=entities(Ada="Person", Red="Squad", Blue="Squad"), facts=moves)
    load(user, "zoo:bo kg:sits_with zoo:green . zoo:green a kg:Squad .")
    return user


@pytest.fixture
def curator(memory):
    return memory.seen_by(Caller("cy", curator=True))


def held(memory, predicate, **read):
    return [
        (one["predicate"], one["object"]["name"])
        for one in memory.list_facts(predicate=predicate, **read)["facts"]
    ]


def test_a_renamed_predicate_takes_its_timelines_along(ana, curator):
    before = f"commits/{ana.last_commit}"
    assert curator.rename_term(name="sits_with", to="belongs to")["name"] == "belongs_to"
    assert held(ana, "sits_with") == held(ana, "belongs_to", as_of=before) == [("belongs_to", "Blue")]
    assert (len(rows(ana, "?s kg:belongs_to ?o")), rows(ana, "?s kg:sits_with ?o")) == (2, [])
    assert (
        ana.remember(facts=[fact("Ada", "belongs_to", "Blue", "2022")])["facts"][0]["outcome"] == "unchanged"
    )
    assert len(ana.remember(facts=[fact("Ada", "sits_with", "Red", "2024")])["facts"][0]["superseded"]) == 1
    assert "belongs to" in ana.recall(query="Ada belongs to", types=["fact"])["hits"][0]["text"]
    assert ana.history(ref="Ada") and ana.diff(
        start=before, end=f"commits/{ana.last_commit}", clock="recorded"
    )
    curator.rename_term(name="belongs_to", to="sits_with")
    assert held(ana, "belongs_to", at="2021") == [("sits_with", "Red")]


def test_a_renamed_kind_keeps_its_entities_children_and_rules(ana, curator):
    curator.rename_term(name="Squad", to="Crew")
    term = curator.describe_term(name="squad")
    assert (term["name"], term["aliases"], term["children"], term["count"]) == (
        "Crew",
        ["Squad"],
        ["Guild"],
        0,
    )
    assert (ana.get(ref="Red")["kind"], ana.count(kind="Crew")["count"], ana.validate()["conforms"]) == (
        "Crew",
        3,
        True,
    )
    with refused("must be of kind Crew"):
        ana.remember(facts=[fact("Ada", "sits_with", "Ada")])


def test_merged_predicates_share_one_timeline(ana, curator, memory):
    ana.remember(
        entities=entities(Pink="Squad"),
        facts=[fact("Ada", "joined", "Pink", "2021"), fact("Ada", "joined", "Blue", "2023")],
    )
    reply = memory.merge_terms(keep="sits_with", drop="joined")
    assert (reply["outcome"], reply["warnings"]) == ("merged", [])
    assert [held(ana, "joined", at=year)[0][1] for year in ("2020", "2021", "2022", "2024")] == [
        "Red",
        "Pink",
        "Blue",
        "Blue",
    ]
    assert len(rows(ana, "?s kg:sits_with ?o")) == 2
    assert "joined" not in [one["name"] for one in ana.describe_ontology()["predicates"]]


def test_a_kind_can_be_merged_into_a_core_or_a_narrower_one(ana, curator):
    curator.merge_terms(keep="Guild", drop="Squad")
    assert curator.describe_term(name="Guild")["parents"] == ["Organization"]
    curator.merge_terms(keep="Organization", drop="Guild")
    assert ana.remember(entities=entities(Red="Squad"))["entities"][0]["outcome"] == "reused"
    assert (ana.get(ref="Red")["kind"], curator.describe_term(name="Organization")["parents"]) == (
        "Organization",
        [],
    )


def test_a_term_in_use_is_deleted_only_with_its_data(ana, curator):
    before, red = f"commits/{ana.last_commit}", ana.get(ref="Red")["ref"]
    with refused("in use", "E_CONFLICT"):
        ana.seen_by(Caller("ana", curator=True)).delete_term(name="Squad")
    assert "sits_with no longer asks" in curator.delete_term(name="Squad", cascade=True)["warnings"][0]
    assert (ana.get(ref="Ada")["facts"], ana.get(ref=red, as_of=before)["name"]) == ([], "Red")
    assert [hit["type"] for hit in ana.recall(query="Red Blue moved")["hits"]] in ([], ["note"])
    assert curator.describe_term(name="Guild")["parents"] == ["Organization"]
    curator.delete_term(name="sits_with", cascade=True)
    assert curator.delete_term(name="Guild")["outcome"] == "deleted"
    assert rows(ana, "?s kg:sits_with ?o") == rows(ana, "?s a kg:Squad") == []
    assert ana.history(ref="Ada")


def test_deleting_a_term_neither_reveals_nor_removes_its_hidden_data(ana, curator):
    curator.define_kind(name="Gizmo", description="It has no parent.")
    ana.remember(entities=entities(Widget="Gizmo"))

    replies = [curator.delete_term(name=name) for name in ("Guild", "sits_with", "Squad", "Gizmo")]

    assert [(one["outcome"], one["warnings"]) for one in replies] == [("deleted", [])] * 4
    assert [ana.get(ref=name)["kind"] for name in ("Red", "Widget")] == ["Organization", "Concept"]
    assert ("sits_with", "Blue") in held(ana, "sits with")
    assert (ana.describe_term(name="sits_with")["origin"], ana.validate()["conforms"]) == ("used", True)
    with refused("no kind or predicate", "E_NOT_FOUND"):
        curator.describe_term(name="sits_with")


def test_a_term_deleted_in_an_export_neither_reveals_nor_removes_its_hidden_data(ana, curator):
    lines = curator.export_rdf(ontology=True, format="nt")["text"].splitlines()
    kept = [line for line in lines if "#Squad>" not in line and "#sits_with>" not in line]

    assert not [one for one in curator.import_rdf(text="\n".join(kept))["warnings"] if "in use" in one]
    assert ana.get(ref="Red")["kind"] == "Organization"
    assert ana.describe_term(name="sits_with")["origin"] == "used"


def test_a_predicate_whose_facts_were_all_wrong_can_be_deleted(memory):
    written = memory.remember(entities=entities(Ada="Person"), facts=[fact("Ada", "liks", "Ada", "2020")])
    memory.retract(ref=written["facts"][0]["ref"], wrong=True)
    assert memory.delete_term(name="liks")["outcome"] == "deleted"
    with refused("no kind or predicate", "E_NOT_FOUND"):
        memory.describe_term(name="liks")


def test_what_cannot_be_tidied_is_refused(ana, curator):
    last = ana.last_commit
    for who, operation, arguments, code in (
        (curator, "rename_term", {"name": "Person", "to": "Human"}, "E_CONFLICT"),
        (curator, "merge_terms", {"keep": "Squad", "drop": "Person"}, "E_CONFLICT"),
        (curator, "delete_term", {"name": "works_at", "cascade": True}, "E_CONFLICT"),
        (curator, "rename_term", {"name": "Squad", "to": "guild"}, "E_CONFLICT"),
        (curator, "rename_term", {"name": "Squad", "to": "kg:"}, "E_VALIDATION"),
        (curator, "merge_terms", {"keep": "Squad", "drop": "sits_with"}, "E_VALIDATION"),
        (curator, "delete_term", {"name": "Sqad"}, "E_NOT_FOUND"),
        (ana, "rename_term", {"name": "Squad", "to": "Crew"}, "E_PERMISSION"),
        (ana, "merge_terms", {"keep": "Squad", "drop": "Guild"}, "E_PERMISSION"),
    ):
        with refused("", code):
            who.call(operation, **arguments)
    assert ana.last_commit == last


def test_an_imported_term_keeps_its_iri_and_its_ontology(memory):
    load(memory, ZOO)
    memory.remember(entities=entities(Ada="zoo:Person", Rex="Dog"))
    assert memory.rename_term(name="Dog", to="Hound")["iri"] == f"{EX}Dog"
    memory.merge_terms(keep="Person", drop="zoo:Person")
    assert [memory.get(ref=name)["kind"] for name in ("Ada", "Rex")] == ["Person", "Hound"]
    assert memory.describe_term(name="zoo:Person")["name"] == "Person"
    assert load(memory, ZOO)["commit"] is None
    with refused("belongs to an imported ontology", "E_CONFLICT"):
        memory.delete_term(name="Cage")
