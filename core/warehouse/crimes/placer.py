"""From points and names to regions."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from pyproj import Proj

from crimecast.arrays import Floats, Ints, Mask
from crimecast.sources.boundaries import label_key
from crimecast.warehouse.crimes.extent import Disc
from crimecast.warehouse.crimes.smooth_maps import floor_of_smooth

UNLOCATED = "unlocated"
RegionKind = Literal["grid", "polygons", "names"]

_POINTS_AT_ONCE = 100_000
_OFFSET = 1 << 30  # keeps a cell's column and row positive, so that they pack into one number


@dataclass(frozen=True)
class Placer:
    kind: RegionKind
    grid_km: float
    discs: tuple[Disc, ...]  # points outside them all are stray; the first fixes the UTM zone
    shapes: dict[str, shapely.Geometry]  # the regions, or for a grid its landmarks
    regions_by_key: dict[str, str]  # the region that each name or code stands for

    @cached_property
    def scheme(self) -> str:
        """Equal between two runs when a region's id means the same ground in both."""
        if self.kind == "grid":
            return f"grid {self.grid_km:g} km, UTM {self.zone}"
        if self.kind == "names":
            return "names"
        digest = hashlib.sha256()
        for name, shape in sorted(self.shapes.items()):
            digest.update(name.encode() + shapely.to_wkb(shape))
        return f"polygons {digest.hexdigest()[:12]}"

    @property
    def zone(self) -> str:
        centre = self.discs[0] if self.discs else Disc(0, 0, 0)
        return f"{int((centre.lon + 180) // 6) % 60 + 1}{'N' if centre.lat >= 0 else 'S'}"

    @cached_property
    def _projection(self) -> Proj:
        return Proj(f"EPSG:32{6 if self.zone[-1] == 'N' else 7}{self.zone[:-1]:0>2}")

    def to_km(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        """(point, 2), east and north in the UTM zone."""
        return np.column_stack(self._projection(lon, lat)) / 1000

    def to_degrees(self, points_km: Floats) -> Floats:
        """(point, 2), longitude and latitude."""
        east, north = points_km.T * 1000
        return np.column_stack(self._projection(east, north, inverse=True))

    def is_in_city(self, lat: Floats, lon: Floats) -> Mask:
        inside = np.zeros(len(lat), dtype=bool)
        for disc in self.discs:
            inside |= disc.holds(lat, lon)
        return inside & (lat != 0) & (lon != 0)

    def place_points(self, lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
        """Each point's region, which is UNLOCATED for one that is stray or missing."""
        codes, names = self.code_points(np.asarray(lat, dtype=float), np.asarray(lon, dtype=float))
        return np.array(names, dtype=object)[codes]

    def place_names(self, names: Iterable[object]) -> np.ndarray:
        codes, distinct = pd.factorize(np.array(list(names), dtype=object))
        found = [self.regions_by_key.get(label_key(str(name)), UNLOCATED) for name in distinct]
        return np.array([*found, UNLOCATED], dtype=object)[codes]

    def code_points(self, lat: Floats, lon: Floats) -> tuple[Ints, list[str]]:
        """Each point's position in a list of regions that begins with UNLOCATED."""
        keys = np.zeros(len(lat) + 1, dtype=np.int64)

        def place(start: int) -> None:
            part = slice(start, start + _POINTS_AT_ONCE)
            usable = self.is_in_city(lat[part], lon[part])
            find = self._cells if self.kind == "grid" else self._polygons
            keys[1:][part][usable] = find(lat[part][usable], lon[part][usable])

        # Projecting runs on every core; a prepared polygon is not safe to share between threads.
        with ThreadPoolExecutor(os.cpu_count() if self.kind == "grid" else 1) as pool:
            list(pool.map(place, range(0, len(lat), _POINTS_AT_ONCE)))
        codes, distinct = pd.factorize(keys)
        if self.kind == "grid":
            names = [
                f"{(key >> 32) - _OFFSET}_{(key & 0xFFFFFFFF) - _OFFSET}"
                for key in distinct[1:].tolist()
            ]
        else:
            titles = [self.regions_by_key.get(label_key(name), name) for name in self.shapes]
            names = [titles[key - 1] for key in distinct[1:]]
        return codes[1:].astype(np.int32), [UNLOCATED, *names]

    def cell_corners_km(self, cells: list[str]) -> Floats:
        """(cell, 2): the south-west corners."""
        steps = np.array([cell.split("_") for cell in cells], dtype=float).reshape(-1, 2)
        return steps * self.grid_km

    def _polygons(self, lat: Floats, lon: Floats) -> Ints:
        """For each point, one more than the position of the first shape that holds it, or 0."""
        order = np.argsort(lon)
        east, north = lon[order], lat[order]
        found = np.zeros(len(lat), dtype=np.int64)
        for number, shape in reversed(list(enumerate(self.shapes.values(), start=1))):
            left, bottom, right, top = shape.bounds
            first, stop = np.searchsorted(east, left), np.searchsorted(east, right, side="right")
            near = first + np.flatnonzero(
                (north[first:stop] >= bottom) & (north[first:stop] <= top)
            )
            shapely.prepare(shape)
            found[order[near[shapely.intersects_xy(shape, east[near], north[near])]]] = number
        return found

    def _cells(self, lat: Floats, lon: Floats) -> Ints:
        east, north = floor_of_smooth(lambda *point: self.to_km(*point) / self.grid_km, lat, lon)
        return (east + _OFFSET) << 32 | (north + _OFFSET)
