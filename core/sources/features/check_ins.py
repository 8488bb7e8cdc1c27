"""Check-ins at venues. Who checked in, and at which venue, is never read."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from crimecast.config.features import CheckIns
from crimecast.sources.features.context import Context
from crimecast.sources.features.events import LATITUDES, LONGITUDES, load_raw, require, total_events
from crimecast.sources.features.observations import Observations, Part
from crimecast.sources.tables import Day, Degrees, Field, Number, Table, Text
from crimecast.sql import query

_FEATURES = ("check-ins",)
_DATES = ("date", "checkin time", "local time", "timestamp", "datetime", "time", "utc time")
# Foursquare's research files (TSMC2014) have no header. These are the columns' places in them.
_RESEARCH_COLUMNS = {4: "lat", 5: "lon", 6: "minutes", 7: "utc_time"}
_RESEARCH_TIME = r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d \+0000 \d{4}"


def parts(settings: CheckIns, context: Context) -> Iterator[Part]:
    def read(path: Path) -> Observations:
        with path.open(encoding="latin-1") as file:
            if re.fullmatch(rf"([^\t]*\t){{7}}{_RESEARCH_TIME}\s*", file.readline(10_000)):
                return _read_research_file(path, context)
        with context.table(path, settings) as (connection, table):
            fields = _fields(table, settings, context.timezone)
            rows_read = load_raw(table, fields, ["date", "utc_time", "minutes"])
            connection.execute(query("features/check_in_events"))
            return total_events(connection, _FEATURES, rows_read)

    return context.file_parts(settings, read)


def _read_research_file(path: Path, context: Context) -> Observations:
    raw = pd.read_csv(
        path,
        sep="\t",
        header=None,
        usecols=list(_RESEARCH_COLUMNS),
        encoding="latin-1",
        quoting=csv.QUOTE_NONE,
    ).rename(columns=_RESEARCH_COLUMNS)
    with context.scratch() as connection:
        connection.register("raw", raw.assign(date=pd.NaT))
        connection.execute(query("features/check_in_events"))
        return total_events(connection, _FEATURES, len(raw))


def _fields(table: Table, settings: CheckIns, timezone: str) -> dict[str, Field]:
    chosen = {role: table.require(name) for role, name in settings.columns.items()}
    fields: dict[str, Field] = {
        "lat": Degrees(chosen.get("lat") or require(table, "latitude", *LATITUDES)),
        "lon": Degrees(chosen.get("lon") or require(table, "longitude", *LONGITUDES)),
    }
    moment = chosen.get("date") or require(table, "date", *_DATES, "utc timestamp")
    first = next(filter(None, table.sample[moment]), "")
    if (minutes := table.find("timezone offset")) and re.fullmatch(_RESEARCH_TIME, first):
        return fields | {"utc_time": Text(moment), "minutes": Number(minutes, whole=True)}
    return fields | {"date": Day(moment, timezone)}
