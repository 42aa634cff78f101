import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from tests.support.examples import examples
from tests.support.memory import Memory
from tests.support.server import Server
from tests.support.shell import Shell

HOME = "SELECT ?city { $who kg:lives_in/rdfs:label ?city }"
ECHO = "SELECT ?value ?type { BIND ($given AS ?value) BIND (DATATYPE($given) AS ?type) }"
XSD = "http://www.w3.org/2001/XMLSchema#"


def lives(city, since):
    ends = {"subject": "Ada", "subject_kind": "Person", "object": city, "object_kind": "Place"}
    return ends | {"predicate": "lives_in", "valid_from": since}


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("saved")) as opened:
        opened.remember(facts=[lives("Oslo", "2020"), lives("Rome", "2023")])
        opened.save_query(name="echo", query=ECHO)
        yield opened


def run(memory, query, values, types=None):
    memory.save_query(name="scratch", query=query, parameters=types)
    return memory.run_query(name="scratch", parameters=values)["rows"]


def test_a_query_is_saved_replaced_listed_and_run_at_any_time(memory):
    save = {"name": "Home town", "parameters": {"who": "ref"}, "description": "Where they live"}
    first = memory.save_query(query="ASK { $who ?p ?o }", **save)
    outcomes = [memory.save_query(query=HOME, **save) for _ in range(2)]
    assert [(one["outcome"], one["ref"]) for one in outcomes] == [
        ("updated", first["ref"]),
        ("unchanged", first["ref"]),
    ]
    [row] = [one for one in memory.list_queries()["queries"] if one["name"] == "Home town"]
    assert row["parameters"] == [{"name": "who", "type": "ref", "default": None, "required": True}]
    record = memory.get(ref=first["ref"])
    assert (record["type"], record["query"], record["provenance"]["actor"]) == ("query", HOME, "owner")
    for name, when, city in [("home_town", {}, "Rome"), (first["ref"], {"at": "2021"}, "Oslo")]:
        assert memory.run_query(name=name, parameters={"who": "ada"}, **when)["rows"] == [[city]]
    assert memory.run_query(name="Home town", parameters={"who": "Ada"}, as_of="commits/1")["rows"]


def test_queries_are_listed_in_pages(memory):
    for name in "bca":
        memory.save_query(name=name, query="ASK {}", scope="paged")
    first = memory.list_queries(scopes="paged", limit=2)
    rest = memory.list_queries(scopes="paged", limit=2, cursor=first["next_cursor"])
    assert ([one["name"] for one in first["queries"] + rest["queries"]], rest["next_cursor"]) == (
        [*"abc"],
        None,
    )


@examples(60)
@given(st.lists(st.sampled_from([*"\"'\\#{}<>$\r\n é", "\\u0022", "$given", "SERVICE"])).map("".join))
def test_any_text_stays_a_value(memory, text):
    assert memory.run_query(name="echo", parameters={"given": text})["rows"] == [[text, f"{XSD}string"]]


@pytest.mark.parametrize(
    ("type", "given", "value", "datatype"),
    [
        (None, -3, -3, "integer"),
        (None, 2.5, 2.5, "double"),
        (None, False, False, "boolean"),
        ("string", 7, "7", "string"),
        ("integer", "12", 12, "integer"),
        ("number", "1.5", 1.5, "double"),
        ("boolean", "TRUE", True, "boolean"),
        ("date", "2024-03", "2024-03-01", "date"),
        ("time", 2024, "2024-01-01T00:00:00Z", "dateTime"),
        ("iri", "kg:Person", "urn:kg:term#Person", None),
    ],
)
def test_a_value_takes_its_declared_type(memory, type, given, value, datatype):
    rows = run(memory, ECHO, {"given": given}, type and {"given": type})
    assert rows == [[value, datatype and XSD + datatype]]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT ?x (COUNT(*) AS ?n) { ?s rdfs:label ?x } GROUP BY ?x ORDER BY DESC(?n) ?x", [["Ada", 1]]),
        ("SELECT ?x { { SELECT DISTINCT $x { ?s rdfs:label $x. } } }", [["Ada"]]),
        ("SELECT ?xy { BIND ('$x' AS ?xy) FILTER BOUND(?x) } # $x", [["$x"]]),
        ("SELECT ?l { ?s kgs:matches $x ; a kg:Person ; rdfs:label ?l }", [["Ada"]]),
        ("SELECT (EXISTS { ?s rdfs:label $x } AS ?found) $x {}", [[True, "Ada"]]),
    ],
)
def test_a_parameter_can_stand_wherever_a_variable_is_read(memory, query, rows):
    assert run(memory, query, {"x": "Ada"}) == rows


def test_a_default_fills_in_and_a_limit_can_be_a_parameter(memory):
    query, types = (
        "SELECT ?n { VALUES ?n { 1 2 3 } } LIMIT $most",
        {"most": {"type": "integer", "default": 2}},
    )
    assert (run(memory, query, {}, types), run(memory, query, {"$most": 1}, types)) == ([[1], [2]], [[1]])


