"""Street-level crimes in England, Wales and Northern Ireland, from data.police.uk."""

import hashlib
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd
import shapely

from crimecast.config.connectors import PoliceUk
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.connectors import incidents
from crimecast.sources.connectors.feed import MONTHS, Survey, Window
from crimecast.sources.http import RETRY_STATUSES, HttpClient, ServiceError, TryAgain

Box = tuple[float, float, float, float]  # west, south, east, north
Crime = dict[str, Any]

_TOO_MANY_CRIMES = 503  # over 10,000 in one request
_SMALLEST_SIDE_DEGREES = 0.002
_NOT_CRIME = "anti-social-behaviour"
_COLUMNS = ["occurred_on", "crime_type", "lat", "lon", "incident_id", "drop_reason"]


class PoliceUkFeed:
    def __init__(self, settings: PoliceUk, area: shapely.Geometry) -> None:
        self.settings, self._area = settings, area
        self._outline = hashlib.sha256(area.wkb).hexdigest()  # a new boundary means new rows
        retried = RETRY_STATUSES - {_TOO_MANY_CRIMES}
        self.http = HttpClient(settings.name, calls_per_second=15, retry_statuses=retried)
        self._crowded: set[Box] = set()  # these are split at once in later months

    def stamp(self) -> str:
        return f"{self._months} {self._outline}"

    def survey(self, start: date, end: date) -> Survey:
        wanted = [month for month in self._months if MONTHS.shift(start) <= month < end]
        return Survey(
            [Window(month, MONTHS.shift(month, 1), self._outline, whole=True) for month in wanted]
        )

    def fetch(self, window: Window) -> CrimeBatch:
        month = f"{window.start:%Y-%m}"
        crimes = list(self._within(self._area.bounds, month))
        if self.settings.force:
            force = {"category": "all-crime", "force": self.settings.force, "date": month}
            crimes += self._list("crimes-no-location", force)
        if any(crime.get("month") != month for crime in crimes):
            raise ServiceError(
                f"{self.settings.name} was asked for {month} but sent crimes of another month, or "
                "of none. Try again later."
            )
        try:
            given = pd.DataFrame(map(self._row, crimes), columns=_COLUMNS, dtype=object)
        except KeyError as field:
            raise ServiceError(
                f"{self.settings.name} no longer sends the field {field}. Download its files "
                "instead, and add them with `crimecast run FOLDER`."
            ) from None
        rows = incidents.typed_rows(given)
        # Boxes overhang a boundary, and the neighbours' crimes are not this city's.
        inside = shapely.intersects_xy(self._area, rows["lon"], rows["lat"])
        rows = rows[inside | rows["lat"].isna()]
        return incidents.incident_batch(self.settings.name, window, rows, "month")

    def _within(self, box: Box, month: str) -> Iterator[Crime]:
        west, south, east, north = box
        if not self._area.intersects(shapely.box(*box)):
            return
        if box not in self._crowded:
            corners = (south, west), (south, east), (north, east), (north, west)
            poly = ":".join(f"{lat:.7f},{lon:.7f}" for lat, lon in corners)
            try:
                yield from self._list("crimes-street/all-crime", {"date": month, "poly": poly})
                return
            except ServiceError as error:
                splittable = max(east - west, north - south) > _SMALLEST_SIDE_DEGREES
                if error.status != _TOO_MANY_CRIMES or not splittable:
                    raise
            self._crowded.add(box)
        for half in _halves(box):
            yield from self._within(half, month)

    def _row(self, crime: Crime) -> tuple[Any, ...]:
        category, place = crime["category"], crime["location"]
        lat, lon = (place["latitude"], place["longitude"]) if place else (None, None)
        # `id` is not stable, and look-alikes with no persistent id are separate crimes.
        persistent_id = crime.get("persistent_id")
        identity = f"{persistent_id} {crime['month']} {category}" if persistent_id else None
        left_out = category == _NOT_CRIME and not self.settings.anti_social_behaviour
        reason = "anti-social behaviour is not crime" if left_out else None
        return (
            f"{crime['month']}-01",
            self._names.get(category, category),
            lat,
            lon,
            identity,
            reason,
        )

    @cached_property
    def _months(self) -> list[date]:
        listed = self._list("crimes-street-dates")
        return sorted(date.fromisoformat(f"{each['date']}-01") for each in listed)

    @cached_property
    def _names(self) -> dict[str, str]:
        """The names that the site's own files use, so that both sources give the same types."""
        return {each["url"]: each["name"] for each in self._list("crime-categories")}

    def _list(self, path: str, params: dict[str, str] | None = None) -> list[dict[str, Any]]:
        return self.http.json(f"{self.settings.url}/api/{path}", params, check=_is_list)


def _is_list(reply: Any) -> None:
    if not isinstance(reply, list):
        raise TryAgain(f"it sent no list, but {reply}")


def _halves(box: Box) -> tuple[Box, Box]:
    west, south, east, north = box
    # Points have six decimals, so none lies on a cut with seven, to be sent twice or never.
    lon, lat = (round((low + high) / 2, 6) + 5e-7 for low, high in ((west, east), (south, north)))
    if east - west > north - south:
        return (west, south, lon, north), (lon, south, east, north)
    return (west, south, east, lat), (west, lat, east, north)
