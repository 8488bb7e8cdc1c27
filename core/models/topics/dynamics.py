"""The continuous half of a chain: timelines, region weights and their hyperparameters."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from crimecast.arrays import Floats
from crimecast.models.topics.data import TopicData
from crimecast.models.topics.dynamics_kernels import (
    LOG_LIMIT,
    Target,
    factor_mass,
    leapfrog,
    rescale_wiggles,
)
from crimecast.models.topics.metropolis import scale_move
from crimecast.models.topics.settings import Priors
from crimecast.models.topics.words import TextEvidence

TARGET_ACCEPTANCE = 0.8
RESCALED_TOPICS = 32  # each costs a pass over the counts
STARTING_SMOOTHNESS = 50.0


@dataclass
class Dynamics:
    log_activity: Floats  # (period, topic) log α
    log_weights: Floats  # (topic, region) log ω
    smoothness: Floats  # (topic,) τ
    smoothness_shape: float  # a0
    smoothness_rate: float  # b0
    region_rates: Floats  # (region,) a

    @property
    def activity(self) -> Floats:
        return np.exp(self.log_activity.clip(-LOG_LIMIT, LOG_LIMIT))

    @property
    def shares(self) -> Floats:
        return softmax(self.log_activity, axis=1)

    @property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)


@dataclass
class Tuning:
    """What the chain has learned about the posterior's shape."""

    step: float
    activity_curvature: Floats  # (period, topic), from the counts
    weight_curvature: Floats  # (topic, region)

    def learn_step(self, acceptance: float, gain: float) -> None:
        self.step = min(1.0, self.step * float(np.exp(gain * (acceptance - TARGET_ACCEPTANCE))))

    def learn_curvature(
        self, data: TopicData, shares: Floats, weights: Floats, gain: float
    ) -> None:
        """Move towards the diagonal of the counts' Fisher information."""
        means = shares @ weights
        precision, seen = data.observed / means, data.observed * means
        contrast = precision @ (weights**2).T - 2 * data.observed @ weights.T + seen.sum(1)[:, None]
        # A topic that is idle now may wake later, and too light a mass would then jam the chain.
        idle = seen / shares.shape[1] ** 2
        information = shares**2 * contrast.clip(0) + idle.sum(axis=1, keepdims=True)
        self.activity_curvature += gain * (information - self.activity_curvature)
        information = (shares**2).T @ precision * weights**2 + idle.sum(axis=0)
        self.weight_curvature += gain * (information - self.weight_curvature)


def start_dynamics(
    data: TopicData, topics: int, activity: float, random: np.random.Generator
) -> tuple[Dynamics, Tuning]:
    periods, regions = data.counts.shape
    dynamics = Dynamics(
        log_activity=np.full((periods, topics), np.log(activity)),
        log_weights=np.log(data.region_scales * random.gamma(4, 1 / 4, (topics, regions))),
        smoothness=np.full(topics, STARTING_SMOOTHNESS),
        smoothness_shape=1.0,
        smoothness_rate=1 / STARTING_SMOOTHNESS,
        region_rates=1 / data.region_scales,
    )
    tuning = Tuning(0.05, np.zeros((periods, topics)), np.zeros((topics, regions)))
    tuning.learn_curvature(data, dynamics.shares, dynamics.weights, 1.0)
    return dynamics, tuning


def conditional_target(
    data: TopicData, dynamics: Dynamics, evidence: TextEvidence, count_weight: float
) -> Target:
    tables, exposure = evidence.tables.copy(), evidence.exposure.copy()
    tables[0] += data.priors.first_activity[0]
    exposure[0] += data.priors.first_activity[1]
    cell_weights = data.observed * float(count_weight)
    return Target(
        data.counts, cell_weights, tables, exposure, dynamics.smoothness, dynamics.region_rates
    )


