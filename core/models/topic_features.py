"""Each topic's share of the recent news, as features that know nothing of later text.

The topics and their vocabulary are learnt from the opening stretch of the news, and again each year
from the year before. Each lesson serves only the periods after it, so a period's value is the same
whatever the forecast's origin.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter

from crimecast.arrays import Floats, Ints
from crimecast.config.texts import Topics
from crimecast.models import topics
from crimecast.tensors.corpus import Corpus
from crimecast.tensors.panel import Feature, Panel

LEARNING_DAYS = 180
LEARNING_ARTICLES = 200
_TOPICS = 8
_HALF_LIFE_DAYS = 5
_LEAST_RECENT_ARTICLES = 0.5  # after decay; with less, the news has stopped


def topic_features(panel: Panel, corpus: Corpus, settings: Topics) -> tuple[Feature, ...]:
    """City-wide features for the panel's periods. None until there is enough text to learn from."""
    calendar = panel.calendar
    corpus = corpus.between(panel.start, calendar.shift(panel.start, panel.periods))
    if len(corpus) < LEARNING_ARTICLES:
        return ()
    days = corpus.days
    last_learning_day = max(days[0] + LEARNING_DAYS - 1, days[LEARNING_ARTICLES - 1]).item()
    shares = np.full((panel.periods, _TOPICS), np.nan)
    earlier = shares.copy()
    for last in range(panel.index(last_learning_day), panel.periods, calendar.periods_per_year):
        learnt = _learn_and_read(panel, corpus, last, settings)
        earlier = learnt[:, _closest_order(earlier[: last + 1], learnt[: last + 1])]
        shares[last:] = earlier[last:]
    if np.isnan(shares).all():
        return ()
    return tuple(
        Feature(f"news topic {number}", "news", share[None].astype(np.float32))
        for number, share in enumerate(shares.T, start=1)
    )


def _learn_and_read(panel: Panel, corpus: Corpus, last: int, settings: Topics) -> Floats:
    """(period, topic) for a year either side of `last`, by topics learnt from the year up to it."""
    calendar, year = panel.calendar, panel.calendar.periods_per_year
    end = calendar.shift(panel.start, last + 1)
    enough_since = corpus.between(panel.start, end).days[-LEARNING_ARTICLES].item()
    start = min(calendar.shift(end, -year), enough_since)
    vocabulary = corpus.between(start, end).without_rare_words(settings.min_articles).vocabulary
    if not vocabulary:
        return np.full((panel.periods, _TOPICS), np.nan)
    read = corpus.between(start, calendar.shift(end, year)).in_vocabulary(vocabulary)
    article_periods = calendar.number(read.days) - calendar.number(panel.start)
    activity = topics.topic_activity(
        read.word_counts,
        article_periods,
        panel.periods,
        fitted_before=last + 1,
        topics=_TOPICS,
        seed=settings.seed,
    )
    articles = np.bincount(article_periods, minlength=panel.periods)
    return _recent(activity, articles, _HALF_LIFE_DAYS / calendar.days_per_period)


def _closest_order(earlier: Floats, learnt: Floats) -> Ints:
    """Give each feature the new topic whose past is most like its own, so it keeps its meaning."""
    distances = np.nansum((earlier[:, :, None] - learnt[:, None, :]) ** 2, axis=0)
    return linear_sum_assignment(distances)[1]


def _recent(activity: Floats, articles: Ints, half_life: float) -> Floats:
    """A decaying average over articles, since one day's few say little."""
    weighted = np.column_stack([np.nan_to_num(activity) * articles[:, None], articles])
    sums = lfilter([1.0], [1.0, -(0.5 ** (1 / half_life))], weighted, axis=0)
    return sums[:, :-1] / np.where(sums[:, -1:] >= _LEAST_RECENT_ARTICLES, sums[:, -1:], np.nan)
