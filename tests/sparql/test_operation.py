import pytest

from kg.model import limits
from kg.model.errors import KgError
from tests.support.memory import Memory

HOME = "SELECT ?name { ?ana kg:lives_in/rdfs:label ?name } ORDER BY ?name"
ALL = "SELECT ?s ?p ?o { ?s ?p ?o }"


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("sparql")) as opened:
        for place, start in (("Lisbon", "2020"), ("Porto", "2024")):
            opened.remember(
                entities=[{"name": "Ana", "kind": "Person"}, {"name": place, "kind": "Place"}],
                facts=[{"subject": "Ana", "predicate": "lives_in", "object": place, "valid_from": start}],
            )
        yield opened


def refusal(memory, query, **arguments):
    with pytest.raises(KgError) as raised:
        memory.sparql(query=query, **arguments)
    return raised.value


def test_a_select_gives_what_is_true_now(memory):
    assert memory.sparql(query=HOME) == {"columns": ["name"], "rows": [["Porto"]], "truncated": False}


@pytest.mark.parametrize(
    ("when", "homes"),
    [
        ({"at": "2022"}, ["Lisbon"]),
        ({"at": "2024"}, ["Porto"]),
        ({"at": "2019"}, []),
        ({"as_of": "commits/1"}, ["Lisbon"]),
        ({"as_of": "commits/2", "at": "2023-12-31"}, ["Lisbon"]),
        ({"as_of": "2001"}, []),
        ({"include_inactive": True}, ["Lisbon", "Porto"]),
    ],
)
def test_an_unchanged_query_answers_for_the_past_and_then_for_the_present_again(memory, when, homes):
    assert memory.sparql(query=HOME, **when)["rows"] == [[home] for home in homes]
    assert memory.sparql(query=HOME)["rows"] == [["Porto"]]


def test_a_term_that_nothing_has_is_named_with_the_near_one(memory):
    memory.import_rdf(text="<a:s> <urn:kg:term#imported> <urn:kg:term#Thingy> .")
    memory.remember(entities=[{"name": "Bo", "kind": "Person", "properties": {"shoe_size": 41}}])
    query = """SELECT * { ?s a kg:Person, kg:Thingy ; kg:shoe_size 1 ; kg:imported "kg:text" ; kg:born_in ?b .
        ?s kg:livesIn ?o ; kg:shoeSize kg:person. }"""
    warnings = memory.sparql(query=query)["warnings"]
    assert [one.split()[0] for one in warnings] == ["kg:livesIn", "kg:shoeSize", "kg:person"]
    assert all(near in one for near, one in zip(["lives_in", "shoe_size", "Person"], warnings, strict=True))


def test_cells_are_plain_json_values(memory):
    cells = '1 2.5 true "x"@en <http://example.org/a> "2024-03-04"^^xsd:date "INF"^^xsd:double UNDEF'
    reply = memory.sparql(query=f"SELECT ?v {{ VALUES ?v {{ {cells} }} }}")
    assert [row[0] for row in reply["rows"]] == [
        1,
        2.5,
        True,
        "x",
        "http://example.org/a",
        "2024-03-04",
        "INF",
        None,
    ]
    assert "datatypes" not in reply


def test_ask_and_construct_answer_as_tables_too(memory):
    asked = memory.sparql(query="ASK { ?who kg:lives_in ?where }")
    assert (asked["boolean"], asked["rows"]) == (True, [[True]])
    assert memory.sparql(query="ASK { ?who kg:born_in ?where }")["boolean"] is False
    built = memory.sparql(query="CONSTRUCT { <a:s> <a:p> ?name } { ?ana kg:lives_in/rdfs:label ?name }")
    assert (built["columns"], built["rows"]) == (
        ["subject", "predicate", "object"],
        [["a:s", "a:p", "Porto"]],
    )


def test_a_reply_is_short_unless_a_limit_asks_for_more(memory):
    endless = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    short = memory.sparql(query=endless)
    assert short["truncated"] and "limit" in short["more"]
    assert 0 < len(str(short["rows"])) < limits.SHORT_REPLY_CHARACTERS * 1.1
    assert len(memory.sparql(query=endless, limit=2000)["rows"]) == 2000
    assert memory.sparql(query=HOME, limit=1)["truncated"] is False


def test_one_huge_cell_is_cut_rather_than_left_out(memory):
    query = f'SELECT ("{"x" * 100_000}" AS ?text) {{}}'
    reply = memory.sparql(query=query)
    assert reply["truncated"] and len(reply["rows"][0][0]) == limits.SHORT_REPLY_CHARACTERS + 1
    assert len(memory.sparql(query=query, limit=1)["rows"][0][0]) == 100_000


def test_a_query_saved_with_a_bom_and_crlf_reads_like_a_clean_one(memory):
    assert memory.sparql(query=f"\ufeff# from a file\r\n{HOME}\r\n")["rows"] == [["Porto"]]


def test_explain_gives_the_query_that_ran(memory):
    assert memory.sparql(query=HOME, explain=True)["explain"] == {"queries": [HOME]}


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT * {\n  ?s ?p ?o", "line 2"),
        ("SELECT * { ?s ?p ?o", "1 '{' and 0 '}'"),
        ("SELECT * {\n ?s foaf:name ?o }", "line 2, column 5: The prefix 'foaf:' is not declared"),
        ("SELECT * FROM ex:g { ?s ?p ?o }", "The prefix 'ex:' is not declared"),
        ("SELECT * { <entities/1> ?p ?o }", "write it in full"),
        ("SELECT ?x { ?s ?p ?o } GROUP BY ?s", "variable that is unbound"),
        ("SELECT (<a:nothing>(1) AS ?x) {}", "<a:nothing> is not supported"),
        ("SELECT * FROM { ?s ?p ?o }", "line 1"),
        ("PREFIX : <a:> SELECT * FROM:g { ?s ?p ?o }", "Put spaces"),
        ('SELECT * { ?s ?p "Porto }', "no closing quote"),
        ("who lives in Porto?", "malformed"),
        (" ", "blank"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(memory, query, said):
    error = refusal(memory, query)
    assert error.code == "E_VALIDATION" and said in error.message


@pytest.mark.parametrize(
    "update",
    ["INSERT DATA { <a:s> <a:p> 1 }", "drop all", "# tidy\nPREFIX a: <a:> DELETE WHERE { ?s ?p ?o }"],
)
def test_an_update_is_refused_and_changes_nothing(memory, update):
    before = memory.sparql(query=ALL, limit=10_000)
    assert "remember" in refusal(memory, update).message
    assert memory.sparql(query=ALL, limit=10_000) == before
