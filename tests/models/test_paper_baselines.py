"""Each baseline learns the pattern that it is built for, and copes with awkward counts.

test_ccc_forecast.py has the patterns of `stmtl` and `tcp`.
"""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.tsa.api import VAR
from statsmodels.tsa.arima.model import ARIMA

from crimecast.config.schema import Config
from crimecast.errors import CrimecastError, ShortHistoryError
from crimecast.evaluation.measures import rmse
from crimecast.models.catalogue import PAPER_BASELINES, model, with_baselines
from crimecast.models.paper_baselines import arima, neural, raster, refits, var
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions

SIDE, DAYS = 3, 400
CELLS = np.argwhere(np.ones((SIDE, SIDE)))  # (east, north)
GRID = Regions(tuple(map(str, range(SIDE**2))), 2.0 * CELLS + 1, grid_km=2.0)
LEARNED = 365  # the fit that serves 2022's first quarter
ORIGINS = np.arange(LEARNED, DAYS - 7)


def city(counts, period="day", regions=GRID, **more):
    types = tuple("abcdefgh"[: counts.shape[2]])
    return Panel(Calendar(period), date(2021, 1, 1), regions, types, counts.astype(float), **more)


def noise(periods=DAYS, types=2, rate=8, seed=0):
    return np.random.default_rng(seed).poisson(rate, (SIDE**2, periods, types)).astype(float)


def persistent(regions=SIDE**2):
    shocks = np.random.default_rng(0).normal(0, 3, (regions, DAYS, 2))
    for day in range(1, DAYS):
        shocks[:, day] += 0.9 * shocks[:, day - 1]
    return (50 + shocks).round()


def forecast(name, panel, origins=ORIGINS, horizons=(1,), settings=None):
    settings = settings or model(name).candidates(panel, Config())[0]
    return model(name).forecast(panel, np.asarray(origins), np.array(horizons), settings).mean


def error_ratio(name, panel, horizon=1, where=np.s_[:], settings=None):
    """Against the year's mean."""
    observed = panel.counts[:, ORIGINS + horizon].swapaxes(0, 1)
    ours = forecast(name, panel, horizons=[horizon], settings=settings)[:, 0]
    flat = forecast("year-mean", panel)[:, 0]
    return rmse(observed[where], ours[where]) / rmse(observed[where], flat[where])


def test_arima_learns_persistence():
    assert error_ratio("arima", city(persistent())) < 0.6


@pytest.mark.parametrize("settings", arima.CANDIDATES)
def test_arima_in_bulk_matches_a_forecast_from_each_origin(settings):
    series = persistent(1)[:, :, :1]
    series[0, [100, 101, 370]] = np.nan
    ours = forecast("arima", city(series, regions=Regions(("here",))), [370, 380], [1, 7], settings)
    centre = np.nanmean(series[0, :LEARNED])
    order = (settings.lags, settings.differences, settings.moving_averages)
    fitted = ARIMA(series[0, :LEARNED, 0] - centre, order=order, trend="n").fit()
    for row, origin in zip(ours, [370, 380], strict=True):
        theirs = fitted.apply(series[0, : origin + 1, 0] - centre).forecast(7)[[0, 6]]
        assert row.ravel() == pytest.approx(centre + theirs, abs=0.05)


def one_type_leading_another():
    counts = noise()
    counts[:, 1:, 1] = counts[:, :-1, 0]
    return counts


def test_var_learns_that_one_type_leads_another():
    assert error_ratio("var", city(one_type_leading_another()), where=np.s_[..., 1]) < 0.1


def test_var_in_bulk_matches_a_forecast_from_each_origin():
    counts = persistent()
    ours = forecast("var", city(counts), [380], [1, 7], var.Settings(3))[0, :, 4]
    centre = counts[4, :LEARNED].mean(axis=0)
    fitted = VAR(counts[4, :LEARNED] - centre).fit(3, trend="n")
    assert ours == pytest.approx(centre + fitted.forecast(counts[4, :381] - centre, 7)[[0, 6]])


def test_a_police_discovered_type_predicts_no_other():
    panel = city(one_type_leading_another(), police_discovered=frozenset("a"))
    assert error_ratio("var", panel, where=np.s_[..., 1]) > 0.95