def hamiltonian_move(
    dynamics: Dynamics,
    tuning: Tuning,
    target: Target,
    steps: int,
    random: np.random.Generator,
    *,
    moves_activity: bool = True,
    moves_weights: bool = True,
) -> float:
    """One trajectory; returns its chance of acceptance.

    A timeline's mass is the random walk's own precision plus the data's curvature, so that slow
    swings and quick wiggles move at the same pace. It depends only on what the move holds still.
    """
    count_weight = target.cell_weights.max()
    curvature = target.tables + count_weight * tuning.activity_curvature
    links, inverse_pivots = factor_mass(curvature, target.smoothness + 1)
    log_activity, log_weights = dynamics.log_activity.copy(), dynamics.log_weights.copy()
    momenta = random.standard_normal(log_activity.shape), random.standard_normal(log_weights.shape)
    energy_before = sum(np.vdot(momentum, momentum) for momentum in momenta) / 2
    density_gain = leapfrog(
        log_activity,
        log_weights,
        *momenta,
        links,
        moves_activity * np.sqrt(inverse_pivots),
        moves_weights / np.sqrt(1 + count_weight * tuning.weight_curvature),
        target,
        tuning.step * random.uniform(0.4, 1.2),
        steps,
    )
    with np.errstate(over="ignore", invalid="ignore"):
        energy_after = sum(np.vdot(momentum, momentum) for momentum in momenta) / 2
        log_ratio = density_gain + energy_before - energy_after
    acceptance = float(np.exp(min(log_ratio, 0))) if np.isfinite(log_ratio) else 0.0
    if random.random() < acceptance:
        dynamics.log_activity, dynamics.log_weights = log_activity, log_weights
    return acceptance


def update_smoothness(
    dynamics: Dynamics, target: Target, priors: Priors, random: np.random.Generator
) -> None:
    """τ together with its timeline, then τ given the timeline, then the prior that all τ share."""
    periods, topics = dynamics.log_activity.shape
    shape, rate = dynamics.smoothness_shape, dynamics.smoothness_rate
    chosen = random.permutation(topics)[:RESCALED_TOPICS]
    rescale_wiggles(
        dynamics.log_activity,
        dynamics.weights,
        target._replace(smoothness=dynamics.smoothness),
        chosen,
        int(random.choice([6, 16, 64])),
        0.5 * random.standard_normal(len(chosen)),
        -random.standard_exponential(len(chosen)),
        shape,
        rate,
    )
    changes = np.diff(dynamics.log_activity, axis=0)
    roughness = (np.exp(changes) - changes).sum(axis=0)

    def smoothness_density(value: Floats) -> Floats:
        normaliser = (periods - 1) * (value * np.log(value) - gammaln(value))
        return normaliser + shape * np.log(value) - value * (roughness + rate)

    smoothness = scale_move(dynamics.smoothness, smoothness_density, 3 / periods**0.5, random, 3)
    rate_shape, rate_rate = priors.smoothness_rate
    total, log_total = smoothness.sum() + rate_rate, np.log(smoothness).sum()

    def shape_density(value: Floats) -> Floats:
        """With b0 integrated out, since a0 and b0 lie along a ridge."""
        pooled = gammaln(topics * value + rate_shape) - topics * value * np.log(total)
        prior = priors.smoothness_shape[0] * np.log(value) - priors.smoothness_shape[1] * value
        return pooled + value * log_total - topics * gammaln(value) + prior

    shape = float(scale_move(np.array(shape), shape_density, 2 / (topics + 2) ** 0.5, random, 2))
    dynamics.smoothness, dynamics.smoothness_shape = smoothness, shape
    dynamics.smoothness_rate = random.gamma(topics * shape + rate_shape, 1 / total)


def update_weight_rates(dynamics: Dynamics, data: TopicData, random: np.random.Generator) -> None:
    shape, rate = data.priors.region_rate
    totals = rate * data.region_scales + dynamics.weights.sum(axis=0)
    dynamics.region_rates = random.gamma(shape + len(dynamics.log_weights), 1 / totals)
