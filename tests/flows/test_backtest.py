from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from crimecast.errors import CrimecastError
from crimecast.flows.backtest import backtest
from crimecast.models import catalogue
from tests.projects import incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

RANGE = date(2024, 3, 28), date(2024, 4, 3)


@pytest.fixture(scope="module")
def tested(tmp_path_factory, prefect_server):
    folder = tmp_path_factory.mktemp("town")
    return backtest(make_project(folder, incidents(days=100), "[compute]\nworkers = 1"), *RANGE)


def test_every_period_is_forecast_from_its_own_origin(tested):
    forecasts = read(tested, "forecasts")
    gap = pd.to_datetime(forecasts["date"]) - pd.to_datetime(forecasts["origin"])
    assert (gap.dt.days == forecasts["horizon"]).all()
    assert set(forecasts.groupby(["model", "horizon"])["date"].nunique()) == {7}
    assert (forecasts["date"].min(), forecasts["date"].max()) == tuple(map(str, RANGE))


def test_scores_match_a_separate_calculation_from_the_forecasts(tested):
    scores = read(tested, "scores")
    assert list(scores)[:5] == ["model", "horizon", "rmse", "mae", "deviance"]
    for key, rows in read(tested, "forecasts").groupby(["model", "horizon"]):
        error = rows["observed"] - rows["mean"]
        rmse = (error**2).groupby([rows["region"], rows["crime_type"]]).mean().pow(0.5).mean()
        deviance = sm.families.Poisson().deviance(rows["observed"], rows["mean"].clip(lower=1e-3))
        stated = scores.set_index(["model", "horizon"]).loc[key, ["rmse", "mae", "deviance"]]
        assert list(stated) == pytest.approx([rmse, error.abs().mean(), deviance / len(rows)])


def test_the_recent_mean_matches_the_counts(tested):
    counts = read(tested, "counts").query("'2024-03-21' <= date <= '2024-03-27'")
    forecasts = read(tested, "forecasts").query("model == 'recent-mean' and horizon == 1")
    first = forecasts.query("origin == '2024-03-27'")
    assert first["mean"].sum() == pytest.approx(counts["count"].sum() / 7)


@pytest.mark.parametrize("jobs_for_processes", [0, 1000], ids=["processes", "threads"])
def test_the_number_of_workers_changes_nothing(tested, tmp_path, monkeypatch, jobs_for_processes):
    monkeypatch.setattr("crimecast.tasks.processors._JOBS_FOR_PROCESSES", jobs_for_processes)
    project = make_project(tmp_path, incidents(days=100), "[compute]\nworkers = 2")
    pd.testing.assert_frame_equal(
        read(backtest(project, *RANGE), "forecasts"),
        read(tested, "forecasts"),
        rtol=1e-9,
        atol=1e-12,
    )


def test_a_failed_task_names_its_parameters_and_the_rest_are_kept(tmp_path, monkeypatch):
    real, fitted, broken = catalogue.model("ccc"), [], {3.0}

    def forecast(panel, origins, horizons, settings):
        fitted.append((settings.temporal, int(origins[0])))
        if settings.temporal in broken:
            raise FloatingPointError("overflow")
        return real.forecast(panel, origins, horizons, settings)

    monkeypatch.setitem(catalogue._MODELS, "ccc", replace(real, forecast=forecast))
    project = make_project(tmp_path, incidents(days=100), "[ccc]\ntemporal = [1, 3]")
    with pytest.raises(CrimecastError, match=r"1 of 2 tasks failed:\n.*temporal=3 .*overflow"):
        backtest(project, *RANGE, horizons=[1], models=["ccc"])
    assert not (tmp_path / "output" / "latest").exists()

    finished = next(each for each in fitted if each[0] == 1)
    broken.clear()
    backtest(project, *RANGE, horizons=[1], models=["ccc"])
    assert fitted.count(finished) == 1


def test_a_gap_is_neither_forecast_nor_read_as_zero(tmp_path):
    rows = incidents(days=100)
    rows = rows[~rows["date"].between("2024-03-15", "2024-03-29")]
    finished = backtest(make_project(tmp_path, rows), *RANGE, horizons=[1], models=["ccc-count"])
    daily = read(finished, "forecasts").groupby(["date", "model"])["mean"].sum()
    assert daily.index[0][0] == "2024-03-30"
    assert np.all(daily > 20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"first_day": date(2024, 1, 20)}, "history is too short.*--from 2024-01-21"),
        ({"first_day": date(2024, 4, 5)}, "runs backwards"),
        ({"first_day": date(2025, 1, 1), "last_day": date(2025, 2, 1)}, "No settled period"),
        ({"horizons": [400]}, "1 to 92 days"),
        ({"models": ["ccc-cuont"]}, "Did you mean 'ccc-count'"),
    ],
)
def test_an_impossible_request_names_its_cause(tested, arguments, message):
    request = {"first_day": RANGE[0], "last_day": RANGE[1]} | arguments
    with pytest.raises(CrimecastError, match=message):
        backtest(str(tested.project.folder), **request)
