import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import end_of, refusal, say

HEADINGS = ("began", "ended", "corrected")


def changed(memory, start, end=None, **read):
    reply = memory.diff(start=start, end=end, **read)
    return {heading: [end_of(row) for row in reply[heading]] for heading in HEADINGS if reply[heading]}


@pytest.fixture
def moves(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    say(memory, "Ana", "lives_in", "Porto", "2022")
    faro = say(memory, "Ana", "lives_in", "Faro", "2024")
    memory.retract(ref=faro["ref"], wrong=True)
    say(memory, "Ben", "member_of", "Choir", "2021", "2023")
    return memory


@pytest.mark.parametrize(
    ("start", "end", "read", "expected"),
    [
        ("2021", "2022", {}, {"began": ["Porto"], "ended": ["Lisbon"]}),
        ("2022", "2022-12", {}, {}),
        ("2020-06", "2023-06", {"entity": "Choir"}, {"began": ["Choir"], "ended": ["Choir"]}),
        ("2019", "2025", {"predicate": "member_of"}, {"began": ["Choir"], "ended": ["Choir"]}),
        ("2023-06", "2025", {}, {"corrected": ["Faro"]}),
        ("2023-06", "2025", {"as_of": "commits/3"}, {"began": ["Faro"], "ended": ["Porto"]}),
        ("commits/3", None, {}, {"corrected": ["Faro"]}),
    ],
)
def test_the_valid_clock_tells_what_changed_in_the_world(moves, start, end, read, expected):
    assert changed(moves, start, end, **read) == expected


@pytest.mark.parametrize(
    ("start", "end", "read", "expected"),
    [
        ("commits/1", "commits/2", {}, {"began": ["Porto"], "ended": ["Lisbon"]}),
        ("commits/3", "commits/4", {}, {"corrected": ["Porto", "Faro"]}),
        ("commits/2", "commits/4", {}, {"corrected": ["Faro"]}),
        ("commits/4", None, {}, {"began": ["Choir"]}),
        ("2001", "commits/2", {}, {"began": ["Lisbon", "Porto"], "ended": ["Lisbon"]}),
        ("2001", None, {"entity": "Ben"}, {"began": ["Choir"]}),
        ("2001", None, {"as_of": "commits/1"}, {"began": ["Lisbon"]}),
        ("2021", "2022", {}, {}),
    ],
)
def test_the_recorded_clock_tells_what_the_store_learned(moves, start, end, read, expected):
    assert changed(moves, start, end, clock="recorded", **read) == expected


def test_a_hole_is_a_correction_and_a_merge_is_no_change(moves):
    say(moves, "Ana", "lives_in", "Oslo", "2020-06", "2020-09")
    moves.merge(keep="Ana", drop="Ben")

    hole = changed(moves, "commits/5", "commits/6", clock="recorded")
    assert hole == {"began": ["Oslo"], "corrected": ["Lisbon", "Lisbon"]}
    assert changed(moves, "commits/6", clock="recorded") == {}
    assert changed(moves, "2022-06", "2023", entity="Ana") == {"ended": ["Choir"]}


@pytest.mark.parametrize("clock", ["valid", "recorded"])
def test_pages_give_each_row_once(moves, clock):
    whole, pages, cursor = moves.diff(start="2001", clock=clock), [], None
    while not pages or cursor:
        pages.append(moves.diff(start="2001", clock=clock, limit=1, cursor=cursor))
        cursor = pages[-1]["next_cursor"]

    assert len(pages) == sum(len(whole[heading]) for heading in HEADINGS) > 4
    for heading in HEADINGS:
        assert [row for page in pages for row in page[heading]] == whole[heading]


@pytest.mark.parametrize("clock", ["valid", "recorded"])
def test_hidden_facts_make_no_difference(moves, clock):
    say(moves, "Plan", "related_to", "Lunch", "2020", scope="open")
    guest = moves.seen_by(Caller("guest", grants={"team:open": Role.READER}))
    assert changed(guest, "2001", clock=clock) == {"began": ["Lunch"]}


def test_bad_bounds_and_another_clocks_cursor_are_refused(moves):
    cursor = moves.diff(start="2001", limit=1)["next_cursor"]
    assert "earlier one" in refusal(moves, "diff", start="2024", end="2020").message
    assert refusal(moves, "diff", start="commits/99").code == "E_NOT_FOUND"
    assert "cursor" in refusal(moves, "diff", start="2001", clock="recorded", cursor=cursor).message


def test_the_recorded_clock_also_goes_by_its_textbook_names(memory):
    memory.remember(facts=[{"subject": "self", "predicate": "desk", "value": 1, "valid_from": "2001"}])
    assert (
        memory.diff(start="2002", clock="Transaction")["began"]
        == memory.diff(start="2002", clock="recorded")["began"]
        != []
    )
