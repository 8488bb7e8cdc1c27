"""ccc-count as its callers see it: what it learns, what it must not see, and odd panels."""

from dataclasses import fields, replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cities import new_york, only_regions
from benchmarks.forecast_simulation import redrawn, simulated_city
from crimecast.errors import ShortHistoryError
from crimecast.evaluation.distribution import outcomes
from crimecast.evaluation.measures import deviances
from crimecast.models import baselines, ccc_count
from crimecast.tensors.panel import Feature, Regions

pytestmark = pytest.mark.filterwarnings("error")

CITY, RATES = simulated_city(regions=24, periods=500, types=3)
WEEK = np.arange(1, 8)


def run(panel, origins, horizons=(1,), **switches):
    settings = ccc_count.Settings(**switches)
    return ccc_count.forecast(panel, np.array(origins), np.array(horizons), settings)


def at_targets(values, forecast):
    return values[:, forecast.origins[:, None] + forecast.horizons].transpose(1, 2, 0, 3)


def error(forecast, rates):
    """The deviance that knowing the true rates would save."""
    return deviances(at_targets(rates, forecast), forecast.mean).mean()


def edited(cells, value, panel=CITY):
    counts = panel.counts.copy()
    counts[cells] = value
    return replace(panel, counts=counts)


def noise(*shape, seed=7):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(
    ("period", "periods", "rate", "horizons"),
    [
        ("day", 900, 20, (1, 7, 45, 92)),
        ("week", 260, 10, (1, 13, 52)),
        ("month", 90, 200, range(1, 13)),
    ],
)
def test_seasons_weekends_and_month_lengths_are_recovered(period, periods, rate, horizons):
    panel, rates = simulated_city(16, periods, 2, period, rate, shock_sd=0.01)
    forecast = run(panel, periods - 1 - max(horizons) - np.array([9, 4, 0]), horizons)
    city = forecast.mean.sum(axis=(2, 3)) / at_targets(rates, forecast).sum(axis=(2, 3))
    assert np.abs(city - 1).mean() < 0.025
    flat = baselines.year_mean(panel, forecast.origins, forecast.horizons)
    assert error(forecast, rates) < error(flat, rates) / 2


def test_a_named_holiday_is_learned():
    panel, rates = simulated_city(12, 1000, 2, rate=5)
    days = [date(2001, 5, 9), date(2002, 5, 22), date(2003, 5, 14)]
    rates[:, [panel.index(day) for day in days]] *= 1.8
    panel = replace(redrawn(panel, rates), holidays=dict.fromkeys(days, "Carnival"))
    mean = run(panel, [panel.index(days[-1]) - 1], (1, 8)).mean[0].sum(axis=(1, 2))
    assert 1.45 < mean[0] / mean[1] < 2


def test_a_rare_type_borrows_its_regions_weekend():
    rates = RATES * [4, 4, 0.3]
    weekend = ~np.is_busday(CITY.dates())
    rates[:, weekend] *= np.exp(0.5 * noise(24, 1, 1))
    panel = redrawn(CITY, rates)

    def rare_error(**switches):
        forecast = run(panel, [480], range(1, 15), **switches)
        return deviances(at_targets(rates, forecast), forecast.mean)[..., 2].mean()

    assert rare_error() < 0.8 * rare_error(cross_type=False)


def test_neighbours_sharpen_sparse_rates():
    panel, _ = simulated_city(400, 60, 1)
    smooth = 0.05 * np.exp(np.sin(panel.regions.centres_km / 3).sum(axis=1))
    rates = np.tile(smooth[:, None, None], (1, 60, 1))
    panel = redrawn(panel, rates)
    assert error(run(panel, [55]), rates) < 0.8 * error(run(panel, [55], spatial=False), rates)


def test_drifting_regions_are_followed():
    rates = 3 * RATES * np.exp(np.cumsum(0.03 * noise(24, 500, 1), axis=1))
    panel, origins = redrawn(CITY, rates), range(480, 490)
    assert error(run(panel, origins), rates) < error(run(panel, origins, temporal=False), rates) / 3


@pytest.mark.parametrize("switch", [each.name for each in fields(ccc_count.Settings)])
def test_every_switch_changes_the_forecast(switch):
    assert not np.allclose(run(CITY, [200]).mean, run(CITY, [200], **{switch: False}).mean)


