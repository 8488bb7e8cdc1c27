"""Each part of ccc-count's fit, against a library that shares no code with it."""

import cvxpy as cp
import numpy as np
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

from crimecast.models.ccc_count import level_filter, weights
from crimecast.models.ccc_count.calendar_fit import fit_calendar
from crimecast.models.ccc_count.calendar_terms import Term
from crimecast.models.ccc_count.history import decayed_sums
from crimecast.models.ccc_count.long_run import fit_long_run
from crimecast.models.ccc_count.pools import Pools
from crimecast.models.ccc_count.spread import fit_variance


@pytest.fixture
def regression():
    random = np.random.default_rng(0)
    design = random.normal(size=(3, 4, 300))
    planted = np.array([0.3, -0.2, 0, 0.1]) + random.normal(0, 0.1, (3, 4))
    offset, worth = random.gamma(2, 1, (3, 300)), random.uniform(0.5, 1, (3, 300))
    counts = random.poisson(offset * np.exp(np.einsum("kj,kjr->kr", planted, design)))
    return design, counts.astype(float), offset, worth, np.full(4, 0.05)


def test_shared_and_specific_weights_match_a_convex_solver(regression):
    design, counts, offset, worth, centre = regression
    fit = weights.fit_weights(*regression, share=True)

    shared, specific = cp.Variable(4), cp.Variable((3, 4))
    loss = cp.sum_squares(shared - centre) / (2 * fit.shared_sd**2)
    loss += cp.sum_squares(specific) / (2 * fit.specific_sd**2)
    for k in range(3):
        effect = design[k].T @ (shared + specific[k])
        loss += (worth * offset)[k] @ cp.exp(effect) - (worth * counts)[k] @ effect
    cp.Problem(cp.Minimize(loss)).solve(cp.CLARABEL)

    assert fit.converged
    assert np.abs(fit.by_type).max() > 0.2
    np.testing.assert_allclose(fit.shared, shared.value, atol=2e-3)
    np.testing.assert_allclose(fit.by_type, shared.value + specific.value, atol=2e-3)


def test_running_out_of_steps_is_reported(regression, monkeypatch):
    monkeypatch.setattr(weights, "MOST_STEPS", 1)
    assert not weights.fit_weights(*regression, share=True).converged


def test_calendar_effects_match_a_glm_when_the_prior_is_vague():
    random = np.random.default_rng(1)
    design = np.column_stack([random.normal(size=(400, 3)), np.ones(400)])
    exposure = random.uniform(0.5, 1, 400)
    rates = exposure * np.exp(design @ [0.3, -0.1, 0, 4]) * random.lognormal(0, 0.1, 400)
    counts = random.poisson(rates).astype(float)
    fit = fit_calendar(counts, exposure, [Term("all", 10.0, design)])
    glm = sm.GLM(counts, design, sm.families.Poisson(), exposure=exposure, var_weights=fit.weights)
    referee = glm.fit()
    np.testing.assert_allclose(fit.effects[:3], referee.params[:3], atol=1e-4)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), referee.bse, rtol=0.01)


def test_the_level_filter_is_a_kalman_filter_when_counts_are_large():
    random = np.random.default_rng(2)
    log_rate = 14 + np.cumsum(random.normal(0, 0.002, 150)) + random.normal(0, 0.004, 150)
    steps, trend_kept, swing_kept, noise = [4e-6, 1e-8, 1e-6], 0.9, 0.6, 1.6e-5
    candidate = np.array([[*steps, trend_kept, swing_kept, noise]])
    counts = np.exp(log_rate)
    _, states, covariances = level_filter._run(counts, np.ones(150), candidate, 14.0, 1.0, 5, True)

    referee = KalmanFilter(
        1,
        3,
        design=[[1, 0, 1]],
        obs_cov=[[noise + np.exp(-14)]],
        transition=[[1, 1, 0], [0, trend_kept, 0], [0, 0, swing_kept]],
        selection=np.eye(3),
        state_cov=np.diag(steps),
        tolerance=0,
    )
    referee.bind(log_rate)
    referee.initialize_known(np.array([14.0, 0, 0]), np.diag([1, 5.3e-8, 1.56e-6]))
    filtered = referee.filter()
    np.testing.assert_allclose(states[0], filtered.filtered_state.T, atol=2e-4)
    np.testing.assert_allclose(covariances[0, -1], filtered.filtered_state_cov[..., -1], rtol=0.02)


def test_decayed_sums_match_a_linear_filter():
    values, periods = np.random.default_rng(3).poisson(2.0, (2, 3, 50)), np.array([0, 7, 8, 49])
    for half_life, sums in zip((1, 20), decayed_sums(values, (1, 20), periods), strict=True):
        expected = lfilter([1], [1, -(0.5 ** (1 / half_life))], values)[..., periods]
        np.testing.assert_allclose(sums, expected, rtol=1e-5, atol=1e-9)


def test_the_long_run_prior_matches_a_negative_binomial_regression():
    random = np.random.default_rng(4)
    feature = random.normal(size=(1, 3000))
    counts = random.poisson(5 * np.exp(0.5 * feature) * random.gamma(3, 1 / 3, 3000))
    sums = counts[:, :, None].astype(float)
    fit = fit_long_run(sums, np.full_like(sums, 5 * 3000), Pools(None, 1, False), feature)
    design = sm.add_constant(feature[0])
    referee = sm.NegativeBinomial(counts[0], design, exposure=np.full(3000, 5)).fit(disp=False)
    np.testing.assert_allclose([*fit.weights, 1 / fit.strength], referee.params, atol=0.01)


def test_planted_clustering_and_drift_are_recovered():
    random = np.random.default_rng(5)
    mean = np.tile(random.lognormal(0.5, 1.2, (2, 200, 1)), 300)
    dispersion = np.array([0.4, 1e-6])[:, None, None] / mean + np.array([0.05, 1e-6])[:, None, None]
    counts = random.poisson(mean * random.gamma(1 / dispersion, dispersion))
    clustering, drift = fit_variance(counts, mean, np.zeros_like(mean))
    np.testing.assert_allclose(clustering, [0.4, 0], atol=0.04)
    np.testing.assert_allclose(drift, [0.05, 0], atol=0.008)
