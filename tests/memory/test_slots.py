import time
from datetime import UTC, datetime, timedelta
from itertools import permutations

from tests.support.facts import periods, plain_values, say, values


def test_the_present_value_shows_now_and_the_former_one_at_its_time(memory):
    lisbon = say(memory, "Ana", "lives_in", "Lisbon", "2020")

    porto = say(memory, "Ana", "lives_in", "Porto", "2024")

    assert porto["superseded"] == [lisbon["ref"]]
    for read in (values, plain_values):
        assert read(memory, "Ana", "lives_in") == ["Porto"]
        assert read(memory, "Ana", "lives_in", at="2022") == ["Lisbon"]
        assert read(memory, "Ana", "lives_in", at="2024") == ["Porto"]
        assert read(memory, "Ana", "lives_in", at="2019") == []


def test_a_value_that_returns_has_a_period_of_its_own_in_any_order_of_arrival(memory):
    stays = [("Ana", "2020"), ("Ben", "2022"), ("Ana", "2024"), ("Cy", "2025")]
    for number, order in enumerate(permutations(stays)):
        service = f"Service {number}"
        for owner, year in order:
            say(memory, service, "owned_by", owner, year)

        expected = [("Ana", 2020, 2022), ("Ben", 2022, 2024), ("Ana", 2024, 2025), ("Cy", 2025, None)]
        assert periods(memory, service, "owned_by") == expected
        assert len({row["ref"] for row in memory.get(ref=service, include_inactive=True)["facts"]}) == 4


def test_of_equal_starts_the_later_commit_wins(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    say(memory, "Ana", "lives_in", "Porto", "2020")

    assert values(memory, "Ana", "lives_in", at="2020") == ["Porto"]


def test_a_value_with_both_bounds_cuts_a_hole(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    say(memory, "Ana", "lives_in", "Paris", "2022", "2023")

    assert periods(memory, "Ana", "lives_in") == [
        ("Lisbon", 2020, 2022),
        ("Paris", 2022, 2023),
        ("Lisbon", 2023, None),
    ]


def test_an_earlier_belief_still_shows_the_former_value_open(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    say(memory, "Ana", "lives_in", "Porto", "2024")

    assert periods(memory, "Ana", "lives_in", as_of="commits/1") == [("Lisbon", 2020, None)]
    assert plain_values(memory, "Ana", "lives_in", as_of="commits/1") == ["Lisbon"]
    assert values(memory, "Ana", "lives_in", as_of="2001") == []


def test_replace_makes_one_fact_single_valued(memory):
    for language in ("Go", "Rust"):
        say(memory, "Ana", "uses", language, "2020")

    say(memory, "Ana", "uses", "Zig", "2024", replace=True)

    assert values(memory, "Ana", "uses", at="2022") == ["Go", "Rust"]
    assert values(memory, "Ana", "uses") == ["Zig"]


def test_stored_facts_follow_a_predicate_that_becomes_single_valued_and_back(memory):
    say(memory, "Ana", "drives", "Fiat", "2020")
    say(memory, "Ana", "drives", "Volvo", "2024")

    for single, expected in ((True, ["Volvo"]), (False, ["Fiat", "Volvo"])):
        memory.define_predicate(name="drives", description="A car.", single_valued=single)
        assert values(memory, "Ana", "drives") == plain_values(memory, "Ana", "drives") == expected


def test_differing_values_in_different_scopes_all_show_as_contested(memory):
    mine = say(memory, "Ana", "lives_in", "Lisbon", "2020")
    theirs = say(memory, "Ana", "lives_in", "Porto", "2024", scope="team")

    rows = memory.list_facts(subject="Ana")["facts"]

    assert [row["contested_by"] for row in rows] == [[theirs["ref"]], [mine["ref"]]]
    assert not memory.list_facts(subject="Ana", scopes="personal")["facts"][0]["contested"]
    assert not memory.list_facts(subject="Ana", at="2021")["facts"][0]["contested"]


def test_the_plain_triples_follow_the_clock_without_a_write(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    moving = datetime.now(UTC) + timedelta(seconds=1)
    say(memory, "Ana", "lives_in", "Porto", moving.isoformat())

    time.sleep(max(0, (moving - datetime.now(UTC)).total_seconds()))

    assert plain_values(memory, "Ana", "lives_in") == ["Porto"]
    assert memory.last_commit == 2
