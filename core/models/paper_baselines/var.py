"""A vector autoregression for each region, across its crime types."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.forecast import Forecast
from crimecast.models.paper_baselines.refits import FEWEST_EXAMPLES, Stretch, refitted
from crimecast.tensors.panel import Panel

_PERIODS_PER_COEFFICIENT = 4


@dataclass(frozen=True)
class Settings:
    lags: int = 1  # at most: a short history gets fewer


CANDIDATES = (Settings(1), Settings(3), Settings(7))


def forecast(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Forecast:
    predict = partial(_predict, horizons=horizons, settings=settings)
    return refitted("var", panel, origins, horizons, FEWEST_EXAMPLES + 1, predict)


def _predict(stretch: Stretch, horizons: Ints, settings: Settings) -> Floats:
    mean = np.full((len(stretch.origins), len(horizons), *stretch.values.shape[1:]), np.nan)
    counted = np.count_nonzero(~np.isnan(stretch.values[: stretch.learned]), axis=0)
    for region, periods in enumerate(counted):
        types = np.flatnonzero(periods > FEWEST_EXAMPLES)
        if not types.size:
            continue
        affordable = periods[types].min() // _PERIODS_PER_COEFFICIENT
        for group in [types] if len(types) <= affordable else types[:, None]:
            lags = min(settings.lags, affordable // len(group))
            # A missing count takes its series' mean, where it adds nothing to the least squares.
            series = np.nan_to_num(stretch.values[:, region, group])
            coefficients = _fit(series[: stretch.learned], lags)
            paths = _recurse(series, coefficients, stretch.origins, int(horizons[-1]))
            mean[:, :, region, group] = paths[:, horizons - 1]
    return mean


def _fit(series: Floats, lags: int) -> Floats:
    """(lag, predicted type, predicting type)"""
    from statsmodels.tsa.ar_model import AutoReg
    from statsmodels.tsa.vector_ar.var_model import VAR

    if series.shape[1] == 1:
        return AutoReg(series[:, 0], lags, trend="n").fit().params[:, None, None]
    return VAR(series).fit(lags, trend="n").coefs


def _recurse(series: Floats, coefficients: Floats, origins: Ints, steps: int) -> Floats:
    """(origin, step, crime_type), from all origins at once."""
    latest_first = series[origins[:, None] - np.arange(len(coefficients))]
    path = []
    for _ in range(steps):
        path.append(np.einsum("lij,olj->oi", coefficients, latest_first))
        latest_first = np.concatenate([path[-1][:, None], latest_first[:, :-1]], axis=1)
    return np.stack(path, axis=1)
