"""The squared error and ridge as an ADMM term: cell by cell, or pooled over regions."""

from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats
from crimecast.models.ccc import kernels
from crimecast.models.ccc.terms import Audit, Balance, Pace, advanced

_COLLINEAR = 20  # a condition number of the features, each scaled to unit size


@dataclass(frozen=True)
class Observations:
    features: Floats  # (feature, period, region)
    counts: Floats  # (type, period, region), zero where missing
    observed: Floats  # (type, period, region), 1 or 0

    @classmethod
    def of(cls, features: Floats, counts: Floats) -> "Observations":
        """From the paper's X[N,T,M] and Y[N,T,K]."""
        observed = ~np.isnan(counts)
        arrays = (features, np.where(observed, counts, 0.0), observed)
        return cls(*(np.array(each.T, dtype=np.float64, order="C") for each in arrays))

    def errors(self, totals: Floats) -> Floats:
        """(period, region, type), for weights (type, feature, cell) of all regions or of one."""
        types, periods, _ = self.counts.shape
        weights = totals.reshape(types, len(self.features), periods, -1)
        if weights.shape[-1] == 1:
            fitted = self.features.transpose(1, 2, 0) @ weights[..., 0].T
        else:
            fitted = np.einsum("mtn,kmtn->tnk", self.features, weights)
        return self.observed.transpose(1, 2, 0) * (fitted - self.counts.transpose(1, 2, 0))

    def explained_by_shift(self, errors: Floats, in_time: bool, in_space: bool) -> float:
        """The share of the squared errors removed by adding one vector to P in all tied cells.

        No penalty resists that shift, so the share is zero at the optimum. With nearly collinear
        features the optimum can lie far along it, beyond the reach of the duality gap.
        """
        root = np.sqrt(self.observed.sum(axis=0))[..., None]
        features = root * self.features.transpose(1, 2, 0)
        rows = np.concatenate([features, errors.sum(axis=2, keepdims=True) / root.clip(1)], axis=2)
        rows = rows if in_space else rows.swapaxes(0, 1)
        tied = (errors.shape[0] if in_time else 1) * (errors.shape[1] if in_space else 1)
        rows = rows.reshape(-1, tied, rows.shape[-1])
        sizes = np.linalg.norm(rows[..., :-1], axis=1, keepdims=True).clip(1e-300)
        vectors, values, _ = np.linalg.svd(rows[..., :-1] / sizes, full_matrices=False)
        explained = np.sum((vectors.mT @ rows[..., -1:])[values > 1e-6] ** 2)
        return float(explained / max(np.vdot(errors, errors), 1e-300))


class Axes:
    """The directions in feature space that each get their own ρ.

    They are the features themselves unless those are close to collinear. ADMM then crawls, so
    the loss and the linear step work on the principal axes.
    """

    def __init__(self, data: Observations, ridge: float) -> None:
        features = data.features.reshape(len(data.features), -1)
        hessian = 2 * (features @ features.T / features.shape[1] + ridge * np.eye(len(features)))
        curvature = hessian.diagonal()
        unit = np.sqrt(np.where(curvature > 0, curvature, 1.0))
        spread = np.linalg.eigvalsh(hessian / np.outer(unit, unit))
        self.rotation, self.curvature = None, unit**2
        if spread[-1] > _COLLINEAR * spread[spread > 1e-12].min(initial=np.inf):
            values, self.rotation = np.linalg.eigh(hessian)
            flat = values < 1e-13 * values[-1]
            self.curvature = np.where(flat, values[~flat][0], values)

    def onto(self, values: Floats) -> Floats:
        """Features are on the last axis but one."""
        return values if self.rotation is None else self.rotation.T @ values

    def back(self, values: Floats) -> Floats:
        return values if self.rotation is None else self.rotation @ values


