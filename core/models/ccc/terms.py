"""The three penalties as ADMM terms, each with its own self-adjusting ρ."""

from typing import NamedTuple, Protocol

import numpy as np

from crimecast.arrays import Floats
from crimecast.models.ccc import kernels

_SMALLEST_CHANGE, _LARGEST_CHANGE = np.log(1.2), np.log(10)


class Pace(NamedTuple):
    """The share of the way to its proposal that ρ moves, on a log scale."""

    up: float
    down: float


class Audit(NamedTuple):
    value: float  # of the term at the current weights
    slack: float  # how far the linear bound that its dual gives lies below that value


class Term(Protocol):
    def step(self, weights: Floats, pull: Floats) -> None:
        """Updates the term's copy and dual, and adds its force on the weights to `pull`."""

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        """Adds the slope of its linear bound to `slope`, and proposes a new ρ."""

    def retune(self, pace: Pace) -> None:
        """Moves ρ towards the proposal."""

    def advance(self, periods: int) -> None:
        """Slides the state along with the window."""


class Balance:
    """Steers ρ to the ratio of how far the dual and the primal moved between audits."""

    def __init__(self, rho: Floats, lowest: Floats | float, highest: Floats | float) -> None:
        self.rho = self.proposal = rho
        self.lowest, self.highest = lowest, highest
        self._last: tuple[Floats, Floats] | None = None

    def moves(self, primal: Floats, dual: Floats) -> tuple[Floats, Floats]:
        """Since the last call, whose arrays are overwritten."""
        last, self._last = self._last, (primal, dual)
        if last is None:
            return primal, dual
        return np.subtract(primal, last[0], out=last[0]), np.subtract(dual, last[1], out=last[1])

    def propose(
        self, primal_squares: Floats | np.floating, dual_squares: Floats | np.floating
    ) -> None:
        tiny = 1e-100  # leaves ρ as it is where nothing moved
        ratio = np.sqrt((dual_squares + tiny * self.rho**2) / (primal_squares + tiny))
        self.proposal = np.minimum(np.maximum(ratio, self.lowest), self.highest)

    def adopt(self, pace: Pace) -> bool:
        """Whether ρ changed: a small change is not worth refactoring for."""
        change = np.log(self.proposal / self.rho)
        change *= np.where(change > 0, pace.up, pace.down)
        if np.abs(change).max() < _SMALLEST_CHANGE:
            return False
        self.rho = self.rho * np.exp(change.clip(-_LARGEST_CHANGE, _LARGEST_CHANGE))
        return True

    def forget(self) -> None:
        self._last = None


