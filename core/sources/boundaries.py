"""Read named polygons from GeoJSON, in longitude and latitude."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import shapely
from pyproj import Transformer
from pyproj.exceptions import CRSError

from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError

LARGEST_FILE_BYTES = 500_000_000  # uncompressed

# What properties that name a polygon are called, best first.
_NAMING_WORDS = (
    r"^name$",
    r"name|nm$",
    r"beat|precinct|ward|district|sector|zone|division|neighbou?rhood|boro|area|region|label",
    r"code|cd$|id$|num",
)
_MEASURES = re.compile(r"shape|length|perimeter|hectare|acre|sq_?(km|mi|ft)", re.IGNORECASE)


def label_key(label: str) -> str:
    """What two spellings of one label have in common: no case, spacing or leading zeros."""
    key = "".join(label.casefold().split())
    number = re.fullmatch(r"0*(\d+)(\.0+)?", key)
    return number[1] if number else key


def read_boundaries(
    path: Path, name_property: str | None = None, known_names: Collection[str] = ()
) -> dict[str, shapely.Geometry]:
    """Each name's polygon. Polygons that share a name are dissolved into one.

    Without `name_property`, the names come from the property that best matches `known_names`, or
    else from the one that looks most like a name.
    """
    document = _read_json(path)
    try:
        features = document.get("features", [document])
        drawn = [each for each in features if each.get("geometry")]
        shapes = [shapely.geometry.shape(each["geometry"]) for each in drawn]
        properties = [_properties(each) for each in drawn]
        crs = (document.get("crs") or {}).get("properties", {}).get("name")
    except (AttributeError, KeyError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
        raise CrimecastError(f"{path} is not valid GeoJSON: {error}") from error
    polygons = [(each, shape) for each, shape in zip(properties, shapes, strict=True) if shape.area]
    if not polygons:
        raise CrimecastError(f"{path} holds no polygons. Export the boundaries as GeoJSON.")
    chosen = _name_property([each for each, _ in polygons], name_property, known_names, path)
    parts, spellings = defaultdict(list), dict[str, str]()
    for number, (each, shape) in enumerate(polygons, start=1):
        name = each.get(chosen) or f"Area {number}"
        valid = shapely.make_valid(shape, method="structure", keep_collapsed=False)
        parts[spellings.setdefault(label_key(name), name)].append(valid)
    dissolved = [shapely.union_all(pieces) for pieces in parts.values()]
    return dict(zip(parts, _in_degrees(dissolved, crs, path), strict=True))


def _read_json(path: Path) -> Any:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
        if len(content) > LARGEST_FILE_BYTES:
            raise CrimecastError(
                f"{path} is over the limit of {LARGEST_FILE_BYTES // 10**6} MB for boundaries. "
                "Simplify the polygons."
            )
        return json.loads(content)
    except FileNotFoundError as error:
        raise CrimecastError(f"{path} does not exist. Correct `file` in [regions].") from error
    except (OSError, EOFError, ValueError) as error:
        raise CrimecastError(
            f"{path} cannot be read as GeoJSON ({error}). Export the boundaries as GeoJSON."
        ) from error


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    values = {"id": feature.get("id")} | (feature.get("properties") or {})
    return {
        name: str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
        for name, value in values.items()
        if isinstance(value, str | int | float)
    }


def _name_property(
    properties: list[dict[str, str]], given: str | None, known_names: Collection[str], path: Path
) -> str:
    names = list(dict.fromkeys(name for each in properties for name in each))
    if given is not None:
        if found := [name for name in names if label_key(name) == label_key(given)]:
            return found[0]
        raise CrimecastError(f"{path} has no property '{given}'. {suggestion(given, names)}")
    known = {label_key(name) for name in known_names}

    def merit(name: str) -> tuple[bool, bool, int, int]:
        values = {label_key(each[name]) for each in properties if name in each}
        matches = len(values & known)
        rank = [bool(re.search(words, name, re.IGNORECASE)) for words in _NAMING_WORDS]
        tells_apart = len(values) > len(properties) / 2 and not _MEASURES.search(name)
        return (
            tells_apart and matches >= 0.9 * len(values),
            tells_apart,
            -[*rank, True].index(True),
            len(values),
        )

    return max(names, key=merit, default="")


def _in_degrees(
    shapes: list[shapely.Geometry], crs: str | None, path: Path
) -> list[shapely.Geometry]:
    try:
        transformer = Transformer.from_crs(crs or "EPSG:4326", "EPSG:4326", always_xy=True)
    except CRSError as error:
        raise CrimecastError(
            f"{path} names the unknown projection '{crs}'. Export it in WGS84 (EPSG:4326)."
        ) from error
    moved = shapely.transform(shapes, transformer.transform, interleaved=False)
    west, south, east, north = shapely.total_bounds(moved)
    if not (max(-west, east) <= 180 and max(-south, north) <= 90):
        raise CrimecastError(
            f"{path} is not in longitude and latitude, and does not say how it is projected. "
            "Export it in WGS84 (EPSG:4326)."
        )
    return list(moved)
