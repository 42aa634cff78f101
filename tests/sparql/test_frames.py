from functools import partial

import pandas
import pytest

from kg.doors.python.frames import SparqlReply
from tests.support.memory import Memory


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("frames")) as memory:
        yield lambda query: SparqlReply(memory.sparql(query=query), partial(memory.sparql, query=query))


def test_columns_are_typed_also_where_a_cell_is_unbound(ask):
    frame = ask("""SELECT ?name ?count ?some ?share ?done ?seen ?born {
        VALUES (?name ?count ?some ?share ?done ?seen ?born) {
          ("007" 1 9007199254740993 0.5 true "2024-03-04T10:00:00+01:00"^^xsd:dateTime "1815-12-10"^^xsd:date)
          ("2024" 2 UNDEF 2 UNDEF "2024-03-05T09:00:00.5Z"^^xsd:dateTime UNDEF) } }""").to_pandas()
    assert list(frame["name"]) == ["007", "2024"]
    assert [str(frame[name].dtype) for name in ("count", "some", "share", "done")] == [
        "int64",
        "Int64",
        "float64",
        "boolean",
    ]
    assert frame["some"][0] == 9007199254740993
    assert frame["seen"][0] == pandas.Timestamp("2024-03-04T09:00:00Z")
    assert frame["born"][0] == pandas.Timestamp("1815-12-10") and pandas.isna(frame["born"][1])


def test_values_that_no_dtype_holds_stay_as_they_came(ask):
    frame = ask("""SELECT * { VALUES (?mixed ?huge ?ancient) {
        (1 100000000000000000000 "-0044-03-15"^^xsd:date) ("one" 1 "not a date"^^xsd:date) } }""").to_pandas()
    assert frame.to_dict("list") == {
        "mixed": [1, "one"],
        "huge": [10**20, 1],
        "ancient": ["-0044-03-15", "not a date"],
    }


def test_a_frame_is_whole_although_the_reply_was_short(ask):
    reply = ask("SELECT ?a ?d { ?a ?b ?c . ?d ?e ?f } LIMIT 5000")
    assert reply["truncated"] and reply.to_pandas().shape == (5000, 2)


def test_no_rows_still_give_the_columns(ask):
    assert list(ask("SELECT ?who { ?who kg:works_at ?where }").to_pandas().columns) == ["who"]
