"""Fitting CCC's weights to arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from crimecast.arrays import Floats, ReadOnlyArrays
from crimecast.models.ccc.admm import Admm, Progress
from crimecast.models.ccc.graph import Graph, spatial_graph
from crimecast.models.ccc.losses import CellLoss, Loss, Observations, PooledLoss
from crimecast.models.ccc.settings import InputError, Settings

MOST_WEIGHTS = 30_000_000  # N·T·M·(K+1), where regions differ; each takes about 130 bytes
_NEGLIGIBLE = 1e-4  # times the tolerance and ΣY²: the gap allowed where the optimum nears zero
_HOPELESS_STRAIN = 2.0


@dataclass(frozen=True)
class Fit(ReadOnlyArrays):
    shared: Floats  # P (region, period, feature)
    specific: Floats  # Q (region, period, feature, crime_type)
    objective: float
    gap: float  # the duality gap: how far `objective` may lie above the optimum
    converged: bool
    iterations: int
    graph: str  # "all pairs", "8 nearest neighbours", "pooled" or "none"
    fused: bool  # whether all regions were found, or made, to have the same weights

    @property
    def weights(self) -> Floats:
        """W = P + Q, (region, period, feature, crime_type)."""
        return self.shared[..., None] + self.specific

    @cached_property
    def type_covariance(self) -> Floats:
        """Ω of equation 13, (region, period, crime_type, crime_type); the identity if Q = 0."""
        types = self.specific.shape[-1]
        _, values, vectors = np.linalg.svd(self.specific, full_matrices=False)
        root = (vectors.mT * values[..., None, :]) @ vectors
        trace = values.sum(axis=-1)[..., None, None]
        covariance = np.broadcast_to(np.eye(types), root.shape).copy()
        np.divide(types * root, trace, out=covariance, where=trace > 0)
        covariance.flags.writeable = False
        return covariance


def fit(
    features: ArrayLike,
    counts: ArrayLike,
    distances_km: ArrayLike | None,
    settings: Settings | None = None,
) -> Fit:
    """Minimises equation 8 for features [N,T,M], counts [N,T,K] and distances [N,N].

    NaN counts drop out of the squared error. Without distances there is no spatial term.
    Features are used as given, so the penalties depend on their units.
    """
    settings = settings or Settings()
    features = _numbers("features", features, "region, period, feature")
    counts = _numbers("counts", counts, "region, period, crime type", allow_missing=True)
    if features.shape[:2] != counts.shape[:2]:
        raise InputError(
            f"features has shape {features.shape} and counts {counts.shape}. "
            "They must cover the same regions and periods."
        )
    if distances_km is not None:
        distances_km = _numbers("distances_km", distances_km, "region, region")
        if distances_km.shape != (len(counts),) * 2:
            raise InputError(
                f"distances_km has shape {distances_km.shape}. "
                f"It needs a row and a column for each of the {len(counts)} regions."
            )
        if distances_km.min() < 0:
            raise InputError("distances_km has negative values. Distances must be 0 or more.")
    return Solver(spatial_graph(distances_km, settings), settings).fit(features, counts)


class Solver:
    """Fits one window after another, each starting from the last solution.

    A strong spatial term gives all regions the same weights, and that problem is N times smaller.
    So it is solved first, and its answer stands if a flow along the graph proves it optimal.
    """

    def __init__(self, graph: Graph | None, settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self._latest: dict[type[Loss], tuple[Admm, int]] = {}

    def fit(self, features: Floats, counts: Floats, last_period: int = 0) -> Fit:
        data = Observations.of(features, counts)
        fused = self._fit_fused(data, last_period) if self.graph or self.settings.pooled else None
        return fused or self._fit_cells(data, last_period)

    def _fit_fused(self, data: Observations, last_period: int) -> Fit | None:
        admm = self._start(PooledLoss, data, None, last_period)
        for audit, progress in enumerate(admm.run()):
            fit = self._result(admm, progress, data)
            if fit.converged:
                break
            if audit == 0 and not self._holds_together(admm, data, _HOPELESS_STRAIN):
                return None
        return fit if self._holds_together(admm, data, 1.0) else None

    def _fit_cells(self, data: Observations, last_period: int) -> Fit:
        if (size := data.features.size * (len(data.counts) + 1)) > MOST_WEIGHTS:
            raise InputError(
                f"This CCC fit has {size:,} weights, over the limit of {MOST_WEIGHTS:,}. "
                "Use fewer regions, periods, types or features, or set `pooled`."
            )
        admm = self._start(CellLoss, data, self.graph, last_period)
        for progress in admm.run():
            fit = self._result(admm, progress, data)
            if fit.converged:
                break
        return fit

    def _start(
        self,
        loss: type[CellLoss] | type[PooledLoss],
        data: Observations,
        graph: Graph | None,
        last_period: int,
    ) -> Admm:
        admm, previous = self._latest.get(loss, (None, last_period))
        if admm and 0 < last_period - previous < admm.loss.periods == data.counts.shape[1]:
            admm.advance(data, last_period - previous)
        else:
            admm = Admm(loss(data, float(self.settings.ridge)), graph, self.settings)
        self._latest[loss] = admm, last_period
        return admm

    def _holds_together(self, pooled: Admm, data: Observations, most_strain: float) -> bool:
        """Whether the graph can balance the regions' own gradients; see `Graph.strain`."""
        if self.graph is None:
            return True
        features = data.features.transpose(1, 2, 0)  # (period, region, feature)
        slopes = 2 * data.errors(pooled.loss.axes.back(pooled.loss.copy))
        if self.settings.shared:
            slopes = np.concatenate([slopes, slopes.sum(axis=2, keepdims=True)], axis=2)
        if (np.abs(slopes).mT @ np.abs(features)).max() <= most_strain * self.graph.weakest_cut:
            return True
        for period_slopes, period_features in zip(slopes, features, strict=True):
            forces = period_slopes[:, :, None] * period_features[:, None]
            forces = forces.reshape(len(forces), -1)
            if self.graph.strain(forces - forces.mean(axis=0)) > most_strain:
                return False
        return True

    def _result(self, admm: Admm, progress: Progress, data: Observations) -> Fit:
        """Shares the solver's weights: safe, as the next window starts from a copy of them."""
        _, periods, regions = data.counts.shape
        copies = regions // admm.loss.regions
        objective, gap = copies * progress.objective, copies * progress.gap
        negligible = _NEGLIGIBLE * np.vdot(data.counts, data.counts)
        allowed = self.settings.tolerance * (max(objective - gap, 0) + negligible)
        if gap <= allowed and self.settings.shared and self.settings.ridge == 0:
            in_space = bool(self.graph or self.settings.pooled)
            errors = data.errors(admm.loss.axes.back(admm.loss.copy))
            share = data.explained_by_shift(errors, self.settings.temporal > 0, in_space)
            gap = max(gap, 0.25 * np.sqrt(share) * objective)
        gap = min(gap, objective)
        parts = admm.weights.reshape(*admm.weights.shape[:2], periods, -1).T
        parts = np.broadcast_to(parts, (regions, *parts.shape[1:]))
        return Fit(
            shared=parts[..., 0],
            specific=parts[..., 1:],
            objective=objective,
            gap=gap,
            converged=bool(gap <= allowed),
            iterations=progress.iterations,
            graph=self.graph.name if self.graph else "pooled" if self.settings.pooled else "none",
            fused=isinstance(admm.loss, PooledLoss),
        )


def _numbers(name: str, values: ArrayLike, axes: str, allow_missing: bool = False) -> Floats:
    try:
        numbers = np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers, [{axes}].") from error
    if numbers.ndim != axes.count(",") + 1 or numbers.size == 0:
        raise InputError(f"{name} has shape {numbers.shape}. It must be [{axes}], none empty.")
    unusable = np.isinf(numbers) if allow_missing else ~np.isfinite(numbers)
    if unusable.any():
        where = np.argwhere(unusable)[0].tolist()
        raise InputError(
            f"{name}{where} is {numbers[tuple(where)]}. Values must be finite; "
            "only counts may be missing, as NaN."
        )
    return numbers
