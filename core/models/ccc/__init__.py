"""CCC: regressions for each region, period and crime type, tied across all three."""

from crimecast.models.ccc.forecasting import Weights, forecast, published_weights
from crimecast.models.ccc.grid import default_grid
from crimecast.models.ccc.settings import ABLATIONS, InputError, Settings
from crimecast.models.ccc.solver import Fit, fit

__all__ = [
    "ABLATIONS",
    "Fit",
    "InputError",
    "Settings",
    "Weights",
    "default_grid",
    "fit",
    "forecast",
    "published_weights",
]