class Loss:
    """Keeps a copy of W = P + Q. Each feature has its own ρ, so their units do not matter."""

    copy: Floats  # (type, feature, cell)

    def __init__(self, data: Observations, ridge: float, regions: int) -> None:
        types, self.periods, _ = data.counts.shape
        self.ridge, self.regions = ridge, regions
        self.axes = Axes(data, ridge)
        self.curvature = self.axes.curvature
        self.balance = Balance(0.3 * self.curvature, 1e-5 * self.curvature, 1e3 * self.curvature)
        self.copy = np.zeros((types, len(self.curvature), self.periods * regions))
        self.observe(data)

    @property
    def rho(self) -> Floats:
        return self.balance.rho

    def observe(self, data: Observations) -> None:
        raise NotImplementedError

    def step(self, weights: Floats, pull: Floats) -> None:
        """Overwrites `pull`, so it comes before the penalties' steps."""
        self._step(self.axes.onto(weights), pull)
        if self.axes.rotation is not None:
            pull[:] = self.axes.back(pull)

    def _step(self, weights: Floats, pull: Floats) -> None:
        raise NotImplementedError

    def _prepare(self) -> None:
        """Recomputes what depends on ρ."""
        raise NotImplementedError

    def _dual(self) -> Floats:
        raise NotImplementedError

    def _value(self, totals: Floats) -> float:
        raise NotImplementedError

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        totals, dual = self.axes.onto(weights[0] + weights[1:]), self._dual()
        by_type = self.axes.back(dual)
        slope[0] += by_type.sum(axis=0)
        slope[1:] += by_type
        value = self._value(totals)
        tangent = self._value(self.copy) + np.vdot(dual, totals - self.copy)
        moves = self.balance.moves(self.copy.copy(), dual)
        primal, dual = (np.vecdot(move, move).sum(axis=0) for move in moves)
        primal, dual = primal * self.rho, dual / self.rho
        # Each feature leans a little on the others' moves, which steadies those that barely move.
        self.balance.propose(
            (primal + 0.1 * primal.mean()) / self.rho, (dual + 0.1 * dual.mean()) * self.rho
        )
        return Audit(value, value - float(tangent))

    def retune(self, pace: Pace) -> None:
        if self.balance.adopt(pace):
            self._prepare()

    def advance(self, periods: int) -> None:
        self.copy = advanced(self.copy, periods * self.regions, self.regions)
        self.balance.forget()


class CellLoss(Loss):
    def __init__(self, data: Observations, ridge: float) -> None:
        self.errors = np.zeros_like(data.counts).reshape(len(data.counts), -1)
        super().__init__(data, ridge, data.counts.shape[2])

    def observe(self, data: Observations) -> None:
        self.features, self.counts, self.observed = (
            each.reshape(len(each), -1) for each in (data.features, data.counts, data.observed)
        )
        self.features = self.axes.onto(self.features)
        self._prepare()

    def _step(self, weights: Floats, pull: Floats) -> None:
        pull[0] = 0.0
        data = (self.features, self.counts, self.gain)
        kernels.data_step(weights, pull, *data, self.copy, self.errors, self.rho, self.ridge)

    def advance(self, periods: int) -> None:
        super().advance(periods)
        self.errors = advanced(self.errors, periods * self.regions, self.regions)

    def _prepare(self) -> None:
        self.gain = self.observed / (1 + (2 / (self.rho + 2 * self.ridge)) @ self.features**2)

    def _dual(self) -> Floats:
        dual = 2 * self.errors[:, None] * self.features
        return dual + 2 * self.ridge * self.copy if self.ridge else dual

    def _value(self, totals: Floats) -> float:
        errors = self.observed * (np.einsum("mc,kmc->kc", self.features, totals) - self.counts)
        return float(np.vdot(errors, errors) + self.ridge * np.vdot(totals, totals))


class PooledLoss(Loss):
    """The mean loss over regions that all have the same weights. A cell is a period."""

    def __init__(self, data: Observations, ridge: float) -> None:
        super().__init__(data, ridge, regions=1)
        self.dual = np.zeros_like(self.copy)

    def observe(self, data: Observations) -> None:
        regions = data.counts.shape[2]
        features = self.axes.onto(data.features.transpose(1, 0, 2))
        alike = (data.observed == data.observed[:1]).all()
        masks = (data.observed[:1] if alike else data.observed) / regions
        self.gram = np.stack([(features * mask[:, None]) @ features.mT for mask in masks], axis=1)
        self.gram += self.ridge * np.eye(len(self.curvature))  # (period, type or 1, m, m)
        self.moment = (features @ data.counts.transpose(1, 2, 0)).T / regions
        self.constant = np.vdot(data.counts, data.counts) / regions
        self._prepare()

    def _step(self, weights: Floats, pull: Floats) -> None:
        totals, rho = weights[0] + weights[1:], self.rho[:, None]
        target = rho * (self.copy + kernels.RELAXATION * (totals - self.copy)) + self.dual
        self.copy = _apply(self.inverse, target + 2 * self.moment)
        self.dual = target - rho * self.copy
        pull[1:] = rho * (self.copy - totals) - self.dual
        pull[0] = pull[1:].sum(axis=0)

    def advance(self, periods: int) -> None:
        super().advance(periods)
        self.dual = advanced(self.dual, periods, 1)

    def _prepare(self) -> None:
        self.inverse = np.linalg.inv(2 * self.gram + np.diag(self.rho))

    def _dual(self) -> Floats:
        return self.dual.copy()

    def _value(self, totals: Floats) -> float:
        return float(np.vdot(totals, _apply(self.gram, totals) - 2 * self.moment) + self.constant)


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    """Multiplies (type, feature, period) vectors by (period, type or 1, m, m) matrices."""
    if matrices.shape[1] == 1:
        return np.ascontiguousarray((matrices[:, 0] @ np.ascontiguousarray(vectors.T)).T)
    return np.einsum("tkmj,kjt->kmt", matrices, vectors)
