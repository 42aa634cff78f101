"""Behaviour of our dependencies that the design leans on or works around. A failure means: look again."""

import sqlite3
from contextlib import closing

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Store, parse

from kg.model.terms import RDF, RDFS, XSD
from kg.ontology.shacl import Shapes

A, B, P, OPEN, HIDDEN = (NamedNode(f"urn:test:{name}") for name in ("a", "b", "p", "open", "hidden"))
SEVEN = Literal("07", datatype=XSD.int)


def store_of(*quads, path=None):
    store = Store(path)
    store.extend(quads)
    return store


def shape(body):
    return Shapes(f"@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:test:shape> a sh:NodeShape ; {body} .")


def test_an_update_that_fails_late_leaves_nothing_behind(tmp_path):
    store = store_of(Quad(A, P, A, OPEN), path=tmp_path)
    with pytest.raises(RuntimeError):
        store.update(
            f"DELETE DATA {{ GRAPH {OPEN} {{ {A} {P} {A} }} }}; "
            f"INSERT DATA {{ {A} {P} {B} }}; CREATE GRAPH {OPEN}"
        )
    assert list(store) == [Quad(A, P, A, OPEN)]


def test_only_the_quad_api_can_name_a_blank_node():
    store, quad = Store(), Quad(BlankNode("mine"), P, B)
    with pytest.raises(SyntaxError):
        store.update(f"DELETE DATA {{ {quad} }}")
    store.update(f"INSERT DATA {{ {quad} }}")
    assert quad not in store
    store.extend([quad])
    assert quad in store


@pytest.mark.parametrize("text", ['"} ; DROP ALL #', "\\u0022 \\", "a\r\nb\x00\x7f", "\u2028 北京 🙂"])
def test_the_text_of_a_term_is_escaped_for_sparql_and_for_trig(text):
    store, quad = Store(), Quad(A, P, Literal(text), OPEN)
    store.update(f"INSERT DATA {{ GRAPH {OPEN} {{ {quad.triple} }} }}")
    assert list(store) == list(parse(f"{OPEN} {{ {quad.triple} }}", RdfFormat.TRIG, lenient=True)) == [quad]


def test_the_store_rewrites_literals_and_the_parser_does_not():
    assert [quad.object for quad in parse(f"{A} {P} {SEVEN} .", RdfFormat.TURTLE)] == [SEVEN]
    assert [quad.object for quad in store_of(Quad(A, P, SEVEN), Quad(A, P, Literal(7)))] == [Literal(7)]


@pytest.mark.parametrize(
    "query",
    [
        "ASK { GRAPH ?g { ?s ?p ?o } }",
        f"ASK {{ GRAPH {HIDDEN} {{ ?s ?p ?o }} }}",
        f"ASK FROM {HIDDEN} {{ ?s ?p ?o }}",
        f"ASK FROM NAMED {HIDDEN} {{ GRAPH ?g {{ ?s {P}+ ?o }} }}",
    ],
)
def test_both_graph_arguments_together_confine_a_query(query):
    store = store_of(Quad(A, P, B, HIDDEN))
    assert store.query(query)
    assert not store.query(query, default_graph=[OPEN], named_graphs=[OPEN])


def test_a_triple_in_two_default_graphs_is_matched_twice():
    store = store_of(Quad(A, P, B, OPEN), Quad(A, P, B, HIDDEN))
    assert len(list(store.query("SELECT * { ?s ?p ?o }", default_graph=[OPEN, HIDDEN]))) == 2


def test_a_checkpoint_opens_beside_the_writer_and_stays_as_it_was(tmp_path):
    store = store_of(Quad(A, P, A), path=tmp_path / "live")
    store.backup(tmp_path / "checkpoint")
    store.add(Quad(A, P, B))
    assert list(Store(tmp_path / "checkpoint")) == [Quad(A, P, A)]


def test_dropping_the_last_reference_releases_the_directory(tmp_path):
    store = store_of(Quad(A, P, B), path=tmp_path)
    with pytest.raises(OSError, match="lock"):
        Store(tmp_path)
    del store
    assert len(Store(tmp_path)) == 1


@pytest.mark.parametrize("text", [f"\ufeff{A} {P} {B} .", f"<relative> {P} {B} ."])
def test_the_turtle_parser_refuses_a_byte_order_mark_and_a_relative_iri(text):
    with pytest.raises(SyntaxError):
        list(parse(text, RdfFormat.TURTLE))


def test_the_parser_keeps_blank_labels_and_invents_new_ones_for_brackets():
    first, second = (list(parse(f"_:mine {P} [] .", RdfFormat.TURTLE)) for _ in range(2))
    assert first[0].subject == second[0].subject == BlankNode("mine")
    assert first[0].object != second[0].object


def test_pyshacl_judges_a_literal_as_it_was_given():
    shapes = shape(f"sh:targetObjectsOf {P} ; sh:datatype {XSD.int}")
    assert not list(shapes.violations([(A, P, SEVEN)]))
    assert [one.component for one in shapes.violations([(A, P, Literal(7))])] == ["Datatype"]


def test_pyshacl_needs_the_class_hierarchy_among_the_data():
    shapes, data = shape(f"sh:targetNode {A} ; sh:class {OPEN}"), [(A, RDF.type, B)]
    assert list(shapes.violations(data))
    assert not list(shapes.violations([*data, (B, RDFS.subClassOf, OPEN)]))


def test_sqlite_has_full_text_search_json_and_returning():
    with closing(sqlite3.connect(":memory:")) as sql:
        sql.executescript("CREATE VIRTUAL TABLE terms USING fts5 (text); CREATE TABLE one (value)")
        assert sql.execute("INSERT INTO one SELECT value FROM json_each('[7]') RETURNING *").fetchall() == [
            (7,)
        ]