JUNK = (
    Feature("city-wide", "junk", noise(1, 500, seed=1)),
    Feature("wandering", "junk", noise(1, 500, seed=2).cumsum(axis=1)),
    Feature("patchy", "junk", np.where(noise(24, 500) > 0, noise(24, 500, seed=3), np.nan)),
    Feature("fixed", "junk", noise(24, 1, seed=4)),
    Feature("constant", "junk", np.ones((1, 500))),
    Feature("absent", "junk", np.full((24, 500), np.nan)),
)


def test_useless_features_do_no_harm():
    origins = range(440, 470)
    with_junk = run(replace(CITY, features=JUNK), origins)
    assert error(with_junk, RATES) < 1.02 * error(run(CITY, origins), RATES)


@pytest.mark.parametrize(
    ("rows", "effect"),
    [(1, 0.25), (24, 0.25), (1, 0.3 * noise(24, 1, seed=9))],
    ids=["city-wide", "regional", "city-wide, felt differently by each region"],
)
@pytest.mark.parametrize("lead", [1, 5])
def test_a_planted_feature_helps(rows, effect, lead):
    values = noise(rows, 500)
    rates = RATES * np.exp(effect * np.roll(values, lead, axis=1))[..., None]
    panel, origins = redrawn(CITY, rates), range(455, 470)
    informed = replace(panel, features=(*JUNK, Feature("signal", "weather", values)))
    assert (
        error(run(informed, origins, [lead]), rates) < error(run(panel, origins, [lead]), rates) / 2
    )
    assert ccc_count.explain(informed, 470, np.array([lead])).added["weather"].any()


def test_a_fixed_feature_helps_a_short_history():
    panel, _ = simulated_city(200, 20, 1)
    shops = noise(200, 1)
    rates = np.tile(0.2 * np.exp(0.7 * shops)[..., None], (1, 20, 1))
    panel = redrawn(panel, rates)
    informed = replace(panel, features=(Feature("shops", "places", shops),))
    assert error(run(informed, [15]), rates) < 0.7 * error(run(panel, [15]), rates)


@pytest.mark.parametrize(
    ("period", "origin"), [("day", 9), ("day", 400), ("week", 70), ("month", 30)]
)
def test_nothing_after_the_origin_is_used(period, origin):
    panel, rates = simulated_city(24, 500, 3, period)
    signal = noise(24, 500)
    panel = redrawn(panel, rates * np.exp(0.3 * np.roll(signal, 1, axis=1))[..., None])
    panel = edited(
        np.s_[:5, 3:6], np.nan, replace(panel, features=(*JUNK, Feature("s", "s", signal)))
    )
    later = np.s_[:, origin + 1 :]
    scrambled = edited(later, np.where(noise(24, 499 - origin, 3) > 1, np.nan, 50), panel)
    features = [
        replace(each, values=np.where(np.arange(each.values.shape[1]) > origin, 99, each.values))
        for each in panel.features
    ]
    alone = run(panel.until(origin), [origin], (1, 4))
    among = run(replace(scrambled, features=tuple(features)), range(origin - 3, origin + 9), WEEK)
    np.testing.assert_allclose(among.mean[3, [0, 3]], alone.mean[0], rtol=1e-5)
    np.testing.assert_allclose(among.dispersion[3, [0, 3]], alone.dispersion[0], rtol=1e-5)


def test_regions_and_types_that_only_appear_later_change_nothing():
    panel = edited(np.s_[:, :301, 2], 0, edited(np.s_[::3, :301], 0))
    known = np.flatnonzero(np.arange(24) % 3)
    smaller = only_regions(panel, known)
    smaller = replace(smaller, counts=smaller.counts[..., :2], crime_types=smaller.crime_types[:2])
    whole = run(panel, [300], WEEK).mean
    np.testing.assert_allclose(whole[:, :, known, :2], run(smaller, [300], WEEK).mean, rtol=1e-5)
    assert 0 < whole[:, :, ::3].max() < 0.01


def test_police_discovered_types_predict_no_other_type():
    panel = replace(CITY, police_discovered=frozenset(CITY.crime_types[1:]))
    before, after = run(panel, [300]), run(edited(np.s_[:4, 250:, 2], 9, panel), [300])
    np.testing.assert_array_equal(before.mean[..., :2], after.mean[..., :2])
    assert after.mean[..., :4, 2].min() > 4


