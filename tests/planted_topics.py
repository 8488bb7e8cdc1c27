"""Simulated cities whose topics, timelines and link to crime are known."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax


@dataclass(frozen=True)
class PlantedCity:
    word_counts: sparse.csr_array  # (article, word)
    article_periods: np.ndarray
    counts: np.ndarray  # (period, region)
    topic_words: np.ndarray  # (topic, word)
    common_words: np.ndarray
    timelines: np.ndarray  # (period, topic): shares of the news
    expected_counts: np.ndarray


def planted_city(
    seed,
    linked=True,
    *,
    periods=72,
    regions=12,
    topics=6,
    words=400,
    articles_per_period=30,
    article_length=50,
    trend=0.0,
    season=0.0,
    routes=(7, 1, 2),
):
    """Unlinked, crime follows timelines of its own that share only the news's trend and season."""
    random = np.random.default_rng(seed)
    time = np.arange(periods)[:, None]
    calendar = trend * random.normal(size=topics) * (time / periods - 0.5) + season * np.sin(
        2 * np.pi * (time / 12 + random.random(topics))
    )

    def draw_timelines():
        swings = np.zeros((periods, topics))
        for period in range(periods):
            swings[period] = 0.85 * swings[period - 1] + random.normal(0, 0.35, topics)
        return softmax(swings + calendar, axis=1)

    timelines = draw_timelines()
    weights = random.gamma(2, 100, regions) * random.exponential(size=(topics, regions))
    expected_counts = (timelines if linked else draw_timelines()) @ weights

    topic_words = random.dirichlet(np.full(words, 0.05), topics)
    common_words = random.dirichlet(np.full(words, 0.05))
    article_periods = np.repeat(np.arange(periods), articles_per_period)
    rows = []
    for period in article_periods:
        sources = np.array(
            [
                random.dirichlet(3 * timelines[period]) @ topic_words,
                np.bincount(random.integers(words, size=2), minlength=words) / 2,
                common_words,
            ]
        )
        rows.append(random.multinomial(article_length, random.dirichlet(routes) @ sources))
    return PlantedCity(
        sparse.csr_array(np.array(rows)),
        article_periods,
        random.poisson(expected_counts).astype(float),
        topic_words,
        common_words,
        timelines,
        expected_counts,
    )


def recovery(city, topic_words):
    """For each planted topic: the fitted topic that matches it, and their cosine."""
    planted, fitted = (
        table / np.linalg.norm(table, axis=1, keepdims=True)
        for table in (city.topic_words, topic_words)
    )
    cosines = planted @ fitted.T
    rows, columns = linear_sum_assignment(cosines, maximize=True)
    return columns, cosines[rows, columns]


def hide_months(counts, length=3, every=12):
    """The counts with a block of whole periods hidden each year, and which periods those are."""
    hidden = (np.arange(len(counts)) - every // 2) % every < length
    return np.where(hidden[:, None], np.nan, counts), hidden


def interpolate(counts):
    time = np.arange(len(counts))
    known = ~np.isnan(counts[:, 0])
    return np.column_stack([np.interp(time, time[known], column[known]) for column in counts.T])
