from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.timeline import Interval
from kg.model.times import BEGINNING, parse_time
from kg.recall.asked_time import asked_time
from kg.recall.dates import mentions
from tests.support.recalling import fact, note, texts

NOW = datetime(2025, 5, 14, 12, tzinfo=UTC)
OWNERS = {"Ana": "2019", "Ben": "2021-06-15", "Cleo": "2024"}


def hand_over_billing(memory):
    for owner, start in OWNERS.items():
        memory.remember(
            text=f"{owner} owns billing from here on.",
            observed_at=start,
            facts=[fact(f"billing owned_by {owner}")],
        )


def owners(memory, question, **arguments):
    found = " ".join(texts(memory, question, **arguments))
    return [owner for owner in OWNERS if owner in found]


def test_a_question_about_now_gets_the_present_value_first_and_no_former_one(either):
    hand_over_billing(either)
    for question in ("Who owns billing?", "Who is the current owner of billing?", "billing owner"):
        assert "Cleo" in texts(either, question)[0]
        assert owners(either, question) == ["Cleo"]


def test_a_question_that_names_a_time_gets_the_values_of_that_time_alone(either):
    hand_over_billing(either)
    expected = {
        "in 2020": ["Ana"],
        "in 2021": ["Ana", "Ben"],
        "in March 2021": ["Ana"],
        "on 15 June 2021": ["Ben"],
        "on 2021-06-14": ["Ana"],
        "between 2022 and 2023": ["Ben"],
        "before 2021": ["Ana"],
        "after 2023": ["Cleo"],
        "in 2025": ["Cleo"],
        "last year": ["Cleo"],
        "in 2010": [],
        "in 2020, and who does now": ["Ana", "Cleo"],
    }
    assert {when: owners(either, f"Who owned billing {when}?") for when in expected} == expected


def test_the_argument_at_overrules_the_words(memory):
    hand_over_billing(memory)
    assert owners(memory, "Who owned billing in 2020?", at="2022") == ["Ben"]


def test_asking_for_history_brings_former_values_with_their_dates(memory):
    hand_over_billing(memory)
    for question in ("Who used to own billing?", "Who owned billing before Cleo?", "history of billing"):
        hits = memory.recall(query=question, types=["fact"])["hits"]
        assert {hit["valid_until"] for hit in hits} == {"2021-06-15T00:00:00Z", "2024-01-01T00:00:00Z", None}


def test_the_temporal_mode_is_a_timeline_that_shows_interruptions(memory):
    memory.remember(facts=[fact("Ana lives_in Lisbon", valid_from="2020")])
    memory.remember(facts=[fact("Ana lives_in Oslo", valid_from="2021", valid_until="2022")])
    hits = memory.recall(query="Where does Ana live?", mode="temporal")["hits"]
    assert [(hit["valid_from"][:4], hit["text"].split()[-1]) for hit in hits] == [
        ("2020", "Lisbon"),
        ("2021", "Oslo"),
        ("2022", "Lisbon"),
    ]
    assert texts(memory, "Where did Ana live in 2021?", types=["fact"]) == ["Ana lives in Oslo"]


def test_a_note_whose_fact_has_ended_is_still_found_by_what_else_it_says(memory):
    said = "Ana owns billing, and its dashboard password hint is quartz."
    memory.remember(text=said, observed_at="2020", facts=[fact("billing owned_by Ana")])
    memory.remember(facts=[fact("billing owned_by Ben")])
    [hit] = memory.recall(query="dashboard password hint")["hits"]
    assert (hit["text"], hit["outdated"]) == (said, True)


def test_an_undated_record_that_quotes_the_year_answers_for_it(memory):
    memory.remember(text="Ada joined Acme in 2019.", facts=[fact("Ada works_at Acme")])
    memory.remember(facts=[{"subject": "Acme", "predicate": "founded_in", "value": 1999}])
    assert texts(memory, "Who joined Acme in 2019?")[0] == "Ada joined Acme in 2019."
    assert texts(memory, "Was Acme founded in 1999?")[0] == "Acme founded in 1999"


