"""Turn the warehouse's features into arrays of what had been published by each period's end."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Mask
from crimecast.config.features import FeatureSource, active_sources
from crimecast.config.schema import Config
from crimecast.periods import Calendar, Dates
from crimecast.sources.database import Connection
from crimecast.sources.features.observations import GRAINS, POLICE_DISCOVERED
from crimecast.sql import query
from crimecast.tensors.panel import Feature, Regions
from crimecast.warehouse.feature_sites import district_key
from crimecast.warehouse.feature_store import StoredPart, stored_parts

_CELLS_PER_QUERY = 1_000_000  # bounds the memory that aggregation takes beside the result
_DAY = np.timedelta64(1, "D")


@dataclass
class _Series:
    """One feature, and the parts that hold pieces of it, perhaps from several sources."""

    feature: str
    source: FeatureSource  # the first
    delay_days: int = 0  # the longest
    parts: list[StoredPart] = field(default_factory=list)

    @property
    def usable(self) -> list[StoredPart]:
        """A part with no row in any region tells nothing about them; it does not say zero."""
        return [part for part in self.parts if not part.is_unplaced]

    @property
    def parameters(self) -> dict[str, object]:
        part_ids = [part.part_id for part in self.usable]
        return {"feature": self.feature, "parts": part_ids, "measure": self.parts[0].measure}


def read_features(
    connection: Connection,
    config: Config,
    regions: Regions,
    calendar: Calendar,
    start: date,
    periods: int,
) -> tuple[Feature, ...]:
    """Every feature of the sources in use, for `periods` periods from `start`.

    A period's value summarises the days that became known during it: the period itself, moved
    back by the source's delay.
    """
    edges = calendar.first_day(calendar.number(start) + np.arange(periods + 1))
    districts = [(row, district_key(name)) for row, name in enumerate(regions.districts or ())]
    wanted = pd.DataFrame([*enumerate(regions.names), *districts], columns=["position", "region"])
    connection.register("wanted_regions", wanted)
    features: dict[str, Feature] = {}
    try:
        for series in _list_series(connection, config):
            rows = len(regions.names) if series.parts[0].regional else 1
            if series.parts[0].grain is None:
                values = _undated(connection, series, rows)
            else:
                values = _dated(connection, series, rows, edges)
            name = series.feature
            if name in features:
                name = f"{name} ({series.source.label})"
            features[name] = Feature(name, series.source.group, values)
    finally:
        connection.unregister("wanted_regions")
        connection.unregister("published")
    return tuple(features.values())


def _list_series(connection: Connection, config: Config) -> list[_Series]:
    sources = active_sources(config.features)
    found: dict[tuple[str, str], _Series] = {}
    for part in stored_parts(connection, list(sources)):
        source = sources[part.source]
        for feature in part.features:
            if feature == POLICE_DISCOVERED and not config.crime.police_discovered_as_predictors:
                continue
            series = found.setdefault((part.family, feature), _Series(feature, source))
            series.delay_days = max(series.delay_days, source.delay_days)
            series.parts.append(part)
    return list(found.values())


def _undated(connection: Connection, series: _Series, rows: int) -> Floats:
    absent = 0 if series.parts[0].measure == "count" and series.usable else np.nan
    values = np.full((rows, 1), absent, dtype=np.float32)
    found = connection.execute(query("features/by_region"), series.parameters).fetchnumpy()
    values[found["position"], 0] = found["value"]
    return values


def _dated(connection: Connection, series: _Series, rows: int, edges: Dates) -> Floats:
    values = np.full((rows, len(edges) - 1), np.nan, dtype=np.float32)
    described = edges - series.delay_days * _DAY
    if series.parts[0].measure == "count":
        whole = _wholly_covered(series.usable, described)
        values[:, whole] = 0
        period_of_day = np.repeat(np.arange(len(whole)), np.diff(described).astype(int))
        days = np.arange(described[0], described[-1])
        published = pd.DataFrame({"date": days, "period": period_of_day})[whole[period_of_day]]
    else:
        published = _latest_known(connection, series, described)
    for _, block in published.groupby(published["period"] // max(1, _CELLS_PER_QUERY // rows)):
        connection.register("published", block)
        span = {"first_date": block["date"].min().date(), "last_date": block["date"].max().date()}
        found = connection.execute(
            query("features/by_period"), series.parameters | span
        ).fetchnumpy()
        values[found["position"], found["period"]] = found["value"]
    return values


def _wholly_covered(parts: list[StoredPart], edges: Dates) -> Mask:
    """For each span between edges, whether the parts cover every day of it."""
    days = np.arange(edges[0], edges[-1])
    covered = np.zeros(len(days), dtype=bool)
    for part in parts:
        for run in part.coverage:
            covered[slice(*np.searchsorted(days, np.array(run, dtype="datetime64[D]")))] = True
    return np.logical_and.reduceat(covered, (edges[:-1] - edges[0]).astype(int))


def _latest_known(connection: Connection, series: _Series, edges: Dates) -> pd.DataFrame:
    """Each date with the periods that use its level.

    A level is known once the day, week, month, quarter or year that it describes has ended. It
    stands until the next is due, and no longer.
    """
    parameters = {name: series.parameters[name] for name in ("feature", "parts")}
    dates = connection.execute(query("features/dates"), parameters).df()["date"]
    step = GRAINS[max((part.grain or "day" for part in series.parts), key=list(GRAINS).index)]
    first, following = (
        np.searchsorted(edges, ends.to_numpy("datetime64[D]") - _DAY, side="right") - 1
        for ends in (dates + step, dates + step + step)
    )
    lengths = np.maximum(following - first, 1)
    published = pd.DataFrame({"date": dates, "period": first}).loc[dates.index.repeat(lengths)]
    published["period"] += published.groupby(level=0).cumcount()
    return published[published["period"].between(0, len(edges) - 2)]
