import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal

from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.model.terms import FIXED_PREFIXES
from kg.sparql.outline import read_query
from tests.support.examples import examples
from tests.support.memory import Memory
from tests.support.model import need_model

RIPE, PLAIN = "kiwi kiwi ripens", 'A "kiwi" }\nSERVICE <urn:x> {} is sold in the market hall \\u0022 today'


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("search")) as opened:
        opened.remember(text=RIPE, author="Ada")
        opened.remember(text=PLAIN, author="Ben")
        opened.remember(text="plums", author="Cy")
        opened.remember(text="secret mango", scope="team")
        for city, since in (("Oslo", "2020"), ("Rome", "2023")):
            lives = {"subject": "Dee", "predicate": "lives_in", "object": city, "valid_from": since}
            opened.remember(facts=[lives | {"subject_kind": "Person", "object_kind": "Place"}])
        yield opened


def column(memory, query, **arguments):
    return [row[0] for row in memory.sparql(query=query, **arguments)["rows"]]


def test_matches_have_the_scores_and_passages_of_recall(memory):
    query = 'SELECT ?p ?n { ?s kgs:matches "kiwi" ; kgs:score ?n ; kgs:passage ?p } ORDER BY DESC(?n)'
    hits = memory.recall(query="kiwi")["hits"]
    assert memory.sparql(query=query)["rows"] == [[hit["text"], hit["score"]] for hit in hits]
    assert [hit["text"] for hit in hits] == [RIPE, PLAIN]


@pytest.mark.parametrize(
    "pattern",
    [
        '?s kgs:matches "kiwi" . ?s kgs:author ?a',
        '?s kgs:author ?a. ?s kgs:matches"kiwi".',
        "?s a kgs:Note ; kgs:matches '''ki\\u0077i''' ; kgs:author ?a ;",
        '$s <urn:kg:system#matches> "kiwi"@en ;; kgs:author ?a FILTER (?a != "x")',
        'BIND (1 AS ?one) ?s sys:matches "kiwi"^^xsd:string OPTIONAL { ?s kgs:author ?a }',
        'FILTER regex(?a, ".") ?s kgs:author ?a ; kgs:matches "kiwi" ; kgs:searchLimit 5.',
        '?s kgs:score ?n . ?s kgs:matches "kiwi" . ?s kgs:searchBy "keyword" ; kgs:author ?a FILTER (?n > 0)',
        '?s kgs:author ?a FILTER NOT EXISTS { ?s kgs:matches "plums" }',
        'FILTER (!EXISTS { ?s kgs:matches "plums" } && true) ?s kgs:author ?a ; kgs:matches "kiwi plums"',
        '{ ?s kgs:matches "ripens" } UNION { ?s kgs:matches "market" } ?s kgs:author ?a',
        '{ SELECT ?s { ?s kgs:matches "kiwi" } ORDER BY (?s) } GRAPH ?g { ?s kgs:author ?a }',
        'VALUES ?a { "Ada" "Ben" } ?s kgs:matches "kiwi plums" ; # a comment\n kgs:author ?a',
    ],
)
def test_a_search_joins_with_patterns_however_it_is_written(memory, pattern):
    query = f"PREFIX sys: <urn:kg:system#> SELECT ?a {{ {pattern} }} ORDER BY ?a"
    assert column(memory, query) == ["Ada", "Ben"]


def test_the_limit_keeps_the_best_and_no_match_gives_no_rows(memory):
    assert column(memory, 'SELECT ?t { ?s kgs:matches "kiwi" ; kgs:searchLimit 1 ; kgs:text ?t }') == [RIPE]
    assert column(memory, 'SELECT ?s { ?s kgs:matches "zebra" ; kgs:score ?n }') == []


def test_the_same_words_elsewhere_are_left_alone(memory):
    words = '?s kgs:matches "kiwi" ; kgs:score ?n'
    assert column(memory, f"SELECT ?t {{ BIND ('{words}' AS ?t) # {words}\n }}") == [words]
    query = """SELECT ?c { VALUES ?p { kgs:passage kgs:score } kgs:matches a ?c . ?p a ?c
               FILTER (?p = kgs:score) }"""
    assert column(memory, query) == [FIXED_PREFIXES["rdf"] + "Property"]
    assert column(memory, 'PREFIX kgs: <urn:other#> SELECT ?s { ?s kgs:matches "kiwi" }') == []
    built = 'CONSTRUCT { ?s kgs:score 1 } WHERE { ?s kgs:matches "plums" }'
    assert [row[1:] for row in memory.sparql(query=built)["rows"]] == [["urn:kg:system#score", 1]]


