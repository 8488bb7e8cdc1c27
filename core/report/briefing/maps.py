"""Flatten regions and landmarks to small whole-number outlines for the page's maps."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely

from crimecast.project import Project
from crimecast.sources.boundaries import label_key, read_boundaries

_SIDE = 4000  # the longer side of the regions' extent, in the page's units
_TOLERANCE = 2.0  # in the same units: a third of a pixel
_MOST_NAMES = 150


def map_data(project: Project, regions: pd.DataFrame, is_grid: bool) -> dict[str, Any] | None:
    """None when most regions have no shape."""
    if regions["geometry"].isna().mean() > 0.5:
        return None
    shapes = shapely.from_geojson(regions["geometry"].to_numpy(object, na_value=None))
    flatten = _Flattening(shapes)
    flat = flatten(shapes)
    settings = project.config.regions
    outlines, names, named = np.array([], dtype=object), regions["label"].tolist(), flat
    if is_grid and settings.file:
        districts = {label_key(name) for name in regions["district"].dropna()}
        drawn = read_boundaries(project.resolve(settings.file), settings.name_property, districts)
        names, named = list(drawn), flatten(np.array(list(drawn.values())))
        outlines = named = shapely.clip_by_rect(named, *shapely.total_bounds(flat))
    elif is_grid:  # the districts that the data name are the only landmarks to hand
        members = regions.groupby("district").indices
        names = list(members)
        outlines = named = np.array([shapely.union_all(flat[at]) for at in members.values()])
    return {
        "shapes": _geojson(flat),
        "outlines": [each for each in _geojson(outlines) if each],
        "names": _names(names, named),
        "extent": shapely.total_bounds(flat)[2:].round().tolist(),
    }


class _Flattening:
    """Equirectangular about the city, which is true enough at a city's size. y runs south."""

    def __init__(self, shapes: np.ndarray) -> None:
        points = shapely.get_coordinates(shapes)
        self.centre = points[0]
        offsets = self._offsets(points)
        self.corner, self.scale = offsets.min(axis=0), _SIDE / np.ptp(offsets, axis=0).max()

    def __call__(self, shapes: np.ndarray) -> np.ndarray:
        flat = shapely.transform(shapes, lambda at: (self._offsets(at) - self.corner) * self.scale)
        return shapely.set_precision(shapely.make_valid(shapely.simplify(flat, _TOLERANCE)), 1)

    def _offsets(self, points: np.ndarray) -> np.ndarray:
        east, north = (points - self.centre).T
        east = ((east + 180) % 360 - 180) * np.cos(np.radians(self.centre[1]))
        return np.column_stack([east, -north])


def _geojson(shapes: np.ndarray) -> list[dict[str, Any] | None]:
    texts = shapely.to_geojson(shapely.orient_polygons(shapes))
    whole = "[" + ",".join(text or "null" for text in texts) + "]"
    return json.loads(whole, parse_float=lambda number: round(float(number)))


def _names(names: Sequence[str], shapes: np.ndarray) -> list[dict[str, Any]]:
    """The largest first, since the page drops a name that would overlap one before it."""
    areas = np.nan_to_num(shapely.area(shapes))
    order = [at for at in np.argsort(-areas)[:_MOST_NAMES] if areas[at] > 0]
    centres = shapely.centroid(shapes[order])
    inside = shapely.contains(shapes[order], centres)
    points = np.where(inside, centres, shapely.point_on_surface(shapes[order]))
    return [
        {"name": names[at], "x": round(point.x), "y": round(point.y)}
        for at, point in zip(order, points, strict=True)
    ]
