"""Hamiltonian Monte Carlo on log activity (period, topic) and log weights (topic, region)."""

import math
from typing import NamedTuple

import numpy as np

from crimecast.arrays import Floats, Ints, kernel

LOG_LIMIT = 600.0  # activity is held to exp(±600) so that sums and products stay finite
FAST = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


class Target(NamedTuple):
    """Everything that is held still while activity and weights move."""

    counts: Floats  # (period, region)
    cell_weights: Floats  # (period, region): 0 if missing, else 1, or less early in warm-up
    tables: Floats  # (period, topic), with the first period's prior shape added
    exposure: Floats  # (period,), with the first period's prior rate added
    smoothness: Floats  # (topic,)
    region_rates: Floats  # (region,)


@kernel(inline="always", **FAST)
def _exp(value: float) -> float:
    """A series for exp(x / 1024), squared ten times: unlike the library's, it vectorises.

    The relative error is under 1e-9 for |x| < 50.
    """
    small = min(max(value, -LOG_LIMIT), LOG_LIMIT) * (1 / 1024)
    tail = 1 / 24 + small * (1 / 120 + small * (1 / 720))
    result = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small * tail)))
    for _ in range(10):
        result *= result
    return result


@kernel(**FAST)
def log_density(
    log_activity: Floats,
    log_weights: Floats,
    target: Target,
    activity_gradient: Floats,
    weight_gradient: Floats,
    shares: Floats,
    needs_value: bool,
) -> float:
    """Fill in the gradients and the shares. The value is complete only if asked for."""
    counts, cell_weights, tables, exposure, smoothness, region_rates = target
    periods, topics = log_activity.shape
    regions = counts.shape[1]
    value = 0.0
    weights, drag = np.empty((topics, regions)), np.empty(periods)
    for topic in range(topics):
        for region in range(regions):
            weights[topic, region] = _exp(log_weights[topic, region])
    for period in range(periods):
        total = 0.0
        for topic in range(topics):
            shares[period, topic] = _exp(log_activity[period, topic])
            total += shares[period, topic]
        value -= exposure[period] * total
        for topic in range(topics):
            shares[period, topic] *= 1 / total
        drag[period] = exposure[period] * total

    residuals = np.dot(shares, weights)
    for period in range(periods):
        if needs_value:
            for region in range(regions):
                mean = residuals[period, region]
                value += cell_weights[period, region] * (
                    counts[period, region] * math.log(mean) - mean
                )
        surplus = 0.0
        for region in range(regions):
            mean = residuals[period, region]
            excess = cell_weights[period, region] * (counts[period, region] - mean)
            residuals[period, region] = excess / mean
            surplus += excess
        drag[period] += surplus
    np.dot(residuals, weights.T, activity_gradient)
    np.dot(shares.T, residuals, weight_gradient)

    for topic in range(topics):
        for region in range(regions):
            weight, rate = weights[topic, region], region_rates[region]
            value += log_weights[topic, region] - rate * weight
            weight_gradient[topic, region] = 1 + weight * (weight_gradient[topic, region] - rate)
    pull_back, pull_on = np.zeros(topics), np.zeros(topics)
    for period in range(periods):
        following = min(period + 1, periods - 1)
        for topic in range(topics):
            change = log_activity[following, topic] - log_activity[period, topic]
            growth = _exp(change) - 1
            value += smoothness[topic] * (change - growth)
            pull_on[topic] = smoothness[topic] * growth
        for topic in range(topics):
            value += tables[period, topic] * log_activity[period, topic]
            activity_gradient[period, topic] = (
                shares[period, topic] * (activity_gradient[period, topic] - drag[period])
                + tables[period, topic]
                + pull_on[topic]
                - pull_back[topic]
            )
        pull_back, pull_on = pull_on, pull_back
    return value


@kernel(**FAST)
def factor_mass(curvature: Floats, stiffness: Floats) -> tuple[Floats, Floats]:
    """L·D·Lᵀ of each topic's tridiagonal mass: diag(curvature) + stiffness · (path Laplacian).

    Returns minus the subdiagonal of L, and the inverse of D.
    """
    periods, topics = curvature.shape
    links, inverse_pivots = np.zeros((periods, topics)), np.empty((periods, topics))
    carried = np.zeros(topics)
    for period in range(periods):
        for topic in range(topics):
            coupling = stiffness[topic] if period < periods - 1 else 0.0
            excess = curvature[period, topic] + carried[topic]
            inverse_pivots[period, topic] = 1 / (excess + coupling)
            links[period, topic] = coupling * inverse_pivots[period, topic]
            carried[topic] = excess * links[period, topic]
    return links, inverse_pivots


