from datetime import date

import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.flows.backfill import backfill
from crimecast.flows.run import run
from tests.projects import ask, incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

KEY = ["model", "origin", "horizon", "region", "crime_type"]


def ordered(forecasts):
    return forecasts.drop(columns=["observed", "region_label"]).sort_values(KEY, ignore_index=True)


def test_a_backfill_gives_what_daily_runs_gave_and_is_marked_apart(tmp_path):
    rows, days = incidents(days=70), ("2024-03-02", "2024-03-03")  # the tuning changes between them
    daily = [run(make_project(tmp_path / "daily", rows[rows["date"] <= day])) for day in days]
    later = make_project(tmp_path / "later", rows)
    redone = backfill(later, *map(date.fromisoformat, days))

    expected = pd.concat(read(each, "forecasts") for each in daily)
    pd.testing.assert_frame_equal(ordered(read(redone, "forecasts")), ordered(expected))
    counts = read(redone, "counts").query(f"date <= '{days[-1]}'")
    pd.testing.assert_frame_equal(counts.iloc[:, :4], read(daily[-1], "counts").iloc[:, :4])
    assert ask(tmp_path / "daily", "select distinct kind from forecasts") == [("issued",)]
    assert ask(later, "select distinct kind from forecasts") == [("backfill",)]

    with pytest.raises(CrimecastError, match="No source covers"):
        backfill(later, date(2025, 1, 1), date(2025, 1, 2))
