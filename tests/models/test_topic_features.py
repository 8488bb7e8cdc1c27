from datetime import date, timedelta

import numpy as np
import pytest

from crimecast.config.texts import Topics
from crimecast.models.topic_features import topic_features
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions
from tests.news import corpus_of

START, WEEKS = date(2023, 1, 2), 110
FIRST_LESSON, SECOND_LESSON, FLOODS_BEGIN = 28, 80, 50  # weeks; 200 articles take 29
PANEL = Panel(Calendar("week"), START, Regions(("a",)), ("Theft",), np.ones((1, WEEKS, 1)))
THEMES = ("theft", "court", "budget", "flood")


@pytest.fixture(scope="module")
def news():
    """An article a day, each on one theme, and (theme, week) how many each had."""
    random = np.random.default_rng(0)
    odds = random.dirichlet(np.full(len(THEMES), 0.5), WEEKS)
    odds[:FLOODS_BEGIN, -1] = 0
    articles, tally = [], np.zeros((len(THEMES), WEEKS))
    for day in range(7 * WEEKS):
        theme = random.choice(len(THEMES), p=odds[day // 7] / odds[day // 7].sum())
        words = " ".join(f"{THEMES[theme]}{number}" for number in random.integers(12, size=12))
        articles.append((str(START + timedelta(days=day)), f"{words} police said today city"))
        tally[theme, day // 7] += 1
    return articles, tally


def features_from(articles, panel=PANEL):
    found = topic_features(panel, corpus_of(articles), Topics())
    return np.array([each.values[0] for each in found])


@pytest.fixture(scope="module")
def features(news):
    return features_from(news[0])


@pytest.mark.parametrize("origin", [SECOND_LESSON - 1, SECOND_LESSON])
def test_text_after_the_origin_changes_nothing_up_to_it(news, features, origin):
    known = 7 * (origin + 1)
    later = [(day, "aardvark river barrier theft1") for day, _ in news[0][known:]]
    scrambled = features_from(news[0][:known] + later)
    np.testing.assert_array_equal(scrambled[:, : origin + 1], features[:, : origin + 1])
    assert not np.allclose(scrambled[:, -1], features[:, -1])


def test_a_run_at_the_origin_sees_what_a_later_backtest_does(news, features):
    then = features_from(news[0], PANEL.until(SECOND_LESSON))
    np.testing.assert_array_equal(then, features[:, : SECOND_LESSON + 1])


def test_nothing_is_given_until_the_topics_are_learnt(news, features):
    assert np.isnan(features[:, :FIRST_LESSON]).all()
    assert np.isfinite(features[:, FIRST_LESSON:]).all()
    assert features_from(news[0], PANEL.until(FIRST_LESSON - 1)).size == 0


def correlations(tally, features, weeks):
    """(theme, feature)"""
    return np.corrcoef(tally[:, weeks], features[:, weeks])[: len(tally), len(tally) :]


def test_a_theme_keeps_its_feature_when_the_topics_are_learnt_again(news, features):
    before = correlations(news[1][:-1], features, slice(FIRST_LESSON, FLOODS_BEGIN))
    after = correlations(news[1][:-1], features, slice(SECOND_LESSON, None))
    assert (after[range(len(after)), np.nanargmax(before, axis=1)] > 0.7).all()


def test_a_theme_that_appears_later_gets_a_feature(news, features):
    assert np.nanmax(correlations(news[1], features, slice(SECOND_LESSON, None))[-1]) > 0.7
