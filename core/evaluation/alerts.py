"""Finds where the latest week was improbably high, under the forecast made before it."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from crimecast.arrays import Floats, Ints
from crimecast.evaluation.distribution import QUANTILES, quantiles
from crimecast.evaluation.joint import (
    ALL_TYPES,
    Areas,
    Joint,
    areas_at,
    observed_counts,
    with_all_types,
)
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

LATEST_PERIODS = {"day": 7, "week": 1, "month": 1}


def alert_window(panel: Panel) -> tuple[int, Ints] | None:
    """The origin and horizons that cover the latest week, or month, with any counts.

    None if nothing comes before it.
    """
    covered = np.flatnonzero(~np.isnan(panel.counts).all(axis=(0, 2)))
    length = LATEST_PERIODS[panel.calendar.period]
    if not len(covered) or covered[-1] - length < covered[0]:
        return None
    return int(covered[-1]) - length, np.arange(1, length + 1)


def alerts(
    panel: Panel, forecast: Forecast, origin: int, false_discovery_rate: float = 0.05
) -> pd.DataFrame:
    """One row for each area and type, for the week or month after `origin`, least probable first.

    The areas are the city and its districts, or its regions if it has no districts. `p_value` is
    P(count >= observed), adjusted across the table by Benjamini and Hochberg's method. Missing
    counts are left out of both `observed` and `expected`, and a row with nothing left is dropped.
    """
    length = LATEST_PERIODS[panel.calendar.period]
    if not np.array_equal(forecast.horizons[:length], np.arange(1, length + 1)):
        raise ValueError(f"Alerts need a forecast of every horizon from 1 to {length}.")
    window = slice(length)
    observed = observed_counts(panel, origin, forecast)
    joint = Joint(forecast, origin, counted=~np.isnan(observed))
    local = areas_at(panel, "district") or areas_at(panel, "region")
    levels = [areas_at(panel, "city"), local if local and len(local.names) > 1 else None]
    labels = [*panel.crime_types, ALL_TYPES]

    def rows(areas: Areas) -> pd.DataFrame:
        known, seen, expected = (
            with_all_types(areas.sum(np.nansum(each[window], axis=0, dtype=float))).ravel()
            for each in (~np.isnan(observed), observed, joint.mean)
        )
        # A baseline may expect no crime at all, under which any crime would be impossible.
        mean = np.maximum(expected, 0.05)
        dispersion = np.maximum(joint.dispersion(areas, window).ravel(), 1e-8)
        bounds = dict(zip(QUANTILES, quantiles(mean, dispersion).T, strict=True))
        columns = {
            "level": areas.level,
            "area": np.repeat(areas.names, len(labels)),
            "crime_type": np.tile(labels, len(areas.names)),
            "date": panel.dates(origin + 1),
            "last_date": panel.dates(origin + length),
            "observed": seen.round().astype(int),
            "expected": expected,
            "q025": bounds["q025"],
            "q975": bounds["q975"],
            "p_value": _at_least(seen.round(), mean, dispersion),
        }
        table = pd.DataFrame(columns)
        repeats_the_only_type = (table.index % 2 == 1) & (len(labels) == 2)
        return table[(known > 0) & ~repeats_the_only_type]

    table = pd.concat([rows(areas) for areas in levels if areas])
    table["adjusted_p_value"] = _benjamini_hochberg(table["p_value"].to_numpy())
    table["alert"] = table["adjusted_p_value"] <= false_discovery_rate
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _at_least(counts: Floats, mean: Floats, dispersion: Floats) -> Floats:
    """The negative binomial's upper tail, exact however small."""
    odds = dispersion * mean
    return np.where(counts > 0, betainc(counts, 1 / dispersion, odds / (1 + odds)), 1.0)


def _benjamini_hochberg(p_values: Floats) -> Floats:
    """SciPy has this too, but in a module that takes a second to import."""
    largest_first = np.argsort(-p_values)
    scaled = p_values[largest_first] * len(p_values) / np.arange(len(p_values), 0, -1)
    return np.minimum.accumulate(scaled)[np.argsort(largest_first)]
