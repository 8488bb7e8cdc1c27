"""Two of the paper's baselines, which are CCC with parts removed. Both use CCC's features."""

from dataclasses import replace

from crimecast.arrays import Ints
from crimecast.models.ccc.forecasting import forecast
from crimecast.models.ccc.grid import LONG_WINDOW, tied_regions
from crimecast.models.ccc.settings import Settings
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel


def tcp(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Forecast:
    """Weights for each region and period, tied in time and space, with each type on its own.

    The CCC paper says only that much of TCP. This assumes CCC's L1 penalties and its forecast.
    """
    return forecast(panel, origins, horizons, _types_apart(settings))


def stmtl(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Forecast:
    """One weight vector for each period and type, shared by all regions, and free to drift.

    The CCC paper says that regions share weights within a period and that the weights' dynamics
    are non-parametric. This assumes an L1 penalty on their changes, and CCC's forecast.
    """
    return forecast(panel, origins, horizons, _pooled(_types_apart(settings)))


def tcp_grid(panel: Panel) -> list[Settings]:
    """Regions tied firmly, where TCP meets stMTL, and loosely enough to differ."""
    firm = _types_apart(tied_regions(panel))
    long = LONG_WINDOW[panel.calendar.period]
    loose = replace(firm, spatial=10.0 if firm.neighbours else 1.0, tolerance=1e-3)
    return [
        replace(loose, temporal=1.0, ridge=0.03, window=7),
        replace(firm, temporal=10.0, ridge=0.03, window=long),
        replace(firm, temporal=3.0, ridge=0.003, window=long),
    ]


def stmtl_grid(panel: Panel) -> list[Settings]:
    return [_pooled(settings) for settings in tcp_grid(panel)]


def _types_apart(settings: Settings) -> Settings:
    return settings.without("cross_type").without("shared")


def _pooled(settings: Settings) -> Settings:
    return replace(settings, pooled=True, spatial=0.0, neighbours=None)
