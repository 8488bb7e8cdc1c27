"""ADMM on equation 8, with a closed form for every step and a duality gap to stop on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from crimecast.arrays import Floats
from crimecast.models.ccc import kernels
from crimecast.models.ccc.graph import Graph
from crimecast.models.ccc.losses import Loss, Observations
from crimecast.models.ccc.settings import Settings
from crimecast.models.ccc.spatial import Spatial
from crimecast.models.ccc.terms import CrossType, Pace, Temporal, Term, advanced

_AUDIT_EVERY = 10
_FREE_AUDITS = 40


@dataclass(frozen=True)
class Progress:
    iterations: int
    objective: float
    gap: float


class Admm:
    def __init__(self, loss: Loss, graph: Graph | None, settings: Settings) -> None:
        types, width, cells = loss.copy.shape
        shape, regions, unit = (types + 1, width, cells), loss.regions, loss.curvature
        if loss.axes.rotation is not None:  # only a ρ common to all features survives rotation
            unit = np.array([np.median(unit)])
        self.loss, self.settings = loss, settings
        self.cross_type = self.temporal = self.spatial = None
        if graph is not None:
            self.spatial = Spatial(shape, graph, unit)
        if settings.cross_type > 0:
            self.cross_type = CrossType(shape, regions, float(settings.cross_type))
        if settings.temporal > 0 and loss.periods > 1:
            self.temporal = Temporal(shape, regions, float(settings.temporal), unit)
        terms = (loss, self.cross_type, self.temporal, self.spatial)
        self.terms: list[Term] = [term for term in terms if term is not None]
        self.weights = np.zeros(shape)  # (part, feature, cell)
        self._pull = np.zeros(shape)

    def run(self) -> Iterator[Progress]:
        """Reports at each audit, until the caller is satisfied. At the cap it ends on its best."""
        cap, axes = self.settings.max_iterations, self.loss.axes
        done = audits = 0
        best, best_weights = Progress(0, np.inf, np.inf), self.weights.copy()
        while done < cap:
            batch = min(max(_AUDIT_EVERY, done // 12), cap - done)
            linear_step = _LinearStep(self)
            for _ in range(batch):
                for term in self.terms:
                    term.step(self.weights, self._pull)
                self.weights += axes.back(linear_step.solve(axes.onto(self._pull)))
            done, audits = done + batch, audits + 1
            progress = Progress(done, *self._audit())
            yield progress
            if progress.objective <= best.objective:
                best, best_weights[:] = progress, self.weights
            # ρ must settle for ADMM to converge, and lowering it during an overshoot feeds one.
            pace = 0.5 * min(1.0, _FREE_AUDITS / audits) ** 2
            for term in self.terms:
                term.retune(Pace(up=pace, down=pace if best is progress else 0.0))
        self.weights = best_weights
        yield Progress(done, best.objective, best.gap)

    def advance(self, data: Observations, periods: int) -> None:
        """Starts from the last solution on a window that lies `periods` later."""
        regions = self.loss.regions
        self.weights = advanced(self.weights, periods * regions, regions)
        for term in self.terms:
            term.advance(periods)
        self.loss.observe(data)

    def _audit(self) -> tuple[float, float]:
        """The objective, and a bound on its excess over the optimum.

        The duals give a linear function that lies below the objective everywhere. The bound is
        the objective less that function's least value within reach, where each feature's weights
        may move by as much as their own size.
        """
        slope = np.zeros_like(self.weights)
        audits = [term.audit(self.weights, slope) for term in self.terms]
        if not self.settings.shared:
            slope[0] = 0.0
        steepness = np.vecdot(slope, slope).sum(axis=0)
        reach = np.vecdot(self.weights, self.weights).sum(axis=0)
        slack = max(sum(audit.slack for audit in audits), 0.0)
        objective = max(sum(audit.value for audit in audits), 0.0)
        return objective, slack + float(np.sqrt(steepness * reach).sum())


class _LinearStep:
    """Solves for the change in the weights, in the eigenvectors of time and space."""

    def __init__(self, admm: Admm) -> None:
        loss = admm.loss
        self.periods, self.regions = loss.periods, loss.regions
        unused = np.zeros((2, len(loss.rho)))
        self.rhos = (
            loss.rho,
            # Without the cross-type term, nothing else pins down how W splits into P and Q.
            1e-6 * loss.rho + (admm.cross_type.balance.rho if admm.cross_type else 0.0),
            unused + admm.temporal.balance.rho if admm.temporal else unused,
            unused + admm.spatial.balance.rho if admm.spatial else unused,
        )
        self.shared = bool(admm.settings.shared)
        time_values, self.time_modes = _chain_spectrum(self.periods)
        self.spectrum = admm.spatial.graph.spectrum if admm.spatial else None
        self.rough = self._values(time_values, np.zeros(self.regions))
        if self.spectrum:
            ceiling, values = self.spectrum.ceiling, self.spectrum.values
            self.rough = self._values(time_values, np.full(self.regions, ceiling))
            self.smooth = self._values(time_values, values)

    def solve(self, pull: Floats) -> Floats:
        modes = self._over_time(self.time_modes.T, pull)
        if self.spectrum:
            columns = modes.reshape(-1, self.regions)
            smooth = columns @ self.spectrum.modes
            as_if_rough = smooth.copy()
            self._divide(smooth, self.smooth)
            self._divide(as_if_rough, (self.smooth[0], self.rough[1][: len(self.smooth[0])]))
            self._divide(modes, self.rough)
            columns += np.dot(smooth - as_if_rough, self.spectrum.modes.T)
        else:
            self._divide(modes, self.rough)
        return self._over_time(self.time_modes, modes).reshape(pull.shape)

    def _over_time(self, matrix: Floats, values: Floats) -> Floats:
        if self.regions == 1:
            return values.reshape(-1, self.periods) @ matrix.T
        return matrix @ values.reshape(-1, self.periods, self.regions)

    def _divide(self, modes: Floats, values: tuple[Floats, Floats]) -> None:
        by_part = modes.reshape(-1, len(self.rhos[0]), len(values[0]))
        kernels.solve_modes(by_part, *self.rhos, *values, self.shared)

    @staticmethod
    def _values(time: Floats, space: Floats) -> tuple[Floats, Floats]:
        return time.repeat(len(space)), np.tile(space, len(time))


@cache
def _chain_spectrum(periods: int) -> tuple[Floats, Floats]:
    differences = np.diff(np.eye(periods), axis=0)
    values, modes = np.linalg.eigh(differences.T @ differences)
    values[0] = 0.0
    return values, modes
