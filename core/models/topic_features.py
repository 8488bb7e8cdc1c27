"""Each topic's share of the recent news, as features that know nothing of later text.

The topics and their vocabulary are learnt once, from the opening stretch of the news, and the
features begin where that ends. So a period's value is the same whatever the forecast's origin.
"""

import numpy as np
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
_LEAST_RECENT_ARTICLES = (
    0.5  # after decay; with less, the news has stopped and the value is missing
)


def topic_features(panel: Panel, corpus: Corpus, settings: Topics) -> tuple[Feature, ...]:
    """City-wide features for the panel's periods. None until there is enough text to learn from."""
    calendar = panel.calendar
    corpus = corpus.between(panel.start, calendar.shift(panel.start, panel.periods))
    if len(corpus) < LEARNING_ARTICLES:
        return ()
    days = corpus.days
    last_learning_day = max(days[0] + LEARNING_DAYS - 1, days[LEARNING_ARTICLES - 1]).item()
    last_learning_period = panel.index(last_learning_day)
    opening = corpus.between(panel.start, calendar.shift(last_learning_day, 1))
    vocabulary = opening.without_rare_words(settings.min_articles).vocabulary
    if last_learning_period >= panel.periods or not vocabulary:
        return ()

    corpus = corpus.in_vocabulary(vocabulary)
    article_periods = calendar.number(corpus.days) - calendar.number(panel.start)
    activity = topics.topic_activity(
        corpus.word_counts,
        article_periods,
        panel.periods,
        fitted_before=last_learning_period + 1,
        topics=_TOPICS,
        seed=settings.seed,
    )
    articles = np.bincount(article_periods, minlength=panel.periods)
    shares = _recent(activity, articles, _HALF_LIFE_DAYS / calendar.days_per_period)
    shares[:last_learning_period] = np.nan
    return tuple(
        Feature(f"news topic {number}", "news", share[None].astype(np.float32))
        for number, share in enumerate(shares.T, start=1)
    )


def _recent(activity: Floats, articles: Ints, half_life: float) -> Floats:
    """A decaying average over articles, since one day's few say little."""
    weighted = np.column_stack([np.nan_to_num(activity) * articles[:, None], articles])
    sums = lfilter([1.0], [1.0, -(0.5 ** (1 / half_life))], weighted, axis=0)
    return sums[:, :-1] / np.where(sums[:, -1:] >= _LEAST_RECENT_ARTICLES, sums[:, -1:], np.nan)
