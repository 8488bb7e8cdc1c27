"""An ARIMA model for each region and crime type, fitted by maximum likelihood."""

import warnings
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.forecast import Forecast
from crimecast.models.paper_baselines.refits import FEWEST_EXAMPLES, Stretch, refitted
from crimecast.tensors.panel import Panel

# Warning filters belong to the process, so threads take turns. The fits hold the GIL anyway.
_SILENCING = Lock()


@dataclass(frozen=True)
class Settings:
    lags: int = 1
    differences: int = 0
    moving_averages: int = 1


# A level that reverts to its mean, one that wanders, and the paper's seven periods.
CANDIDATES = (Settings(1, 0, 1), Settings(0, 1, 1), Settings(7, 0, 0))


def forecast(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Forecast:
    predict = partial(_predict, horizons=horizons, settings=settings)
    return refitted("arima", panel, origins, horizons, _needed(settings), predict)


def _needed(settings: Settings) -> int:
    return FEWEST_EXAMPLES + settings.lags + settings.differences


def _predict(stretch: Stretch, horizons: Ints, settings: Settings) -> Floats:
    mean = np.full((len(stretch.origins), len(horizons), *stretch.values.shape[1:]), np.nan)
    counted = np.count_nonzero(~np.isnan(stretch.values[: stretch.learned]), axis=0)
    for region, crime_type in np.argwhere(counted >= _needed(settings)):
        series = stretch.values[:, region, crime_type]
        mean[:, :, region, crime_type] = _series(series, stretch, horizons, settings)
    return mean


def _series(series: Floats, stretch: Stretch, horizons: Ints, settings: Settings) -> Floats:
    """(origin, horizon). One pass of the Kalman filter, which skips gaps, serves every origin."""
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    order = (settings.lags, settings.differences, settings.moving_averages)
    model = partial(SARIMAX, order=order, concentrate_scale=True)
    try:
        # Sparse counts often put the optimum on a boundary, which statsmodels warns of each time.
        with _SILENCING, warnings.catch_warnings(action="ignore"):
            fitted = model(series[: stretch.learned]).fit(disp=False, return_params=True, factr=1e9)
            filtered = model(series).filter(fitted, return_ssm=True)
    except np.linalg.LinAlgError:
        return np.full((len(stretch.origins), len(horizons)), np.nan)
    design, transition = filtered.design[0, :, 0], filtered.transition[:, :, 0]
    readouts = [design @ np.linalg.matrix_power(transition, horizon - 1) for horizon in horizons]
    return np.einsum("hs,so->oh", readouts, filtered.predicted_state[:, stretch.origins + 1])
