from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, Quad, Store

from kg.model.errors import KgError
from kg.model.json_text import parse_object
from kg.model.terms import RDF, XSD
from kg.model.values import canonical_json, from_literal, time_of, to_literal

scalars = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(scalars, lambda part: st.lists(part) | st.dictionaries(st.text(), part), max_leaves=5)


def through_oxigraph(literal):
    store = Store()
    store.update(f"INSERT DATA {{ {Quad(RDF.nil, RDF.value, literal)} }}")
    [quad] = store
    return quad.object


@given(values)
def test_a_json_value_keeps_its_type_and_its_spelling_in_the_store(value):
    stored = through_oxigraph(to_literal(value))
    assert stored == to_literal(value)
    assert canonical_json(from_literal(stored)) == canonical_json(value)


@given(st.datetimes(timezones=st.just(UTC)))
def test_a_time_keeps_its_spelling_in_the_store(moment):
    stored = through_oxigraph(to_literal(moment))
    assert (stored, time_of(stored)) == (to_literal(moment), moment)


@pytest.mark.parametrize(
    ("text", "datatype"), [("seven", XSD.integer), ("INF", XSD.double), ("{", RDF.JSON), ("2024", XSD.gYear)]
)
def test_a_literal_that_json_cannot_hold_comes_back_as_text(text, datatype):
    assert from_literal(Literal(text, datatype=datatype)) == text


@given(st.dictionaries(st.text(), values, max_size=3), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_an_object_is_read_however_it_was_saved(arguments, encoding):
    assert parse_object(canonical_json(arguments).encode(encoding)) == arguments
    assert parse_object("\ufeff" + canonical_json(arguments)) == arguments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{\n "a": }', "E_VALIDATION.*line 2, column 7"),
        (b'{"a": "\xff"}', "E_VALIDATION.*UTF-8"),
        ("[1]", "E_VALIDATION.*must be a JSON object"),
        pytest.param("[" * 1_000_000, "E_TOO_LARGE.*nests deeper", id="deep"),
    ],
)
def test_other_json_is_refused_with_its_cause(text, expected):
    with pytest.raises(KgError, match=expected):
        parse_object(text)
