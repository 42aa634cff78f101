"""Which triples a query sees: all that its caller may read, each once, and nothing else."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.scopes import Caller, Role
from tests.support.examples import examples
from tests.support.memory import Memory

ANA = Caller("ana", grants={"team:open": Role.EDITOR, "team:secret": Role.EDITOR})
BEN = Caller("ben", grants={"team:open": Role.EDITOR})
GRAPHS = {"urn:g:a": {1, 2, 3}, "urn:g:b": {2, 3, 4}, "urn:g:c": {3, 5}}


def numbers(*values):
    return "".join(f"<urn:x:s> <urn:x:n> {value} .\n" for value in values)


def column(memory, query, **arguments):
    return sorted(row[0] for row in memory.sparql(query=query, limit=100_000, **arguments)["rows"])


@pytest.fixture(scope="module")
def overlapping(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("overlapping")) as memory:
        for name, values in GRAPHS.items():
            memory.import_rdf(text=numbers(*values), graph=name)
        yield memory


@pytest.fixture(scope="module")
def ben(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("scopes")) as memory:
        ana, ben = memory.seen_by(ANA), memory.seen_by(BEN)
        for scope in ("personal", "secret", ["open", "secret"]):
            ana.remember(
                text="The hush-hush plan",
                entities=[{"name": "Hush", "kind": "Project"}],
                facts=[{"subject": "Hush", "predicate": "hushed_by", "value": "hush"}],
                scope=scope,
            )
        for graph in ("urn:g:same", "urn:g:hush"):
            ana.import_rdf(text='<urn:x:s> <urn:x:n> "hush", 7 .', graph=graph, scope="secret")
        ben.import_rdf(text=numbers(7, 8), graph="urn:g:same", scope="open")
        yield ben


def test_a_triple_in_several_graphs_counts_once(overlapping):
    assert column(overlapping, "SELECT ?n { ?s <urn:x:n> ?n }") == [1, 2, 3, 4, 5]


def test_named_graphs_stay_whole_beside_the_merge(overlapping):
    query = "SELECT ?n { ?s <urn:x:n> ?n GRAPH ?g { ?s <urn:x:n> ?n } }"
    assert column(overlapping, query) == [1, 2, 2, 3, 3, 3, 4, 5]


@examples(30)
@given(*[st.lists(st.sampled_from([*GRAPHS, "urn:g:absent"]), max_size=4)] * 2)
def test_from_merges_exactly_the_graphs_that_it_names(overlapping, default, named):
    clauses = " ".join([*(f"FROM <{one}>" for one in default), *(f"from named <{one}>" for one in named)])
    if not clauses:
        default = named = list(GRAPHS)
    merged = column(overlapping, f"SELECT ?n {clauses} {{ ?s <urn:x:n> ?n }}")
    assert merged == sorted({value for one in default for value in GRAPHS.get(one, ())})
    apart = column(overlapping, f"SELECT ?n {clauses} {{ GRAPH ?g {{ ?s <urn:x:n> ?n }} }}")
    assert apart == sorted(value for one in set(named) for value in GRAPHS.get(one, ()))


@pytest.mark.parametrize(
    "head",
    [
        "PREFIX g: <urn:g:> SELECT ?n FROM g:c",
        "PREFIX : <urn:g:> SELECT ?n FROM :c WHERE",
        "PREFIX from: <urn:g:> SELECT ?n ?from FROM from:c",
        "SELECT ?n # FROM <urn:g:a>\nFROM<urn:g:c>",
        "SELECT ?n ('FROM <urn:g:a> {' AS ?text) (EXISTS { ?s ?p 3 } AS ?has) FROM <urn:g:c>",
        "SELECT ?n (?n<9 AS ?small) (?n>1 AS ?large) FROM <urn:g:\\u0063>",
    ],
)
def test_from_is_read_however_it_is_written(overlapping, head):
    assert column(overlapping, f"{head} {{ ?s <urn:x:n> ?n }}") == [3, 5]


def test_no_triple_of_the_whole_store_counts_twice_at_any_time(memory):
    fact = {"subject": "Ada", "predicate": "works_at", "object": "Acme", "valid_from": "2020"}
    entities = [{"name": "Ada", "kind": "Person"}, {"name": "Acme", "kind": "Organization"}]
    for scope in ("personal", "team", ["personal", "team"]):
        memory.remember(entities=entities, facts=[fact], scope=scope)
    memory.import_rdf(text="<urn:kg:term#Person> a <http://www.w3.org/2002/07/owl#Class> .")
    memory.remember(
        entities=[{"name": "Initech", "kind": "Organization"}],
        facts=[fact | {"object": "Initech", "valid_from": "2023"}],
    )
    for when in ({}, {"at": "2021"}, {"as_of": "commits/3"}, {"include_inactive": True}):
        rows = memory.sparql(query="SELECT * { ?s ?p ?o }", limit=100_000, **when)["rows"]
        apart = memory.sparql(
            query="SELECT DISTINCT ?o ?p ?s { GRAPH ?g { ?s ?p ?o } }", limit=100_000, **when
        )
        assert Counter(map(repr, rows)) == Counter(map(repr, apart["rows"]))


def test_a_replaced_ontology_counts_once_before_and_after(memory):
    header = "<urn:g:onto> a <http://www.w3.org/2002/07/owl#Ontology> .\n"
    memory.import_rdf(text=numbers(1, 2), graph="urn:g:data")
    both = memory.import_rdf(text=header + numbers(1, 3))["commit"]
    memory.import_rdf(text=header + numbers(4))
    assert column(memory, "SELECT ?n { ?s <urn:x:n> ?n }") == [1, 2, 4]
    assert column(memory, "SELECT ?n { ?s <urn:x:n> ?n }", as_of=both) == [1, 2, 3]


def test_a_query_sees_every_write_before_it_and_old_snapshots_go(memory):
    for count in range(1, 5):
        memory.remember(text=f"Note number {count}")
        assert column(memory, "SELECT (COUNT(*) AS ?n) { ?note a kgs:Note }") == [count]
    assert len(list(memory.directory.glob("workers/*/*"))) == 1


def test_one_snapshot_serves_while_nothing_changes(overlapping):
    column(overlapping, "SELECT ?g { GRAPH ?g {} }")
    held = list(overlapping.directory.glob("workers/*/*"))
    column(overlapping, "SELECT ?n { ?s <urn:x:n> ?n }")
    assert list(overlapping.directory.glob("workers/*/*")) == held


@pytest.mark.parametrize("when", [{}, {"scopes": "*"}, {"at": "2100"}, {"as_of": "commits/5"}])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s ?p ?o }",
        "SELECT * { GRAPH ?g { ?s ?p ?o } }",
        "SELECT * { GRAPH ?g {} }",
        "SELECT * FROM <urn:g:hush> { ?s ?p ?o }",
        "SELECT * FROM NAMED <urn:g:hush> { GRAPH ?g {} }",
        "SELECT * { GRAPH <urn:kg:graph/records/team:secret> { ?s ?p ?o } }",
        "SELECT * { GRAPH <urn:g:same> { ?s ?p ?o } }",
        "DESCRIBE <urn:x:s>",
    ],
)
def test_a_hidden_scope_shows_in_no_query(ben, query, when):
    def leaks(reader):
        text = str(reader.sparql(query=query, limit=100_000, **when)["rows"]).lower()
        return "hush" in text or "secret" in text

    assert leaks(ben.seen_by(ANA))
    assert not leaks(ben)


def test_kgs_own_graphs_are_hidden_even_from_the_owner(overlapping):
    for graph in ("overlaps", "directory", "bookkeeping"):
        assert column(overlapping, f"SELECT ?s FROM <urn:kg:graph/{graph}> {{ ?s ?p ?o }}") == []


def test_graphs_of_one_name_in_two_scopes_show_under_that_name(ben):
    query = "SELECT (STR(?n) AS ?text) { GRAPH <urn:g:same> { ?s ?p ?n } }"
    assert column(ben, query) == ["7", "8"]
    assert column(ben.seen_by(ANA), query) == ["7", "8", "hush"]
    assert column(ben.seen_by(ANA), query, scopes="open") == ["7", "8"]
    assert column(ben.seen_by(ANA), "SELECT (STR(?n) AS ?text) { ?s <urn:x:n> ?n }") == ["7", "8", "hush"]
