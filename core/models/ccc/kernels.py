"""The solver's inner loops.

Weights are laid out (part, feature, cell). Part 0 is P and part k + 1 is Q(k); cell t·N + n is
region n in period t. Innermost loops run over independent lanes, so that they vectorise.
Each `*_step` makes one term's ADMM update and adds to `pull` the term's share of the next linear
step's right-hand side.
"""

import numpy as np

from crimecast.arrays import Floats, kernel

RELAXATION = 1.7
CELL_LANES = 80
_MOST_SWEEPS = 30

vectorised = kernel(fastmath=True, error_model="numpy")


@vectorised
def data_step(
    weights: Floats,
    pull: Floats,
    features: Floats,  # (feature, cell)
    counts: Floats,  # (type, cell)
    gain: Floats,  # (type, cell), zero where the count is missing
    copy: Floats,  # (type, feature, cell)
    errors: Floats,  # (type, cell)
    rho: Floats,  # (feature,)
    ridge: float,
) -> None:
    """The squared error is rank one in each cell, and its dual is 2(error·x + θ·copy)."""
    types, width, cells = copy.shape
    fitted = np.empty(cells)
    for k in range(types):
        for cell in range(cells):
            fitted[cell] = 0.0
        for m in range(width):
            scale, reach = rho[m], 1 / (rho[m] + 2 * ridge)
            for cell in range(cells):
                total, old = weights[0, m, cell] + weights[k + 1, m, cell], copy[k, m, cell]
                dual = 2 * (errors[k, cell] * features[m, cell] + ridge * old)
                target = reach * (scale * (old + RELAXATION * (total - old)) + dual)
                copy[k, m, cell] = target
                fitted[cell] += features[m, cell] * target
        for cell in range(cells):
            errors[k, cell] = gain[k, cell] * (fitted[cell] - counts[k, cell])
        for m in range(width):
            scale, reach = rho[m], 1 / (rho[m] + 2 * ridge)
            for cell in range(cells):
                slope = 2 * errors[k, cell] * features[m, cell]
                new = copy[k, m, cell] - reach * slope
                copy[k, m, cell] = new
                total = weights[0, m, cell] + weights[k + 1, m, cell]
                pull[k + 1, m, cell] = scale * (new - total) - slope - 2 * ridge * new
            for cell in range(cells):
                pull[0, m, cell] += pull[k + 1, m, cell]


