"""Leaving graphs out must never change an answer."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode, RdfFormat, Store

from kg.sparql.pruning import graphs_that_can_match
from tests.support.examples import examples

PREFIXES = {"": "urn:x:", "y": "urn:wrong:"}
STORE = Store()
STORE.load(
    """PREFIX : <urn:x:>
    :p { :a :p :b . :b :p 1 }  :q { :b :q :c, "t"@en }  :r { :c :r :a, 2 }
    :A { :a a :A }  :B { :b a :B }  :lone { :d <http://x/s-1> :e }""",
    RdfFormat.TRIG,
)
GRAPHS = sorted(STORE.named_graphs(), key=str)

VERBS = [
    ":p",
    ":q",
    "<urn:x:r>",
    "y:q",
    "a",
    "?v",
    ":p/:q",
    "^:r",
    ":p|:r",
    ":p+",
    ":p*",
    ":q?",
    "!:p",
    "(:r)",
]
VERBS += ["<s-1>", "<http://x/./s-1>", "h:s\\-1", "a/^a"]
OBJECTS = ["?o", "?s", "?w", ":A", ":B", ":A, :B", "1", "2.", '"t"@en', "[]", "[ :q ?w ]", "_:n"]
clauses = st.tuples(st.sampled_from(VERBS), st.sampled_from(OBJECTS)).map(" ".join)
triples = st.builds(
    lambda subject, some: f"{subject} {' ; '.join(some)}",
    st.sampled_from(["?s", "?o", ":a", "[]"]),
    st.lists(clauses, min_size=1, max_size=2),
)
FORMS = [
    "%s . %s",
    "%s OPTIONAL{%s}",
    "{%s}UNION{%s}",
    "%s FILTER NOT EXISTS { %s }",
    "%s FILTER (EXISTS { %s } && true)",
    "%s FILTER((1<2)&&3>2) %s",
    "%s FILTER BOUND(?s) %s",
    "%s MINUS { %s }",
    "%s { SELECT ?s { %s } }",
    "VALUES ?s { :a :b } %s . # :r\n%s",
    "GRAPH ?g { %s } %s",
]
groups = st.recursive(
    triples,
    lambda inner: st.builds(
        lambda form, first, second: form % (first, second),
        st.sampled_from(FORMS),
        inner,
        inner,
    ),
    max_leaves=3,
)


def answer(query, graphs):
    try:
        rows = STORE.query(query, prefixes=PREFIXES, default_graph=[*graphs], named_graphs=GRAPHS)
    except SyntaxError:
        return None
    return Counter(map(tuple, rows))


def kept(query):
    return graphs_that_can_match(STORE, GRAPHS, query, PREFIXES)


@examples(1_000)
@given(groups, st.sampled_from(["PREFIX y: <urn:x:>", "prefixy:<urn:x:>", ""]))
def test_a_query_answers_the_same_on_the_graphs_that_are_kept(group, declaration):
    query = f"BASE <http://x/> PREFIX h: <http://x/> {declaration} SELECT * {{ {group} }}"
    assert answer(query, kept(query)) == answer(query, GRAPHS)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("SELECT * { ?s :p ?o . ?o :q ?w FILTER (?w != <urn:x:c>) }", "pq"),
        ("SELECT * { ?s a :A ; :p/^:r ?o }", "Apr"),
        ("CONSTRUCT { ?s :r ?o } WHERE { ?s a ?o }", "AB"),
    ],
)
def test_only_the_graphs_with_the_querys_predicates_and_classes_are_kept(query, names):
    assert kept(query) == [NamedNode(f"urn:x:{name}") for name in names]


def test_describe_reads_every_graph():
    assert kept("DESCRIBE ?s { ?s :p ?o }") == GRAPHS
