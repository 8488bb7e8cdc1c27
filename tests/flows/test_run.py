from datetime import date

import numpy as np
import pandas as pd
import pytest

from crimecast.evaluation.distribution import QUANTILES
from crimecast.flows.run import run
from tests.projects import ask, incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

COUNT_ONLY = '[forecast]\nmodels = ["ccc-count"]'


@pytest.fixture(scope="module")
def town(tmp_path_factory, prefect_server):
    rows = incidents()
    rows.loc[::50, ["latitude", "longitude"]] = 0
    return rows, run(make_project(tmp_path_factory.mktemp("town"), rows))


def test_every_row_is_counted_and_stray_points_are_unlocated(town):
    rows, finished = town
    counts = read(finished, "counts")
    by_type = counts.groupby("crime_type")["count"].sum()
    assert by_type.to_dict() == rows["offence"].value_counts().to_dict()
    assert counts.query("region == 'unlocated'")["count"].sum() == (rows["latitude"] == 0).sum()
    assert read(finished, "ingest")["rows_loaded"].tolist() == [len(rows)]


def test_forecasts_have_the_documented_shape(town):
    forecasts = read(town[1], "forecasts")
    key = ["model", "origin", "date", "horizon", "region", "crime_type"]
    assert list(forecasts)[:15] == [*key, "mean", *QUANTILES, "observed"]
    assert not forecasts.duplicated(key).any()
    assert set(forecasts["model"]) == {"ccc-count", "ccc", "recent-mean", "year-mean", "last-year"}
    assert set(forecasts["origin"]) == {"2024-05-29"}
    assert forecasts["horizon"].max() == 28
    assert forecasts["observed"].isna().all()
    assert (np.diff(forecasts[list(QUANTILES)]) >= 0).all()
    assert "unlocated" not in set(forecasts["region"])


def test_totals_and_explanations_add_up_to_the_forecasts(town):
    week = read(town[1], "forecasts").query("model == 'ccc-count' and horizon <= 7")["mean"].sum()
    totals = read(town[1], "totals").query("crime_type == 'all' and periods == 7")
    assert totals.groupby("level")["mean"].sum().tolist() == pytest.approx([week] * 3, rel=1e-4)
    parts = read(town[1], "explanations").query("periods == 7")
    assert parts["crimes"].sum() == pytest.approx(week, rel=1e-4)
    assert week == pytest.approx(30 * 7.8 * 0.98, rel=0.1)


def test_the_run_is_published_and_stored(town):
    finished = town[1]
    files = {path.name for path in finished.folder.iterdir()}
    for copy in ("latest", "briefing"):
        assert {path.name for path in (finished.project.output / copy).iterdir()} == files
    folder = finished.project.folder
    assert ask(folder, "select distinct model from forecast_sets where role = 'published'") == [
        ("ccc-count",)
    ]
    assert ask(folder, "select distinct horizon from ccc_weights order by 1") == [(1,), (7,)]


def test_a_rerun_fits_nothing_and_stores_nothing_twice(town, monkeypatch):
    folder = town[1].project.folder
    stored = ask(folder, "select count(*) from forecasts")
    monkeypatch.setattr("crimecast.tasks.jobs.train", None)  # so that any task would fail
    again = run(str(folder))
    pd.testing.assert_frame_equal(read(again, "forecasts"), read(town[1], "forecasts"))
    assert ask(folder, "select count(*) from forecasts") == stored


def test_issued_forecasts_become_a_track_record_as_counts_arrive(tmp_path):
    rows = incidents(days=60)
    issued = run(make_project(tmp_path, rows[rows["date"] < "2024-02-20"], COUNT_ONLY))
    later = run(make_project(tmp_path, rows, COUNT_ONLY))

    forecast = read(issued, "forecasts").query("model == 'ccc-count' and horizon == 7")
    seen = read(later, "counts").merge(forecast, how="right").fillna({"count": 0})
    record = read(later, "track_record").query("model == 'ccc-count' and horizon == 7")
    assert record["kind"].tolist() == ["issued"]
    assert record["mae"].item() == pytest.approx((seen["count"] - seen["mean"]).abs().mean())


def test_provisional_days_neither_lower_the_forecast_nor_get_scored(tmp_path):
    rows = incidents(days=60)
    filling_in = rows[(rows["date"] < "2024-02-25") | (rows.index % 2 == 0)]
    late = run(make_project(tmp_path / "late", filling_in, f"provisional_days = 5\n{COUNT_ONLY}"))
    settled = run(make_project(tmp_path / "settled", rows, COUNT_ONLY), as_of=date(2024, 2, 24))

    forecasts = read(late, "forecasts")
    assert forecasts["observed"].isna().all()
    assert forecasts["date"].max() == "2024-03-28"  # 28 days past the last one with data
    same_days = forecasts.query("horizon <= 28")["mean"].to_numpy()
    assert same_days == pytest.approx(read(settled, "forecasts")["mean"].to_numpy())


def test_a_surge_raises_an_alert_where_it_happened(tmp_path):
    rows = incidents(days=120)
    last_week = rows["date"] >= "2024-04-23"
    surge = rows[last_week & (rows["offence"] == "Burglary") & (rows["district"] == "West")]
    finished = run(make_project(tmp_path, pd.concat([rows, surge, surge]), COUNT_ONLY))
    raised = read(finished, "alerts").query("alert").sort_values("p_value")
    assert ("West", "Burglary") in zip(raised["area"], raised["crime_type"], strict=True)
    assert "East" not in set(raised["area"])


def test_a_new_source_is_no_surge_and_totals_hold_only_what_is_forecast(tmp_path):
    rows = incidents(days=60).drop(columns=["latitude", "longitude"])
    arson = rows.query("date >= '2024-02-23' and district == 'West'").assign(offence="Arson")
    arson.to_csv(tmp_path / "arson.csv", index=False)
    finished = run(make_project(tmp_path, rows, f'[[sources]]\npath = "arson.csv"\n{COUNT_ONLY}'))
    assert set(read(finished, "alerts")["crime_type"]) == {"Burglary", "Robbery", "Theft", "all"}

    week = read(finished, "forecasts").query("model == 'ccc-count' and horizon <= 7")
    assert set(week.query("crime_type == 'Arson'")["region"]) == {"West"}
    city = read(finished, "totals").query("level == 'city' and periods == 7")
    parts = read(finished, "explanations").query("periods == 7")
    sums = [city.query("crime_type == 'all'")["mean"].item(), parts["crimes"].sum()]
    assert sums == pytest.approx([week["mean"].sum()] * 2, rel=1e-4)