@vectorised
def _multiply(left: Floats, right: Floats, product: Floats, lanes: int, symmetric: bool) -> None:
    """product = left · rightᵀ, in each lane."""
    depth = left.shape[1]
    paired = depth - depth % 4
    for i in range(left.shape[0]):
        for j in range(i + 1 if symmetric else right.shape[0]):
            for lane in range(lanes):
                product[i, j, lane] = 0.0
            for quad in range(depth // 4):
                k = 4 * quad
                for lane in range(lanes):
                    product[i, j, lane] += (
                        left[i, k, lane] * right[j, k, lane]
                        + left[i, k + 1, lane] * right[j, k + 1, lane]
                        + left[i, k + 2, lane] * right[j, k + 2, lane]
                        + left[i, k + 3, lane] * right[j, k + 3, lane]
                    )
            for k in range(paired, depth):
                for lane in range(lanes):
                    product[i, j, lane] += left[i, k, lane] * right[j, k, lane]
            if symmetric and j < i:
                for lane in range(lanes):
                    product[j, i, lane] = product[i, j, lane]


@vectorised
def _diagonalise(gram: Floats, basis: Floats, lanes: int) -> None:
    """Jacobi rotations. `basis` carries over between steps, so one sweep is usually enough."""
    types = len(gram)
    cosine, sine = np.empty(lanes), np.empty(lanes)
    floor = np.empty(lanes)
    for lane in range(lanes):
        floor[lane] = 1e-150
        for p in range(types):
            floor[lane] += 1e-11 * gram[p, p, lane]
    for _ in range(_MOST_SWEEPS):
        rotated = False
        for p in range(types):
            for q in range(p):
                skewed = 0
                for lane in range(lanes):
                    size = (gram[p, p, lane] + floor[lane]) * (gram[q, q, lane] + floor[lane])
                    skewed += gram[p, q, lane] * gram[p, q, lane] > 1e-9 * size
                if skewed == 0:
                    continue
                rotated = True
                for lane in range(lanes):
                    off, half = gram[p, q, lane], 0.5 * (gram[q, q, lane] - gram[p, p, lane])
                    root = abs(half) + np.sqrt(half * half + off * off) + 1e-150
                    tangent = (off if half >= 0 else -off) / root
                    cosine[lane] = 1 / np.sqrt(1 + tangent * tangent)
                    sine[lane] = tangent * cosine[lane]
                for lane in range(lanes):
                    moved = sine[lane] / cosine[lane] * gram[p, q, lane]
                    gram[p, p, lane] -= moved
                    gram[q, q, lane] += moved
                    gram[p, q, lane] = 0.0
                for k in range(types):
                    for lane in range(lanes):
                        one, other = basis[p, k, lane], basis[q, k, lane]
                        basis[p, k, lane] = cosine[lane] * one - sine[lane] * other
                        basis[q, k, lane] = sine[lane] * one + cosine[lane] * other
                    if k in (p, q):
                        continue
                    # Only the lower triangle is kept up to date.
                    a, b, c, d = max(p, k), min(p, k), max(q, k), min(q, k)
                    for lane in range(lanes):
                        one, other = gram[a, b, lane], gram[c, d, lane]
                        gram[a, b, lane] = cosine[lane] * one - sine[lane] * other
                        gram[c, d, lane] = sine[lane] * one + cosine[lane] * other
        if not rotated:
            return


@vectorised
def singular_values(matrices: Floats, basis: Floats, values: Floats, lanes: int) -> None:
    """Of (type, feature, lane) matrices. The rows of `basis` become their left vectors."""
    gram, turned = np.empty_like(basis), np.empty_like(basis)
    _multiply(matrices, matrices, gram, lanes, lanes > 0)
    _multiply(basis, gram, turned, lanes, lanes < 0)
    _multiply(turned, basis, gram, lanes, lanes > 0)
    _diagonalise(gram, basis, lanes)
    for k in range(len(basis)):
        for lane in range(lanes):
            values[k, lane] = np.sqrt(max(gram[k, k, lane], 0.0))


@vectorised
def cross_type_step(
    weights: Floats,
    pull: Floats,
    copy: Floats,  # (block, feature, type, lane)
    dual: Floats,  # (block, type, feature, lane)
    basis: Floats,  # (block, type, type, lane)
    norms: Floats,  # (block, lane), the nuclear norm of each copy
    rho: float,
    penalty: float,
) -> None:
    """Shrinks each cell's singular values by one threshold, in proportion to their sum."""
    blocks, types, width, stride = dual.shape
    values, flipped = np.empty((types, stride)), np.empty((width, types, stride))
    kept, shrink = np.empty((types, types, stride)), np.empty((types, types, stride))
    ratio = 2 * penalty / rho
    for block in range(blocks):
        start = np.uint64(block * stride)
        lanes = min(stride, weights.shape[2] - block * stride)
        for k in range(types):
            for m in range(width):
                for lane in range(lanes):
                    old = copy[block, m, k, lane]
                    step = RELAXATION * (weights[k + 1, m, start + np.uint64(lane)] - old)
                    target = old + step + dual[block, k, m, lane] / rho
                    dual[block, k, m, lane] = flipped[m, k, lane] = target
        singular_values(dual[block], basis[block], values, lanes)
        for lane in range(lanes):
            threshold, above = 0.0, -1
            while True:  # the threshold only rises, so this ends within `types` rounds
                total, count = 0.0, 0
                for k in range(types):
                    total += values[k, lane] if values[k, lane] > threshold else 0.0
                    count += values[k, lane] > threshold
                if count == above:
                    break
                threshold, above = max(threshold, ratio * total / (1 + ratio * count)), count
            norms[block, lane] = threshold / ratio
            for k in range(types):
                values[k, lane] = np.sqrt(max(1 - threshold / (values[k, lane] + 1e-150), 0.0))
        for k in range(types):
            for j in range(types):
                for lane in range(lanes):
                    kept[j, k, lane] = values[k, lane] * basis[block, k, j, lane]
        _multiply(kept, kept, shrink, lanes, lanes > 0)
        _multiply(flipped, shrink, copy[block], lanes, lanes < 0)
        for k in range(types):
            for m in range(width):
                for lane in range(lanes):
                    cell, new = start + np.uint64(lane), copy[block, m, k, lane]
                    slope = rho * (dual[block, k, m, lane] - new)
                    dual[block, k, m, lane] = slope
                    pull[k + 1, m, cell] += rho * (new - weights[k + 1, m, cell]) - slope


@vectorised
def temporal_step(
    weights: Floats,
    pull: Floats,
    state: Floats,  # (part, feature, link): ρ·copy + dual, and clipping it gives the dual
    rho: Floats,  # (part, feature)
    growth: Floats,  # (part, feature), ρ over its value at the last step
    penalty: float,
) -> None:
    parts, width, links = state.shape
    ahead = np.uint64(weights.shape[2] - links)
    forces = np.empty(links)
    for part in range(parts):
        for m in range(width):
            scale, carry = rho[part, m], growth[part, m] * (1 - RELAXATION)
            for link in range(links):
                jump = scale * (weights[part, m, link] - weights[part, m, np.uint64(link) + ahead])
                old = state[part, m, link]
                dual = min(max(old, -penalty), penalty)
                new = dual + carry * (old - dual) + RELAXATION * jump
                state[part, m, link] = new
                forces[link] = new - 2 * min(max(new, -penalty), penalty) - jump
                pull[part, m, link] += forces[link]
            for link in range(links):
                pull[part, m, np.uint64(link) + ahead] -= forces[link]


@vectorised
def solve_modes(
    pull: Floats,  # (part, feature, mode), replaced by the solution
    data_rho: Floats,  # (feature,)
    type_rho: Floats,  # (feature,)
    time_rho: Floats,  # (2, feature), for P and for Q
    space_rho: Floats,  # (2, feature)
    time_values: Floats,  # (mode,)
    space_values: Floats,  # (mode,)
    shared: bool,
) -> None:
    """In each mode of time and space the system is an arrow: P meets every Q(k), and no more."""
    parts, width, modes = pull.shape
    own, common = np.empty(modes), np.empty(modes)
    for m in range(width):
        tie = data_rho[m]
        for mode in range(modes):
            stiffness = time_rho[1, m] * time_values[mode] + space_rho[1, m] * space_values[mode]
            own[mode] = 1 / (tie + type_rho[m] + stiffness)
            pivot = (parts - 1) * tie * (type_rho[m] + stiffness) * own[mode]
            pivot += time_rho[0, m] * time_values[mode] + space_rho[0, m] * space_values[mode]
            common[mode] = shared / pivot
        for part in range(1, parts):
            for mode in range(modes):
                pull[0, m, mode] -= tie * own[mode] * pull[part, m, mode]
        for mode in range(modes):
            pull[0, m, mode] *= common[mode]
        for part in range(1, parts):
            for mode in range(modes):
                pull[part, m, mode] = own[mode] * (pull[part, m, mode] - tie * pull[0, m, mode])
