"""The paper's Algorithm 1, vectorised: the yardstick for the solver's speed.

It has every advantage that leaves it the same algorithm: float32, sparse products, each pair of
regions stored once, no copy kept that can be recomputed, and the factor 2 that equation 23 lacks.
"""

import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from benchmarks.ccc_problems import Problem, objective, pair_weights
from crimecast.arrays import Floats
from crimecast.models.ccc import Settings

CHECK_EVERY = 50


@dataclass(frozen=True)
class Tuning:
    rho: float
    step: float = 1.9  # η, times the gradient's Lipschitz bound; from 2 it may diverge
    floor: float = 0.003  # on Ω's eigenvalues, since Ω is singular whenever Q loses rank


class _Split:
    """Equations 14 to 21 for one difference operator, acting on (node, column) weights."""

    def __init__(self, operator: Floats, columns: int, rho: float) -> None:
        self.operator = sparse.csr_array(operator.astype(np.float32))
        self.transposed = sparse.csr_array(self.operator.T)
        self.stiffness = np.linalg.eigvalsh(operator.T @ operator)[-1]
        self.dual = np.zeros((len(operator), columns), np.float32)
        self.dual_force = np.zeros((operator.shape[1], columns), np.float32)
        self.rho = rho

    def gradient(self, weights: Floats) -> Floats:
        """After the update, difference − copy + dual is twice the new dual less the old."""
        self.dual += self.operator @ weights
        np.clip(self.dual, -1 / self.rho, 1 / self.rho, out=self.dual)
        before, self.dual_force = self.dual_force, self.transposed @ self.dual
        return self.rho * (2 * self.dual_force - before)


class AlgorithmOne:
    def __init__(self, problem: Problem, settings: Settings, tuning: Tuning) -> None:
        self.problem, self.settings, self.tuning = problem, settings, tuning
        self.features = problem.features.astype(np.float32)
        self.counts = problem.counts.astype(np.float32)
        regions, periods, width = self.features.shape
        types = self.counts.shape[2]
        self.parts = np.zeros((regions, periods, width, types + 1), np.float32)
        self.precision = np.eye(types, dtype=np.float32)
        first, second = np.triu_indices(regions, 1)
        ties = 2 * pair_weights(problem.distances_km, settings)[first, second, None]
        pairs = ties * (np.eye(regions)[first] - np.eye(regions)[second])
        chain = settings.temporal * np.diff(np.eye(periods), axis=0)
        self.space = _Split(pairs, self.parts.size // regions, tuning.rho)
        self.time = _Split(chain, self.parts.size // periods, tuning.rho)
        splits = self.space.stiffness + self.time.stiffness
        data = 2 * (types + 1) * np.sum(self.features**2, axis=-1).max()
        stiffest = max(data, 2 * settings.cross_type / tuning.floor)
        self.rate = float(tuning.step / (stiffest + 1.5 * tuning.rho * splits))
        self.iterations, self.seconds, self.best = 0, 0.0, np.inf

    def run(self, seconds: float, target: float) -> None:
        """Until the objective meets `target` or the CPU time is spent. Checks are not timed."""
        while self.seconds < seconds and self.best > target:
            started = time.process_time()
            for _ in range(CHECK_EVERY):
                self._iterate()
            self.seconds += time.process_time() - started
            self.iterations += CHECK_EVERY
            parts = self.parts.astype(np.float64)
            value = objective(self.problem, self.settings, parts[..., 0], parts[..., 1:])
            self.best = min(self.best, value)

    def _iterate(self) -> None:
        parts, specific = self.parts, self.parts[..., 1:]
        gradient = self.space.gradient(parts.reshape(len(parts), -1)).reshape(parts.shape)
        by_period = parts.swapaxes(0, 1)
        in_time = self.time.gradient(by_period.reshape(len(by_period), -1))
        gradient += in_time.reshape(by_period.shape).swapaxes(0, 1)
        fitted = (self.features[:, :, None] @ parts)[:, :, 0]
        errors = 2 * (fitted[..., :1] + fitted[..., 1:] - self.counts)
        errors = np.concatenate([errors.sum(axis=-1, keepdims=True), errors], axis=-1)
        gradient += self.features[..., None] * errors[:, :, None]
        gradient[..., 1:] += 2 * self.settings.cross_type * (specific @ self.precision)
        parts -= self.rate * gradient

        squares, vectors = np.linalg.eigh(specific.mT @ specific)
        roots = np.sqrt(squares.clip(1e-20))
        spectrum = (roots / roots.mean(axis=-1, keepdims=True)).clip(self.tuning.floor)
        self.precision = (vectors / spectrum[..., None, :]) @ vectors.mT
