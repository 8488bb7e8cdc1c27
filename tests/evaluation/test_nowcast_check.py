from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from crimecast.evaluation.nowcast_check import (
    LEVELS,
    Rehearsal,
    check_nowcasts,
    rehearsal_periods,
    rehearse,
    widened_quantiles,
)
from crimecast.evaluation.topic_trials import Trial
from crimecast.models import topics
from tests.planted_topics import planted_city


def rehearsal(seed, base, per_period):
    """Poisson intervals, and counts that stray further than those allow."""
    random = np.random.default_rng(seed)
    mean = random.uniform(50, 900, (4, 300))
    size = 1 / (base + per_period * np.arange(1, 5)[:, None])
    observed = random.poisson(mean * random.gamma(size, 1 / size, mean.shape)).astype(float)
    quantiles = stats.poisson.ppf(np.reshape(list(LEVELS.values()), (-1, 1, 1)), mean).astype(int)
    return Rehearsal(topics.Nowcast(np.arange(4), np.ones(4), mean, quantiles), observed, mean[0])


@pytest.mark.parametrize(("base", "per_period"), [(1e-9, 0), (0.02, 0), (0.004, 0.01)])
def test_intervals_cover_new_counts_as_often_as_they_claim(base, per_period):
    check = check_nowcasts([rehearsal(seed, base, per_period) for seed in range(4)])
    new = rehearsal(9, base, per_period)
    q025, q10, _, q90, q975 = widened_quantiles(
        new.estimate, check.base_dispersion, check.dispersion_per_period
    )
    assert np.mean((q025 <= new.observed) & (new.observed <= q975)) == pytest.approx(0.95, abs=0.02)
    by_lead = np.mean((q10 <= new.observed) & (new.observed <= q90), axis=1)
    np.testing.assert_allclose(by_lead, 0.8, atol=0.07)


def test_the_check_says_when_repeating_the_last_count_is_better():
    held_out = rehearsal(0, 0.02, 0)
    steady = replace(held_out, observed=np.tile(held_out.last_counts, (4, 1)))
    assert "no less than the 0.0" in check_nowcasts([steady]).sentence
    assert "area, less than" in check_nowcasts([held_out]).sentence


def test_a_short_fit_says_that_its_nowcast_is_untested():
    assert rehearsal_periods(np.arange(5), 5) == []
    assert "too short" in check_nowcasts([]).sentence


def test_a_rehearsal_sees_neither_its_own_counts_nor_later_news():
    city = planted_city(0, periods=10, regions=3, words=60, articles_per_period=5)
    trial = Trial(topics.Settings(3, 20), city.word_counts, city.article_periods, city.counts)
    scale = np.where(city.article_periods < 8, 1, 5)[:, None]
    changed = replace(
        trial,
        counts=city.counts + 900 * (np.arange(10) >= 6)[:, None],
        word_counts=(city.word_counts * scale).tocsr(),
    )
    first, second = rehearse(trial, range(6, 8)), rehearse(changed, range(6, 8))
    np.testing.assert_array_equal(first.estimate.mean, second.estimate.mean)
    np.testing.assert_array_equal(second.observed, city.counts[6:8] + 900)
    np.testing.assert_array_equal(second.last_counts, city.counts[5])
