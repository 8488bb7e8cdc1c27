from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

from benchmarks.forecast_simulation import simulated_city
from crimecast.evaluation.distribution import QUANTILES
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.evaluation.totals import totals
from crimecast.models import baselines, ccc_count
from crimecast.models.forecast import Forecast, Shocks

CITY, _ = simulated_city(regions=8, periods=120, types=2, rate=20)
LEVELS = np.array(list(QUANTILES.values()))


def row(table, area, crime_type, periods, horizon=1):
    keys = table.set_index(["area", "crime_type", "periods", "horizon"])
    return keys.loc[area, crime_type, periods, horizon]


def bounds(found):
    return found[list(QUANTILES)].to_numpy(float)


@pytest.fixture(scope="module")
def forecast():
    return ccc_count.forecast(CITY, np.array([90, 100]), np.arange(1, 29))


def test_means_add_up_across_levels_types_and_periods(forecast):
    table = totals(CITY, forecast, 100)
    assert set(table["periods"]) == {1, 7, 28}
    for periods, rows in (
        (28, table["periods"] == 28),
        (7, table["periods"] == 7),
        (28, table["periods"] == 1),
    ):
        sums = table[rows].groupby(["level", table["crime_type"][rows] == ALL_TYPES])["mean"].sum()
        assert len(sums) >= 5
        np.testing.assert_allclose(sums, forecast.mean[1, :periods].sum())
    assert (np.diff(table[list(QUANTILES)]) >= 0).all()


def test_observed_is_missing_unless_every_count_is_known(forecast):
    counts = CITY.counts.copy()
    counts[0, 103, 0] = np.nan
    table = totals(replace(CITY, counts=counts), forecast, 100)
    week = row(table, "district 1", ALL_TYPES, 7)
    assert week["observed"] == counts[4:, 101:108].sum()
    assert [week["date"], week["last_date"]] == list(CITY.dates(np.array([101, 107])))
    assert np.isnan(row(table, "district 0", ALL_TYPES, 7)["observed"])
    assert np.isnan(row(table, "district 1", ALL_TYPES, 28)["observed"])


def test_the_same_seed_gives_the_same_table(forecast):
    first, again, other = (totals(CITY, forecast, 90, ["city"], seed) for seed in (0, 0, 1))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_a_baselines_totals_are_poisson():
    flat = baselines.year_mean(CITY, np.array([100]), np.arange(1, 8))
    table = totals(CITY, flat, 100)
    exact = poisson.ppf(LEVELS, table[["mean"]])
    assert (
        np.abs(table[list(QUANTILES)] - exact) <= 1 + 0.35 * np.sqrt(table[["mean"]].to_numpy())
    ).all(axis=None)


def test_spans_need_all_their_horizons_and_districts_are_optional():
    panel = replace(CITY, regions=replace(CITY.regions, districts=None))
    table = totals(panel, baselines.year_mean(panel, np.array([100]), np.array([1, 7])), 100)
    assert set(table["periods"]) == {1}
    assert set(table["level"]) == {"city", "region"}


def test_totals_match_drawing_every_cell():
    days, draws, random = 7, 20_000, np.random.default_rng(0)
    mean = random.uniform(20, 60, (days, 8, 2))
    passing, step, local_passing, local_step, rate_error, own = (
        0.004,
        0.001,
        0.02,
        0.003,
        0.005,
        0.01,
    )
    city_link, type_link, district_link = 0.6, 0.4, 0.3

    def normal(regions, link, periods=days):
        cov = [[1, link], [link, 1]]
        return random.multivariate_normal([0, 0], cov, (draws, periods, regions))

    def local():
        common = np.repeat(normal(2, type_link), 4, axis=2)
        return np.sqrt(district_link) * common + np.sqrt(1 - district_link) * normal(8, type_link)

    ahead = np.arange(1, days + 1)[:, None]
    city = passing**0.5 * normal(1, city_link) + step**0.5 * normal(1, city_link).cumsum(axis=1)
    near = local_passing**0.5 * local() + local_step**0.5 * local().cumsum(axis=1)
    near += rate_error**0.5 * normal(8, 0, periods=1) + own**0.5 * normal(8, 0)
    variance = passing + local_passing + rate_error + own + (step + local_step) * ahead[..., None]
    counts = random.poisson(mean * np.exp(city + near - variance / 2))

    every = np.ones((1, days, 2))
    shocks = Shocks(
        city_passing=passing * every,
        city_lasting=step * ahead * every,
        city_correlation=np.array([[[1, city_link], [city_link, 1]]]),
        local_passing=local_passing * every,
        local_lasting=local_step * ahead * every,
        local_correlation=np.array([[[1, type_link], [type_link, 1]]]),
        district_correlation=np.full((1, 2), district_link),
        rate_error=np.full((1, 8, 2), rate_error),
    )
    forecast = Forecast(np.array([100]), ahead[:, 0], mean[None], variance[None], shocks=shocks)
    table = totals(CITY, forecast, 100)
    for found, cells in [
        (row(table, "district 0", ALL_TYPES, 7), counts[:, :, :4]),
        (row(table, "district 1", CITY.crime_types[1], 7), counts[:, :, 4:, 1]),
        (row(table, "district 1", ALL_TYPES, 1, horizon=6), counts[:, 5, 4:]),
        (row(table, "cell 2", ALL_TYPES, 7), counts[:, :, 2]),
    ]:
        sums = cells.reshape(draws, -1).sum(axis=1)
        np.testing.assert_allclose(bounds(found), np.quantile(sums, LEVELS), atol=0.22 * sums.std())


def test_weekly_city_totals_are_calibrated_only_with_their_shared_shocks():
    panel, _ = simulated_city(regions=8, periods=900, types=2, rate=40, shock_sd=0.1)
    origins = np.arange(400, 890, 7)
    joint = ccc_count.forecast(panel, origins, np.arange(1, 8))

    def coverage(forecast):
        weeks = [
            row(totals(panel, forecast, each, ["city"]), "city", ALL_TYPES, 7) for each in origins
        ]
        return np.mean([week["q10"] <= week["observed"] <= week["q90"] for week in weeks])

    assert coverage(joint) == pytest.approx(0.8, abs=0.12)
    assert coverage(replace(joint, shocks=None)) < 0.6
