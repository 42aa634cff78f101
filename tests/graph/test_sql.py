import pytest

from kg.model.scopes import Caller
from tests.support.facts import refusal
from tests.support.memory import Memory
from tests.support.team import remember_team

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("team")) as memory:
        yield remember_team(memory)


def rows(memory, query, **arguments):
    return memory.sql(query=query, **arguments)["rows"]


def test_the_tables_join_on_refs(team):
    query = """WITH staff AS (SELECT * FROM V_RELATIONS WHERE predicate = 'works_at')
        SELECT e.name, e.kind, e.properties ->> 'desk' AS desk, object
        FROM staff JOIN v_entities e ON e.ref = subject_ref ORDER BY 1;"""
    assert team.sql(query=query) == {
        "columns": ["name", "kind", "desk", "object"],
        "rows": [["Ada King", "Engineer", 14, "Acme"], ["Ben", "Person", 9.5, "Acme"]],
        "truncated": False,
    }


def test_values_keep_their_types(team):
    values = rows(team, "SELECT value FROM v_facts WHERE object_ref IS NULL ORDER BY value")
    assert values == [[1], [9.5], [14], ["7"], ['{"city":"Porto"}']]
    assert rows(team, "SELECT a.value FROM v_entities, json_each(aliases) a") == [["Countess"]]
    assert rows(team, "SELECT x'ff', 1e999, CAST(x'ff' AS TEXT)") == [["ff", "inf", "\ufffd"]]


def test_a_row_says_what_list_facts_says(team):
    columns = ["ref", "predicate", "valid_from", "valid_until", "recorded_at", "trust", "confidence", "scope"]
    for clocks in ({}, {"at": "2022"}, {"include_inactive": True}, {"as_of": "commits/1"}):
        listed = [[one[column] for column in columns] for one in team.list_facts(**clocks)["facts"]]
        assert rows(team, f"SELECT {', '.join(columns)} FROM v_facts", **clocks) == listed


def test_describe_ontology_names_the_columns(team):
    tables = ("v_entities", "v_relations", "v_facts")
    columns = {table: team.sql(query=f"SELECT * FROM {table}")["columns"] for table in tables}
    assert team.describe_ontology()["sql_columns"] == columns


def test_another_user_sees_empty_tables(team):
    query = "SELECT ref FROM v_entities UNION SELECT ref FROM v_facts UNION SELECT ref FROM v_relations"
    assert (len(rows(team, query)), rows(team.seen_by(Caller("ben")), query)) == (12, [])


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM v_facts",
        "WITH x AS (SELECT 1) INSERT INTO v_facts (ref) SELECT * FROM x RETURNING ref",
        "CREATE TEMP TABLE t (x)",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
        "PRAGMA query_only = OFF",
        "SELECT * FROM pragma_database_list",
        "SELECT load_extension('{file}')",
        "SELECT 1; DROP TABLE v_facts",
        "BEGIN",
        "-- nothing",
        "SELECT '\0'",
    ],
)
def test_anything_but_one_select_is_refused(team, tmp_path, query):
    error = refusal(team, "sql", query=query.format(file=tmp_path / "file"))
    assert (error.code, "one SELECT" in error.message, list(tmp_path.iterdir())) == ("E_VALIDATION", True, [])


def test_an_error_names_the_columns(team):
    message = refusal(team, "sql", query="SELECT label FROM v_entities").message
    assert "no such column: label" in message
    assert "v_entities(ref, name, kind" in message


def test_rows_are_bounded(team):
    endless = team.sql(query=ENDLESS + "SELECT i FROM n", limit=3)
    assert (endless["rows"], endless["truncated"]) == ([[1], [2], [3]], True)
    assert team.sql(query="SELECT name FROM v_entities", limit=5)["truncated"] is False
    wide = team.sql(query="SELECT hex(zeroblob(1000000))")
    assert (len(wide["rows"][0][0]), wide["truncated"]) == (30_001, True)


def test_a_query_cannot_outlast_its_time_limit(directory):
    with Memory(directory, query_timeout=1) as memory:
        assert refusal(memory, "sql", query=ENDLESS + "SELECT count(*) FROM n").code == "E_TIMEOUT"


def test_a_query_cannot_exhaust_memory(directory):
    with Memory(directory, worker_memory_mb=128) as memory:
        for query in ("SELECT randomblob(1e9)", ENDLESS + "SELECT randomblob(100000) FROM n ORDER BY 1"):
            assert refusal(memory, "sql", query=query).code == "E_TOO_LARGE"
        assert rows(memory, "SELECT 1") == [[1]]
