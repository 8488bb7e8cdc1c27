from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import poisson
from statsmodels.stats.multitest import multipletests

from benchmarks.forecast_simulation import simulated_city
from crimecast.evaluation.alerts import alert_window, alerts
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.models import baselines, ccc_count

CITY, _ = simulated_city(regions=24, periods=300, types=2, shock_sd=0.1)


def latest_alerts(panel, model=ccc_count.forecast):
    origin, horizons = alert_window(panel)
    return alerts(panel, model(panel, np.array([origin]), horizons), origin)


def edited(cells, value, panel=CITY):
    counts = panel.counts.copy()
    counts[cells] = value
    return replace(panel, counts=counts)


def test_probabilities_match_scipy_and_statsmodels():
    table = latest_alerts(CITY, baselines.year_mean)
    assert len(table) == (1 + 6) * 3
    exact = poisson.sf(table["observed"] - 1, table["expected"])
    np.testing.assert_allclose(table["p_value"], exact, rtol=1e-3)
    rejected, adjusted, *_ = multipletests(table["p_value"], 0.05, "fdr_bh")
    np.testing.assert_allclose(table["adjusted_p_value"], adjusted)
    np.testing.assert_array_equal(table["alert"], rejected)


def test_a_planted_surge_is_found_where_it_was_planted():
    panel = edited(np.s_[8:12, -7:, 1], CITY.counts[8:12, -7:, 1] + 2)
    top = latest_alerts(panel).iloc[0]
    assert (top["area"], top["crime_type"], top["alert"]) == (
        "district 2",
        CITY.crime_types[1],
        True,
    )
    assert top["observed"] == panel.counts[8:12, -7:, 1].sum() > top["q975"]


def test_few_unchanged_weeks_have_any_alert():
    panel, _ = simulated_city(regions=24, periods=900, types=2, rate=2, shock_sd=0.1)
    origins = np.arange(200, 890, 7)
    forecast = ccc_count.forecast(panel, origins, np.arange(1, 8))
    assert np.mean([alerts(panel, forecast, each)["alert"].any() for each in origins]) <= 0.1


def test_missing_counts_are_left_out_of_both_sides():
    whole = latest_alerts(CITY).set_index(["area", "crime_type"])
    panel = edited(np.s_[4:8, -4:], np.nan, edited(np.s_[:4, -7:], np.nan))
    table = latest_alerts(panel).set_index(["area", "crime_type"])
    assert "district 0" not in table.index.get_level_values("area")
    part = "district 1", ALL_TYPES
    assert table.loc[part, "observed"] == CITY.counts[4:8, -7:-4].sum()
    assert table.loc[part, "expected"] / whole.loc[part, "expected"] == pytest.approx(
        3 / 7, abs=0.06
    )


def test_the_window_is_the_latest_week_with_counts():
    origin, horizons = alert_window(edited(np.s_[:, 295:], np.nan))
    assert (origin, list(horizons)) == (287, [1, 2, 3, 4, 5, 6, 7])
    assert alert_window(CITY.until(6)) is None
    assert alert_window(edited(np.s_[:], np.nan)) is None


def test_monthly_regions_of_one_type_get_one_row_each():
    panel, _ = simulated_city(5, 40, 1, "month", rate=50)
    table = latest_alerts(replace(panel, regions=replace(panel.regions, districts=None)))
    assert sorted(table["area"]) == [*panel.regions.names, "city"]
    assert (table["date"] == panel.dates(39)).all()


def test_the_first_crime_of_a_rare_type_is_no_alert():
    panel = edited(np.s_[0, -1, 1], 1, edited(np.s_[:, :, 1], 0))
    table = latest_alerts(panel)
    assert not table["alert"][table["crime_type"] == CITY.crime_types[1]].any()


def test_a_forecast_that_skips_days_is_refused():
    with pytest.raises(ValueError, match="every horizon from 1 to 7"):
        alerts(CITY, baselines.year_mean(CITY, np.array([290]), np.array([1, 7])), 290)