@pytest.mark.parametrize(
    "cells",
    [
        np.s_[:, 440:],
        np.s_[:, 420:, 0],
        np.s_[:12, 300:],
        np.s_[:12, :435],
        np.s_[:, :435, 1],
        np.s_[:, 60:400],
    ],
    ids=["late feed", "late type", "regions stop", "regions start", "type starts", "long gap"],
)
def test_missing_counts_are_not_zeros(cells):
    panel, rates = simulated_city(rate=3, shock_sd=0.02)
    forecast = run(edited(cells, np.nan, panel), [450], WEEK)
    halves = (
        each.reshape(7, 2, 12, 3).sum(axis=(0, 2))
        for each in (forecast.mean, at_targets(rates, forecast))
    )
    np.testing.assert_allclose(*halves, rtol=0.12)


def test_a_forecast_across_a_gap_is_the_earlier_origins():
    across = run(edited(np.s_[:, 441:], np.nan), [450], (1, 2))
    np.testing.assert_array_equal(across.mean, run(CITY, [440], (11, 12)).mean)


@pytest.mark.parametrize(
    ("cells", "value"),
    [(np.s_[3, 450, 0], 5000), (np.s_[:, 449:451], 0)],
    ids=["backlog", "outage"],
)
def test_an_odd_day_or_two_barely_moves_the_forecast(cells, value):
    usual, odd = (run(panel, [450], (7, 60)).mean for panel in (CITY, edited(cells, value)))
    np.testing.assert_allclose(odd.sum(axis=(2, 3)), usual.sum(axis=(2, 3)), rtol=0.08)
    np.testing.assert_allclose(odd, usual, rtol=0.3)


@pytest.mark.parametrize("cells", [np.s_[:, 430:], np.s_[3, 430:]], ids=["city", "one region"])
def test_a_lasting_jump_is_followed(cells):
    rates = 3 * RATES
    rates[cells] *= 4
    forecast = run(redrawn(CITY, rates), [460], WEEK)
    assert forecast.mean[..., 3, :].sum() == pytest.approx(rates[3, 461:468].sum(), rel=0.25)


@pytest.mark.parametrize(("period", "origin"), [("day", 2), ("day", 10), ("week", 3), ("month", 4)])
def test_a_short_history_gives_a_shrunken_forecast(period, origin):
    panel, rates = simulated_city(40, 120, 3, period)
    forecast = run(panel, [origin], (1, 12))
    plain = baselines.year_mean(panel, forecast.origins, forecast.horizons)
    assert error(forecast, rates) < error(plain, rates)
    assert forecast.mean.sum() == pytest.approx(at_targets(rates, forecast).sum(), rel=0.25)


def test_too_short_a_history_is_refused():
    with pytest.raises(ShortHistoryError, match="at least 3 days, and has 2 up to 2001-01-11"):
        run(edited(np.s_[:, :9], np.nan), [10])


def test_regions_without_geometry_are_noted():
    forecast = run(replace(CITY, regions=Regions(CITY.regions.names)), [100])
    assert "no geometry" in forecast.notes[0]
    assert not run(CITY, [100]).notes


def test_a_type_with_no_counts_is_noted():
    assert CITY.crime_types[2] in run(edited(np.s_[:, :, 2], np.nan), [100]).notes[0]


def test_sixty_types_keep_their_sizes_down_to_the_rarest():
    panel, rates = simulated_city(9, 130, 60, rate=0.2)
    forecast = run(panel, [120], WEEK)
    by_size = [
        each.reshape(-1, 3, 20).sum(axis=(0, 2))
        for each in (forecast.mean, at_targets(rates, forecast))
    ]
    np.testing.assert_allclose(*by_size, rtol=0.2)


def test_overdispersed_counts_get_calibrated_intervals():
    panel = redrawn(CITY, 5 * RATES * np.random.default_rng(0).gamma(4, 1 / 4, RATES.shape))
    forecast = run(panel, range(420, 490))
    observed = at_targets(panel.counts, forecast)
    placed = outcomes(observed, forecast.mean, forecast.dispersion)
    assert placed.coverage(0.8).mean() == pytest.approx(0.8, abs=0.02)
    assert placed.coverage(0.95).mean() == pytest.approx(0.95, abs=0.015)
    assert outcomes(observed, forecast.mean).coverage(0.8).mean() < 0.7


