"""The NYPD's stop, question and frisk files, in the layouts from before and after 2017."""

from collections.abc import Iterator
from pathlib import Path

from crimecast.config.features import Stops
from crimecast.config.files import Role
from crimecast.sources.crime_files.projection import unproject
from crimecast.sources.features.context import Context
from crimecast.sources.features.events import load_raw, month_first, require, total_events
from crimecast.sources.features.observations import Observations, Part
from crimecast.sources.tables import Day, Degrees, Field, Number, Table, Text
from crimecast.sql import query

_FEATURES = ("stops", "stops with a frisk", "stops with an arrest")
_NAMES: dict[Role, tuple[str, ...]] = {
    "date": ("datestop", "stop frisk date", "date"),
    "x": ("xcoord", "stop location x"),
    "y": ("ycoord", "stop location y"),
    "lat": ("latitude", "lat"),
    "lon": ("longitude", "lon"),
    "region": ("pct", "stop location precinct", "precinct"),
}
_OUTCOMES = {
    "frisked": ("frisked", "frisked flag"),
    "arrested": ("arstmade", "suspect arrested flag"),
}


def parts(settings: Stops, context: Context) -> Iterator[Part]:
    def read(path: Path) -> Observations:
        with context.table(path, month_first(settings)) as (connection, table):
            fields = _fields(table, settings, context.timezone)
            rows_read = load_raw(table, fields, ["area", *_OUTCOMES])
            if isinstance(fields["lat"], Number):
                unproject(connection, "raw", settings.crs or "", path.name)
            connection.execute(query("features/stop_events"))
            features = [_FEATURES[0]] + [
                name for name, flag in zip(_FEATURES[1:], _OUTCOMES, strict=True) if flag in fields
            ]
            return total_events(connection, features, rows_read)

    return context.file_parts(settings, read)


def _fields(table: Table, settings: Stops, timezone: str) -> dict[str, Field]:
    names = _NAMES | {role: (table.require(name),) for role, name in settings.columns.items()}
    fields: dict[str, Field] = {"date": Day(require(table, "date", *names["date"]), timezone)}
    if (lat := table.find(*names["lat"])) and (lon := table.find(*names["lon"])):
        fields |= {"lat": Degrees(lat), "lon": Degrees(lon)}
    else:
        fields["lat"] = Number(require(table, "northing", *names["y"]))
        fields["lon"] = Number(require(table, "easting", *names["x"]))
    optional = {"area": names["region"], **_OUTCOMES}
    return fields | {
        name: Text(column) for name, known in optional.items() if (column := table.find(*known))
    }
