"""Each region's long-run share of a crime type, shrunk toward what related series suggest.

The share has a gamma prior whose mean is log-linear in the region's share of the other types, its
neighbours' shares and its fixed features. The weights and the prior's strength maximise the
negative binomial marginal likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from crimecast.arrays import Floats
from crimecast.models.ccc_count.pools import OTHER_TYPES, Pools

MOST_SERIES = 12_000
USUAL_LOG_STRENGTH = 1.0


@dataclass(frozen=True)
class LongRun:
    regions: int  # how many were active
    weights: Floats  # a constant, then each pool but the series' own, then each fixed feature
    strength: float  # the prior is worth this many crimes

    def shares(self, counts: Floats, exposure: Floats, pools: Pools, fixed: Floats) -> Floats:
        """The posterior mean, from (crime_type, region, origin) sums."""
        columns = _columns(counts, exposure, pools, fixed, self.regions)
        pairs = zip(self.weights.tolist(), columns, strict=True)
        prior = np.exp(sum(weight * column for weight, column in pairs)) / self.regions
        return (counts + self.strength) / (exposure + self.strength / prior)


def fit_long_run(counts: Floats, exposure: Floats, pools: Pools, fixed: Floats) -> LongRun:
    """From (crime_type, region, 1) sums, and (feature, region) values that never change."""
    regions = counts.shape[1]
    usable = exposure > 1e-6
    if OTHER_TYPES in pools.groups:
        # A region is here because it has had a crime. If of no other type, it must be of this one.
        usable &= pools.of(counts)[1] > 1e-3
    rows = np.flatnonzero(usable)
    rows = rows[:: len(rows) // MOST_SERIES + 1]
    columns = _columns(counts, exposure, pools, fixed, regions)
    design = np.array(
        [np.broadcast_to(each, counts.shape).ravel()[rows] for each in columns], float
    )
    crimes, even = counts.ravel()[rows].astype(float), exposure.ravel()[rows] / regions
    usual = np.zeros(len(design) + 1)
    usual[1 : len(pools.groups)] = {1: [], 2: [0.7], 4: [0.8, 0.6, -0.5]}[len(pools.groups)]
    usual[-1] = USUAL_LOG_STRENGTH
    spread = np.full(len(usual), 0.5)
    spread[len(pools.groups) :] = 0.2
    spread[-1] = 1.5

    def loss(parameters: Floats) -> tuple[float, Floats]:
        strength = np.exp(parameters[-1])
        mean = even * np.exp(np.clip(parameters[:-1] @ design, -20, 20))
        log_odds = np.log(strength / (strength + mean))
        likelihood = gammaln(crimes + strength) - gammaln(strength) + strength * log_odds
        likelihood += crimes * np.log(mean / (strength + mean))
        error = (crimes - mean) / (strength + mean)
        by_strength = digamma(crimes + strength) - digamma(strength) + log_odds - error
        gradient = strength * np.append(design @ error, by_strength.sum())
        away = (parameters - usual) / spread
        return away @ away / 2 - likelihood.sum(), away / spread - gradient

    bounds = [(-3, 3)] * len(design) + [(-3, 7)]
    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
    return LongRun(regions, best[:-1], float(np.exp(best[-1])))


def _columns(
    counts: Floats, exposure: Floats, pools: Pools, fixed: Floats, regions: int
) -> list[Floats]:
    related = zip(pools.of(counts)[1:], pools.of(exposure)[1:], strict=True)
    against_even = [
        np.log((np.maximum(crimes, 0) + 0.3) / (np.maximum(city, 0) / regions + 0.3))
        for crimes, city in related
    ]
    return [np.ones(1, np.float32), *against_even, *fixed[:, :, None]]
