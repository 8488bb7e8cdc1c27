"""Estimate the periods that have news but no whole count yet, from a saved fit."""

from datetime import date

import numpy as np
import pandas as pd

from crimecast.evaluation.nowcast_check import LEVELS, widened_quantiles
from crimecast.models import topics
from crimecast.report.topic_tables import long_table
from crimecast.tensors.corpus import Corpus
from crimecast.warehouse.topics import StoredFit


def nowcast_dates(stored: StoredFit) -> tuple[date, date]:
    """`[start, end)`: a fit says nothing useful about news more than a year after it."""
    calendar = stored.calendar
    start = calendar.shift(stored.last_date, 1)
    return start, calendar.shift(start, calendar.periods_per_year)


def nowcast_table(
    fit: topics.TopicFit, stored: StoredFit, later: Corpus, counted_until: date
) -> pd.DataFrame:
    """From the period of `counted_until`, the first day with no settled count, to the last news."""
    later = later.in_vocabulary(stored.vocabulary)
    calendar = stored.calendar
    first = calendar.number(stored.first_date)
    article_periods = calendar.number(later.days) - first
    first_uncounted = calendar.number(counted_until) - first
    if not (article_periods >= first_uncounted).any():
        return pd.DataFrame()
    estimate = topics.nowcast(
        fit,
        later.word_counts,
        article_periods,
        periods=int(article_periods.max()) + 1,
        levels=tuple(LEVELS.values()),
        seed=fit.settings.seed,
    )
    wanted = estimate.periods >= first_uncounted
    mean = estimate.mean[wanted]
    quantiles = widened_quantiles(estimate, stored.base_dispersion, stored.dispersion_per_period)
    return long_table(
        {"date": calendar.first_day(first + estimate.periods[wanted]), "area": stored.areas},
        articles=np.broadcast_to(estimate.articles[wanted, None], mean.shape),
        mean=mean,
        **dict(zip(LEVELS, quantiles[:, wanted], strict=True)),
    ).assign(fit_run_id=stored.run_id)
