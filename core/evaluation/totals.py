"""Totals over areas, types and spans of time, with intervals from joint draws.

Each draw is one path of the shocks that the whole city shares. Given that path, a total's local
shocks are drawn as one gamma multiplier with their exact variance, and its count as a Poisson.
So the cost follows the number of totals, not the number of cells inside them. One period in one
district or region needs no path: it is negative binomial with the draws' exact mean and variance.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints
from crimecast.evaluation.distribution import QUANTILES, quantiles
from crimecast.evaluation.joint import (
    ALL_TYPES,
    Areas,
    Joint,
    Level,
    areas_at,
    observed_counts,
    with_all_types,
)
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

SPANS = {"day": (7, 28), "week": (4,), "month": (3, 12)}
DRAWS = {"city": 4000, "district": 1000, "region": 1000}
DRAWN_AT_ONCE = 1_000_000


def totals(
    panel: Panel,
    forecast: Forecast,
    origin: int,
    levels: Sequence[Level] = ("city", "district", "region"),
    seed: int = 0,
) -> pd.DataFrame:
    """One row for each area, type and run of periods, with all types together as ALL_TYPES.

    The runs are each single horizon, and each of SPANS whose every horizon is in the forecast.
    One type in one region and period is no total: its quantiles are the forecast's own.
    `observed` is missing unless every count in the total is known.
    """
    joint, random = Joint(forecast, origin), np.random.default_rng(seed)
    shocks = joint.draw_city_shocks(max(DRAWS.values()), random)
    observed, horizons = observed_counts(panel, origin, forecast), forecast.horizons
    windows = [slice(position, position + 1) for position in range(len(horizons))]
    windows += [
        slice(0, span)
        for span in SPANS[panel.calendar.period]
        if np.array_equal(horizons[:span], np.arange(1, span + 1))
    ]
    labels = np.array([*panel.crime_types, ALL_TYPES])
    tables = []
    for areas in filter(None, (areas_at(panel, level) for level in levels)):
        for window in windows:
            within = horizons[window]
            types = slice(-1, None) if areas.level == "region" and len(within) == 1 else slice(None)
            mean, seen = (
                with_all_types(areas.sum(each[window].sum(axis=0)))[:, types]
                for each in (joint.mean, observed)
            )
            if len(within) == 1 and areas.level != "city":
                bounds = quantiles(mean, joint.dispersion(areas, window)[:, types])
            else:
                bounds = _drawn_quantiles(joint, areas, window, shocks, random)
            columns = {
                "origin": panel.dates(origin),
                "level": areas.level,
                "area": np.repeat(areas.names, mean.shape[1]),
                "crime_type": np.tile(labels[types], len(mean)),
                "date": panel.dates(origin + within[0]),
                "last_date": panel.dates(origin + within[-1]),
                "horizon": within[0],
                "periods": len(within),
                "mean": mean.ravel(),
                **dict(zip(QUANTILES, bounds.reshape(mean.size, -1).T, strict=True)),
                "observed": seen.ravel(),
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def draw_totals(
    mean: Floats, local_variance: Floats, shocks: Floats, random: np.random.Generator
) -> Ints:
    """(area, each type and then all, draw), from one window's (horizon, area, crime_type) means."""
    by_type = mean.transpose(2, 1, 0) @ shocks
    rates = np.concatenate([by_type, by_type.sum(axis=0, keepdims=True)]).swapaxes(0, 1)
    expected = with_all_types(mean.sum(axis=0))
    dispersion = (local_variance / (expected**2 + 1e-30))[:, :, None] + 1e-9
    return random.poisson(rates * dispersion * random.standard_gamma(1 / dispersion, rates.shape))


def _drawn_quantiles(
    joint: Joint, areas: Areas, window: slice, shocks: Floats, random: np.random.Generator
) -> Ints:
    draws = DRAWS[areas.level]
    mean, variance = areas.sum(joint.mean[window]), joint.local_variance(areas, window)
    ranks = np.ceil(np.array(list(QUANTILES.values())) * draws).astype(int) - 1
    paths = np.ascontiguousarray(shocks[:, window, :draws])
    size = max(DRAWN_AT_ONCE // (draws * variance.shape[1]), 1)
    batches = [slice(first, first + size) for first in range(0, len(variance), size)]
    drawn = (draw_totals(mean[:, batch], variance[batch], paths, random) for batch in batches)
    bounds = np.concatenate([np.sort(each)[..., ranks] for each in drawn])
    if len(shocks) == 1:  # a lone type is all types, and must read the same
        bounds[:, 1] = bounds[:, 0]
    return bounds
