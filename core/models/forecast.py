"""What every forecaster is asked and what it returns."""

from dataclasses import dataclass
from typing import Any, Protocol

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.tensors.panel import Panel


@dataclass(frozen=True)
class Shocks(ReadOnlyArrays):
    """How the errors of a forecast move together, which decides the spread of their sums.

    Each variance is of a multiplier with mean 1, and is a part of the forecast's dispersion; the
    rest of the dispersion is independent. A passing shock is new each period. A lasting one is a
    random walk over the horizons.
    """

    city_passing: Floats  # (origin, horizon, crime_type), the same draw in every region
    city_lasting: Floats  # (origin, horizon, crime_type)
    city_correlation: Floats  # (origin, crime_type, crime_type)
    local_passing: Floats  # (origin, horizon, crime_type), a draw for each region
    local_lasting: Floats  # (origin, horizon, crime_type)
    local_correlation: Floats  # (origin, crime_type, crime_type), within a region
    district_correlation: Floats  # (origin, crime_type), between regions of one district
    rate_error: Floats  # (origin, region, crime_type), the same draw at every horizon


@dataclass(frozen=True)
class Forecast(ReadOnlyArrays):
    """Negative binomial forecasts, with variance `mean + dispersion * mean**2`."""

    origins: Ints  # (origin,) the last period of the panel that each forecast used
    horizons: Ints  # (horizon,)
    mean: Floats  # (origin, horizon, region, crime_type), finite and never negative
    dispersion: Floats | float = 0.0  # broadcasts against `mean`; 0 is Poisson
    notes: tuple[str, ...] = ()  # what the user must be told, such as a fit that did not converge
    shocks: Shocks | None = None  # without them, all counts are independent


class Forecaster(Protocol):
    """Forecasts each horizon from each origin, using nothing in the panel after that origin.

    Origins and horizons ascend. Too few periods before an origin raise `ShortHistoryError`.
    """

    def __call__(self, panel: Panel, origins: Ints, horizons: Ints, settings: Any) -> Forecast: ...