def test_rnn_learns_a_cycle():
    phases = np.arange(SIDE**2)[:, None, None]
    rate = 20 + 15 * np.sin(2 * np.pi * (np.arange(DAYS)[:, None] + phases) / 7)
    assert error_ratio("rnn", city(noise(rate=rate)), horizon=3) < 0.6


@pytest.mark.parametrize("name", ["deepst", "st-resnet"])
def test_convolutions_learn_that_crime_moves_east(name):
    counts = noise()
    for east in range(1, SIDE):
        counts[CELLS[:, 0] == east, 1:] = counts[CELLS[:, 0] == east - 1, :-1]
    assert error_ratio(name, city(counts), where=np.s_[:, CELLS[:, 0] > 0]) < 0.6


@pytest.mark.parametrize("name", PAPER_BASELINES)
def test_gaps_zeros_and_late_series(name):
    counts = noise()
    counts[:, 200:230] = counts[:, 379:381] = np.nan
    counts[0] = 0
    counts[1, :370] = np.nan
    mean = forecast(name, city(counts), [378, 380, 385])
    assert np.isfinite(mean).all() and mean.min() >= 0
    assert mean[:, :, 0].max() < 2
    assert mean[:, :, 1:].mean(axis=(1, 2, 3)) == pytest.approx([8] * 3, abs=1)


@pytest.mark.parametrize(
    ("name", "period"), [("arima", "month"), ("var", "week"), ("var", "month"), ("deepst", "week")]
)
def test_weeks_and_months_on_polygons(name, period):
    polygons = replace(GRID, grid_km=None)
    panel = city(noise(48, rate=100), period, polygons, holidays={date(2021, 7, 4): "a holiday"})
    mean = forecast(name, panel, [20, 47], [3])
    assert mean.mean() == pytest.approx(100, abs=3)


def test_a_network_repeats_exactly_and_follows_its_seed():
    first, again, other = (
        forecast("rnn", city(persistent()), settings=neural.Settings(steps=25, seed=seed))
        for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@given(st.integers(13, DAYS - 2))
def test_a_forecast_depends_on_neither_later_counts_nor_other_origins(origin):
    panel = city(noise()[:1], regions=Regions(("here",)))
    alone = forecast("var", panel.until(origin), [origin])
    among_others = forecast("var", panel, [12, origin, DAYS - 1])
    assert among_others[1] == pytest.approx(alone[0])


@given(st.sampled_from(["day", "week", "month"]), st.integers(13, 30), st.integers(0, 600))
def test_a_fit_has_at_least_half_of_the_past_and_none_of_the_future(period, needed, later):
    origin = needed - 1 + later
    [last] = refits.last_learned(city(noise(2), period), np.array([origin]), needed)
    assert max(needed, (origin + 1) / 2) <= last + 1 <= origin + 1


def test_too_short_a_history_is_refused():
    with pytest.raises(ShortHistoryError, match="rnn needs 19 days"):
        forecast("rnn", city(noise()), [15], [7])


def test_a_grid_is_its_own_image():
    pixels = raster.rasterise(GRID)
    assert np.array_equal(np.column_stack([pixels.columns, pixels.rows]), CELLS)


@given(st.lists(st.tuples(*[st.integers(-500, 500)] * 2), min_size=1, max_size=40, unique=True))
def test_every_region_gets_a_pixel_of_its_own_in_a_small_image(cells):
    values = np.arange(len(cells), dtype=float)[None, :, None]
    for grid_km in (1.0, None):
        regions = Regions(tuple(map(str, cells)), np.array(cells, float), grid_km=grid_km)
        pixels = raster.rasterise(regions)
        assert np.array_equal(pixels.read(pixels.paint(values)), values)
        assert pixels.paint(values).size <= 8 * len(cells)


def test_regions_without_coordinates_make_no_image():
    with pytest.raises(CrimecastError, match="no coordinates"):
        forecast("deepst", city(noise(), regions=Regions(GRID.names)))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda name: None)
    assert with_baselines(["arima"])[0] == "arima"
    with pytest.raises(CrimecastError, match=r"st-resnet needs the `neural` extra"):
        with_baselines(["arima", "st-resnet"])
