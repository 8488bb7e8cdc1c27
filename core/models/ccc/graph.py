"""Which regions the spatial penalty ties together, and how strongly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import SuperLU, eigsh, splu

from crimecast.arrays import Floats, Ints, Mask
from crimecast.models.ccc.settings import InputError, Settings

SMOOTH_MODES = 32
_MOST_DENSE_REGIONS = 500


@dataclass(frozen=True)
class Spectrum:
    """An upper bound on a Laplacian: exact on its smoothest modes, `ceiling` on all others."""

    modes: Floats  # (region, mode), orthonormal
    values: Floats  # (mode,)
    ceiling: float


@dataclass(frozen=True)
class Graph:
    """A connected graph of regions."""

    name: str
    regions: int
    first: Ints  # (edge,)
    second: Ints  # (edge,)
    weights: Floats  # (edge,)

    @property
    def complete(self) -> bool:
        return len(self.weights) == self.regions * (self.regions - 1) // 2

    @cached_property
    def weakest_cut(self) -> float:
        """No way of splitting the regions in two crosses less weight than this."""
        return float(self.weights.min()) * (self.regions - 1 if self.complete else 1)

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the unweighted Laplacian. One mode describes the complete graph exactly."""
        size = self.regions
        if self.complete:
            return Spectrum(np.full((size, 1), size**-0.5), np.zeros(1), float(size))
        laplacian = self._laplacian(np.ones_like(self.weights))
        if size <= _MOST_DENSE_REGIONS:
            values, modes = linalg.eigh(laplacian.toarray())
            ceiling = values[-1]
        else:
            start = np.random.default_rng(0).normal(size=size)
            values, modes = eigsh(laplacian, SMOOTH_MODES, sigma=-0.01, v0=start)
            ceiling = 1.01 * eigsh(laplacian, 1, v0=start, tol=1e-3)[0][0]
        smooth = np.ascontiguousarray(modes[:, :SMOOTH_MODES])
        return Spectrum(smooth, values[:SMOOTH_MODES].clip(0), float(ceiling))

    def strain(self, forces: Floats) -> float:
        """The largest share of an edge's weight used in balancing `forces` (region, column).

        The forces flow as current does, with the weights as conductances. At 1 or less, the
        spatial penalty can hold all regions together against them.
        """
        if self.complete:
            return float(np.ptp(self._resistance @ forces, axis=0).max())
        potentials = np.zeros_like(forces)
        potentials[1:] = self._grounded.solve(forces[1:])
        return float(np.abs(potentials[self.first] - potentials[self.second]).max())

    @cached_property
    def _resistance(self) -> Floats:
        laplacian = self._laplacian(self.weights).toarray()
        return np.linalg.inv(laplacian + laplacian.diagonal().mean() / self.regions)

    @cached_property
    def _grounded(self) -> SuperLU:
        return splu(self._laplacian(self.weights)[1:, 1:].tocsc(), permc_spec="MMD_AT_PLUS_A")

    def _laplacian(self, weights: Floats) -> sparse.csr_array:
        upper = sparse.coo_array((weights, (self.first, self.second)), shape=(self.regions,) * 2)
        return sparse.csr_array(csgraph.laplacian(upper + upper.T))


def spatial_graph(distances_km: Floats | None, settings: Settings) -> Graph | None:
    """The graph of equation 6, or None where there is no spatial term."""
    if distances_km is None or len(distances_km) == 1 or settings.spatial == 0 or settings.pooled:
        return None
    regions = len(distances_km)
    if settings.neighbours is None or settings.neighbours >= regions - 1:
        name, linked = "all pairs", np.ones((regions, regions), dtype=bool)
    else:
        name = f"{settings.neighbours} nearest neighbours"
        linked = _nearest(distances_km, settings.neighbours)
    first, second = (np.ascontiguousarray(ends) for ends in np.nonzero(np.triu(linked, 1)))
    both_ways = np.stack([distances_km[first, second], distances_km[second, first]])
    apart = both_ways > 0
    both_ways[~apart] = both_ways[apart].min() / 2 if apart.any() else 1.0
    with np.errstate(over="ignore"):
        weights = settings.spatial * (both_ways**-settings.distance_decay).sum(axis=0)
    if not 0 < weights.min() <= weights.max() < 1e30:
        raise InputError(
            f"With `distance_decay` at {settings.distance_decay}, the spatial weights run from "
            f"{weights.min():g} to {weights.max():g}. Lower it, and give distances in kilometres."
        )
    return Graph(name, regions, first, second, weights)


def _nearest(distances_km: Floats, neighbours: int) -> Mask:
    """Links each region to its nearest, then each island to its nearest until one remains."""
    others = distances_km.copy()
    np.fill_diagonal(others, np.inf)
    linked = np.zeros(others.shape, dtype=bool)
    nearest = np.argpartition(others, neighbours, axis=1)[:, :neighbours]
    np.put_along_axis(linked, nearest, True, axis=1)
    while True:
        islands, island_of = csgraph.connected_components(sparse.csr_array(linked), directed=False)
        if islands == 1:
            return linked | linked.T
        for island in range(islands):
            inside = np.flatnonzero(island_of == island)
            crossings = np.where(island_of == island, np.inf, others[inside])
            member, outsider = np.unravel_index(crossings.argmin(), crossings.shape)
            linked[inside[member], outsider] = True
