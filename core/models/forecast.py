"""What every forecaster is asked and what it returns."""

from dataclasses import dataclass
from typing import Any, Protocol

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.tensors.panel import Panel


@dataclass(frozen=True)
class Forecast(ReadOnlyArrays):
    """Negative binomial forecasts, with variance `mean + dispersion * mean**2`."""

    origins: Ints  # (origin,) the last period of the panel that each forecast used
    horizons: Ints  # (horizon,)
    mean: Floats  # (origin, horizon, region, crime_type), finite and never negative
    dispersion: Floats | float = 0.0  # broadcasts against `mean`; 0 is Poisson
    notes: tuple[str, ...] = ()  # what the user must be told, such as a fit that did not converge


class Forecaster(Protocol):
    """Forecasts each horizon from each origin, using nothing in the panel after that origin.

    Origins and horizons ascend. Too few periods before an origin raise `ShortHistoryError`.
    """

    def __call__(self, panel: Panel, origins: Ints, horizons: Ints, settings: Any) -> Forecast: ...
