"""Find a table's coordinates and its named areas."""

import re
from functools import partial

from crimecast.config.files import Role
from crimecast.errors import CrimecastError
from crimecast.sources.crime_files import vocabulary
from crimecast.sources.crime_files.casting import Casting
from crimecast.sources.crime_files.profiles import Profile

_PRECISE_DEGREES = re.compile(r"-?\d{1,3}[.,]\d{4,}")
_PARTNERS: dict[Role, Role] = {"lat": "lon", "lon": "lat", "x": "y", "y": "x"}


def find_coordinates(casting: Casting) -> None:
    if casting.has("point"):
        return
    lat, lon, x, y = (_axis(casting, role) for role in _PARTNERS)
    crs = casting.settings.crs
    if casting.has("x", "y"):
        _take_pair(casting, x, y, in_degrees=not crs and _look_like_degrees(x, y))
    elif lat and lon and lat.holds_degrees and lon.holds_degrees:
        _take_pair(casting, lon, lat, in_degrees=True)
    elif casting.has("lat", "lon"):
        _take_pair(casting, lon, lat, in_degrees=not crs)
    elif not crs and _look_like_degrees(x, y):
        _take_pair(casting, x, y, in_degrees=True)
    elif crs and ((x and y) or (lat and lon)):
        _take_pair(casting, *((x, y) if x and y else (lon, lat)), in_degrees=False)
    elif "lat" not in casting.settings.columns:
        points = (each for each in casting.free() if each.holds_points)
        casting.take("point", next((each for each in points if crs or each.pair_size <= 180), None))


def _axis(casting: Casting, role: Role) -> Profile | None:
    if role in casting.settings.columns:
        return casting[role]
    score = partial(vocabulary.axis_score, axis=role)
    return casting.best(score, lambda each: each.holds_numbers or not each.values)


def _take_pair(
    casting: Casting, east: Profile | None, north: Profile | None, *, in_degrees: bool
) -> None:
    roles: tuple[Role, Role] = ("lon", "lat") if in_degrees else ("x", "y")
    if not (east and north):
        absent = roles[0] if north else roles[1]
        raise casting.missing(absent, f"has half of each point, with no column for {absent}")
    for role in _PARTNERS:
        casting.layout.columns.pop(role, None)
    casting.layout.columns |= {roles[1]: north.name, roles[0]: east.name}


def _look_like_degrees(*axes: Profile | None) -> bool:
    return all(each and each.share(_PRECISE_DEGREES.fullmatch) > 0.3 for each in axes)


def find_region(casting: Casting) -> None:
    areas = [each for each in casting.free() if _could_be_area(casting, each)]

    def rank(area: Profile) -> tuple[bool, bool, int, float]:
        # A table of counts is by its finest area. Among incidents, names make the best labels.
        places = (_code_of(area, areas) or area).distinct if casting.is_counts else ()
        is_named = not area.holds_numbers and not vocabulary.is_code(area.name)
        score = vocabulary.area_score(area.name) + 10 * is_named
        return len(area.distinct) > 1, area.filled > 0.5, len(places), score

    casting.take("region", max(areas, key=rank, default=None))
    if region := casting["region"]:
        casting.take("region_code", _code_of(region, areas))


def _could_be_area(casting: Casting, column: Profile) -> bool:
    if not vocabulary.area_score(column.name) or column.filled < 0.1:
        return False
    # Numbers under "District" name districts, but under "District 7" they count crimes.
    is_key = casting.shows_incidents or casting.is_counts or vocabulary.is_bare_area(column.name)
    return not column.holds_numbers or (column.holds_whole_numbers and is_key)


def _code_of(region: Profile, areas: list[Profile]) -> Profile | None:
    codes = (
        each
        for each in areas
        if each is not region
        and vocabulary.area_unit(each.name) == vocabulary.area_unit(region.name)
        and (vocabulary.is_code(each.name) or each.holds_numbers)
        and each.is_code_for(region)
    )
    return None if region.holds_numbers else next(codes, None)


def check_places(casting: Casting) -> None:
    """Refuse to go on without places when the table seems to hold some."""
    if (x := casting["x"]) and not casting.settings.crs:
        raise _needs_crs(casting, x)
    if casting.has_points or casting.settings.columns.keys() & {*_PARTNERS, "point"}:
        return
    lat, lon, x, y = (_axis(casting, role) for role in _PARTNERS)
    if bool(lat) != bool(lon) and not (x and y):
        absent = "longitude" if lat else "latitude"
        raise casting.missing(absent[:3], f"has half of each point, with no {absent} column")
    east = (x if y else None) or lon
    east = east or next((each for each in casting.free() if each.holds_points), None)
    region = casting["region"]
    if east and east.values:
        if not region:
            raise _needs_crs(casting, east)
        casting.layout.notes.append(
            f"'{east.name}' is not in degrees, so places come from '{region.name}'. "
            "For a grid, give its projection with --crs."
        )
    elif casting.lacks("region"):
        precise = [each for each in casting.free() if _look_like_degrees(each)]
        if len(precise) > 1:
            raise casting.doubt("lat", "may have a latitude and a longitude", precise)
        casting.layout.notes.append(
            "No column of coordinates or areas was found, so the whole file is one region. "
            "If there is one, name it with --column region=NAME."
        )


def _needs_crs(casting: Casting, column: Profile) -> CrimecastError:
    return CrimecastError(
        f"The coordinates in '{column.name}' of {casting.file_name} are not degrees. "
        "Give their projection, such as `--crs EPSG:2263`, or `crs` in crimecast.toml."
    )