class CrossType:
    """(α/K)‖Q‖*² in each cell."""

    def __init__(self, shape: tuple[int, ...], regions: int, strength: float) -> None:
        parts, width, self.cells = shape
        types = parts - 1
        blocks = -(-self.cells // kernels.CELL_LANES)
        self.lanes = 8 * -(-self.cells // (8 * blocks))
        self.regions, self.penalty = regions, strength / types
        self.copy: Floats = np.zeros((blocks, width, types, self.lanes))
        self.dual: Floats = np.zeros((blocks, types, width, self.lanes))
        self.basis: Floats = np.tile(np.eye(types)[:, :, None], (blocks, 1, 1, self.lanes))
        self.norms = np.zeros((blocks, self.lanes))
        self.balance = Balance(np.array(2.0 * strength), 0.1 * self.penalty, 1e4 * strength)

    def step(self, weights: Floats, pull: Floats) -> None:
        state = (self.copy, self.dual, self.basis, self.norms)
        kernels.cross_type_step(weights, pull, *state, float(self.balance.rho), self.penalty)

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        values = np.empty((len(weights) - 1, self.lanes))
        value = 0.0
        for matrices, basis in zip(self._blocked(weights[1:]), self.basis, strict=True):
            kernels.singular_values(matrices, basis.copy(), values, self.lanes)
            norms = values.sum(axis=0)
            value += self.penalty * float(norms @ norms)
        dual = self._unblocked(self.dual)
        slope[1:] += dual
        # At a proximal point, the conjugate of a squared norm equals the squared norm itself.
        conjugate = self.penalty * np.vdot(self.norms, self.norms)
        primal_move, dual_move = self.balance.moves(self.copy.copy(), self.dual.copy())
        self.balance.propose(np.vdot(primal_move, primal_move), np.vdot(dual_move, dual_move))
        return Audit(value, float(value + conjugate - np.vdot(dual, weights[1:])))

    def retune(self, pace: Pace) -> None:
        self.balance.adopt(pace)

    def advance(self, periods: int) -> None:
        self.copy, self.dual, self.basis = (
            self._blocked(advanced(self._unblocked(each), periods * self.regions, self.regions))
            for each in (self.copy, self.dual, self.basis)
        )
        self.balance.forget()

    def _blocked(self, matrices: Floats) -> Floats:
        padded = np.zeros((*matrices.shape[:2], len(self.norms) * self.lanes))
        padded[..., : self.cells] = matrices
        split = padded.reshape(*matrices.shape[:2], -1, self.lanes)
        return np.ascontiguousarray(split.transpose(2, 0, 1, 3))

    def _unblocked(self, blocks: Floats) -> Floats:
        return blocks.transpose(1, 2, 0, 3).reshape(*blocks.shape[1:3], -1)[..., : self.cells]


class Fusion:
    """An L1 penalty on differences, with a ρ in P and one in Q for each entry of `unit`."""

    def __init__(self, shape: tuple[int, ...], unit: Floats, start: float = 1.0) -> None:
        self.balance = Balance(start * np.stack([unit, unit]), 1e-7 * unit, 2e4 * unit.clip(1))
        self.rho = np.empty(shape[:2])  # (part, feature)
        self.rho[0], self.rho[1:] = self.balance.rho
        self.growth = np.ones_like(self.rho)

    def retune(self, pace: Pace) -> None:
        if self.balance.adopt(pace):
            before = self.rho.copy()
            self.rho[0], self.rho[1:] = self.balance.rho
            self.growth *= self.rho / before

    def _propose(self, *squares: Floats) -> None:
        """From (part, feature) sums of the primal's and then the dual's squared moves."""
        groups = np.add.reduceat(squares, [0, 1], axis=1).reshape(2, *self.balance.rho.shape, -1)
        self.balance.propose(*groups.sum(axis=-1))


class Temporal(Fusion):
    def __init__(self, shape: tuple[int, ...], regions: int, strength: float, unit: Floats) -> None:
        super().__init__(shape, unit)
        self.regions, self.penalty = regions, strength
        self.state: Floats = np.zeros((*shape[:2], shape[2] - regions))

    def step(self, weights: Floats, pull: Floats) -> None:
        kernels.temporal_step(weights, pull, self.state, self.rho, self.growth, self.penalty)
        self.growth.fill(1.0)

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        jumps = weights[..., : -self.regions] - weights[..., self.regions :]
        dual = self.state.clip(-self.penalty, self.penalty)
        slope[..., : -self.regions] += dual
        slope[..., self.regions :] -= dual
        value = self.penalty * float(np.abs(jumps).sum())
        self._propose(*(np.vecdot(move, move) for move in self.balance.moves(jumps, dual)))
        return Audit(value, value - float(np.vdot(dual, jumps)))

    def advance(self, periods: int) -> None:
        self.state = advanced(self.state, periods * self.regions, self.regions)
        self.state[..., -periods * self.regions :] = 0.0
        self.balance.forget()


def advanced(values: np.ndarray, by: int, period: int) -> np.ndarray:
    """Drops `by` entries from the start of the last axis, and repeats its last `period`."""
    kept = values[..., by:]
    repeats = (values.shape[-1] - kept.shape[-1]) // period
    return np.concatenate([kept, *[values[..., -period:]] * repeats], axis=-1)
