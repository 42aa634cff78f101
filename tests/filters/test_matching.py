import json
import operator
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.filters.matching import matching
from kg.model import limits
from kg.model.errors import KgError
from tests.support.examples import examples
from tests.support.facts import fact
from tests.support.memory import Memory
from tests.support.team import found, remember_team

WORDS = ["red", "Red", "dark red", "blue", '") || true || ("', "$test", "a\\", "?value } #", "x\ny", ".+"]
ORDERS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A store, and the same people as plain dicts."""
    chance = random.Random(1)
    people = {
        f"p{number}": {
            "kind": chance.choice(["Person", "Project"]),
            "size": chance.choice([None, 1, 2, 2.5, 3.0, "2"]),
            "color": chance.choice([None, *WORDS]),
            "knows": chance.sample(["p0", "p1", "p2"], chance.randrange(3)),
        }
        for number in range(30)
    }
    with Memory(tmp_path_factory.mktemp("crowd")) as memory:
        memory.remember(
            entities=[
                {
                    "name": name,
                    "kind": one["kind"],
                    "properties": {key: one[key] for key in ("size", "color") if one[key] is not None},
                }
                for name, one in people.items()
            ],
            facts=[fact(name, "knows", other) for name, one in people.items() for other in one["knows"]],
        )
        yield memory, people


def compared(field, sign, given):
    def holds(person):
        stored = person[field]
        if sign == "!=":
            return stored != given
        if stored is None or isinstance(stored, str) != isinstance(given, str):
            return False
        if sign == ":":
            return given.lower() in stored.lower() if isinstance(given, str) else stored == given
        return ORDERS[sign](stored, given)

    return f"{field} {sign} {json.dumps(given)}", holds


def joined(word, combine):
    return lambda parts: (
        "(" + word.join(text for text, _ in parts) + ")",
        lambda person: combine(holds(person) for _, holds in parts),
    )


SIGNS = st.sampled_from([*ORDERS, "!=", ":"])
CONDITIONS = st.one_of(
    st.builds(compared, st.just("size"), SIGNS, st.sampled_from([1, 2, 2.5, 3, -1, "2"])),
    st.builds(compared, st.just("color"), SIGNS, st.sampled_from(WORDS)),
    st.builds(
        compared, st.just("kind"), st.sampled_from(["=", "!="]), st.sampled_from(["Person", "Project"])
    ),
    st.sampled_from(["size", "color", "knows"]).map(lambda key: (f"{key}:*", lambda one: bool(one[key]))),
    st.sampled_from(["p0", "p2"]).map(
        lambda end: (f"related(knows, {end})", lambda one: end in one["knows"])
    ),
)
FILTERS = st.recursive(
    CONDITIONS,
    lambda parts: st.one_of(
        parts.map(lambda part: (f"(NOT {part[0]})", lambda person: not part[1](person))),
        *(
            st.lists(parts, min_size=2, max_size=3).map(joined(word, combine))
            for word, combine in ((" AND ", all), (" ", all), (" OR ", any))
        ),
    ),
    max_leaves=6,
)


@given(FILTERS)
def test_find_and_count_agree_with_an_independent_evaluator(crowd, generated):
    (memory, people), (text, holds) = crowd, generated
    expected = [name for name, person in people.items() if holds(person)]
    assert found(memory, text, limit=7) == expected[:7]
    assert memory.count(filter=text)["count"] == len(expected)


FIELDS = (
    "name alias kind color confidence recorded_at knows scope text source metadata.x subject value predicate"
)
AWKWARD = st.one_of(st.text(), st.text("\"'\\{}()<>#$?*.|& \nu0"), st.sampled_from(WORDS))


@examples(300)
@given(st.sampled_from(["entity", "note", "fact"]), st.sampled_from(FIELDS.split()) | AWKWARD, SIGNS, AWKWARD)
def test_no_field_or_value_breaks_the_query(crowd, type, field, sign, value):
    memory, _ = crowd
    condition = f"{json.dumps(field)} {sign} {json.dumps(value)}"
    try:
        assert memory.count(type=type, filter=f"{condition} AND NOT {condition}")["count"] == 0
    except KgError as error:
        assert (error.code, "position" in error.details) == ("E_VALIDATION", True)


@given(AWKWARD)
def test_a_value_matches_only_itself(crowd, value):
    memory, people = crowd
    exact = json.dumps(value).replace("*", "\\*")
    assert found(memory, f"color = {exact}") == [
        name for name, one in people.items() if one["color"] == value
    ]


@pytest.mark.parametrize("number", ["1e999", "9" * 400, "9" * 30, "-0.0", "1e300", ".5", "+3"])
def test_an_extreme_number_is_compared_like_any_other(crowd, number):
    memory, _ = crowd
    counts = [memory.count(filter=f"size {sign} {number}")["count"] for sign in ("<", "=", "<=")]
    assert counts[0] + counts[1] == counts[2]


def test_the_largest_and_deepest_filter_is_answered(crowd):
    memory, people = crowd
    wide = " OR ".join(f"name = p{number}" for number in range(limits.FILTER_VALUES))
    deep = "NOT (" * limits.FILTER_DEPTH + wide + ")" * limits.FILTER_DEPTH
    assert memory.count(filter=deep)["count"] == len(people)


def test_one_filter_serves_notes_facts_and_entities_together(memory):
    remember_team(memory)
    with memory.engine.services.store.reading(memory.caller, None, None, None, False) as view:

        def collections(text, types=None):
            matches = matching(view, text, types)
            return sorted(map(view.iris.collection, matches.iris)), len(matches.warnings)

        assert collections('author = "Ben"') == (["notes"], 0)
        assert collections("confidence < 0.8") == (["entities", "facts"], 0)
        assert collections("confidence < 0.8", ["fact", "pin"]) == (["facts"], 0)
        assert collections("works_at = Acme") == (["entities", "entities", "facts", "facts"], 0)
        assert collections("auhtor = Ben") == ([], 1)
