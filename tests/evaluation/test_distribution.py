import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from crimecast.evaluation.distribution import QUANTILES, outcomes, quantiles

means = st.floats(-6, 10).map(np.exp)
dispersions = st.sampled_from([0.0, 1e-4, 0.02, 0.5, 4.0])


def referee(mean, dispersion):
    if dispersion == 0:
        return stats.poisson(mean)
    return stats.nbinom(1 / dispersion, 1 / (1 + dispersion * mean))


@example(1e6, 0.0124)
@given(means, dispersions)
def test_quantiles_match_scipy(mean, dispersion):
    expected = referee(mean, dispersion).ppf(list(QUANTILES.values()))
    assert quantiles(mean, dispersion).tolist() == expected.tolist()


@example(600, 0.005, 1.1)
@example(20_000, 0.012, 0.9)
@given(means, dispersions, st.floats(0, 3))
def test_probabilities_and_rps_match_their_definitions(mean, dispersion, ratio):
    observed, law = round(mean * ratio), referee(mean, dispersion)
    counts = np.arange(max(law.ppf(1 - 1e-9), observed) + 2)
    result = outcomes(observed, mean, dispersion)
    assert result.below == pytest.approx(law.cdf(observed - 1), abs=1e-6)
    assert result.at_most == pytest.approx(law.cdf(observed), abs=1e-6)
    rps = ((law.cdf(counts) - (counts >= observed)) ** 2).sum()
    assert result.rps == pytest.approx(rps, rel=1e-5, abs=1e-6)


def test_a_zero_forecast_and_a_missing_count():
    assert not quantiles(0.0, 0.3).any()
    assert outcomes(3, 0.0).rps == 3
    assert np.isnan(outcomes(np.nan, 2.0)).all()


def test_coverage_is_nominal_for_the_true_law_and_low_for_a_narrow_one():
    counts = referee(0.8, 1.0).rvs(50_000, random_state=0)
    assert outcomes(counts, 0.8, 1.0).coverage(0.8).mean() == pytest.approx(0.8, abs=0.01)
    assert outcomes(counts, 0.8, 0.0).coverage(0.8).mean() < 0.76
