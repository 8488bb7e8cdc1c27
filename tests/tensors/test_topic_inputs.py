from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions
from crimecast.tensors.topic_counts import area_counts
from crimecast.tensors.topic_inputs import topic_inputs
from tests.news import corpus_of


def daily_panel(days=200, start=date(2024, 1, 3)):
    counts = np.random.default_rng(0).poisson(2, (3, days, 2)).astype(float)
    regions = Regions(("a", "b", "c"), districts=("North", "South", "North"))
    return Panel(Calendar(), start, regions, ("Burglary", "Robbery"), counts)


def news(first, last, text="knife crime"):
    return [(day, text) for day in pd.date_range(first, last).strftime("%Y-%m-%d")]


@given(st.dates(date(2019, 1, 1), date(2021, 1, 1)), st.integers(70, 200), st.integers(0, 69))
def test_longer_periods_match_pandas_and_a_gap_is_missing(start, days, gap):
    panel = daily_panel(days, start)
    counts = panel.counts.copy()
    counts[0, gap] = np.nan
    daily = area_counts(replace(panel, counts=counts), ["Robbery"], Topics())
    north = pd.Series(counts[0, :, 1] + counts[2, :, 1], pd.date_range(start, periods=days))
    for period, frequency in (("week", "W"), ("month", "M")):
        groups = north.groupby(north.index.to_period(frequency))
        spans = groups.sum().index
        is_whole = groups.count() == (spans.end_time - spans.start_time).days + 1
        longer = daily.by(period)
        np.testing.assert_array_equal(longer.counts[:, 0], groups.sum().where(is_whole))
        np.testing.assert_array_equal(longer.dates(), spans.start_time)


def test_the_span_is_the_overlap_and_later_text_shapes_no_vocabulary():
    text = news("2024-03-06", "2024-07-10") + news("2024-07-15", "2024-09-01", "knife unheard")
    inputs = topic_inputs(daily_panel(), corpus_of(text), Topics(crime_type="ROBBERY"))
    assert (inputs.crimes.start, inputs.crimes.end) == (date(2024, 3, 4), date(2024, 7, 15))
    assert inputs.crime_type == "Robbery"
    assert inputs.crimes.areas == ("North", "South")
    assert inputs.corpus.vocabulary == ("crime", "knife")
    assert np.bincount(inputs.article_periods)[:2].tolist() == [5, 7]


@pytest.mark.parametrize(("days", "period"), [(40, "day"), (700, "week"), (2200, "month")])
def test_the_period_suits_the_span(days, period):
    assert topic_inputs(daily_panel(days), None, Topics()).crimes.calendar.period == period


def test_a_type_that_starts_late_stays_out_of_the_total():
    panel = daily_panel(40)
    counts = panel.counts.copy()
    counts[:, :20, 0] = np.nan
    inputs = topic_inputs(replace(panel, counts=counts), None, Topics())
    assert inputs.crimes.counts.sum() == counts[:, :, 1].sum()
    assert "Burglary" in inputs.notes[0]


def test_a_large_grid_with_no_districts_becomes_blocks():
    centres = np.mgrid[:30, :30].reshape(2, -1).T * 0.5
    regions = Regions(tuple(map(str, range(900))), centres, grid_km=0.5)
    panel = Panel(Calendar(), date(2024, 1, 1), regions, ("Theft",), np.ones((900, 5, 1)))
    np.testing.assert_array_equal(area_counts(panel, ["Theft"], Topics()).counts, [[9] * 100] * 5)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (news("2020-01-01", "2020-06-01"), Topics(), "articles from 2020-01-01 to 2020-06-01"),
        (news("2024-02-01", "2024-02-03"), Topics(), "lower `min_words`"),
        (news("2024-02-01", "2024-06-01"), Topics(crime_type="robery"), "Did you mean 'Robbery'"),
    ],
)
def test_refusals_name_the_cause(text, settings, message):
    with pytest.raises(CrimecastError, match=message):
        topic_inputs(daily_panel(), corpus_of(text), settings)
