"""Taxi pick-ups and drop-offs, by coordinates or by zones: the TLC's monthly files, or a user's."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from crimecast.config.features import Fleet, Taxi
from crimecast.errors import CrimecastError
from crimecast.sources.features.context import Context, content_digest
from crimecast.sources.features.events import load_raw, require, total_events
from crimecast.sources.features.observations import Observations, Part, Window
from crimecast.sources.features.zones import read_zones
from crimecast.sources.http import HttpClient, ServiceError
from crimecast.sources.tables import Day, Degrees, Field, Number, Table
from crimecast.sql import query

_FIRST_MONTHS = {
    "yellow": date(2009, 1, 1),
    "green": date(2014, 1, 1),
    "fhv": date(2015, 1, 1),
    "fhvhv": date(2019, 2, 1),
}
_TELLTALES: dict[Fleet, str] = {
    "green": "lpep pickup datetime",
    "fhvhv": "hvfhs license num",
    "fhv": "dispatching base num",
}
# The words with which a column's name says which end of a trip it is about.
_ENDS = {"pickup": ("pickup", "start", "PU"), "dropoff": ("dropoff", "end", "DO")}
_NAMES = {
    "date": ("tpep {} datetime", "lpep {} datetime", "trip {} datetime", "{} datetime", "{} date",
             "{} time", "trip {} timestamp"),
    "lat": ("{} latitude", "{} lat", "{} centroid latitude"),
    "lon": ("{} longitude", "{} lon", "{} lng", "{} centroid longitude"),
    "zone": ("{} location id", "{} zone id"),
}  # fmt: skip
_UNPUBLISHED = (403, 404)
_PUBLISHED_WITHIN = timedelta(days=183)


def parts(settings: Taxi, context: Context) -> Iterator[Part]:
    if settings.zones:
        zones = context.project.resolve(settings.zones)
        yield Part("zones", content_digest(zones), partial(read_zones, zones, context))
    if settings.path:
        trips = context.file_parts(settings, partial(_read_trips, settings, context))
        yield from (part for part in trips if part.name != Path(settings.zones or "").name)
        return
    with HttpClient("The taxi trip records", calls_per_second=1) as http:
        if not settings.zones:
            fetch = partial(_fetch_zones, http, settings, context)
            yield Part("zones", context.digest(settings), fetch)
        for month in context.months(settings, _FIRST_MONTHS[settings.fleet or "yellow"]):
            if month[1] <= context.until:
                fetch_month = partial(_fetch_month, http, settings, context, month)
                yield Part(f"{month[0]:%Y-%m}", settings.fleet or "yellow", fetch_month, month)


def _fetch_zones(http: HttpClient, settings: Taxi, context: Context) -> Observations:
    with context.scratch_folder() as folder:
        path = http.download(f"{settings.url}/misc/taxi_zones.zip", folder / "taxi_zones.zip")
        return read_zones(path, context)


def _fetch_month(
    http: HttpClient, settings: Taxi, context: Context, month: Window
) -> Observations | None:
    fleet = settings.fleet or "yellow"
    name = f"{fleet}_tripdata_{month[0]:%Y-%m}.parquet"
    with context.scratch_folder() as folder:
        try:
            path = http.download(f"{settings.url}/trip-data/{name}", folder / name)
        except ServiceError as error:
            if error.status in _UNPUBLISHED and context.until < month[1] + _PUBLISHED_WITHIN:
                return None
            raise
        return _read_trips(settings.model_copy(update={"fleet": fleet}), context, path, month)


def _read_trips(
    settings: Taxi, context: Context, path: Path, month: Window | None = None
) -> Observations:
    with context.table(path, settings) as (connection, table):
        fields = _fields(table, context.timezone)
        if "pickup_lat" not in fields and settings.path and not settings.zones:
            raise CrimecastError(
                f"{path.name} gives zones and no coordinates. Set `zones` to a file of their "
                "outlines, such as the TLC's taxi_zones.zip."
            )
        told = (fleet for fleet, column in _TELLTALES.items() if table.find(column))
        fleet = settings.fleet or next(told, "yellow")
        rows_read = load_raw(table, fields, [f"{end}_{role}" for end in _ENDS for role in _NAMES])
        connection.execute(query("features/taxi_events").format(fleet=fleet))
        features = [f"{fleet} taxi pick-ups"]
        if "dropoff_date" in fields and fields.keys() & {"dropoff_lat", "dropoff_zone"}:
            features.append(f"{fleet} taxi drop-offs")
        return total_events(connection, features, rows_read, month)


def _fields(table: Table, timezone: str) -> dict[str, Field]:
    def names(end: str, role: str) -> list[str]:
        return [name.format(word) for name in _NAMES[role] for word in _ENDS[end]]

    require(table, "time of the pick-up", "pickup datetime", *names("pickup", "date"))
    require(table, "place of the pick-up", *names("pickup", "lat"), *names("pickup", "zone"))
    fields: dict[str, Field] = {}
    for end in _ENDS:
        day, lat, lon, zone = (table.find(*names(end, role)) for role in _NAMES)
        if day:
            fields[f"{end}_date"] = Day(day, timezone)
        if lat and lon:
            fields |= {f"{end}_lat": Degrees(lat), f"{end}_lon": Degrees(lon)}
        elif zone:
            fields[f"{end}_zone"] = Number(zone, whole=True)
    return fields
