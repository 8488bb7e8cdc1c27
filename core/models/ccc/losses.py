"""The squared error and ridge as an ADMM term: cell by cell, or pooled over regions."""

from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats
from crimecast.models.ccc import kernels
from crimecast.models.ccc.terms import Audit, Balance, advanced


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

    def curvature(self, ridge: float) -> Floats:
        """(feature,) of the loss, in an average cell."""
        curvature = 2 * (np.mean(self.features**2, axis=(1, 2)) + ridge)
        return np.where(curvature > 0, curvature, 1.0)


class Loss:
    """Keeps a copy of W = P + Q. Its ρ is one number times each feature's curvature."""

    copy: Floats  # (type, feature, cell)
    rho: Floats  # (feature,)

    def __init__(self, data: Observations, ridge: float, regions: int) -> None:
        types, self.periods, _ = data.counts.shape
        self.ridge, self.regions = ridge, regions
        self.curvature = data.curvature(ridge)
        self.balance = Balance(np.array(0.3), 1e-7, 1e3)
        self.copy = np.zeros((types, len(self.curvature), self.periods * regions))
        self.observe(data)

    def observe(self, data: Observations) -> None:
        raise NotImplementedError

    def step(self, weights: Floats, pull: Floats) -> None:
        """Overwrites `pull`, so it comes before the penalties' steps."""
        raise NotImplementedError

    def _prepare(self) -> None:
        """Recomputes what depends on ρ."""
        raise NotImplementedError

    def _dual(self) -> Floats:
        raise NotImplementedError

    def _value(self, totals: Floats) -> float:
        raise NotImplementedError

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        totals, dual = weights[0] + weights[1:], self._dual()
        slope[0] += dual.sum(axis=0)
        slope[1:] += dual
        value = self._value(totals)
        tangent = self._value(self.copy) + np.vdot(dual, totals - self.copy)
        root = np.sqrt(self.curvature)[:, None]
        primal_move, dual_move = self.balance.moves(self.copy * root, dual / root)
        self.balance.propose(np.vdot(primal_move, primal_move), np.vdot(dual_move, dual_move))
        return Audit(value, value - float(tangent))

    def retune(self, pace: float) -> None:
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
        self._prepare()

    def step(self, weights: Floats, pull: Floats) -> None:
        pull[0] = 0.0
        data = (self.features, self.counts, self.gain)
        kernels.data_step(weights, pull, *data, self.copy, self.errors, self.rho, self.ridge)

    def advance(self, periods: int) -> None:
        super().advance(periods)
        self.errors = advanced(self.errors, periods * self.regions, self.regions)

    def _prepare(self) -> None:
        self.rho = self.balance.rho * self.curvature
        self.gain = self.observed / (1 + (2 / (self.rho + 2 * self.ridge)) @ self.features**2)

    def _dual(self) -> Floats:
        return 2 * self.errors[:, None] * self.features + 2 * self.ridge * self.copy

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
        features = data.features.transpose(1, 0, 2)
        alike = (data.observed == data.observed[:1]).all()
        masks = (data.observed[:1] if alike else data.observed) / regions
        self.gram = np.stack([(features * mask[:, None]) @ features.mT for mask in masks], axis=1)
        self.gram += self.ridge * np.eye(len(self.curvature))  # (period, type or 1, m, m)
        self.moment = (features @ data.counts.transpose(1, 2, 0)).T / regions
        self.constant = np.vdot(data.counts, data.counts) / regions
        self._prepare()

    def step(self, weights: Floats, pull: Floats) -> None:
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
        self.rho = self.balance.rho * self.curvature
        self.inverse = np.linalg.inv(2 * self.gram + np.diag(self.rho))

    def _dual(self) -> Floats:
        return self.dual

    def _value(self, totals: Floats) -> float:
        return float(np.vdot(totals, _apply(self.gram, totals) - 2 * self.moment) + self.constant)


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    """Multiplies (type, feature, period) vectors by (period, type or 1, m, m) matrices."""
    if matrices.shape[1] == 1:
        return np.ascontiguousarray((matrices[:, 0] @ np.ascontiguousarray(vectors.T)).T)
    return np.einsum("tkmj,kjt->kmt", matrices, vectors)
