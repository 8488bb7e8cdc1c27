"""What a published forecast says over the spans that people plan for: hot spots and reasons."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crimecast.arrays import Floats
from crimecast.evaluation import hot_spots
from crimecast.evaluation.totals import ALL_TYPES
from crimecast.models import ccc_count
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

View = tuple[int, int]  # the horizon of its first period, and how many periods it sums


def views(totals: pd.DataFrame, scored_horizons: list[int]) -> list[View]:
    """Each scored horizon alone, then each longer span that has totals."""
    spans = totals.loc[totals["periods"] > 1, ["horizon", "periods"]].drop_duplicates()
    return [(horizon, 1) for horizon in scored_horizons] + sorted(map(tuple, spans.to_numpy()))


def hot_spot_table(
    panel: Panel, forecast: Forecast, spans: list[View], share: float
) -> pd.DataFrame:
    """One row per view, type (and all types together) and flagged region."""
    true_areas = panel.regions.areas_km2
    areas = np.ones(len(panel.regions.names)) if true_areas is None else true_areas
    tables = []
    for key, by_type in _summed(forecast.mean[0], forecast, spans):
        means = np.vstack([by_type.sum(axis=1), by_type.T])
        flagged, order = hot_spots.flag(means, areas, share), hot_spots.by_density(means, areas)
        crime_type, rank = np.nonzero(np.take_along_axis(flagged, order, axis=1))
        region = order[crime_type, rank]
        columns = {
            "crime_type": np.array([ALL_TYPES, *panel.crime_types])[crime_type],
            "rank": rank + 1,
            "region": np.array(panel.regions.names)[region],
            "mean": means[crime_type, region],
            "area_km2": np.nan if true_areas is None else areas[region],
        }
        tables.append(pd.DataFrame(key | columns))
    return pd.concat(tables, ignore_index=True)


def explanation_table(
    panel: Panel, forecast: Forecast, explanation: ccc_count.Explanation, spans: list[View]
) -> pd.DataFrame:
    """One row per view, region, type and part. A forecast's parts sum to its mean."""
    cells = pd.MultiIndex.from_product(
        [panel.regions.names, panel.crime_types], names=["region", "crime_type"]
    ).to_frame(index=False)
    parts = {"long-run rate": explanation.long_run_rate, **explanation.added}
    is_forecast = forecast.mean[0] > 0
    tables = [
        pd.DataFrame({**key, **cells, "part": part, "crimes": crimes.ravel()})
        for part, by_horizon in parts.items()
        for key, crimes in _summed(by_horizon * is_forecast, forecast, spans)
    ]
    return pd.concat(tables, ignore_index=True)


def _summed(
    by_horizon: Floats, forecast: Forecast, spans: list[View]
) -> Iterator[tuple[dict[str, object], Floats]]:
    for horizon, periods in spans:
        inside = (forecast.horizons >= horizon) & (forecast.horizons < horizon + periods)
        yield {"horizon": horizon, "periods": periods}, by_horizon[inside].sum(axis=0)
