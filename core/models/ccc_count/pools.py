"""Sums over the series that are related to a given one: other types here, and the neighbours."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.history import History

OWN, OTHER_TYPES, NEIGHBOURS = "recent counts", "other types", "neighbours"
NEAREST = 20


@dataclass(frozen=True)
class Pools:
    neighbours: sparse.csr_array | None  # (region, region); each row sums to 1, or is empty
    crime_types: int
    cross_type: bool

    @property
    def groups(self) -> list[str]:
        """What explanations call each pool, in the order of `of`."""
        near = self.neighbours is not None
        return [OWN] + [OTHER_TYPES] * self.cross_type + [NEIGHBOURS] * near * (1 + self.cross_type)

    def of(self, values: Floats) -> list[Floats]:
        """Pools of (crime_type, region, any) values. The series itself is in the first alone."""
        pools = [values]
        if self.cross_type:
            pools.append(values.sum(axis=0) - values)
        if self.neighbours is not None:
            near = (self._for_each_type @ values.reshape(-1, values.shape[2])).reshape(values.shape)
            pools.append(near)
            if self.cross_type:
                pools.append(near.sum(axis=0) - near)
        return pools

    def among(self, regions: Ints) -> "Pools":
        near = None if self.neighbours is None else self.neighbours[regions][:, regions]
        return replace(self, neighbours=near)

    @cached_property
    def _for_each_type(self) -> sparse.csr_array:
        return sparse.block_diag([self.neighbours] * self.crime_types, format="csr")


def find_pools(history: History, active: Ints) -> Pools:
    """A region's neighbours are the nearest `active` ones, the closest weighing most."""
    types = len(history.counts)
    alone = Pools(None, types, history.settings.cross_type and types > 1)
    centres = history.regions.centres_km
    if centres is None or not history.settings.spatial:
        return alone
    placed = np.flatnonzero(np.isfinite(centres).all(axis=1))
    sources = np.intersect1d(active, placed)
    if len(sources) < 3:
        return alone
    ranks = np.arange(1, min(NEAREST + 1, len(sources)) + 1)
    distances, nearest = KDTree(centres[sources]).query(centres[placed], ranks)
    closest = np.maximum(distances[:, 1:2], 1e-3)
    weights = (sources[nearest] != placed[:, None]) * np.minimum(
        closest / (distances + 1e-9), 1
    ) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    cells = (np.repeat(placed, len(ranks)), sources[nearest].ravel())
    shape = (len(centres), len(centres))
    near = sparse.csr_array((weights.ravel().astype(np.float32), cells), shape)
    return replace(alone, neighbours=near)


def membership(labels: ArrayLike) -> tuple[list[str], sparse.csr_array]:
    """The distinct labels in order, and the (label, member) matrix that sums their members."""
    names, rows = np.unique(labels, return_inverse=True)
    ones = np.ones(len(rows), np.float32)
    return names.tolist(), sparse.csr_array((ones, (rows, np.arange(len(rows)))))
