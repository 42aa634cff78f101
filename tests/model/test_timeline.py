from datetime import UTC, datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.timeline import Claim, Interval, barrier, periods
from kg.model.times import FOREVER
from tests.support.examples import examples


def day(number):
    return FOREVER if number is None else datetime(2024, 1, number, tzinfo=UTC)


def span(start, end=None):
    return Interval(day(start), day(end))


def claim(commit, value, start, end=None, *, exclusive=True, ended=None):
    return Claim(f"claim{commit}", value, span(start, end), commit, exclusive, day(ended))


@st.composite
def histories(draw):
    claims = []
    for commit in range(draw(st.integers(1, 7))):
        start = draw(st.integers(1, 9))
        end, ended = draw(st.none() | st.integers(start + 1, 10)), draw(st.none() | st.integers(1, 10))
        value, exclusive = draw(st.sampled_from("abc")), draw(st.booleans())
        claims.append(claim(commit, value, start, end, exclusive=exclusive, ended=ended))
    return draw(st.permutations(claims))


def holding(claims, moment):
    """The rule for one instant, by brute force."""
    stated = [one for one in claims if moment in one.stated and one.ended > one.stated.start]
    return {
        one.id
        for one in stated
        if moment < one.ended
        and not any(
            (rival.stated.start, rival.commit) > (one.stated.start, one.commit)
            and (rival.exclusive or rival.value == one.value)
            for rival in stated
        )
    }


@examples(300)
@given(histories())
def test_the_periods_agree_with_a_brute_force_model_at_every_instant(claims):
    held = periods(claims)
    for moment in map(day, range(1, 13)):
        found = {id for id, intervals in held.items() if any(moment in one for one in intervals)}
        assert found == holding(claims, moment)
    for intervals in held.values():
        assert not any(one.is_empty for one in intervals)
        assert all(first.end < second.start for first, second in pairwise(intervals))


@given(histories())
def test_nothing_above_the_barrier_changes_what_lies_below_it(claims):
    wall = barrier(claims)
    below = [one for one in claims if wall and one.rank < wall.rank]
    with_all, with_wall = periods(claims), periods([*below, wall] if wall else [])
    assert all(with_all[one.id] == with_wall[one.id] for one in below)


@pytest.mark.parametrize(
    ("new", "old_holds", "new_holds"),
    [
        pytest.param((1, 2), [(4, 8)], [(1, 2)], id="before"),
        pytest.param((1, 4), [(4, 8)], [(1, 4)], id="meets"),
        pytest.param((1, 6), [(4, 8)], [(1, 4)], id="overlaps"),
        pytest.param((1, 8), [(4, 8)], [(1, 4)], id="finished by"),
        pytest.param((1, 9), [(4, 8)], [(1, 4), (8, 9)], id="contains"),
        pytest.param((4, 6), [(6, 8)], [(4, 6)], id="starts"),
        pytest.param((4, 8), [], [(4, 8)], id="equals"),
        pytest.param((4, 9), [], [(4, 9)], id="started by"),
        pytest.param((5, 7), [(4, 5), (7, 8)], [(5, 7)], id="during"),
        pytest.param((6, 8), [(4, 6)], [(6, 8)], id="finishes"),
        pytest.param((6, 9), [(4, 6)], [(6, 9)], id="overlapped by"),
        pytest.param((8, 9), [(4, 8)], [(8, 9)], id="met by"),
        pytest.param((9, 10), [(4, 8)], [(9, 10)], id="after"),
    ],
)
def test_a_new_single_value_in_each_interval_relation_to_an_old_one(new, old_holds, new_holds):
    assert periods([claim(1, "old", 4, 8), claim(2, "new", *new)]) == {
        "claim1": [span(*bounds) for bounds in old_holds],
        "claim2": [span(*bounds) for bounds in new_holds],
    }
    assert span(4, 8).overlaps(span(*new)) == (new[0] < 8 and new[1] > 4)


def test_ending_a_value_does_not_bring_the_former_one_back():
    held = periods([claim(1, "Ana", 1), claim(2, "Ben", 4, ended=6)])
    assert held == {"claim1": [span(1, 4)], "claim2": [span(4, 6)]}


def test_a_value_ended_before_it_began_displaces_nothing():
    assert periods([claim(1, "Ana", 1), claim(2, "Ben", 4, ended=3)]) == {"claim1": [span(1)], "claim2": []}
