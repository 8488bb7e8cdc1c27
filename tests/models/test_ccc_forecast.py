from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from crimecast.errors import ShortHistoryError
from crimecast.models import ccc
from crimecast.models.ccc.forecasting import carry_forward
from crimecast.models.ccc.special_cases import stmtl, stmtl_grid, tcp, tcp_grid
from crimecast.periods import Calendar
from crimecast.tensors.design import History
from crimecast.tensors.panel import Feature, Panel, Regions

ONE = np.array([1])


def city(rates, period="day", **fields):
    """Simulated counts in regions along a line."""
    regions, _, types = rates.shape
    centres = np.column_stack([2.0 * np.arange(regions), np.zeros(regions)])
    return Panel(
        Calendar(period),
        date(2018, 1, 1),
        Regions(tuple(map(str, range(regions))), centres),
        tuple(f"type {index}" for index in range(types)),
        np.random.default_rng(0).poisson(rates).astype(float),
        **fields,
    )


def steady(regions=20, periods=120, types=3, level=30.0):
    rates = level * np.random.default_rng(1).lognormal(0, 0.5, (regions, 1, types))
    return rates.repeat(periods, axis=1)


def predict(panel, origin, horizon=1, settings=None, model=ccc.forecast):
    settings = settings or ccc.default_grid(panel)[-1]
    return model(panel, np.array([origin]), np.array([horizon]), settings)


def error(forecast, rates):
    return np.abs(forecast.mean[0, 0] - rates).sum() / rates.sum()


def columns(design):
    """Each feature in its own units, (region, period), with the target last."""
    scaled = np.concatenate([design.features, design.target_features[:, None]], axis=1)
    scaled[..., design.proportional] /= design.level[:, None, None]
    raw = scaled * design.feature_scales + design.feature_centres
    return dict(zip(design.feature_names, np.moveaxis(raw, 2, 0), strict=True))


@pytest.mark.parametrize(
    ("period", "types", "level"), [("day", 1, 5), ("week", 12, 40), ("month", 3, 500)]
)
def test_learns_each_series_level_at_any_scale(period, types, level):
    rates = steady(40, types=types, level=level)
    forecast = predict(city(rates, period), 110, horizon=3)
    assert error(forecast, rates[:, 113]) < 0.1
    assert forecast.notes == ()


def test_learns_the_weekday_of_the_target():
    rates = steady()
    rates[:, 5::7] *= 2
    assert error(predict(city(rates), 107, horizon=3), rates[:, 110]) < 0.15


@pytest.mark.parametrize("index", range(3))
def test_nothing_after_the_origin_moves_a_forecast(index):
    weather = np.random.default_rng(2).normal(size=(1, 120))
    panel = city(steady(), features=(Feature("heat", "weather", weather),))
    counts, altered = panel.counts.copy(), weather.copy()
    counts[:, 101:], counts[3, 105], altered[:, 101:] = 999, np.nan, np.nan
    other = replace(panel, counts=counts, features=(Feature("heat", "weather", altered),))
    arguments = (np.array([99, 100, 101]), np.array([1, 7]), ccc.default_grid(panel)[index])
    before, after = (ccc.forecast(each, *arguments).mean for each in (panel, other))
    assert np.array_equal(before[:2], after[:2])
    assert not np.allclose(before[2], after[2])
    assert np.array_equal(before[0, 1], predict(panel.until(99), 99, 7, arguments[2]).mean[0, 0])


def test_warm_starts_agree_with_cold_ones():
    panel = city(steady())
    chain = ccc.forecast(panel, np.arange(100, 106), ONE, ccc.default_grid(panel)[-1])
    assert chain.mean[-1] == pytest.approx(predict(panel, 105).mean[0], rel=0.02)


def test_police_discovered_types_predict_no_other_type():
    panel = city(steady(), police_discovered=frozenset({"type 0", "type 1"}))
    counts = panel.counts.copy()
    counts[:10, 90:, 0] *= 5
    before, after = predict(panel, 100).mean, predict(replace(panel, counts=counts), 100).mean
    assert np.array_equal(before[..., 1:], after[..., 1:])
    assert after[..., 0].sum() > 1.5 * before[..., 0].sum()


def test_gaps_are_never_read_as_zero():
    rates = steady()
    panel = city(rates)
    counts = panel.counts.copy()
    counts[:, 40:60] = counts[:, 107:] = counts[:5, 95:, 0] = counts[:, 70:, 2] = np.nan
    forecast = predict(replace(panel, counts=counts), 110)
    assert error(forecast, rates[:, 111]) < 0.08
    assert "long-run mean" in forecast.notes[0]


@pytest.mark.parametrize("days_back", [1, 4, 10])
def test_forecasts_keep_their_level_just_after_a_long_gap(days_back):
    rates = steady()
    panel = city(rates)
    counts = panel.counts.copy()
    counts[:, 70 : 111 - days_back] = np.nan
    forecast = predict(replace(panel, counts=counts), 110, settings=ccc.default_grid(panel)[1])
    assert forecast.mean.sum() == pytest.approx(rates[:, 111].sum(), rel=0.15)


