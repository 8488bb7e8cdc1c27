from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.report.briefing.compstat import comparisons, read_compstat
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.span import read_span
from tests.projects import incidents, make_project


def compstat_of(folder, as_of=None):
    project = Project.at(folder)
    with open_warehouse(project) as connection:
        load_files(connection, project)
        rebuild_counts(connection, project)
        span = read_span(connection)
        table = read_compstat(connection, span.calendar, span.origin(as_of)).table
    return (
        table.fillna({"area": "city"}).set_index(["comparison", "area", "crime_type"]).sort_index()
    )


def with_setting(folder, setting):
    path = folder / "crimecast.toml"
    path.write_text(f"{setting}\n{path.read_text()}")
    return folder


def test_new_york_matches_pandas_on_the_raw_file(shared_data, tmp_path):
    path = shared_data / "nyc" / "felonies_2014_2015.csv.gz"
    (tmp_path / "crimecast.toml").write_text(f'[[sources]]\npath = "{path.as_posix()}"')
    table = compstat_of(tmp_path)
    raw = pd.read_csv(path, dtype={"Precinct": str})
    days = pd.to_datetime(raw["Occurrence Date"].str[:10])
    spans = {
        (0, "current"): ("2015-12-21", "2015-12-27"),
        (0, "previous"): ("2014-12-22", "2014-12-28"),
        (1, "current"): ("2015-11-30", "2015-12-27"),
        (1, "previous"): ("2014-12-01", "2014-12-28"),
        (2, "current"): ("2015-01-01", "2015-12-27"),
        (2, "previous"): ("2014-01-01", "2014-12-27"),
    }
    for (comparison, column), ends in spans.items():
        inside, ours = raw[days.between(*ends)], table.loc[comparison, column]
        by_precinct = ours.drop("city").drop("all", level=1)
        assert by_precinct[by_precinct != 0].to_dict() == (
            inside.groupby(["Precinct", "Offense"]).size().to_dict()
        )
        assert ours["city", "all"] == len(inside)


@pytest.mark.parametrize(
    ("period", "spans"),
    [
        ("week", [("02-26", "03-03"), ("02-05", "03-03"), ("01-01", "03-03")]),
        ("month", [("02-01", "02-29"), ("12-01", "02-29"), ("01-01", "02-29")]),
    ],
)
def test_longer_periods_count_nothing_after_the_as_of_date(tmp_path, period, spans):
    rows = incidents("2022-11-01", days=560, per_day=8)
    make_project(tmp_path, rows)
    table = compstat_of(with_setting(tmp_path, f'period = "{period}"'), date(2024, 3, 5))
    year = pd.Timedelta(weeks=52) if period == "week" else pd.DateOffset(years=1)
    for comparison, (first, last) in enumerate(spans):
        start = pd.Timestamp(f"{2023 if first > last else 2024}-{first}")
        stop = pd.Timestamp(f"2024-{last}") + pd.Timedelta(days=1)
        west = rows.loc[rows["district"] == "West", "date"]
        figures = table.loc[(comparison, "West", "all")]
        assert figures["current"] == west.between(start, stop, "left").sum()
        assert figures["previous"] == west.between(start - year, stop - year, "left").sum()


def test_a_span_that_last_year_only_partly_covers_is_blank(tmp_path):
    city = compstat_of(make_project(tmp_path, incidents("2023-03-01", days=385))).xs(
        ("city", "all"), level=(1, 2)
    )
    assert city["current"].notna().all()
    assert city["previous"].notna().tolist() == [True, False, False]
    assert city["change"].notna().tolist() == [True, False, False]


def test_a_type_that_is_new_this_year_does_not_read_as_a_rise(tmp_path):
    rows = incidents("2023-01-01", days=455)
    make_project(tmp_path, rows, '[[sources]]\npath = "fraud.csv"')
    fraud = incidents("2023-10-01", days=182, per_day=10, seed=1).assign(offence="Fraud")
    fraud.to_csv(tmp_path / "fraud.csv", index=False)
    week = compstat_of(tmp_path).loc[0].loc["city"]
    assert week.at["Fraud", "current"] > 0
    assert np.isnan(week.at["Fraud", "previous"])
    assert week.at["all", "current"] == rows["date"].between("2024-03-18", "2024-03-24").sum()
    assert week.index[week["partial"]].tolist() == ["all"]


@given(
    st.dates(date(2001, 1, 1), date(2040, 1, 1)),
    st.sampled_from(["day", "week", "month"]),
    st.sampled_from(["monday", "thursday", "sunday"]),
)
def test_spans_are_whole_periods_that_end_by_the_as_of_period(day, period, week_start):
    calendar = Calendar(period, week_start)
    as_of = calendar.shift(day)
    compared = comparisons(calendar, as_of)
    for first, last in (days for each in compared for days in (each.now, each.last_year)):
        assert calendar.shift(first) == first <= last < calendar.shift(as_of, 1)
        assert calendar.shift(last, 1) == last + timedelta(days=1)
    if period != "month":
        week = compared[0]
        assert f"{week.now[0]:%A}".lower() == f"{week.last_year[0]:%A}".lower() == week_start
        assert (as_of - week.now[1]).days < 7
