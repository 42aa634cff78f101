from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.errors import KgError
from kg.model.times import ACCEPTED_FORMS, format_time, parse_time

zones = st.integers(-14 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2024", "2024-01-01T00:00:00Z"),
        ("2024-03", "2024-03-01T00:00:00Z"),
        (" 2024-03-04\n", "2024-03-04T00:00:00Z"),
        ("20240304", "2024-03-04T00:00:00Z"),
        ("2024-W10-1", "2024-03-04T00:00:00Z"),
        ("2024-03-04T09", "2024-03-04T09:00:00Z"),
        ("2024-03-04 09:30", "2024-03-04T09:30:00Z"),
        ("2024-03-04t09:30:00z", "2024-03-04T09:30:00Z"),
        ("20240304T093000Z", "2024-03-04T09:30:00Z"),
        ("2024-03-04T00:30:00+01:00", "2024-03-03T23:30:00Z"),
        ("2024-03-04T09:30:00-0530", "2024-03-04T15:00:00Z"),
        ("2024-03-04T09:30:00.123456789Z", "2024-03-04T09:30:00.123456Z"),
        ("0800", "0800-01-01T00:00:00Z"),
    ],
)
def test_an_iso_form_means_its_first_instant_in_utc(text, meant):
    assert format_time(parse_time(text)) == meant


@pytest.mark.parametrize(
    "text",
    [
        *("last spring", "03/04/2024", "", "24", "1709542800", "２０２４", "2024-3-4", "2024-03-04x09:00"),
        *("2024-13", "2023-02-29", "0000", "2024-03-04T25:00", "0001-01-01T00:00+01:00"),
        # Half an hour and half a minute, which Python would read as half a second.
        *("2024-03-04T09.5", "2024-03-04T09:30.5", "2024-03-04T09.30"),
    ],
)
def test_anything_else_is_refused_with_the_accepted_forms(text):
    with pytest.raises(KgError) as refusal:
        parse_time(text)
    assert refusal.value.code == "E_VALIDATION"
    assert ACCEPTED_FORMS in refusal.value.message


@given(st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=zones))  # noqa: DTZ001
def test_a_time_in_any_zone_survives_reading_and_writing(moment):
    read = parse_time(moment.isoformat())
    assert (read, read.tzinfo) == (moment, UTC)
    assert parse_time(format_time(read)) == moment


@given(st.text("0123456789-:TWZ+., ", max_size=26) | st.text())
def test_any_text_is_a_time_or_a_validation_error(text):
    try:
        assert parse_time(text).tzinfo is UTC
    except KgError as error:
        assert error.code == "E_VALIDATION"
