"""General-purpose forecasters, each returning (origin, horizon, region, crime_type) means."""

import warnings

import lightgbm
import numpy as np
import pandas as pd
from statsforecast.models import AutoARIMA, AutoETS

from crimecast.arrays import Floats, Ints
from crimecast.tensors.panel import Panel

LAGS = {"day": (0, 1, 2, 3, 4, 5, 6, 13), "week": (0, 1, 2, 3), "month": (0, 1, 2, 11)}
WINDOWS = {"day": (7, 28, 91, 364), "week": (4, 13, 52), "month": (3, 6, 12)}
SEASON = {"day": 7, "week": 1, "month": 12}
MOST_ROWS = 600_000
TREES = 150
BOOSTING = {
    "objective": "poisson",
    "learning_rate": 0.06,
    "num_leaves": 31,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.8,
    "cat_smooth": 100,
    "cat_l2": 100,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}


def boosted_trees(panel: Panel, origins: Ints, horizons: Ints) -> Floats:
    """One LightGBM model for all series at each horizon, refitted each quarter.

    It sees lags, rolling means, the target's calendar and holidays, the region and the type.
    """
    regions, _, types = panel.counts.shape
    series = pd.DataFrame(panel.counts.transpose(1, 0, 2).reshape(panel.periods, -1))
    period = panel.calendar.period
    past = [series.shift(lag) for lag in LAGS[period]]
    past += [series.rolling(window, min_periods=1).mean() for window in WINDOWS[period]]
    past = [each.to_numpy(np.float32) for each in past]

    def rows(origin: Ints, column: Ints, horizon: int) -> Floats:
        days = pd.DatetimeIndex(panel.dates(np.arange(panel.periods) + horizon))
        calendar = (
            days.day_of_week,
            days.day,
            days.month,
            np.isin(days.date, list(panel.holidays)),
        )
        columns = [
            column // types,
            column % types,
            *(np.asarray(each)[origin] for each in calendar),
        ]
        return np.array(columns + [each[origin, column] for each in past], np.float32).T

    mean = np.empty((len(origins), len(horizons), regions, types))
    width, warm_up = regions * types, WINDOWS[period][1]
    for quarter in _quarters(panel, origins):
        for slot, horizon in enumerate(horizons.tolist()):
            cells = np.arange(warm_up * width, (origins[quarter[0]] + 1 - horizon) * width)
            if len(cells) > MOST_ROWS:
                cells = np.sort(np.random.default_rng(0).choice(cells, MOST_ROWS, replace=False))
            origin, column = np.divmod(cells, width)
            training = lightgbm.Dataset(
                rows(origin, column, horizon),
                series.to_numpy()[origin + horizon, column],
                categorical_feature=[0, 1],
            )
            model = lightgbm.train(BOOSTING, training, TREES)
            asked = np.repeat(origins[quarter], width), np.tile(np.arange(width), len(quarter))
            predicted = model.predict(rows(*asked, horizon), num_threads=1)
            mean[quarter, slot] = np.reshape(predicted, (-1, regions, types))
    return mean


def smoothing(panel: Panel, origins: Ints, horizons: Ints) -> Floats:
    """statsforecast's AutoETS for each series. Monthly ones are refitted at every origin."""
    model = AutoETS(SEASON[panel.calendar.period])
    return _each_series(model, panel, origins, horizons, panel.calendar.period == "month")


def arima(panel: Panel, origins: Ints, horizons: Ints) -> Floats:
    """statsforecast's AutoARIMA for each series, fitted at the first origin and then updated."""
    season = SEASON[panel.calendar.period]
    model = AutoARIMA(season_length=season, max_p=2, max_q=2, max_P=1, max_Q=1, approximation=True)
    return _each_series(model, panel, origins, horizons, False)


def _each_series(
    model: AutoETS | AutoARIMA, panel: Panel, origins: Ints, horizons: Ints, refit: bool
) -> Floats:
    regions, _, types = panel.counts.shape
    mean = np.empty((len(origins), len(horizons), regions, types))
    with warnings.catch_warnings(action="ignore"):
        for region, crime_type in np.ndindex(regions, types):
            for slot, origin in enumerate(origins):
                known = panel.counts[region, : origin + 1, crime_type].copy()
                if refit or slot == 0:
                    model.fit(known)
                ahead = model.forward(known, int(horizons[-1]))["mean"]
                mean[slot, :, region, crime_type] = ahead[horizons - 1]
    return np.maximum(mean, 0)


def _quarters(panel: Panel, origins: Ints) -> list[Ints]:
    """The origins' positions, in runs of at most a quarter of a year and a week."""
    longest = panel.calendar.periods_per_year // 4 + (7 if panel.calendar.period == "day" else 1)
    runs = -(-(origins[-1] - origins[0] + 1) // longest)
    run = (origins - origins[0]) * runs // (origins[-1] - origins[0] + 1)
    return [np.flatnonzero(run == each) for each in np.unique(run)]