def test_forecasts_are_positive_wherever_crime_has_been_seen():
    rates = steady(level=0.03)
    rates[..., 2] = 0
    panel = city(rates)
    mean = predict(panel, 110, settings=ccc.default_grid(panel)[0]).mean[0, 0]
    assert (mean[panel.counts[:, :111].any(axis=1)] > 0).all()
    assert 0 <= mean[:, 2].min() <= mean[:, 2].max() < 0.01


def test_a_short_history_is_refused_or_noted():
    panel = city(steady())
    with pytest.raises(ShortHistoryError, match=r"10 days .* 7 ahead.* 2018-01-09"):
        predict(panel, 8, horizon=7)
    with pytest.raises(ShortHistoryError):
        predict(replace(panel, counts=panel.counts * np.nan), 100)
    assert "fewer than the 28" in predict(panel, 9, horizon=7).notes[0]


def test_notes_name_what_was_different():
    panel = city(steady())
    capped = predict(panel, 100, settings=ccc.Settings(neighbours=2, max_iterations=2))
    assert "1 of 1 CCC fits did not converge" in capped.notes[0]
    assert "2 nearest neighbours" in capped.notes[1]
    nameless = replace(panel, regions=Regions(panel.regions.names))
    assert "no spatial term" in predict(nameless, 100).notes[0]


def test_the_default_grid_uses_neighbours_for_many_regions():
    panel = city(steady(600, 40, 1))
    assert {each.neighbours for each in ccc.default_grid(panel)} == {8}
    assert "8 nearest neighbours" in predict(panel, 39).notes[0]


def test_published_weights_reproduce_the_forecast():
    panel = city(steady())
    [weights] = ccc.published_weights(panel, 100, 2, ccc.default_grid(panel)[-1])
    design = weights.design
    scaled = np.einsum("nm,nmk->nk", design.target_features, weights.forecast_weights)
    assert scaled * design.count_scales == pytest.approx(predict(panel, 100, 2).mean[0, 0])
    assert weights.fit.shared.shape == (20, 28, len(design.feature_names))


def test_sigma_follows_the_latest_weights_only_where_they_predict_better():
    design = History(city(steady(2, types=1)), [0], 100, 7, 1).design(1)
    weights = np.stack([np.arange(7.0), np.full(7, 3.0)])[:, :, None, None]
    design = replace(design, features=np.ones((2, 7, 1)), counts=weights[:, :, 0])
    following, decay = carry_forward(design, weights, memory=2)
    assert (decay.ravel().tolist(), following.ravel().tolist()) == ([0, 1], [6, 3])


def test_features_come_from_the_period_one_horizon_back():
    heat = np.arange(500.0)[None]
    panel = city(steady(periods=500), features=(Feature("heat", "weather", heat),))
    panel = replace(panel, holidays={panel.dates(503).item(): "A holiday"})
    raw = columns(History(panel, [0, 1, 2], 499, 7, 4).design(4))
    sources = [*range(489, 496), 499]
    assert raw["heat"][0] == pytest.approx(sources)
    assert raw["last period: type 1"] == pytest.approx(panel.counts[:, sources, 1])
    assert raw["long-run mean: type 2"][:, 0] == pytest.approx(panel.counts[:, 126:490, 2].mean(1))
    assert (raw["holidays"][0] > 0).tolist() == [False] * 7 + [True]
    assert raw[panel.dates(503).item().strftime("%A").lower()][0, -1] > 0


def test_missing_feature_values_are_marked_and_empty_features_dropped():
    shops = np.arange(20.0)[:, None] + 100
    shops[4] = np.nan
    empty = Feature("empty", "weather", np.full((1, 120), np.nan))
    panel = city(steady(), features=(Feature("shops", "places", shops), empty))
    raw = columns(History(panel, [0], 100, 7, 1).design(1))
    assert raw["shops"][4] == pytest.approx(np.nanmean(shops))
    assert np.flatnonzero(raw["shops is missing"][:, 0]).tolist() == [4]
    assert "empty" not in raw


def driven_by_a_feature(effects):
    """Tomorrow's rate follows today's value of a feature, by each region's own effect."""
    driver = np.random.default_rng(3).choice([-1.0, 1.0], size=(len(effects), 80))
    rates = 200 * (1 + effects[:, None] * np.roll(driver, 1, axis=1))[..., None]
    return city(rates, features=(Feature("driver", "test", driver),)), rates


def test_stmtl_learns_an_effect_that_all_regions_share():
    panel, rates = driven_by_a_feature(np.full(16, 0.5))
    forecast = predict(panel, 70, settings=stmtl_grid(panel)[-1], model=stmtl)
    assert error(forecast, rates[:, 71]) < 0.05


def test_tcp_learns_an_effect_that_differs_across_town_where_stmtl_cannot():
    panel, rates = driven_by_a_feature(np.repeat([0.5, -0.5], 8))
    settings = replace(tcp_grid(panel)[0], spatial=0.01, window=14)
    assert error(predict(panel, 70, settings=settings, model=tcp), rates[:, 71]) < 0.15
    assert error(predict(panel, 70, settings=settings, model=stmtl), rates[:, 71]) > 0.35
