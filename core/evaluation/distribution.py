"""Quantiles and probabilities of the negative binomial that every forecast follows.

Its variance is `mean + dispersion * mean**2`. Crime counts are small, so one walk up the
probabilities gives every figure for a cell, far sooner than inverting the distribution function.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crimecast.arrays import Floats, Ints, kernel

QUANTILES = {
    "q025": 0.025,
    "q10": 0.1,
    "q25": 0.25,
    "q50": 0.5,
    "q75": 0.75,
    "q90": 0.9,
    "q975": 0.975,
}

_NEGLIGIBLE = 1e-7  # the mass left in the upper tail when a walk stops


class Outcomes(NamedTuple):
    """How observed counts sit in their forecasts."""

    below: Floats  # P(count < observed)
    at_most: Floats  # P(count <= observed); the randomised PIT is uniform between the two
    rps: Floats  # the ranked probability score

    def share_between(self, low: float, high: float) -> Floats:
        """The chance that each cell's randomised PIT lies in `[low, high]`: its exact average."""
        return self._pit_below(high) - self._pit_below(low)

    def coverage(self, level: float) -> Floats:
        """The chance that each count lies in the central interval, by randomised PIT."""
        return self.share_between((1 - level) / 2, (1 + level) / 2)

    def _pit_below(self, level: float) -> Floats:
        if level in (0, 1):
            return np.full_like(self.below, level)
        width = np.maximum(self.at_most - self.below, 1e-12)
        return np.clip((level - self.below) / width, 0, 1)


def quantiles(mean: ArrayLike, dispersion: ArrayLike = 0.0) -> Ints:
    """(..., level): the smallest count that reaches each level of QUANTILES."""
    shape, (means, dispersions) = _flatten(mean, dispersion)
    levels = np.array(list(QUANTILES.values()))
    return _quantiles(means, dispersions, levels).reshape(*shape, len(levels))


def outcomes(observed: ArrayLike, mean: ArrayLike, dispersion: ArrayLike = 0.0) -> Outcomes:
    """Place each count in its forecast. Missing counts give NaN."""
    shape, flat = _flatten(observed, mean, dispersion)
    return Outcomes(*_outcomes(*flat).reshape(3, *shape))


def _flatten(*arrays: ArrayLike) -> tuple[tuple[int, ...], list[Floats]]:
    alike = np.broadcast_arrays(*arrays)
    # Always a fresh writable copy, so that numba compiles one version of each kernel.
    return alike[0].shape, [np.array(each, dtype=np.float64, order="C").ravel() for each in alike]


@kernel()
def _log_mass(count: int, mean: float, dispersion: float) -> float:
    if dispersion < 1e-9:
        if count == 0:
            return -mean
        return count * math.log(mean) - mean - math.lgamma(count + 1.0)
    size = 1 / dispersion
    log_mass = -size * math.log1p(dispersion * mean)
    if count > 0:
        log_mass += math.lgamma(count + size) - math.lgamma(size) - math.lgamma(count + 1.0)
        log_mass += count * math.log(mean / (mean + size))
    return log_mass


@kernel()
def _start(mean: float, dispersion: float) -> tuple[int, float]:
    """The first count worth visiting, and its probability."""
    deviation = math.sqrt(mean + dispersion * mean * mean)
    count = max(0, int(mean - 9 * deviation))
    while _log_mass(count, mean, dispersion) < -500:  # it would underflow
        count += int(deviation) + 1
    return count, math.exp(_log_mass(count, mean, dispersion))


@kernel()
def _step(count: int, mean: float, dispersion: float) -> float:
    """P(count + 1) / P(count)."""
    return mean * (1 + dispersion * count) / ((count + 1) * (1 + dispersion * mean))


@kernel()
def _quantiles(means: Floats, dispersions: Floats, levels: Floats) -> Ints:
    result = np.empty((means.size, levels.size), np.int32)
    for cell in range(means.size):
        count, mass = _start(means[cell], dispersions[cell])
        cumulative = mass
        for level in range(levels.size):
            while cumulative < levels[level] and mass > 0:
                mass *= _step(count, means[cell], dispersions[cell])
                count += 1
                cumulative += mass
            result[cell, level] = count
    return result


@kernel()
def _outcomes(observed: Floats, means: Floats, dispersions: Floats) -> Floats:
    result = np.empty((3, means.size))
    for cell in range(means.size):
        seen = observed[cell]
        count, mass = _start(means[cell], dispersions[cell])
        below = at_most = cumulative = 0.0
        score = max(count - seen, 0.0)  # each skipped count at or past the observed adds 1
        while cumulative < 1 - _NEGLIGIBLE and (count < means[cell] or mass > 1e-30):
            cumulative += mass
            if count < seen:
                below = cumulative
            if count <= seen:
                at_most = cumulative
            score += (cumulative - (count >= seen)) ** 2
            mass *= _step(count, means[cell], dispersions[cell])
            count += 1
        missing = seen - seen  # 0, or NaN for a missing count
        result[0, cell] = below + missing
        result[1, cell] = at_most + missing
        result[2, cell] = score + max(seen - count, 0.0) + missing
    return result