@given(
    period=st.sampled_from(["day", "week", "month"]),
    shape=st.tuples(st.integers(1, 7), st.sampled_from([3, 4, 9, 15, 30, 70]), st.integers(1, 4)),
    rate=st.sampled_from([0.0, 0.02, 1.0, 5000.0]),
    missing=st.sampled_from([0.0, 0.3, 0.9]),
    horizons=st.sampled_from([(1,), (2, 5), (1, 92)]),
    seed=st.integers(0, 999),
)
def test_any_panel_gives_a_finite_forecast_that_its_explanation_adds_up_to(
    period, shape, rate, missing, horizons, seed
):
    panel, _ = simulated_city(*shape, period, rate, seed=seed)
    gaps = np.random.default_rng(seed).random(shape) < missing
    gaps[0, :3, 0] = False
    features = tuple(replace(each, values=each.values[: shape[0], : shape[1]]) for each in JUNK)
    panel = edited(gaps, np.nan, replace(panel, features=features))
    forecast = run(panel, [shape[1] - 1], horizons)
    assert forecast.mean.shape == (1, len(horizons), shape[0], shape[2])
    assert np.isfinite(forecast.dispersion).all() and (forecast.dispersion >= 0).all()
    assert (forecast.mean > 0).all() and forecast.mean.max() < 10 * (np.nanmax(panel.counts) + 1)
    explanation = ccc_count.explain(panel, shape[1] - 1, forecast.horizons)
    total = explanation.long_run_rate + sum(explanation.added.values())
    np.testing.assert_allclose(total, forecast.mean[0], rtol=1e-6)


def test_it_beats_the_long_run_mean_on_new_york(shared_data):
    panel = new_york(busiest=100)
    forecast = run(panel, range(250, 360))
    observed = at_targets(panel.counts, forecast)
    reference = baselines.year_mean(panel, forecast.origins, forecast.horizons)
    assert (
        deviances(observed, forecast.mean).sum() < 0.99 * deviances(observed, reference.mean).sum()
    )


def shifted(panel, rates, cells, factor):
    rates = rates.copy()
    rates[cells] *= factor
    return redrawn(panel, rates), rates


MONTHS = simulated_city(regions=12, periods=72, types=2, period="month", rate=200, shock_sd=0.03)


@pytest.mark.parametrize(
    ("cells", "factor"),
    [(np.s_[:, 55], 50), (np.s_[:, 34], 50), (np.s_[:, 40:46], 0)],
    ids=["a backlog at the origin", "an old backlog", "half a year unrecorded"],
)
def test_odd_months_leave_no_mark_on_the_season(cells, factor):
    panel, rates = shifted(*MONTHS, cells, factor)
    forecast = run(panel, [55], range(1, 13))
    city, truth = forecast.mean.sum(axis=(2, 3)), at_targets(rates, forecast).sum(axis=(2, 3))
    assert np.abs(np.log(city / truth)).mean() < 0.07


def test_a_region_that_starts_late_is_followed_and_its_intervals_widen():
    panel, rates = shifted(*MONTHS, np.s_[3, :54], 0)
    forecast = run(panel, [57], [1, 6])
    np.testing.assert_allclose(forecast.mean, at_targets(rates, forecast), rtol=0.35)
    assert (forecast.dispersion[:, :, 3] > 5 * forecast.dispersion[:, :, 5]).all()


def test_a_fall_too_small_for_any_day_to_be_an_outlier_is_followed():
    panel, rates = shifted(CITY, RATES, np.s_[:, 450:], 0.65)
    forecast = run(panel, [461], WEEK)
    assert forecast.mean.sum() / at_targets(rates, forecast).sum() == pytest.approx(1, abs=0.12)


def test_intervals_widen_while_a_jump_is_in_doubt():
    panel, _ = shifted(CITY, RATES, np.s_[:, 450:], 2)
    before, one_day, four_days = run(panel, [449, 450, 453]).shocks.city_lasting[:, 0, 0]
    assert one_day < 2 * before
    assert four_days > 20 * before


def test_drift_is_not_understated_among_few_regions():
    panel, rates = simulated_city(regions=4, periods=1000, types=1, rate=3)
    panel = redrawn(panel, rates * np.random.default_rng(0).gamma(10, 0.1, rates.shape))
    forecast = run(panel, range(700, 999, 3))
    placed = outcomes(at_targets(panel.counts, forecast), forecast.mean, forecast.dispersion)
    assert placed.coverage(0.8).mean() == pytest.approx(0.8, abs=0.04)
    assert forecast.shocks.local_passing.mean() + forecast.shocks.local_lasting.mean() > 0.03
