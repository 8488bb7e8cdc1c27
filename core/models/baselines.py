"""The simple forecasts that every model is shown beside."""

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

RECENT_PERIODS = {"day": 7, "week": 4, "month": 3}


def recent_mean(panel: Panel, origins: Ints, horizons: Ints, settings: None = None) -> Forecast:
    """The mean of the last 7 days, 4 weeks or 3 months."""
    return _flat(panel, origins, horizons, RECENT_PERIODS[panel.calendar.period])


def year_mean(panel: Panel, origins: Ints, horizons: Ints, settings: None = None) -> Forecast:
    """The mean of the last 364 days, 52 weeks or 12 months, or of as many as there are."""
    return _flat(panel, origins, horizons, panel.calendar.periods_per_year)


def last_year(panel: Panel, origins: Ints, horizons: Ints, settings: None = None) -> Forecast:
    """The same period a year earlier; where that is not covered, the year's mean."""
    year = panel.calendar.periods_per_year
    whole_years_back = -(-horizons // year) * year
    earlier = origins[:, None] + horizons - whole_years_back
    counts = np.moveaxis(panel.counts, 1, 0)[np.maximum(earlier, 0)]
    covered = (earlier >= 0)[..., None, None] & ~np.isnan(counts)
    fallback = year_mean(panel, origins, horizons).mean
    return Forecast(origins, horizons, np.where(covered, counts, fallback))


def _flat(panel: Panel, origins: Ints, horizons: Ints, window: int) -> Forecast:
    means = _trailing_means(panel.counts, origins, window)
    shape = (len(origins), len(horizons), *means.shape[1:])
    return Forecast(origins, horizons, np.broadcast_to(means[:, None], shape))


def _trailing_means(counts: Floats, origins: Ints, window: int) -> Floats:
    """(origin, region, crime_type). A window wholly in a gap falls back on all earlier periods."""
    by_period = np.moveaxis(counts[:, : origins.max() + 1], 1, 0)
    before_start = ((1, 0), (0, 0), (0, 0))
    totals = np.pad(np.nancumsum(by_period, axis=0), before_start)
    covered = np.pad(np.cumsum(~np.isnan(by_period), axis=0, dtype=np.int32), before_start)
    end, start = origins + 1, np.maximum(origins + 1 - window, 0)
    in_window = covered[end] - covered[start]
    window_mean = (totals[end] - totals[start]) / np.maximum(in_window, 1)
    return np.where(in_window > 0, window_mean, totals[end] / np.maximum(covered[end], 1))
