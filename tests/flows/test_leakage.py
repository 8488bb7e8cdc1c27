"""Alter everything after an origin, from the input files onward: no forecast may move."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from crimecast.flows.backtest import backtest
from crimecast.flows.run import run
from tests.projects import incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

ORIGIN = date(2024, 3, 20)
SETTINGS = '[[features]]\nkind = "table"\npath = "weather.csv"\n[regions]\n'


def twin_projects(folder, settings):
    """Two towns alike up to the origin. Then their places, types, volume and weather differ."""
    rows = incidents(days=110)
    future = incidents("2024-03-21", days=70, per_day=200, seed=1)
    future["longitude"] += 0.05
    future["offence"] = future["offence"].replace("Robbery", "Arson")
    future["district"] = "Harbour"
    days = pd.date_range("2024-01-01", periods=150)
    warmth = np.random.default_rng(0).normal(10, 5, len(days))
    altered = pd.concat([rows[rows["date"] <= str(ORIGIN)], future])
    for name, table, later_warmth in (("real", rows, warmth), ("altered", altered, 1000)):
        project = make_project(folder / name, table, SETTINGS + settings)
        weather = {"date": days, "warmth": np.where(days <= str(ORIGIN), warmth, later_warmth)}
        pd.DataFrame(weather).to_csv(folder / name / "weather.csv", index=False)
        yield project


def made_by_origin(finished, name="forecasts"):
    table = read(finished, name).query(f"origin <= '{ORIGIN}'")
    return table.drop(columns=["observed", "region_label"], errors="ignore").reset_index(drop=True)


@pytest.mark.parametrize("settings", ["", "busiest = 5"])
def test_a_run_knows_nothing_after_its_origin(tmp_path, settings):
    real, altered = (run(each, as_of=ORIGIN) for each in twin_projects(tmp_path, settings))
    assert not read(real, "forecasts")["observed"].equals(read(altered, "forecasts")["observed"])
    for name in ("forecasts", "totals"):
        pd.testing.assert_frame_equal(
            made_by_origin(real, name), made_by_origin(altered, name), rtol=1e-9, atol=1e-12
        )
    for name in ("scores", "alerts"):
        pd.testing.assert_frame_equal(read(real, name), read(altered, name))


def test_a_backtest_knows_nothing_after_each_origin(tmp_path):
    real, altered = (
        backtest(project, date(2024, 3, 19), date(2024, 3, 24), horizons=[1, 3])
        for project in twin_projects(tmp_path, "busiest = 5")
    )
    assert len(made_by_origin(real)) > 0
    pd.testing.assert_frame_equal(
        made_by_origin(real), made_by_origin(altered), rtol=1e-9, atol=1e-12
    )
    assert not read(real, "forecasts")["mean"].equals(read(altered, "forecasts")["mean"])