def test_a_search_keeps_to_the_callers_scopes_and_times(memory):
    mango = 'SELECT ?p { ?s kgs:matches "mango" ; kgs:passage ?p }'
    assert column(memory, mango) == ["secret mango"]
    assert column(memory, mango, scopes="personal") == []
    assert column(memory, mango, as_of="commits/3") == []
    assert column(memory.seen_by(Caller("eve")), mango) == []
    lives = 'SELECT ?city { ?fact kgs:matches "Dee lives" ; rdf:object/rdfs:label ?city }'
    assert (column(memory, lives), column(memory, lives, at="2021")) == (["Rome"], ["Oslo"])


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("?s kgs:matches ?text", "takes one string"),
        ('?s kgs:matches "a", "b"', "takes one string"),
        ('?s kgs:matches " "', "not blank"),
        ("?s kgs:matches 5", "takes one string"),
        ('<urn:a> kgs:matches "a"', "variable as its subject"),
        ('[] kgs:matches "a"', "variable as its subject"),
        ('?s kgs:mentions [ kgs:matches "a" ]', "variable as its subject"),
        ('?s kgs:mentions/kgs:matches "a"', "path"),
        ('?s kgs:matches+ "a"', "path"),
        ("?s kgs:score ?n", "exactly one kgs:matches"),
        ('?s kgs:matches "a" ; kgs:score 1', "new variable"),
        ('?s kgs:matches "a" ; kgs:score ?s', "new variable"),
        ('?s kgs:matches "a" ; kgs:score ?n ; kgs:score ?m', "twice"),
        ('?s kgs:matches "a" ; kgs:searchBy "magic"', '"keyword", "vector" or "both"'),
        ('?s kgs:matches "a" ; kgs:searchLimit 0', "whole number"),
        ('?s kgs:matches "a" . ' * 17, "16 times"),
        ('?s kgs:matches "a" ?b', "malformed"),
    ],
)
def test_misuse_is_refused_with_its_line(memory, pattern, cause):
    with pytest.raises(KgError) as raised:
        memory.sparql(query=f"SELECT * {{\n{pattern} }}")
    assert (raised.value.code, raised.value.details["line"]) == ("E_VALIDATION", 2)
    assert cause in raised.value.message


def test_a_search_is_refused_where_it_would_silently_find_nothing(memory):
    with pytest.raises(KgError, match="no search by vector"):
        memory.sparql(query='ASK { ?s kgs:matches "kiwi" ; kgs:searchBy "vector" }')
    with pytest.raises(KgError, match="Give it a template"):
        memory.sparql(query='CONSTRUCT WHERE { ?s kgs:matches "kiwi" }')
    with pytest.raises(KgError, match="queries only"):
        memory.sparql_update(update='INSERT { ?s <urn:p> 1 } WHERE { ?s kgs:matches "kiwi" }')


def test_vectors_find_a_paraphrase_that_keywords_miss(directory):
    query = 'SELECT ?t { ?s kgs:matches "car trouble while driving" ; kgs:searchBy "%s" ; kgs:text ?t }'
    broke = "My automobile broke down on the highway."
    with Memory(directory, embedder=need_model()) as memory:
        memory.remember_batch(items=[{"text": broke}, {"text": "Invoices are sent monthly."}])
        memory.wait_for_idle()
        found = [column(memory, query % way) for way in ("keyword", "vector", "both")]
    assert found == [[], [broke], [broke]]


@examples(200)
@given(st.lists(st.sampled_from([*"\"'\\#{};.<>[]\n é", "kgs:matches ", "?s "])).map("".join))
def test_any_text_is_read_back_as_the_one_search(text):
    literal = Literal(f"x{text}")
    query = f"SELECT * {{ ?s kgs:text {literal} ; kgs:matches {literal} FILTER (?s != {literal}) }}"
    [cut] = read_query(query, FIXED_PREFIXES, None).searches
    assert ([one.text for one in cut.searches], cut.rest) == ([literal.value], f"?s kgs:text {literal}")
