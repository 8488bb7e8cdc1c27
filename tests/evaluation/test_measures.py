from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm

from crimecast.evaluation import hot_spots, measures


def test_rmse_is_the_mean_of_each_series_error_and_skips_missing_counts():
    observed = np.array([[[3.0, 1.0]], [[np.nan, 1.0]]])
    assert measures.rmse(observed, np.zeros((2, 1, 2))) == (3 + 1) / 2


def test_deviance_matches_statsmodels():
    random = np.random.default_rng(0)
    mean = random.uniform(0.1, 5, 200)
    observed = random.poisson(mean).astype(float)
    expected = sm.families.Poisson().deviance(observed, mean)
    assert measures.deviances(observed, mean).sum() == pytest.approx(expected)


def test_the_bootstrap_interval_covers_no_gain_about_as_often_as_it_should():
    random = np.random.default_rng(0)
    intervals = [measures.gain_interval(*random.gamma(50, size=(2, 140)), 7) for _ in range(100)]
    assert 85 <= sum(low < 0 < high for low, high in intervals) < 100
    assert np.isnan(measures.gain_interval(np.ones(10), np.ones(10), 7)).all()


def test_hot_spots_rank_by_density_and_match_a_hand_calculation():
    areas = np.array([1.0, 1.0, 8.0])
    flagged = hot_spots.flag(np.array([[2.0, 1.0, 6.0]]), areas, 0.1)
    assert flagged.tolist() == [[True, False, False]]
    scores = hot_spots.score(np.array([[2.0, 4.0, 4.0]]), flagged, areas)
    assert scores == pytest.approx((0.1, 0.2, 2.0, 0.5))
    assert np.isnan(hot_spots.score(np.zeros((1, 3)), flagged, areas).pai)


def test_pei_on_a_grid_matches_trying_every_choice():
    random = np.random.default_rng(1)
    observed, areas = random.poisson(3, (5, 8)).astype(float), np.full(8, 4.0)
    flagged = hot_spots.flag(random.random((5, 8)), areas, 0.375)
    best = sum(max(map(sum, combinations(period, 3))) for period in observed)
    expected = observed[flagged].sum() / best
    assert hot_spots.score(observed, flagged, areas).pei == pytest.approx(expected)
