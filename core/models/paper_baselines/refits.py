"""What these baselines share: when they are refitted, on what, and the bounds on a forecast."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.errors import ShortHistoryError
from crimecast.models.baselines import year_mean
from crimecast.models.ccc.forecasting import FLOOR
from crimecast.models.forecast import Forecast
from crimecast.tensors.design import type_groups
from crimecast.tensors.panel import Panel

REFIT_MONTHS = {"day": 3, "week": 6, "month": 12}
WINDOW = {"day": 728, "week": 208, "month": 72}  # the most periods that a fit learns from
FEWEST_EXAMPLES = 12
_CEILING = 3  # times the largest count so far: an unstable recursion must not run away


@dataclass(frozen=True)
class Stretch(ReadOnlyArrays):
    """The periods that one fit learns from, and then those that it only forecasts from."""

    periods: Ints  # (period,) in the panel
    # (period, region, crime_type) counts, standardised by the periods learned from. NaN where
    # missing, and throughout a series that did not vary in those periods.
    values: Floats
    learned: int  # how many of the periods the fit may learn from
    origins: Ints  # (origin,) positions in `periods`


# Gives (origin, horizon, region, crime_type) in the units of the stretch; NaN for no forecast.
Predictor = Callable[[Stretch], Floats]


def refitted(
    name: str, panel: Panel, origins: Ints, horizons: Ints, needed: int, predict: Predictor
) -> Forecast:
    """Forecast each origin with the latest fit that it could have had."""
    if origins[0] + 1 < needed:
        raise ShortHistoryError(
            f"{name} needs {needed} {panel.calendar.period}s of counts, and there are too few up "
            f"to {panel.dates(origins[0])}. Add earlier data, or choose a later date."
        )
    mean = np.full((len(origins), len(horizons), *panel.counts.shape[::2]), np.nan)
    ends = last_learned(panel, origins, needed)
    for end in np.unique(ends):
        served = np.flatnonzero(ends == end)
        start = max(end + 1 - WINDOW[panel.calendar.period], 0)
        periods = np.arange(start, origins[served[-1]] + 1)
        for types in type_groups(panel):
            counts = panel.counts[:, periods][..., types].swapaxes(0, 1)
            values, centre, spread = standardise(counts, end + 1 - start)
            if not np.isnan(values).all():
                stretch = Stretch(periods, values, end + 1 - start, origins[served] - start)
                for position, forecast in zip(served, predict(stretch), strict=True):
                    mean[position][..., types] = centre + spread * forecast
    long_run = year_mean(panel, origins, horizons).mean
    largest = np.fmax.accumulate(panel.counts, axis=1)[:, origins].swapaxes(0, 1)[:, None]
    bounded = np.clip(mean, FLOOR * long_run, _CEILING * largest)
    return Forecast(origins, horizons, np.where(np.isnan(bounded), long_run, bounded))


def last_learned(panel: Panel, origins: Ints, needed: int) -> Ints:
    """The last period before each origin's quarter, half-year or year.

    Where that would leave out most of a young history, fits are made as its length doubles.
    """
    months = REFIT_MONTHS[panel.calendar.period]
    opening = panel.dates(origins + 1).astype("datetime64[M]").astype(int) // months * months
    first_days = opening.astype("datetime64[M]").astype("datetime64[D]")
    dated = panel.calendar.number(first_days) - panel.calendar.number(panel.start)
    doubled = needed * 2 ** np.floor(np.log2((origins + 1) / needed)).astype(int)
    return np.where(dated >= np.maximum(needed, (origins + 1) / 2), dated, doubled) - 1


def standardise(values: Floats, learned: int) -> tuple[Floats, Floats, Floats]:
    """Along the first axis, by its first `learned` entries. Also gives the centre and spread."""
    known = np.ma.masked_invalid(values[:learned].astype(np.float64))
    varies = (np.ma.ptp(known, axis=0) > 0).filled(False)
    centre = known.mean(axis=0).filled(np.nan)
    spread = np.where(varies, known.std(axis=0).filled(np.nan), np.nan)
    return (values - centre) / spread, centre, spread
