"""Crimes from a layer of an ArcGIS FeatureServer."""

from collections import Counter
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from crimecast.config.connectors import ArcGis
from crimecast.errors import CrimecastError
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.connectors import incidents
from crimecast.sources.connectors.arcgis_layer import Layer
from crimecast.sources.connectors.feed import DAY, MONTHS, Survey, Window, months, reached
from crimecast.sources.http import HttpClient
from crimecast.sources.keys import Key

# With no `start`, the walk back through a layer ends after this many all but empty months.
_EMPTY_MONTHS = 12


class ArcGisFeed:
    def __init__(self, settings: ArcGis, timezone: str) -> None:
        self.settings, self._timezone = settings, timezone
        key = Key(settings.token_env, parameter="token") if settings.token_env else None
        self.http = HttpClient(settings.name, key, calls_per_second=10)
        self._layer = Layer(self.http, settings.url)

    def stamp(self) -> str:
        edited = self._layer.about.get("editingInfo") or {}
        # A layer that rolls forward can keep its total, and not every server dates its edits.
        last_edit = edited.get("dataLastEditDate") or edited.get("lastEditDate") or date.today()
        return f"{self._layer.count('1=1')} {last_edit}"

    def survey(self, start: date, end: date) -> Survey:
        if not self._layer.count(self._where(start, end)):
            raise incidents.nothing_matches(self.settings)
        rows_by_month = self._rows_by_month(start, end)
        first_month, last_month = reached(rows_by_month) or (start, start)
        # The server cannot be relied on to count by day, so read the dates around each edge.
        head = self._reached(
            max(start, MONTHS.shift(first_month, -1)), min(end, MONTHS.shift(first_month, 1))
        )
        tail = self._reached(max(start, last_month), min(end, MONTHS.shift(last_month, 2)))
        windows = [
            Window(first, following, str(rows_by_month.get(MONTHS.shift(first))))
            for first, following in months(head[0], tail[1] + DAY)
        ]
        field = self._layer.field(self.settings.columns.date)["name"]
        rows = self._layer.count(
            f"{field} IS NULL OR ({self._layer.between(field, start, head[0] - DAY)})"
        )
        return Survey([replace(windows[0], strays=rows), *windows[1:]])

    def fetch(self, window: Window) -> CrimeBatch:
        fields = {
            column: self._layer.field(name)["name"]
            for column, name in incidents.fields_by_column(self.settings).items()
        }
        points = (
            "lat" not in fields and self._layer.about.get("geometryType") == "esriGeometryPoint"
        )
        where = self._where(window.start, window.end)
        features = self._layer.features(where, list(fields.values()), points=points)
        if len(features) != (total := self._layer.count(where)):
            raise incidents.totals_differ(self.settings.name, window, len(features), total)
        columns: dict[str, Any] = {
            column: [_whole(feature["attributes"].get(field)) for feature in features]
            for column, field in fields.items()
        }
        if points:
            places = [feature.get("geometry") or {} for feature in features]
            columns |= {
                "lat": [at.get("y") for at in places],
                "lon": [at.get("x") for at in places],
            }
        for column in {"occurred_on", "reported_on"} & columns.keys():
            columns[column] = self._local_days(columns[column])
        given = pd.DataFrame(columns, dtype=object)
        given = given.loc[[window.start <= day < window.end for day in columns["occurred_on"]]]
        incidents.refuse_emptied_fields(self.settings, window, given)
        return incidents.incident_batch(self.settings.name, window, incidents.typed_rows(given))

    def _around(self, start: date, end: date) -> str:
        """A day wider on each side, since the server compares times in a zone of its own."""
        return self._layer.between(self.settings.columns.date, start - DAY, end + DAY)

    def _where(self, start: date, end: date) -> str:
        only = [self._layer.one_of(field, values) for field, values in self.settings.only.items()]
        return " AND ".join([self._around(start, end), *only])

    def _rows_by_month(self, start: date, end: date) -> dict[date, int]:
        rows: dict[date, int] = {}
        for first, following in reversed(list(months(start, end))):
            rows[MONTHS.shift(first)] = self._layer.count(self._around(first, following))
            earliest = list(rows.values())[-_EMPTY_MONTHS:]
            if not self.settings.start and 100 * max(earliest) < max(rows.values()):
                break
        return rows

    def _reached(self, start: date, end: date) -> tuple[date, date]:
        field = self._layer.field(self.settings.columns.date)["name"]
        features = self._layer.features(self._around(start, end), [field], points=False)
        days = self._local_days([feature["attributes"][field] for feature in features])
        if span := reached(Counter(day for day in days if start <= day < end)):
            return span
        raise incidents.nothing_matches(self.settings)

    def _local_days(self, values: list[Any]) -> list[date]:
        if any(isinstance(value, str) for value in values):
            return list(pd.to_datetime(pd.Series(values), format="ISO8601").dt.date)
        moments = pd.to_datetime(
            pd.Series(values, dtype=float), unit="ms", utc=True, errors="coerce"
        )
        return list(moments.dt.tz_convert(self._zone).dt.date)

    @cached_property
    def _zone(self) -> str:
        """The zone in which the layer's times read as the city's wall clock."""
        declared = (self._layer.about.get("dateFieldsTimeReference") or {}).get("timeZone", "UTC")
        # A layer that names its zone converts to true UTC; one that does not may hold anything.
        clock = self.settings.clock or ("utc" if declared != "UTC" else None)
        if clock is None and self._timezone != "UTC":
            raise CrimecastError(
                f"{self.settings.name} does not say whether its times are UTC or local, which "
                'decides the day of each evening\'s crimes. Set `clock = "utc"` or `clock = '
                '"local"` for it in crimecast.toml; the dataset\'s page usually says which.'
            )
        return self._timezone if clock == "utc" else "UTC"


def _whole(value: Any) -> Any:
    """District 7 is stored as 7.0 in many layers."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
