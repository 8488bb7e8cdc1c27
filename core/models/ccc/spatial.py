"""The spatial penalty as an ADMM term.

A column is one part, feature and period, across all regions. On the complete graph, while none of
a column's duals has reached its edge's weight, every dual is a difference of two potentials. Such
a column is *fused*, and costs N a step, not N². It is *loose* from the step that could break
this, and then keeps a float32 state for each edge. The iterates are the same either way.
"""

import numpy as np

from crimecast.arrays import Floats, Ints, Mask
from crimecast.models.ccc.graph import Graph
from crimecast.models.ccc.kernels import RELAXATION, vectorised
from crimecast.models.ccc.settings import InputError
from crimecast.models.ccc.terms import Audit, Fusion, advanced

MOST_EDGE_BYTES = 2 * 2**30
LANES = 64


class Spatial(Fusion):
    def __init__(self, shape: tuple[int, ...], graph: Graph, unit: Floats) -> None:
        self.periods = shape[2] // graph.regions
        self.columns = shape[0] * shape[1] * self.periods
        layout = (-(-self.columns // LANES), len(graph.weights), LANES)
        if (needed := 4 * np.prod(layout)) > MOST_EDGE_BYTES:
            raise InputError(
                f"Tying {graph.regions} regions by {graph.name} needs {needed / 2**30:.1f} GB, "
                f"over the limit of {MOST_EDGE_BYTES / 2**30:g} GB. Set `neighbours` to about 8, "
                "or use fewer regions, types or features."
            )
        super().__init__(shape, unit, 3 / graph.spectrum.ceiling)
        self.graph, self.weakest = graph, float(graph.weights.min())
        ends = (graph.first.astype(np.uint32), graph.second.astype(np.uint32))
        self.edges = (*ends, graph.weights.astype(np.float32))
        self.state = np.zeros(layout, np.float32)  # memory is touched only as columns loosen
        self.fused = np.full(self.columns, graph.complete)
        self.potentials = np.zeros((self.columns, graph.regions))
        self.loose = np.flatnonzero(~self.fused)  # the column in each lane of `state`

    def step(self, weights: Floats, pull: Floats) -> None:
        rho, growth = self.rho.repeat(self.periods), self.growth.repeat(self.periods)
        weights, pull = weights.reshape(self.columns, -1), pull.reshape(self.columns, -1)
        if _fused_step(weights, pull, self.potentials, self.fused, rho, self.weakest):
            self._loosen()
        _loose_step(weights, pull, self.loose, self.state, *self.edges, rho, growth)
        self.growth.fill(1.0)

    def audit(self, weights: Floats, slope: Floats) -> Audit:
        columns = weights.reshape(self.columns, -1)
        centred = columns - columns.mean(axis=1, keepdims=True)
        forces = self.graph.regions * self.potentials
        value = _penalty(centred, np.arange(self.columns), *self.edges)
        _add_duals(forces, self.loose, self.state, *self.edges)
        slope += forces.reshape(slope.shape)
        primal_move, dual_move = self.balance.moves(centred, forces)
        self._propose(self._energy(primal_move, power=1), self._energy(dual_move, power=-1))
        return Audit(value, value - float(np.vdot(forces, centred)))

    def advance(self, periods: int) -> None:
        sources = advanced(np.arange(self.columns).reshape(-1, self.periods), periods, 1).ravel()
        lane_of = np.zeros(self.columns, dtype=np.int64)
        lane_of[self.loose] = np.arange(len(self.loose))
        self.fused, self.potentials = self.fused[sources], self.potentials[sources]
        self.loose = np.flatnonzero(~self.fused)
        blocks, lanes = np.divmod(lane_of[sources[self.loose]], LANES)
        self._store(0, self.state[blocks, :, lanes])
        self.balance.forget()

    def _loosen(self) -> None:
        """Gives a lane to each column that has just left `fused`."""
        loosened = ~self.fused
        loosened[self.loose] = False
        for batch in np.array_split(np.flatnonzero(loosened), 1 + loosened.sum() // LANES):
            potentials = self.potentials[batch].astype(np.float32)
            duals = potentials[:, self.graph.first] - potentials[:, self.graph.second]
            self._store(len(self.loose), duals)
            self.potentials[batch] = 0.0
            self.loose = np.append(self.loose, batch)

    def _store(self, start: int, states: Floats) -> None:
        """Writes (column, edge) states to consecutive lanes."""
        while len(states):
            block, lane = divmod(start, LANES)
            fitting = states[: LANES - lane]
            self.state[block, :, lane : lane + len(fitting)] = fitting.T
            start, states = start + len(fitting), states[len(fitting) :]

    def _energy(self, move: Floats, power: int) -> Floats:
        """(part, feature) squared size on the edges, from a move on the regions."""
        spectrum = self.graph.spectrum
        excess = spectrum.values[1:] ** power - spectrum.ceiling**power
        energy = spectrum.ceiling**power * np.vecdot(move, move)
        energy += (move @ spectrum.modes[:, 1:]) ** 2 @ excess
        return energy.clip(0).reshape(*self.rho.shape, -1).sum(axis=-1)


@vectorised
def _fused_step(
    weights: Floats, pull: Floats, potentials: Floats, fused: Mask, rho: Floats, weakest: float
) -> bool:
    """Steps the columns that stay fused, and returns whether any did not."""
    columns, regions = weights.shape
    levels, loosened = np.empty(regions), False
    for column in range(columns):
        if not fused[column]:
            continue
        mean = 0.0
        for region in range(regions):
            mean += weights[column, region]
        mean /= regions
        scale, lowest, highest = rho[column], 0.0, 0.0
        for region in range(regions):
            levels[region] = scale * (weights[column, region] - mean)
            new = potentials[column, region] + RELAXATION * levels[region]
            lowest, highest = min(lowest, new), max(highest, new)
        if highest - lowest > weakest:
            fused[column], loosened = False, True
            continue
        for region in range(regions):
            potentials[column, region] += RELAXATION * levels[region]
            pull[column, region] -= regions * (potentials[column, region] + levels[region])
    return loosened


@vectorised
def _gather(weights: Floats, columns: Ints, start: int, levels: Floats) -> None:
    """Measures from the first region, so that float32 keeps the differences of close weights."""
    for lane in range(LANES):
        column = columns[min(start + lane, len(columns) - 1)]
        for region in range(weights.shape[1]):
            levels[region, lane] = weights[column, region] - weights[column, 0]


@vectorised
def _scatter(forces: Floats, columns: Ints, start: int, totals: Floats) -> None:
    """Adds the forces to their columns, and clears them."""
    for lane in range(min(LANES, len(columns) - start)):
        column = columns[start + lane]
        for region in range(totals.shape[1]):
            totals[column, region] += forces[region, lane]
            forces[region, lane] = 0.0


@vectorised
def _loose_step(
    weights: Floats,  # (column, region)
    pull: Floats,  # (column, region)
    columns: Ints,
    state: Floats,  # (block, edge, lane), as in `temporal_step`
    first: Ints,
    second: Ints,
    penalties: Floats,
    rho: Floats,  # (column,)
    growth: Floats,  # (column,)
) -> None:
    levels = np.empty((weights.shape[1], LANES), np.float32)
    forces = np.zeros((weights.shape[1], LANES), np.float32)
    scale, carry = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    force, relaxation = np.empty(LANES, np.float32), np.float32(RELAXATION)
    for block in range(-(-len(columns) // LANES)):
        start = block * LANES
        _gather(weights, columns, start, levels)
        for lane in range(LANES):
            column = columns[min(start + lane, len(columns) - 1)]
            scale[lane], carry[lane] = rho[column], growth[column] * (1 - RELAXATION)
        for edge in range(len(penalties)):
            i, j, penalty = first[edge], second[edge], penalties[edge]
            for lane in range(state.shape[2]):
                jump = scale[lane] * (levels[i, lane] - levels[j, lane])
                old = state[block, edge, lane]
                dual = min(max(old, -penalty), penalty)
                new = dual + carry[lane] * (old - dual) + relaxation * jump
                state[block, edge, lane] = new
                dual = min(max(new, -penalty), penalty)
                force[lane] = new - dual - dual - jump
            for lane in range(state.shape[2]):
                forces[i, lane] += force[lane]
                forces[j, lane] -= force[lane]
        _scatter(forces, columns, start, pull)


@vectorised
def _penalty(weights: Floats, columns: Ints, first: Ints, second: Ints, penalties: Floats) -> float:
    levels, value = np.empty((weights.shape[1], LANES), np.float32), 0.0
    for start in range(0, len(columns), LANES):
        _gather(weights, columns, start, levels)
        for edge in range(len(penalties)):
            i, j, jumps = first[edge], second[edge], np.float32(0.0)
            for lane in range(min(LANES, len(columns) - start)):
                jumps += abs(levels[i, lane] - levels[j, lane])
            value += penalties[edge] * jumps
    return value


@vectorised
def _add_duals(
    totals: Floats, columns: Ints, state: Floats, first: Ints, second: Ints, penalties: Floats
) -> None:
    forces = np.zeros((totals.shape[1], LANES), np.float32)
    for block in range(-(-len(columns) // LANES)):
        for edge in range(len(penalties)):
            i, j, penalty = first[edge], second[edge], penalties[edge]
            for lane in range(state.shape[2]):
                dual = min(max(state[block, edge, lane], -penalty), penalty)
                forces[i, lane] += dual
                forces[j, lane] -= dual
        _scatter(forces, columns, block * LANES, totals)
