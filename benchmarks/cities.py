"""Panels of real counts, built straight from the public files, with no warehouse."""

import json
from dataclasses import replace
from datetime import date
from functools import cache

import holidays
import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from benchmarks import SHARED_DATA
from crimecast.arrays import Floats, Ints
from crimecast.periods import Calendar, Period
from crimecast.tensors.panel import Panel, Regions

UTM_18N = "EPSG:32618"
BRITISH_GRID = "EPSG:27700"
VIOLENCE = "Violence Against The Person"


def new_york(
    grid_km: float | None = 2.0,
    period: Period = "day",
    busiest: int | None = None,
    chosen_before: date = date(2015, 1, 1),
) -> Panel:
    """Four felonies in 2014 and 2015, by grid cell or, with `grid_km=None`, by precinct.

    A cell's district is the precinct that most of its crimes name; a precinct's is its borough.
    `busiest` keeps that many regions, ranked by their counts before `chosen_before`.
    """
    crimes = _felonies()
    regions, region_index = _precincts(crimes) if grid_km is None else _cells(crimes, grid_km)
    calendar = Calendar(period)
    numbers = calendar.number(crimes["day"].to_numpy())
    type_index, crime_types = pd.factorize(crimes["Offense"], sort=True)
    counts = np.zeros((len(regions.names), np.ptp(numbers) + 1, len(crime_types)))
    np.add.at(counts, (region_index, numbers - numbers.min(), type_index), 1)
    whole = slice(1, -1) if period == "week" else slice(None)  # both years end in midweek
    panel = Panel(
        calendar,
        calendar.shift(date(2014, 1, 1), whole.start or 0),
        regions,
        tuple(crime_types),
        counts[:, whole],
        holidays=dict(holidays.country_holidays("US", subdiv="NY", years=range(2014, 2018))),
    )
    if busiest is None:
        return panel
    earlier = panel.counts[:, : panel.index(chosen_before)].sum(axis=(1, 2))
    return only_regions(panel, np.sort(np.argsort(-earlier, kind="stable")[:busiest]))


def london(crime_types: tuple[str, ...] | None = None) -> Panel:
    """Major categories in the 32 boroughs, monthly from 2008 to 2018; by default all nine."""
    tables = [
        pd.read_csv(SHARED_DATA / "london/counts" / name)
        .drop(columns="Minor Category")
        .assign(**{"Major Category": lambda table: table["Major Category"].str.title()})
        .groupby(["Borough", "Major Category"])
        .sum()
        for name in ("borough_200801_201612.csv", "borough_201701_201812.csv")
    ]
    table = pd.concat(tables, axis=1, join="inner").sort_index()
    names = tuple(table.index.unique("Borough"))
    chosen = crime_types or tuple(table.index.unique("Major Category"))
    counts = np.stack([table.xs(each, level=1).to_numpy(float) for each in chosen], axis=-1)
    shapes = _shapes("london/geo/london_boroughs.geojson", "name", BRITISH_GRID)
    return Panel(
        Calendar("month"),
        date(2008, 1, 1),
        _polygon_regions(names, shapes),
        chosen,
        counts,
        holidays=dict(holidays.country_holidays("GB", subdiv="ENG", years=range(2008, 2021))),
        police_discovered=frozenset({"Drugs"}) & frozenset(chosen),
    )


def only_regions(panel: Panel, kept: Ints) -> Panel:
    """The same city with only these regions. The panels made here have no features to cut."""
    regions = panel.regions
    return replace(
        panel,
        counts=panel.counts[kept],
        regions=replace(
            regions,
            names=tuple(regions.names[each] for each in kept),
            centres_km=None if regions.centres_km is None else regions.centres_km[kept],
            areas_km2=None if regions.areas_km2 is None else regions.areas_km2[kept],
            districts=regions.districts and tuple(regions.districts[each] for each in kept),
        ),
    )


@cache
def _felonies() -> pd.DataFrame:
    crimes = pd.read_csv(SHARED_DATA / "nyc/felonies_2014_2015.csv.gz")
    crimes["day"] = pd.to_datetime(crimes["Occurrence Date"].str[:10], format="%m/%d/%Y")
    points = _to_km(crimes[["Longitude", "Latitude"]].to_numpy(), UTM_18N)
    return crimes.assign(east_km=points[:, 0], north_km=points[:, 1])


def _cells(crimes: pd.DataFrame, grid_km: float) -> tuple[Regions, Ints]:
    steps = np.floor(crimes[["east_km", "north_km"]].to_numpy() / grid_km).astype(int)
    cells, index = np.unique(steps, axis=0, return_inverse=True)
    precincts = pd.crosstab(index, crimes["Precinct"].to_numpy()).idxmax(axis=1)
    regions = Regions(
        names=tuple(f"{east}_{north}" for east, north in cells),
        centres_km=(cells + 0.5) * grid_km,
        areas_km2=np.full(len(cells), grid_km**2),
        districts=tuple(precincts.astype(str)),
        grid_km=grid_km,
    )
    return regions, index


def _precincts(crimes: pd.DataFrame) -> tuple[Regions, Ints]:
    index, numbers = pd.factorize(crimes["Precinct"], sort=True)
    shapes = _shapes("nyc/precincts.geojson", "Precinct", UTM_18N)
    regions = _polygon_regions(tuple(numbers.astype(str)), shapes)
    boroughs = np.array(["Manhattan", "Bronx", "Brooklyn", "Queens", "Staten Island"])
    districts = boroughs[np.searchsorted([40, 60, 100, 120], numbers, side="right")]
    return replace(regions, districts=tuple(districts.tolist())), index


def _shapes(file: str, name_key: str, crs: str) -> dict[str, shapely.Geometry]:
    features = json.loads((SHARED_DATA / file).read_text(encoding="utf-8"))["features"]
    return {
        str(each["properties"][name_key]): shapely.transform(
            shapely.geometry.shape(each["geometry"]), lambda points: _to_km(points, crs)
        )
        for each in features
    }


def _polygon_regions(names: tuple[str, ...], shapes: dict[str, shapely.Geometry]) -> Regions:
    polygons = [shapes[name] for name in names]
    centres = shapely.get_coordinates(shapely.centroid(polygons))
    return Regions(names, centres_km=centres, areas_km2=shapely.area(polygons))


def _to_km(longitudes_latitudes: Floats, crs: str) -> Floats:
    return np.column_stack(_projection(crs).transform(*longitudes_latitudes.T)) / 1000


@cache
def _projection(crs: str) -> Transformer:
    return Transformer.from_crs("EPSG:4326", crs, always_xy=True)
