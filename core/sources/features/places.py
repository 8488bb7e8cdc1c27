"""Points of interest in ten classes: from Overpass, its saved replies, GeoJSON or Foursquare."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from shapely.geometry import shape

from crimecast.config.features import Places
from crimecast.errors import CrimecastError
from crimecast.sources.features import overpass
from crimecast.sources.features.context import Context, content_digest
from crimecast.sources.features.documents import json_document
from crimecast.sources.features.events import LATITUDES, LONGITUDES, require
from crimecast.sources.features.observations import Observations, Part
from crimecast.sources.features.place_classes import (
    CLASSES,
    feature_name,
    foursquare_class,
    osm_class,
)
from crimecast.sources.tables import Day, Degrees, Text

_COLUMNS = ["id", "class", "lat", "lon"]
_LABELS = ("fsq_category_labels", "category", "categories", "class", "type")


def parts(settings: Places, context: Context) -> Iterator[Part]:
    if settings.path:
        # One part for all files, since their places add up and may repeat.
        files = context.files(settings.path)
        digest = context.digest(settings, [content_digest(file) for file in files])
        yield Part("files", digest, partial(_read_files, files, settings, context))
        return
    box = overpass.search_box(context.box)
    with overpass.client() as http:

        def fetch(place_class: str) -> Observations:
            elements = overpass.elements(http, settings.url, place_class, box, settings.as_of)
            return _count(_from_elements(elements), (place_class,))

        for place_class in CLASSES:
            yield Part(place_class, context.digest(settings, box), partial(fetch, place_class))


def _read_files(files: list[Path], settings: Places, context: Context) -> Observations:
    tables = []
    for file in files:
        document = json_document(file)
        if isinstance(document, dict) and "elements" in document:
            if problem := overpass.failure(document):
                raise CrimecastError(f"{file.name} is incomplete ({problem}). Fetch it again.")
            tables.append(_from_elements(document["elements"]))
        elif isinstance(document, dict) and "features" in document:
            tables.append(_from_geojson(document["features"]))
        else:
            tables.append(_from_table(file, settings, context))
    found = _count(pd.concat(tables, ignore_index=True), CLASSES)
    if found.rows.empty:
        raise CrimecastError(
            f"No place in {settings.path} has a point and OpenStreetMap tags, a Foursquare label "
            f"or one of these as its `category`: {', '.join(CLASSES)}."
        )
    return found


def _from_elements(elements: Iterable[dict[str, Any]]) -> pd.DataFrame:
    def describe(element: dict[str, Any]) -> tuple[object, ...]:
        point = element.get("center", element)
        if "lat" not in point and (box := element.get("bounds")):  # from `out geom`
            point = {axis: (box[f"min{axis}"] + box[f"max{axis}"]) / 2 for axis in ("lat", "lon")}
        place_class = osm_class(element.get("tags", {}))
        return f"{element['type']}/{element['id']}", place_class, point.get("lat"), point.get("lon")

    return pd.DataFrame(map(describe, elements), columns=_COLUMNS)


def _from_geojson(features: Iterable[dict[str, Any]]) -> pd.DataFrame:
    def describe(feature: dict[str, Any]) -> tuple[object, ...]:
        properties = feature.get("properties") or {}
        tags = {key.lower(): value for key, value in properties.items() if value is not None}
        label = next((str(tags[key]) for key in _LABELS if key in tags), "")
        nested = tags.get("tags")
        place_class = osm_class(nested if isinstance(nested, dict) else tags)
        outline = shape(feature["geometry"]) if feature.get("geometry") else None
        lon, lat = outline.centroid.coords[0][:2] if outline else (None, None)
        # A plain number is only a row number, which another file would use again.
        key = tags.get("@id") or tags.get("fsq_place_id") or str(feature.get("id", "")).strip()
        key = None if str(key).isdecimal() else key or None
        return key, place_class or foursquare_class(label), lat, lon

    return pd.DataFrame(map(describe, features), columns=_COLUMNS)


def _from_table(path: Path, settings: Places, context: Context) -> pd.DataFrame:
    with context.table(path, settings) as (connection, table):
        wanted: dict[str, Any] = {
            "label": Text(require(table, "category", *_LABELS)),
            "lat": Degrees(require(table, "latitude", *LATITUDES)),
            "lon": Degrees(require(table, "longitude", *LONGITUDES)),
        }
        optional = {"id": "fsq_place_id", "opened": "date_created", "closed": "date_closed"}
        for role, name in optional.items():
            if column := table.find(name):
                wanted[role] = Text(column) if role == "id" else Day(column)
        rows = connection.table(table.load(wanted)).df()
    classes = {label: foursquare_class(label) for label in rows["label"].dropna().unique()}
    rows["class"] = rows["label"].map(classes)
    as_of = pd.Timestamp(settings.as_of or pd.Timestamp.max)
    if "opened" in rows:
        rows["class"] = rows["class"].mask(rows["opened"] > as_of)
    if "closed" in rows:
        rows["class"] = rows["class"].mask(rows["closed"] <= as_of)
    return rows.reindex(columns=_COLUMNS)


def _count(places: pd.DataFrame, classes: tuple[str, ...]) -> Observations:
    has_point = places["lat"].between(-90, 90) & places["lon"].between(-180, 180)
    usable = places[places["class"].isin(classes) & has_point]
    repeated = usable["id"].notna() & usable["id"].duplicated()
    points = usable[~repeated].astype({"lat": float, "lon": float}).round({"lat": 4, "lon": 4})
    rows = points.groupby(["class", "lat", "lon"]).size().reset_index(name="value")
    return Observations(
        tuple(map(feature_name, classes)),
        rows.assign(feature=rows["class"].map(feature_name), source_rows=rows["value"]),
        len(places),
        grain=None,
        rows_repeated=int(repeated.sum()),
    )
