"""Read the warehouse into a Panel."""

from datetime import date

import numpy as np

from crimecast.arrays import Floats
from crimecast.config.schema import Config
from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.enforcement import police_discovered
from crimecast.sql import query
from crimecast.tensors.features import read_features
from crimecast.tensors.holidays import local_holidays
from crimecast.tensors.panel import Panel, Regions
from crimecast.warehouse.span import Span, read_span


def read_panel(connection: Connection, config: Config, chosen_until: date | None = None) -> Panel:
    """Every settled period, for the regions and types that had a crime by `chosen_until`.

    Pass the first origin there, so that not even the choice of regions knows the future.
    """
    span = read_span(connection)
    until = chosen_until or span.last_settled
    regions = _regions(connection, span, until, config.regions.busiest)
    rows = connection.execute(query("tensors/crime_types"), {"until": until}).fetchall()
    crime_types = tuple(name for (name,) in rows)
    if not regions.names:
        raise CrimecastError(
            f"No crime up to {until} lies in any region, so there is nothing to forecast. Check "
            "the date, and the coordinates and region names with `crimecast status`."
        )
    counts = _counts(connection, span, regions.names, crime_types)
    predictors_allowed = config.crime.police_discovered_as_predictors
    return Panel(
        calendar=span.calendar,
        start=span.first,
        regions=regions,
        crime_types=crime_types,
        counts=counts,
        features=read_features(
            connection, config, regions, span.calendar, span.first, counts.shape[1]
        ),
        holidays=local_holidays(config, range(span.first.year, span.last.year + 3)),
        police_discovered=frozenset(
            () if predictors_allowed else police_discovered(crime_types, config.crime)
        ),
    )


def _regions(connection: Connection, span: Span, until: date, busiest: int | None) -> Regions:
    wanted = connection.execute(query("tensors/regions"), {"until": until, "busiest": busiest}).df()
    end = span.calendar.shift(until, 1)
    known = connection.execute(query("crimes/regions_until"), {"end": end}).df()
    table = known[known["region"].isin(wanted["region"])]
    placed = bool(table[["x_km", "y_km", "area_km2"]].notna().all(axis=None))
    has_districts = table["district"].notna().any()
    return Regions(
        names=tuple(table["region"]),
        centres_km=table[["x_km", "y_km"]].to_numpy(float) if placed else None,
        areas_km2=table["area_km2"].to_numpy(float) if placed else None,
        districts=tuple(table["district"].fillna("no district")) if has_districts else None,
        grid_km=span.grid_km if span.region_kind == "grid" else None,
    )


def _counts(
    connection: Connection, span: Span, regions: tuple[str, ...], crime_types: tuple[str, ...]
) -> Floats:
    number, first = span.calendar.number, span.calendar.number(span.first)
    end = span.calendar.shift(span.last_settled, 1)
    axes = {"regions": list(regions), "crime_types": list(crime_types), "end_date": end}
    periods = max(int(number(end) - first), 0)

    covered = connection.execute(query("tensors/coverage"), axes).fetchnumpy()
    edges = np.zeros((len(regions), periods + 1, len(crime_types)), np.int8)
    for column, change in (("start_date", 1), ("end_date", -1)):
        where = covered["region"], number(covered[column]) - first, covered["crime_type"]
        np.add.at(edges, where, change)
    counts = np.where(np.cumsum(edges, axis=1, dtype=np.int8)[:, :-1] > 0, 0.0, np.nan)

    cells = connection.execute(query("tensors/counts"), axes).fetchnumpy()
    counts[cells["region"], number(cells["date"]) - first, cells["crime_type"]] = cells["count"]
    return counts
