"""Error measures on arrays of (period, region, crime_type). Missing counts go unscored."""

import numpy as np
from scipy.special import xlogy

from crimecast.arrays import Floats

# A forecast of exactly zero has infinite deviance as soon as one crime occurs.
DEVIANCE_FLOOR = 1e-3

_MIN_BLOCKS = 4
_RESAMPLES = 2000


def deviances(observed: Floats, mean: Floats) -> Floats:
    """The Poisson deviance of each cell."""
    rate = np.maximum(mean, DEVIANCE_FLOOR)
    return 2 * (xlogy(observed, observed / rate) - observed + rate)


def series_rmse(observed: Floats, mean: Floats) -> Floats:
    """(region, crime_type): each series' own root mean squared error."""
    return np.sqrt(average((observed - mean) ** 2, axis=0))


def rmse(observed: Floats, mean: Floats) -> float:
    """Equation 27 of the CCC paper: the mean of the series' errors."""
    return float(average(series_rmse(observed, mean)))


def average(values: Floats, axis: int | tuple[int, ...] | None = None) -> Floats:
    """The mean of what is not missing; NaN, with no warning, where everything is."""
    present = np.count_nonzero(~np.isnan(values), axis=axis)
    return np.nansum(values, axis=axis) / np.where(present > 0, present, np.nan)


def gain_interval(losses: Floats, reference: Floats, block: int) -> tuple[float, float]:
    """A 95% interval on `1 - sum(losses) / sum(reference)`, given each period's loss.

    Periods are resampled in pairs and in circular blocks, since errors run in streaks. It is NaN
    when there are too few blocks to say anything.
    """
    periods = len(losses)
    if periods < _MIN_BLOCKS * block or not reference.sum() > 0:
        return np.nan, np.nan
    starts = np.random.default_rng(0).integers(periods, size=(_RESAMPLES, -(-periods // block)))
    drawn = (starts[..., None] + np.arange(block)).reshape(_RESAMPLES, -1)[:, :periods] % periods
    gains = 1 - losses[drawn].sum(axis=1) / np.maximum(reference[drawn].sum(axis=1), 1e-12)
    low, high = np.quantile(gains, [0.025, 0.975])
    return float(low), float(high)
