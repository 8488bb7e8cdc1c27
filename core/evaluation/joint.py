"""Sums of one origin's forecasts over regions, periods and types, allowing for shared shocks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats, Mask
from crimecast.models.ccc_count.pools import membership
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

Level = Literal["city", "district", "region"]
ALL_TYPES = "all"


@dataclass(frozen=True)
class Areas:
    level: Level
    names: list[str]
    members: sparse.csr_array  # (area, region)

    def sum(self, values: Floats) -> Floats:
        """(..., area, crime_type) from (..., region, crime_type)."""
        by_region = np.moveaxis(values, -2, 0)
        sums = self.members @ by_region.reshape(len(by_region), -1)
        return np.moveaxis(sums.reshape(-1, *by_region.shape[1:]), 0, -2)


def areas_at(panel: Panel, level: Level) -> Areas | None:
    """None for districts, if the regions have none."""
    regions = panel.regions
    if level == "region":
        return Areas(level, list(regions.names), sparse.eye_array(len(regions.names), format="csr"))
    labels = regions.districts if level == "district" else ["city"] * len(regions.names)
    return None if labels is None else Areas(level, *membership(labels))


def with_all_types(by_type: Floats) -> Floats:
    """Append the sum over the last axis to it."""
    return np.concatenate([by_type, by_type.sum(axis=-1, keepdims=True)], axis=-1)


def observed_counts(panel: Panel, origin: int, forecast: Forecast) -> Floats:
    """(horizon, region, crime_type); NaN where missing, or still to come."""
    targets = origin + forecast.horizons
    counts = np.full(forecast.mean.shape[1:], np.nan)
    counts[targets < panel.periods] = panel.counts[:, targets[targets < panel.periods]].swapaxes(
        0, 1
    )
    return counts


class Joint:
    """A `window` is a run of the forecast's horizons, by position.

    Results are (area, each crime type and then all of them). Variances leave out the Poisson's.
    """

    def __init__(self, forecast: Forecast, origin: int, counted: Mask | bool = True) -> None:
        """Cells that are not `counted` are left out of every sum."""
        self.at = at = forecast.origins.tolist().index(origin)
        self.shocks = shocks = forecast.shocks
        self.mean = forecast.mean[at] * counted  # (horizon, region, crime_type)
        self.independent = np.broadcast_to(forecast.dispersion, forecast.mean.shape)[at]
        if shocks:
            parts = (
                shocks.city_passing,
                shocks.city_lasting,
                shocks.local_passing,
                shocks.local_lasting,
            )
            shared = sum(part[at][:, None] for part in parts) + shocks.rate_error[at]
            self.independent = np.maximum(self.independent - shared, 0)

    def draw_city_shocks(self, draws: int, random: np.random.Generator) -> Floats:
        """(crime_type, horizon, draw): lognormal multipliers with mean 1, common to all regions."""
        horizons, _, types = self.mean.shape
        if not self.shocks:
            return np.ones((types, horizons, draws))
        values, vectors = np.linalg.eigh(self.shocks.city_correlation[self.at])
        mixing = vectors * np.sqrt(np.maximum(values, 0))
        passing = np.log1p(self.shocks.city_passing[self.at])[:, :, None]
        steps = _steps(np.log1p(self.shocks.city_lasting[self.at]))[:, :, None]

        def log_shocks(variance: Floats) -> Floats:
            normal = mixing @ random.standard_normal((horizons, types, draws))
            return np.sqrt(variance) * normal - variance / 2

        return np.exp(log_shocks(passing) + np.cumsum(log_shocks(steps), axis=0)).swapaxes(0, 1)

    def dispersion(self, areas: Areas, window: slice) -> Floats:
        """That of a negative binomial with the total's mean and variance."""
        mean, variance = areas.sum(self.mean[window]), self.local_variance(areas, window)
        if self.shocks:
            passing, lasting = self.shocks.city_passing[self.at], self.shocks.city_lasting[self.at]
            sizes = _shock_sizes(mean, passing[window], lasting[window])
            variance += _variance(sizes, self.shocks.city_correlation[self.at])
        return variance / (with_all_types(mean.sum(axis=0)) ** 2 + 1e-30)

    def local_variance(self, areas: Areas, window: slice) -> Floats:
        mean, shocks = self.mean[window], self.shocks
        if shocks and areas.level == "city":
            # Local shocks move crime between regions. The city's own hold all that moves its total.
            return np.zeros((1, mean.shape[2] + 1))
        own = (self.independent[window] * mean**2).sum(axis=0)
        if not shocks:
            return with_all_types(areas.sum(own))
        own += shocks.rate_error[self.at] * mean.sum(axis=0) ** 2
        passing, lasting = shocks.local_passing[self.at], shocks.local_lasting[self.at]
        sizes = _shock_sizes(mean, passing[window], lasting[window])
        between_types, common = (
            shocks.local_correlation[self.at],
            shocks.district_correlation[self.at],
        )
        by_region = with_all_types(own) + _variance(sizes * np.sqrt(1 - common), between_types)
        return areas.sum(by_region) + _variance(areas.sum(sizes * np.sqrt(common)), between_types)


def _steps(lasting: Floats) -> Floats:
    """The variances of a random walk's steps, from those of its positions."""
    return np.diff(np.maximum.accumulate(lasting, axis=0), axis=0, prepend=0)


def _shock_sizes(mean: Floats, passing: Floats, lasting: Floats) -> Floats:
    """(shock, place, crime_type): how far each independent shock typically moves a sum."""
    from_then_on = np.cumsum(mean[::-1], axis=0)[::-1]
    return np.concatenate(
        [mean * np.sqrt(passing)[:, None], from_then_on * np.sqrt(_steps(lasting))[:, None]]
    )


def _variance(sizes: Floats, correlation: Floats) -> Floats:
    together = ((sizes @ correlation) * sizes).sum(axis=(0, 2))
    return np.column_stack([(sizes**2).sum(axis=0), np.maximum(together, 0)])
