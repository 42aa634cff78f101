import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.filters.syntax import And, Not, Or, Restriction, parse_filter
from kg.model import limits
from kg.model.errors import KgError


def shape(node):
    if isinstance(node, Restriction):
        return f"{'/'.join(node.path)}{node.comparator}{'…'.join(node.value.pieces)}"
    if isinstance(node, Not):
        return f"!{shape(node.part)}"
    if isinstance(node, And | Or):
        return "(" + (" & " if isinstance(node, And) else " | ").join(map(shape, node.parts)) + ")"
    return f"{node.name}{[argument.text for argument in node.arguments]}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=1 AND b=2 OR c=3", "(a=1 & (b=2 | c=3))"),
        ("a=1 OR b=2 c=3", "((a=1 | b=2) & c=3)"),
        ("NOT a=1 OR -b:x", "(!a=1 | !b:x)"),
        ("NOT(a<=-1.5)AND(b!='x')", "(!a<=-1.5 & !b=x)"),
        ("a != (x OR y)", "!(a=x | a=y)"),
        ("ORDER=ANDY NOTE:NOTHING", "(ORDER=ANDY & NOTE:NOTHING)"),
        (
            'metadata."due date".x >= 2024-03-04T09:00:00+01:00',
            "metadata/due date/x>=2024-03-04T09:00:00+01:00",
        ),
        (r'a = "*\"\*\\\u00e9\ud83d\ude00\d*"', 'a=…"*\\é😀\\d…'),
        ("größe:* \r\n related(works-at, 'A, B')", "(größe:… & related['works-at', 'A, B'])"),
        ("  ", "()"),
    ],
)
def test_a_filter_is_read_as_aip_160_says(text, expected):
    assert shape(parse_filter(text)) == expected


@pytest.mark.parametrize(
    ("text", "position", "advice"),
    [
        ("name =", 7, "a value"),
        ("name == 1", 7, "= for equal"),
        ("name ~ x", 6, "one of ="),
        ("Ada", 4, "one of ="),
        ('name = "Ada', 8, "never closed"),
        ("(a = 1", 7, "')'"),
        ("a = 1)", 6, "found ')'"),
        ("a = 1 AND", 10, "a condition"),
        ("a = AND b = 2", 5, "a value"),
        ("a = 1 and b = 2", 11, "AND in capitals"),
        ("a <> 1", 4, "!= for unequal"),
        ("a = 1 && b = 2", 7, "AND"),
        ("(" * 5_000, limits.FILTER_DEPTH + 1, "levels"),
        ("a=1 " * 5_000, 4 * limits.FILTER_VALUES + 3, "values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_filter_is_refused_with_its_position(text, position, advice):
    with pytest.raises(KgError) as caught:
        parse_filter(text)
    assert (caught.value.code, caught.value.details["position"]) == ("E_VALIDATION", position)
    assert f"position {position}" in caught.value.message
    assert advice in caught.value.message


def test_a_refusal_gives_line_and_column():
    with pytest.raises(KgError) as caught:
        parse_filter("a = 1\nAND b ? 2")
    assert caught.value.details == {"position": 13, "line": 2, "column": 7}


PIECES = ["a", "b.c", "AND", "OR", "NOT", "related", "1", " ", "\n", *"()-,.=<>!:*\"'\\"]


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=20).map("".join)))
def test_any_text_is_a_tree_or_a_refusal_that_points_into_it(text):
    try:
        assert shape(parse_filter(text))
    except KgError as error:
        assert 1 <= error.details["position"] <= len(text) + 1
