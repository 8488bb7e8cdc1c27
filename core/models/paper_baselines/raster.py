"""Give each region a pixel, so that a period's counts become an image."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.errors import CrimecastError
from crimecast.tensors.panel import Regions

MOST_REGIONS = 2000
_MOST_PIXELS_PER_REGION = 8


@dataclass(frozen=True)
class Raster(ReadOnlyArrays):
    rows: Ints  # (region,)
    columns: Ints  # (region,)

    def paint(self, values: Floats) -> Floats:
        """(period, region, crime_type) to (period, crime_type, row, column); NaN off the city."""
        shape = (len(values), values.shape[2], self.rows.max() + 1, self.columns.max() + 1)
        images = np.full(shape, np.nan, np.float32)
        images[..., self.rows, self.columns] = values.swapaxes(1, 2)
        return images

    def read(self, images: Floats) -> Floats:
        return images[..., self.rows, self.columns].swapaxes(1, 2)


def require_mappable(regions: Regions) -> Floats:
    """The regions' centres, if an image can be made of them."""
    if regions.centres_km is None:
        raise CrimecastError(
            "deepst and st-resnet read maps, and these regions have no coordinates. Give their "
            "boundaries as `file` under [regions], or choose other models."
        )
    if len(regions.names) > MOST_REGIONS:
        raise CrimecastError(
            f"deepst and st-resnet take up to {MOST_REGIONS:,} regions, not "
            f"{len(regions.names):,}. Set `busiest` or a larger `grid_km` under [regions]."
        )
    return regions.centres_km


def rasterise(regions: Regions) -> Raster:
    """A grid is its own image. Polygons, and cells that are widely scattered, make a tile map."""
    centres = require_mappable(regions)
    if regions.grid_km:
        raster = _without_empty_lines(np.rint((centres - centres.min(axis=0)) / regions.grid_km))
        pixels = (raster.rows.max() + 1) * (raster.columns.max() + 1)
        if pixels <= _MOST_PIXELS_PER_REGION * len(centres):
            return raster
    return _without_empty_lines(_tiles(centres))


def _tiles(centres: Floats) -> Floats:
    """A tile of a square lattice for each region, moving the regions as little as possible."""
    side = int(np.ceil(np.sqrt(1.5 * len(centres))))
    lattice = np.argwhere(np.ones((side, side)))
    stretched = (centres - centres.min(axis=0)) / np.ptp(centres, axis=0).clip(1e-9) * (side - 1)
    return lattice[linear_sum_assignment(cdist(stretched, lattice, "sqeuclidean"))[1]]


def _without_empty_lines(positions: Floats) -> Raster:
    columns, rows = (np.unique(axis, return_inverse=True)[1] for axis in positions.T)
    return Raster(rows, columns)
