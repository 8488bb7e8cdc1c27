"""Simulated CCC problems, and referees that share no code with the solver."""

import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats
from crimecast.models.ccc import Settings


@dataclass(frozen=True)
class Problem:
    features: Floats  # (region, period, feature)
    counts: Floats  # (region, period, crime_type)
    distances_km: Floats

    def __iter__(self):
        return iter((self.features, self.counts, self.distances_km))


def simulate(regions: int, periods: int, width: int, types: int, seed: int = 0) -> Problem:
    """Poisson counts on a 2 km grid, from weights that differ by type, side of town and time."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(regions)))
    centres = 2.0 * np.column_stack(np.divmod(np.arange(regions), side))
    features = random.normal(size=(regions, periods, width))
    features[..., 0] = 1.0
    common, east, late = random.normal(size=(3, width, 1))
    by_type = random.normal(size=(width, 2)) @ random.normal(size=(2, types))
    is_east = (centres[:, 1] >= side)[:, None, None, None]
    is_late = (np.arange(periods) > periods // 2)[:, None, None]
    weights = (common + 0.5 * by_type + is_east * east + 0.5 * is_late * late) / np.sqrt(width)
    rates = 3 + np.einsum("ntm,ntmk->ntk", features, weights)
    distances = np.linalg.norm(centres[:, None] - centres[None], axis=-1)
    return Problem(features, random.poisson(rates.clip(0.05)).astype(float), distances)


def timed(function, *arguments):
    """The result, and the CPU seconds it took."""
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def pair_weights(distances_km: Floats, settings: Settings) -> Floats:
    """(region, region) over ordered pairs, as in equation 6."""
    apart = ~np.eye(len(distances_km), dtype=bool)
    return settings.spatial * apart * np.where(apart, distances_km, 1.0) ** -settings.distance_decay


def objective(problem: Problem, settings: Settings, shared: Floats, specific: Floats) -> float:
    """Equation 8 with the best Ω, written out directly."""
    features, counts, distances_km = problem
    weights = shared[..., None] + specific
    parts = np.concatenate([shared[..., None], specific], axis=-1)
    nuclear = np.linalg.svd(specific, compute_uv=False).sum(axis=-1)
    ties = pair_weights(distances_km, settings)
    return float(
        np.nansum((np.einsum("ntm,ntmk->ntk", features, weights) - counts) ** 2)
        + settings.ridge * np.sum(weights**2)
        + settings.cross_type / counts.shape[2] * np.sum(nuclear**2)
        + settings.temporal * np.abs(np.diff(parts, axis=1)).sum()
        + sum(
            row @ np.abs(parts - own).sum(axis=(1, 2, 3))
            for row, own in zip(ties, parts, strict=True)
        )
    )


def cvxpy_optimum(
    problem: Problem, settings: Settings, ties: Floats | None = None
) -> tuple[float, float]:
    """The optimum by Clarabel on one thread, and the seconds that Clarabel alone took."""
    import cvxpy as cp

    features, counts, distances_km = problem
    regions, periods, width = features.shape
    types, cells = counts.shape[2], regions * periods
    specific = cp.Variable((cells * width, types))
    shared = cp.Variable((cells * width, 1)) if settings.shared else np.zeros((cells * width, 1))
    weights, parts = specific + shared @ np.ones((1, types)), cp.hstack([shared, specific])
    design = sparse.block_diag(list(features.reshape(cells, 1, width)), format="csr")
    counts = counts.reshape(cells, types)
    total = cp.sum_squares(cp.multiply(~np.isnan(counts), design @ weights - np.nan_to_num(counts)))
    if settings.ridge:
        total += settings.ridge * cp.sum_squares(weights)
    if settings.cross_type:
        norms = [cp.normNuc(specific[cell * width : (cell + 1) * width]) for cell in range(cells)]
        total += settings.cross_type / types * sum(cp.square(norm) for norm in norms)
    if settings.temporal and periods > 1:
        chain = sparse.kron(sparse.eye(regions), np.diff(np.eye(periods), axis=0))
        total += settings.temporal * cp.sum(cp.abs(_for_each(chain, width) @ parts))
    ties = pair_weights(distances_km, settings) if ties is None else ties
    first, second = np.nonzero(np.triu(ties + ties.T))
    if len(first):
        incidence = (np.eye(regions)[first] - np.eye(regions)[second]) * (ties + ties.T)[
            first, second, None
        ]
        total += cp.sum(cp.abs(_for_each(incidence, periods * width) @ parts))
    program = cp.Problem(cp.Minimize(total))
    program.solve(solver=cp.CLARABEL, max_threads=1)
    return float(program.value), float(program.solver_stats.solve_time)


def _for_each(operator, copies: int) -> sparse.csr_array:
    expanded = sparse.csr_array(sparse.kron(operator, sparse.eye(copies)))
    expanded.eliminate_zeros()
    return expanded
