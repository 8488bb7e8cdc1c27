"""The three penalties as ADMM terms, each with its own self-adjusting ρ."""

from typing import NamedTuple, Protocol

import numpy as np

from crimecast.arrays import Floats
from crimecast.models.ccc import kernels
from crimecast.models.ccc.graph import Graph
from crimecast.models.ccc.settings import InputError

MOST_EDGE_BYTES = 2 * 2**30
X = dict(move=1.0, hi=1e4, lo=1e-6, clip=10., b=[1,1,1,1], pool=0.0, every=10, pace=0.5, thr=1.3)


class Audit(NamedTuple):
    value: float  # of the term at the current weights
    slack: float  # how far the linear bound that its dual gives lies below that value


class Term(Protocol):
    def step(self, weights: Floats, pull: Floats) -> None:
        """Updates the term's copy and dual, and adds its force on the weights to `pull`."""

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        """Adds the slope of its linear bound to `slope`, and proposes a new ρ."""

    def retune(self, pace: float) -> None:
        """Moves ρ this share of the way to the proposal, on a log scale."""

    def advance(self, periods: int) -> None:
        """Slides the state along with the window."""


class Balance:
    """Steers ρ to the ratio of how far the dual and the primal moved between audits."""

    def __init__(self, rho: Floats, lowest: Floats | float, highest: Floats | float, b=0) -> None:
        self.rho = self.proposal = rho
        self.lowest, self.highest = lowest, highest
        self.b = b
        self._last: tuple[Floats, Floats] | None = None

    def moves(self, primal: Floats, dual: Floats) -> tuple[Floats, Floats]:
        last, self._last = self._last, (primal, dual)
        if not X["move"]: return primal, dual
        return (primal, dual) if last is None else (primal - last[0], dual - last[1])

    def propose(self, primal_squares: Floats, dual_squares: Floats) -> None:
        tiny = 1e-100
        ratio = X["b"][self.b]*np.sqrt((dual_squares + tiny * self.rho**2) / (primal_squares + tiny))
        self.proposal = np.minimum(np.maximum(ratio, self.lowest), self.highest)

    def adopt(self, pace: float) -> bool:
        """Whether ρ changed: a small change is not worth refactoring for."""
        change = np.log(self.proposal / self.rho) * pace
        if np.abs(change).max() < np.log(X["thr"]):
            return False
        self.rho = self.rho * np.exp(np.minimum(np.maximum(change, -np.log(X["clip"])), np.log(X["clip"])))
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
        self.copy = np.zeros((blocks, width, types, self.lanes))
        self.dual = np.zeros((blocks, types, width, self.lanes))
        self.basis = np.tile(np.eye(types)[:, :, None], (blocks, 1, 1, self.lanes))
        self.norms = np.zeros((blocks, self.lanes))
        self.balance = Balance(np.array(2.0 * strength), 0.1 * self.penalty, 1e4 * strength, 1)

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

    def retune(self, pace: float) -> None:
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
    """An L1 penalty on differences, with a ρ for each feature of P and each feature of Q."""

    def __init__(self, parts: int, unit: Floats, b) -> None:
        self.row_of_part = np.arange(parts).clip(max=1)
        self.balance = Balance(np.stack([unit, unit]), X["lo"] * unit, X["hi"] * unit, b)
        self.rho = self.balance.rho[self.row_of_part]  # (part, feature)
        self.growth = np.ones_like(self.rho)

    def retune(self, pace: float) -> None:
        if self.balance.adopt(pace):
            rho = self.balance.rho[self.row_of_part]
            self.rho, self.growth = rho, self.growth * rho / self.rho

    def _propose(self, *squares: Floats) -> None:
        """From (part, feature) sums of the primal's and then the dual's squared moves."""
        self.balance.propose(*(np.add.reduceat(each, [0, 1]) for each in squares))


class Temporal(Fusion):
    def __init__(self, shape: tuple[int, ...], regions: int, strength: float, unit: Floats) -> None:
        super().__init__(shape[0], unit, 2)
        self.regions, self.penalty = regions, strength
        self.state = np.zeros((*shape[:2], shape[2] - regions))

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


class Spatial(Fusion):
    def __init__(self, shape: tuple[int, ...], graph: Graph, unit: Floats) -> None:
        self.periods = shape[2] // graph.regions
        self.columns = shape[0] * shape[1] * self.periods
        layout = (-(-self.columns // kernels.EDGE_LANES), len(graph.weights), kernels.EDGE_LANES)
        if (needed := 4 * np.prod(layout)) > MOST_EDGE_BYTES:
            raise InputError(
                f"Tying {graph.regions} regions by {graph.name} needs {needed / 2**30:.1f} GB, "
                f"over the limit of {MOST_EDGE_BYTES / 2**30:g} GB. Set `neighbours` to about 8, "
                "or use fewer regions, types or features."
            )
        super().__init__(shape[0], 3 * unit / graph.spectrum.ceiling, 3)
        self.graph = graph
        self.edges = (graph.first, graph.second, graph.weights.astype(np.float32))
        self.state = np.zeros(layout, np.float32)

    def step(self, weights: Floats, pull: Floats) -> None:
        rho, growth = self.rho.repeat(self.periods), self.growth.repeat(self.periods)
        columns = (weights.reshape(self.columns, -1), pull.reshape(self.columns, -1))
        kernels.spatial_step(*columns, self.state, *self.edges, rho, growth)
        self.growth.fill(1.0)

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        columns = weights.reshape(self.columns, -1)
        forces = np.zeros_like(columns)
        value = kernels.spatial_audit(columns, forces, self.state, *self.edges)
        slope += forces.reshape(slope.shape)
        centred = columns - columns.mean(axis=1, keepdims=True)
        primal_move, dual_move = self.balance.moves(centred, forces)
        self._propose(self._energy(primal_move, power=1), self._energy(dual_move, power=-1))
        return Audit(value, value - float(np.vdot(forces, centred)))

    def advance(self, periods: int) -> None:
        blocks, edges, lanes = self.state.shape
        by_edge = self.state.transpose(1, 0, 2).reshape(edges, -1)
        by_period = by_edge[:, : self.columns].reshape(edges, -1, self.periods)
        by_edge[:, : self.columns] = advanced(by_period, periods, 1).reshape(edges, -1)
        self.state = np.ascontiguousarray(by_edge.reshape(edges, blocks, lanes).transpose(1, 0, 2))
        self.balance.forget()

    def _energy(self, move: Floats, power: int) -> Floats:
        """(part, feature) squared size on the edges, from a move on the regions."""
        spectrum = self.graph.spectrum
        varying = spectrum.values > 1e-9
        excess = spectrum.values[varying] ** power - spectrum.ceiling**power
        energy = spectrum.ceiling**power * np.vecdot(move, move)
        energy += (move @ spectrum.modes[:, varying]) ** 2 @ excess
        return energy.reshape(*self.rho.shape, -1).sum(axis=-1)


def advanced(values: Floats, by: int, period: int) -> Floats:
    """Drops `by` entries from the start of the last axis, and repeats its last `period`."""
    kept = values[..., by:]
    repeats = (values.shape[-1] - kept.shape[-1]) // period
    return np.concatenate([kept, *[values[..., -period:]] * repeats], axis=-1)