@kernel(**FAST)
def leapfrog(
    log_activity: Floats,
    log_weights: Floats,
    activity_momentum: Floats,
    weight_momentum: Floats,
    links: Floats,
    activity_scales: Floats,
    weight_scales: Floats,
    target: Target,
    step: float,
    steps: int,
) -> float:
    """Follow one trajectory in place and return the change in log density.

    Momenta are whitened, so kinetic energy is half their sum of squares. The scales are the inverse
    square roots of the mass's pivots; scales of zero hold that block still.
    """
    periods, topics = log_activity.shape
    activity_gradient, shares = np.empty((periods, topics)), np.empty((periods, topics))
    weight_gradient = np.empty(log_weights.shape)
    carried = np.empty(topics)
    start = value = 0.0
    for taken in range(steps + 1):
        at_an_end = taken == 0 or taken == steps
        value = log_density(
            log_activity, log_weights, target, activity_gradient, weight_gradient, shares, at_an_end
        )
        if taken == 0:
            start = value
        kick = step / 2 if at_an_end else step
        drift = 0.0 if taken == steps else step
        carried[:] = 0
        for period in range(periods):
            for topic in range(topics):
                force = activity_gradient[period, topic] + carried[topic]
                activity_momentum[period, topic] += kick * activity_scales[period, topic] * force
                carried[topic] = links[period, topic] * force
        for period in range(periods - 1, -1, -1):
            for topic in range(topics):
                carried[topic] = (
                    activity_scales[period, topic] * activity_momentum[period, topic]
                    + links[period, topic] * carried[topic]
                )
                log_activity[period, topic] += drift * carried[topic]
        for topic in range(topics):
            for region in range(log_weights.shape[1]):
                scale = weight_scales[topic, region]
                weight_momentum[topic, region] += kick * scale * weight_gradient[topic, region]
                log_weights[topic, region] += drift * scale * weight_momentum[topic, region]
    return value - start


@kernel(**FAST)
def rescale_wiggles(
    log_activity: Floats,
    weights: Floats,
    target: Target,
    chosen: Ints,
    spacing: int,
    log_factors: Floats,
    thresholds: Floats,
    smoothness_shape: float,
    smoothness_rate: float,
) -> None:
    """For each chosen topic, propose a new τ with its timeline's wiggles rescaled to suit.

    A timeline pins its own τ closely, so τ alone can only creep. The wiggles are the timeline's
    distances from straight lines between every `spacing`-th period. Updates `target.smoothness`.
    """
    counts, cell_weights, tables, exposure, smoothness, _ = target
    periods, topics = log_activity.shape
    activity, totals = np.empty((periods, topics)), np.zeros(periods)
    for period in range(periods):
        for topic in range(topics):
            activity[period, topic] = _exp(log_activity[period, topic])
            totals[period] += activity[period, topic]
    sums = np.dot(activity, weights)
    proposal, gains = np.empty(periods), np.empty(periods)
    for attempt in range(len(chosen)):
        topic, log_factor = chosen[attempt], log_factors[attempt]
        old, new = smoothness[topic], smoothness[topic] * math.exp(log_factor)
        stretch = math.exp(-log_factor / 2) - 1
        ratio = smoothness_shape * log_factor - smoothness_rate * (new - old)
        ratio += (periods - 1) * (
            new * math.log(new) - math.lgamma(new) - old * math.log(old) + math.lgamma(old)
        )
        for period in range(periods):
            left = period // spacing * spacing
            right = min(left + spacing, periods - 1)
            proposal[period] = current = log_activity[period, topic]
            gains[period] = 0.0
            if left < period < right:
                slope = (log_activity[right, topic] - log_activity[left, topic]) / (right - left)
                shift = stretch * (current - log_activity[left, topic] - slope * (period - left))
                proposal[period] += shift
                gains[period] = gain = _exp(proposal[period]) - activity[period, topic]
                ratio += tables[period, topic] * shift - exposure[period] * gain - log_factor / 2
                for region in range(counts.shape[1]):
                    if cell_weights[period, region] > 0:
                        before = sums[period, region] / totals[period]
                        after = (sums[period, region] + gain * weights[topic, region]) / (
                            totals[period] + gain
                        )
                        ratio += cell_weights[period, region] * (
                            counts[period, region] * math.log(after / before) - after + before
                        )
            if period > 0:
                change = proposal[period] - proposal[period - 1]
                ratio += new * (change - _exp(change))
                change = current - log_activity[period - 1, topic]
                ratio -= old * (change - _exp(change))
        if ratio > thresholds[attempt]:
            smoothness[topic] = new
            for period in range(periods):
                log_activity[period, topic] = proposal[period]
                activity[period, topic] += gains[period]
                totals[period] += gains[period]
                for region in range(counts.shape[1]):
                    sums[period, region] += gains[period] * weights[topic, region]
