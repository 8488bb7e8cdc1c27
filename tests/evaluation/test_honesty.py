import numpy as np
import pytest

from crimecast.evaluation.honesty import check_honesty, check_timelines
from crimecast.models import topics
from tests.planted_topics import planted_city

SETTINGS = topics.Settings(4, iterations=120)


def check(city, counts=None):
    counts = city.counts if counts is None else counts
    return check_honesty(city.word_counts, city.article_periods, counts, SETTINGS)


def test_finds_a_planted_link_despite_gaps():
    city = planted_city(0, topics=4, season=0.3)
    counts = np.where(np.random.default_rng(0).random(city.counts.shape) < 0.1, np.nan, city.counts)
    counts[30:33] = counts[:, 0] = np.nan
    result = check(city, counts)
    assert (result.verdict, result.periods) == ("associated", 69)
    assert "associated with" in result.sentence
    assert result.mae_with_text < min(result.mae_without_text, result.mae_shifted_text)


def test_reports_no_gain_as_no_gain():
    result = check(planted_city(0, linked=False, topics=4, trend=2, season=0.5))
    assert result.verdict == "no gain"
    assert "no gain" in result.sentence


def test_shared_trends_and_seasons_are_seldom_taken_for_a_link():
    """The true timelines stand in for fitted ones here; benchmarks.topics_planted fits them."""
    claims = 0
    for seed in range(20):
        city = planted_city(
            seed, False, periods=48, articles_per_period=1, trend=seed % 3, season=seed % 2
        )
        result = check_timelines(city.timelines, city.counts, np.arange(48), 12)
        claims += result.verdict == "associated"
    assert claims <= 2


def test_says_when_there_is_too_little_data():
    result = check(planted_city(0, periods=17))
    assert result.verdict == "too little data"
    assert "17 periods" in result.sentence


@pytest.mark.parametrize("level", [0, 7])
def test_counts_that_never_change_give_no_gain(level):
    timelines = np.random.default_rng(0).dirichlet(np.ones(3), 30)
    result = check_timelines(timelines, np.full((30, 2), float(level)), np.arange(30), 12)
    assert result.verdict == "no gain"
