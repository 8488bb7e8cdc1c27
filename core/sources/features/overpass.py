"""Ask the Overpass service for OpenStreetMap's places, one class at a time."""

from datetime import date
from math import ceil, floor
from typing import Any

from crimecast.errors import CrimecastError
from crimecast.sources.features.context import Box
from crimecast.sources.features.place_classes import ANY, OSM_TAGS
from crimecast.sources.http import HttpClient, ServiceError

_SERVER_SECONDS = 180
_SPLITS = 2  # a box that is too much for the server is quartered, then quartered again
_MAX_DEGREES = 3
_STEPS_PER_DEGREE = 20


def client() -> HttpClient:
    return HttpClient(
        "Overpass",
        calls_per_second=0.5,
        timeout_seconds=_SERVER_SECONDS + 60,
        throttled_wait_seconds=30,
    )


def search_box(box: Box | None) -> Box:
    """Rounded outwards, so that a new region at the edge seldom changes it."""
    if box is None:
        raise CrimecastError(
            "The regions are only names, so places cannot be put in them. Set [regions] file."
        )
    west, south = (floor(edge * _STEPS_PER_DEGREE) / _STEPS_PER_DEGREE for edge in box[:2])
    east, north = (ceil(edge * _STEPS_PER_DEGREE) / _STEPS_PER_DEGREE for edge in box[2:])
    if max(east - west, north - south) > _MAX_DEGREES:
        raise CrimecastError(
            f"The regions span more than {_MAX_DEGREES} degrees, too much to ask of Overpass. "
            "Give this source the `path` of an extract."
        )
    return west, south, east, north


def elements(
    http: HttpClient,
    url: str,
    place_class: str,
    box: Box,
    as_of: date | None,
    splits: int = _SPLITS,
) -> list[dict[str, Any]]:
    """Those with any of a class's tags. One that straddles two quarters comes twice."""
    reply = http.json(url, form={"data": _query(place_class, box, as_of)})
    if not isinstance(reply, dict) or "elements" not in reply:
        raise ServiceError(f"Overpass sent no places, but {str(reply)[:300]}. Try again later.")
    if not (problem := failure(reply)):
        return reply["elements"]
    if not splits:
        raise ServiceError(f"Overpass gave up on {place_class} places ({problem}). Try later.")
    west, south, east, north = box
    middle_lon, middle_lat = (west + east) / 2, (south + north) / 2
    return [
        element
        for left, right in ((west, middle_lon), (middle_lon, east))
        for bottom, top in ((south, middle_lat), (middle_lat, north))
        for element in elements(
            http, url, place_class, (left, bottom, right, top), as_of, splits - 1
        )
    ]


def failure(reply: dict[str, Any]) -> str:
    """Overpass reports a time-out inside a 200, after some or none of the elements."""
    return str(reply.get("remark") or "")[:200]


def _query(place_class: str, box: Box, as_of: date | None) -> str:
    west, south, east, north = box
    filters = [
        f'["{key}"]' if values == ANY else f'["{key}"~"^({values.replace(" ", "|")})$"]'
        for key, values in OSM_TAGS[place_class].items()
    ]
    within = f"({south:.5f},{west:.5f},{north:.5f},{east:.5f})"
    past = f'[date:"{as_of}T00:00:00Z"]' if as_of else ""
    union = "".join(f"nwr{each}{within};" for each in filters)
    return f"[out:json][timeout:{_SERVER_SECONDS}]{past};({union});out center;"
