"""The parameter sets that a project tries when it names none."""

from dataclasses import replace

from crimecast.models.ccc.settings import Settings
from crimecast.tensors.design import MOST_DETAILED_TYPES
from crimecast.tensors.panel import Panel

LONG_WINDOW = {"day": 28, "week": 26, "month": 24}
MOST_ALL_PAIRS_REGIONS = 500
MOST_GRAPH_REGIONS = 3000  # beyond this the table of distances alone outweighs the fit
NEIGHBOURS = 8


def default_grid(panel: Panel) -> list[Settings]:
    """The paper's window, and a longer one with firmer and with lighter penalties.

    The values were chosen on New York in 2014 and on simulated counts. They depend on the
    panel's calendar, regions and types, never on its counts.
    """
    base, long = tied_regions(panel), LONG_WINDOW[panel.calendar.period]
    return [
        replace(base, cross_type=0.03, temporal=1.0, ridge=0.01, window=7),
        replace(base, cross_type=0.03, temporal=10.0, ridge=0.01, window=long),
        replace(base, cross_type=0.003, temporal=3.0, ridge=0.001, window=long),
    ]


def tied_regions(panel: Panel) -> Settings:
    """A spatial term strong enough that regions share weights, which forecasts best and fastest."""
    regions = len(panel.regions.names)
    # With few types, a tighter fit costs little and makes warm and cold starts agree more closely.
    base = Settings(tolerance=1e-4 if len(panel.crime_types) <= MOST_DETAILED_TYPES else 1e-3)
    if panel.regions.centres_km is None or regions > MOST_GRAPH_REGIONS:
        return replace(base, pooled=True)
    if regions > MOST_ALL_PAIRS_REGIONS:
        return replace(base, spatial=1e6, neighbours=NEIGHBOURS)
    return replace(base, spatial=1e3)