@pytest.mark.parametrize(
    ("query", "types", "values", "cause"),
    [
        ("SELECT * { ?s ?p }", None, {}, "line 1"),
        ("DROP ALL", None, {}, "update"),
        (HOME, {"whom": "ref"}, {}, "Did you mean who"),
        (HOME, {"who": "person"}, {}, "person"),
        (HOME, {"who": {"type": "time", "default": "soon"}}, {}, "The parameter who"),
        (HOME, {"who": "ref"}, {}, "no default"),
        (HOME, {"who": "ref"}, {"who": "Nobody"}, "The parameter who"),
        (HOME, {"who": "iri"}, {"who": "urn:a> ?p ?o } #"}, "not an absolute IRI"),
        (HOME, {"who": "integer"}, {"who": "1 }"}, "is no integer"),
        (HOME, None, {"who": ["a"]}, "is no string, number or boolean"),
        (HOME, None, {"whom": 1}, "Did you mean who"),
        (ECHO, None, {"value": 1}, "itself sets"),
        ("ASK { FILTER (1<$n&&$n>1) FILTER ($n) }", None, {"n": 1}, "Put spaces"),
    ],
)
def test_a_bad_query_or_value_is_refused(memory, query, types, values, cause):
    with pytest.raises(KgError, match=cause):
        run(memory, query, values, types)


def test_a_query_is_seen_in_its_scope_and_runs_with_the_readers_access(memory):
    ref = memory.save_query(name="cities", query="SELECT ?c { ?c a kg:Place }", scope="team")["ref"]
    reader, stranger = (memory.seen_by(Caller("eve", grants=one)) for one in ({"team:team": Role.READER}, {}))
    assert (len(memory.run_query(name="cities")["rows"]), reader.run_query(name="cities")["rows"]) == (2, [])
    assert stranger.list_queries()["queries"] == []
    for name in ("cities", ref):
        with pytest.raises(KgError, match="no saved query") as raised:
            stranger.run_query(name=name)
        assert "Did you mean" not in raised.value.message


def test_namesakes_in_two_scopes_must_be_told_apart(memory):
    for scope in ("red", "blue"):
        memory.save_query(name="colour", query=f"SELECT ('{scope}' AS ?c) {{}}", scope=scope)
    with pytest.raises(KgError, match="Several scopes"):
        memory.run_query(name="colour")
    assert memory.run_query(name="colour", scopes="red")["rows"] == [["red"]]


def test_a_forgotten_query_is_gone_from_every_past(memory):
    saved = memory.save_query(name="doomed", query="ASK { ?s ?p 'hush' }")
    memory.save_query(name="doomed", query="ASK { ?s ?p 'hush hush' }")
    assert memory.forget(ref=saved["ref"])["erased"] == [saved["ref"]]
    left = "ASK { ?q kgs:sparql ?text FILTER CONTAINS(?text, 'hush') }"
    assert not memory.sparql(query=left, as_of=saved["commit"])["boolean"]
    with pytest.raises(KgError, match="no saved query"):
        memory.run_query(name="doomed")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served") / "data") as running:
        running.call("remember", facts=[lives("Oslo", "2020"), lives("Zürich", "2023")])
        yield running


def cells(response):
    assert response.status == 200, response.body
    return list(csv.reader(io.StringIO(response.body.decode("utf-8-sig"), newline="")))


def test_the_csv_url_takes_parameters_and_times(server):
    import pandas

    url = server.call("save_query", name="home", query=HOME, parameters={"who": "ref"})["csv_url"]
    assert pandas.read_csv(f"{server.url}{url}?who=Ada").to_dict("list") == {"city": ["Zürich"]}
    assert cells(server.get("/queries/home.csv", who="Ada", at="2021")) == [["city"], ["Oslo"]]
    assert server.get(url).refusal == (400, "E_VALIDATION")
    assert server.get("/queries/away.csv").refusal == (404, "E_NOT_FOUND")
    url = server.call("save_query", name="echo", query=ECHO)["csv_url"]
    types = [cells(server.get(url, given=one))[1][1] for one in ("5", '"5"', "five")]
    assert types == [XSD + one for one in ("integer", "string", "string")]


def test_only_the_spreadsheets_csv_guards_text_that_starts_like_a_formula(server):
    texts = ["=1+1", "+1", "-2", "@A1", "\t=1", " =1", "＝1"]
    values = " ".join(json.dumps(text, ensure_ascii=False) for text in texts)
    query = f"SELECT ?v {{ VALUES ?v {{ {values} '=x'^^xsd:integer -2 -2.5 'a=b' }} }}"
    url = server.call("save_query", name="formulas", query=query)["csv_url"]
    guarded = [f"'{text}" for text in (*texts, "=x")]
    assert [cell for [cell] in cells(server.get(url))] == ["v", *guarded, "-2", "-2.5", "a=b"]
    assert [cell for [cell] in cells(server.get("/sparql", query=query, format="csv"))][1:8] == texts


def test_the_command_reads_a_file_or_a_pipe_and_writes_any_format(server, tmp_path):
    shell, query = Shell(server.directory), "# Today\r\nSELECT ?city { [] kg:lives_in/rdfs:label ?city }"
    (file := tmp_path / "query.rq").write_text(query, encoding="utf-8-sig", newline="")
    assert shell.text("sparql", "--file", file).split()[-1] == "Zürich"
    assert shell.text("sparql", "--format", "csv", "--at", "2021", input=query) == "city\nOslo\n"
    shell.text("sparql", "CONSTRUCT { <urn:a> <urn:b> 'c' } {}", "-o", tmp_path / "out.nt")
    assert (tmp_path / "out.nt").read_text() == '<urn:a> <urn:b> "c" .\n'
    assert "json, xml, csv, tsv" in shell.error("sparql", "-f", file, "--format", "turtle")["message"]
    server.call("save_query", name="listed", query=HOME)
    assert "listed(who)" in shell.text("list-queries")