def test_an_expired_note_answers_for_its_own_time(memory):
    note(memory, "The door code is 1111.", observed_at="2020", expires_at="2021")
    assert texts(memory, "What was the door code in 2020?") == ["The door code is 1111."]
    assert texts(memory, "What was the door code in 2022?") == []


def test_notes_of_the_time_asked_come_first(memory):
    note(memory, "The release slipped by a day.", observed_at="2024-03-12")
    note(memory, "The release slipped.", observed_at="2024-09-02")
    note(memory, "Lunch was tacos.", observed_at=(datetime.now(UTC) - timedelta(days=1)).isoformat())
    memory.remember(facts=[fact("Ana lives_in Porto", valid_from="2020")])
    assert texts(memory, "Which release slipped in March 2024?")[0] == "The release slipped by a day."
    assert texts(memory, "What happened yesterday?") == ["Lunch was tacos."]


def test_a_range_in_a_text_covers_the_years_between(memory):
    note(memory, "Iris led the lab from 1990 to 1999.", "Omar led the lab from 2000 to 2008.")
    assert texts(memory, "Who led the lab in 1995?")[0].startswith("Iris")
    assert texts(memory, "Who led the lab in 2004?")[0].startswith("Omar")


def test_asking_for_the_latest_prefers_the_later_note(memory):
    note(memory, "The standup has moved to ten.", observed_at="2024")
    note(memory, "The standup is at nine.", observed_at="2023")
    assert texts(memory, "When is the standup now?")[0] == "The standup has moved to ten."


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("in the 1990s", "1990", "2000"),
        ("in 1995-98", "1995", "1999"),
        ("from Apr 1935 to Jul 1937", "1935-04", "1937-08"),
        ("on February 7th, 2022", "2022-02-07", "2022-02-08"),
        ("at 2024-03-04T09:00:00Z", "2024-03-04", "2024-03-05"),
        ("in Q4 2023", "2023-10", "2024"),
        ("until 2022", None, "2022"),
        ("owner 2019", "2019", "2020"),
        ("yesterday", "2025-05-13", "2025-05-14"),
        ("last week", "2025-05-05", "2025-05-12"),
        ("last quarter", "2025-01", "2025-04"),
        ("last year", "2024", "2025"),
        ("two years ago", "2023", "2024"),
        ("in June", "2024-06", "2024-07"),
    ],
)
def test_times_are_read_as_people_write_them(words, start, end):
    expected = Interval(parse_time(start) if start else BEGINNING, parse_time(end))
    assert asked_time(f"Who was it {words}?", NOW).windows == [expected]


@pytest.mark.parametrize(
    "question",
    [
        "What listens on port 2020?",
        "Who owns the 2024 roadmap?",
        "What fails after 1500 requests?",
        "Is CVE-2021-44228 fixed?",
        "Who plays Cyberpunk 2077?",
        "Which tool is used to deploy?",
        "What must be checked before a deploy?",
        "Where does Will live?",
        "May I merge this?",
    ],
)
def test_numbers_and_words_that_only_look_like_times_select_none(question):
    assert asked_time(question, NOW).windows == []


@given(st.dates(date(1000, 1, 1), date(2099, 12, 31)))
def test_every_spelling_of_a_day_is_that_day(day):
    start = datetime(day.year, day.month, day.day, tzinfo=UTC)
    for text in (day.isoformat(), f"{day.day} {day:%B %Y}", f"{day:%b} {day.day}, {day.year}"):
        assert [one.interval for one in mentions(text)] == [Interval(start, start + timedelta(days=1))]


PIECES = "2020 1000 0 31 999 - / to between and since last past the years days ago in may feb q4 1990s , now"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.datetimes(timezones=st.just(UTC)))
def test_any_words_at_any_time_give_windows_that_are_not_empty(words, now):
    assert not any(window.is_empty for window in asked_time(" ".join(words), now).windows)
