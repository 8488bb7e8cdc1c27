from datetime import date, timedelta
from typing import get_args

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.periods import Calendar, Weekday
from crimecast.warehouse.span import Span

days = st.dates(date(1950, 1, 1), date(2100, 1, 1))


@given(days, st.integers(0, 6), st.integers(-30, 30))
def test_weeks_and_months_match_pandas(day, weekday, periods):
    ends_on = get_args(Weekday)[weekday - 1][:3].upper()
    for period, frequency in (("week", f"W-{ends_on}"), ("month", "M")):
        expected = (pd.Period(day, frequency) + periods).start_time.date()
        assert Calendar(period, get_args(Weekday)[weekday]).shift(day, periods) == expected


@given(days, st.integers(1, 100))
def test_a_range_holds_the_period_of_each_of_its_days(start, length):
    calendar = Calendar("week")
    expected = sorted({calendar.shift(start + timedelta(days=each)) for each in range(length)})
    assert calendar.between(start, start + timedelta(days=length)).tolist() == expected


@pytest.mark.parametrize(
    ("as_of", "month"),
    [(None, 9), (date(2024, 6, 1), 6), (date(2024, 6, 30), 6), (date(2024, 6, 15), 5)],
)
def test_a_month_that_was_not_over_is_not_used(as_of, month):
    last = date(2024, 9, 1)
    span = Span(Calendar("month"), date(2020, 1, 1), last, last, "names", None, "")
    assert span.origin(as_of) == date(2024, month, 1)


def test_a_scheduled_run_is_the_latest_though_the_export_holds_a_part_of_today():
    today = date(2024, 9, 10)
    span = Span(Calendar("day"), date(2020, 1, 1), today, date(2024, 9, 7), "names", None, "")
    assert span.is_latest(span.origin(None, slot=today), today)
    assert span.is_latest(span.origin(None), today)
    assert not span.is_latest(span.origin(date(2024, 9, 8)), today)
