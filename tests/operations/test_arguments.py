import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from kg.model import limits
from kg.model.errors import KgError
from kg.operations.arguments import make_cursor, read_cursor
from kg.operations.declaration import OPERATIONS, find_operation

ADA = {"name": "Ada", "kind": "Person"}
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["[", "{}"])
keys = st.sampled_from(["name", "kind", "subject", "predicate", "value", "valid_from", "text", "facts"])
junk = st.recursive(scalars, lambda part: st.lists(part) | st.dictionaries(keys, part), max_leaves=6)


def parsed(operation, **arguments):
    return find_operation(operation).parse(arguments)


def nested(depth):
    return {"deeper": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"txet": "a"}, "E_VALIDATION: Unknown argument 'txet'. Did you mean text"),
        ({"entities": [ADA, {**ADA, "alias": "A"}]}, r"'entities\[1\].alias'. Did you mean aliases"),
        ({"entities": [{"kind": "Person"}]}, r"entities\[0\].name is missing"),
        ({"entities": [7]}, r"entities\[0\]: It should be a JSON object, not 7"),
        ({"entities": [{**ADA, "confidence": 2}]}, "less than or equal to 1, not 2"),
        ({"entities": [{**ADA, "confidence": True}]}, "confidence: .*number, not true"),
        ({"entities": '[{"name": "Ada",]'}, "entities: Malformed JSON at line 1, column"),
        ({"text": " \n"}, "text: It is blank"),
        ({"text": "a", "observed_at": "last spring"}, "observed_at: 'last spring' is not an ISO 8601"),
        ({"text": "a\ud800"}, "text: character 2 is half of a surrogate pair"),
        ({"text": "a", "metadata": {"x": float("nan")}}, "metadata.x: nan is not a JSON number"),
        ({"text": "a", "scope": []}, "scope: Give a scope's name"),
        ({"text": "a" * (limits.TEXT_CHARACTERS + 1)}, "E_TOO_LARGE: text: .*1000000"),
        ({"text": "a", "metadata": {"x": "a" * limits.VALUE_CHARACTERS}}, "E_TOO_LARGE: metadata"),
        ({"text": "a", "metadata": nested(limits.JSON_DEPTH)}, "E_TOO_LARGE.*nests deeper"),
        ({"entities": [ADA] * (limits.LIST_ITEMS + 1)}, "E_TOO_LARGE: entities"),
        ({"entities": [7] * 9}, "There are 4 more problems"),
    ],
)
def test_a_bad_argument_is_refused_briefly_by_place_and_cause(arguments, expected):
    with pytest.raises(KgError, match=expected) as refusal:
        parsed("remember", **arguments)
    assert len(refusal.value.message) < 1_000


def test_a_list_that_is_too_short_is_refused_in_plain_words():
    with pytest.raises(KgError, match=r"items: List should have at least 1 item, not 0\.$"):
        parsed("remember_batch", items=[])


@pytest.mark.parametrize("sent", [json.dumps([ADA]), json.dumps(ADA), [json.dumps(ADA)], ADA])
def test_a_list_may_come_as_json_text_or_as_its_only_item(sent):
    assert parsed("remember", entities=sent) == parsed("remember", entities=[ADA])


def test_null_means_left_out_and_text_that_looks_like_json_stays_text():
    request = parsed("remember", text='["a"]', dry_run=None, metadata={"kept": None, "list": "[1]"})
    assert (request.text, request.dry_run) == ('["a"]', False)
    assert request.metadata == {"kept": None, "list": "[1]"}


def test_the_strings_of_a_url_are_read_as_their_types():
    request = parsed("list_facts", limit="5", explain="true", scopes="a, b", as_of="commits/3", at=2024)
    assert (request.limit, request.explain, request.scopes, request.as_of) == (5, True, ["a", "b"], 3)
    assert request.at.year == 2024


def test_an_unknown_operation_is_refused_with_near_ones():
    assert find_operation("define-kind").name == "define_kind"
    with pytest.raises(KgError, match=r"E_NOT_FOUND.*Did you mean remember"):
        find_operation("remembr")


@pytest.mark.parametrize("name", sorted(OPERATIONS))
@pytest.mark.parametrize("examples", [8, pytest.param(40, marks=pytest.mark.slow)])
def test_any_json_parses_or_gets_a_documented_error(name, examples):
    operation = OPERATIONS[name]
    names = st.sampled_from([*operation.schema["properties"], "unknown"])

    @seed(name)  # Otherwise every operation would meet the same values.
    @settings(max_examples=examples)
    @given(st.dictionaries(names, junk, max_size=3))
    def check(arguments):
        try:
            assert isinstance(operation.parse(arguments), operation.request)
        except KgError as error:
            assert error.code in ("E_VALIDATION", "E_TOO_LARGE")

    check()


@pytest.mark.parametrize("name", sorted(OPERATIONS))
def test_an_input_schema_holds_nothing_that_hosts_reject(name):
    schema = OPERATIONS[name].schema
    assert schema["type"] == "object"
    assert not any(word in json.dumps(schema) for word in ('"$ref"', '"null"', '"oneOf"'))


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_a_cursor_gives_back_its_position_and_fits_no_other_listing(position):
    assert read_cursor(make_cursor(*position), len(position)) == position
    with pytest.raises(KgError, match="does not belong"):
        read_cursor(make_cursor(*position), len(position) + 1)


@given(st.text())
def test_other_text_is_no_cursor(text):
    with pytest.raises(KgError, match="does not belong"):
        read_cursor(text, 2)
