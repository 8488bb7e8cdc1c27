"""Cut rolling-origin forecasting into independent pieces, and join their results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from crimecast.arrays import Floats, Ints, Mask, ReadOnlyArrays
from crimecast.errors import ShortHistoryError
from crimecast.models.catalogue import model
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel


@dataclass(frozen=True)
class Choice:
    """A model with one parameter set, for some horizons."""

    model: str
    horizons: tuple[int, ...]
    settings: Any

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self.settings) if self.settings else {}

    def describe(self) -> str:
        numbers = (
            f"{name}={value:g}"
            for name, value in self.parameters.items()
            if isinstance(value, int | float) and value is not True
        )
        ends = dict.fromkeys((self.horizons[0], self.horizons[-1]))
        return " ".join([self.model, *numbers, f"horizon {'-'.join(map(str, ends))}"])


@dataclass(frozen=True)
class TooShort:
    """A model could not be fitted on so little history. Its caller decides if that is fatal."""

    reason: str


@dataclass(frozen=True)
class Predictions(ReadOnlyArrays):
    """One model's forecasts of some periods, each made `horizon` periods before."""

    model: str
    horizon: int
    targets: Ints  # (target,) periods of the panel
    mean: Floats  # (target, region, crime_type); NaN where no forecast was made
    dispersion: Floats  # the same shape

    def observed(self, panel: Panel) -> Floats:
        """The counts that these forecast; NaN where either side is missing."""
        counts = np.moveaxis(panel.counts, 1, 0)[np.minimum(self.targets, panel.periods - 1)]
        known = (self.targets < panel.periods)[:, None, None] & ~np.isnan(self.mean)
        return np.where(known, counts, np.nan)


def origin_blocks(panel: Panel, choice: Choice, targets: Ints) -> list[Ints]:
    """The origins that reach the targets, cut on fixed calendar dates.

    A model may warm-start within a block, so the cuts must not depend on the number of workers.
    """
    origins = np.unique(targets[:, None] - np.array(choice.horizons))
    months = panel.dates(origins).astype("datetime64[M]").astype(int)
    block_months = model(choice.model).months_per_task * round(panel.calendar.days_per_period)
    return np.split(origins, np.flatnonzero(np.diff(months // block_months)) + 1)


def fit_block(panel: Panel, choice: Choice, origins: Ints) -> Forecast | TooShort:
    horizons = np.array(choice.horizons)
    try:
        return model(choice.model).forecast(panel, origins, horizons, choice.settings)
    except ShortHistoryError as error:
        return TooShort(str(error))


def join_blocks(
    panel: Panel, name: str, blocks: Sequence[Forecast], horizon: int, targets: Ints
) -> Predictions:
    """Pick the forecasts of `targets` at one horizon out of consecutive blocks."""
    column = blocks[0].horizons.tolist().index(horizon)
    rows = np.searchsorted(np.concatenate([block.origins for block in blocks]), targets - horizon)
    mean = np.concatenate([block.mean[:, column] for block in blocks])[rows]
    dispersion = np.concatenate([_dispersion(block)[:, column] for block in blocks])[rows]
    begun = _begun(panel, targets - horizon)
    return Predictions(name, horizon, targets, np.where(begun, mean, np.nan), dispersion)


def for_totals(panel: Panel, forecast: Forecast) -> Forecast:
    """Series that have no forecast add nothing, so that totals are the sums of those that do."""
    return replace(forecast, mean=forecast.mean * _begun(panel, forecast.origins)[:, None])


def _begun(panel: Panel, origins: Ints) -> Mask:
    """(origin, region, crime_type). A series that no source had yet covered has no forecast."""
    covered = ~np.isnan(panel.counts)
    first_covered = np.where(covered.any(axis=1), covered.argmax(axis=1), panel.periods)
    return first_covered <= origins[:, None, None]


def join_horizons(parts: Sequence[Forecast]) -> Forecast:
    """One forecast out of several from the same origins, whose horizons follow one another."""
    if len(parts) == 1:
        return parts[0]
    return Forecast(
        parts[0].origins,
        np.concatenate([part.horizons for part in parts]),
        np.concatenate([part.mean for part in parts], axis=1),
        np.concatenate([_dispersion(part) for part in parts], axis=1),
    )


def _dispersion(forecast: Forecast) -> Floats:
    return np.broadcast_to(forecast.dispersion, forecast.mean.shape)


def covered_periods(panel: Panel, periods: Ints) -> Ints:
    return periods[~np.isnan(panel.counts[:, periods]).all(axis=(0, 2))]
