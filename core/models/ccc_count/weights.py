"""Poisson regression with weights that are shared by all crime types, plus each type's own."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from crimecast.arrays import Floats

MOST_STEPS = 12
TOLERANCE = 0.05  # log likelihood still to be gained
LARGEST_EFFECT = 5.0  # on the log rate
SHARED_SDS = (0.04, 0.1)
SPECIFIC_SDS = (0.01, 0.025, 0.06, 0.15)


@dataclass(frozen=True)
class Weights:
    by_type: Floats  # (crime_type, column): shared plus specific
    shared: Floats  # (column,)
    shared_sd: float  # of the priors, as learned
    specific_sd: float
    converged: bool


def log_effect(by_type: Floats, design: Floats) -> Floats:
    """(crime_type, row), from a (crime_type, column, row) design."""
    effect = (by_type.astype(design.dtype)[:, None] @ design)[:, 0]
    return np.clip(effect, -LARGEST_EFFECT, LARGEST_EFFECT)


def fit_weights(
    design: Floats, counts: Floats, offset: Floats, worth: Floats, centre: Floats, share: bool
) -> Weights:
    """Maximise the sum of `worth` times the Poisson log likelihood, under normal priors.

    The mean is `offset * exp(weights @ design)`. The shared weights' prior is about `centre`, and
    without `share` they stay there. The priors' spreads maximise the Laplace evidence.
    """
    types = len(design)
    by_type, shared = np.tile(centre, (types, 1)), centre
    spreads = list(product(SHARED_SDS if share else [1e-6], SPECIFIC_SDS))
    moved = np.inf
    for _ in range(MOST_STEPS):
        mean = offset * np.exp(log_effect(by_type, design))
        gradient = (design @ (worth * (counts - mean))[:, :, None]).astype(float)
        if moved > 0.5:  # the curvature is the costly part, and changes little near the optimum
            scaled = design * np.sqrt(worth * mean)[:, None]
            curvature = np.array([each @ each.T for each in scaled], float)
        pull = gradient + curvature @ (by_type - centre)[:, :, None]
        solutions = [_solve(curvature, pull, *each) for each in spreads]
        best = int(np.argmax([evidence for _, _, evidence in solutions]))
        spreads, (common, specific, _) = [spreads[best]], solutions[best]
        step = centre + common + specific - by_type
        moved = float(np.abs(log_effect(step, design)).max(initial=0))
        damping = max(1.0, moved / 2)
        by_type, shared = by_type + step / damping, centre + common
        if (step[:, None] @ curvature @ step[:, :, None]).sum() / 2 < TOLERANCE:
            return Weights(by_type, shared, *spreads[0], True)
    return Weights(by_type, shared, *spreads[0], False)


def _solve(
    curvature: Floats, pull: Floats, shared_sd: float, specific_sd: float
) -> tuple[Floats, Floats, float]:
    """The optimum of the quadratic model, with each type eliminated in turn, and its evidence."""
    identity = np.eye(curvature.shape[1])
    widened = identity + specific_sd**2 * curvature
    shrinkage = np.linalg.inv(widened)
    pooled = (shrinkage @ curvature).sum(axis=0) + identity / shared_sd**2
    pooled_pull = (shrinkage @ pull).sum(axis=0)
    common = np.linalg.solve(pooled, pooled_pull)
    specific = specific_sd**2 * shrinkage @ (pull - curvature @ common)
    fit = (pull * (common + specific)).sum()
    complexity = np.linalg.slogdet(widened)[1].sum() + np.linalg.slogdet(pooled)[1]
    return common[:, 0], specific[:, :, 0], float(fit - complexity) / 2
