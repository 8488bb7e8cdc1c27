"""Scores for the topic models on held-out counts, and the simple predictors they must beat."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import gammaln, logsumexp, xlogy

from crimecast.arrays import Floats, Mask
from crimecast.errors import CrimecastError
from crimecast.models.topics import TopicFit

HELD_OUT_SHARE = 0.2
WAIC_VARIANCE_LIMIT = 0.4  # above it a cell's WAIC term is unreliable
DRIFT_PERIODS = 3.0


@dataclass(frozen=True)
class TopicScore:
    heldout_loglik: float  # mean over held-out cells of the log of the mean probability
    waic: float  # over training cells, on the log scale, so higher is better
    waic_unreliable_share: float
    mae: float


def heldout_mask(counts: Floats, index: int, seed: int = 0) -> Mask:
    """A random fifth of the observed cells. The same for every model, given index and seed."""
    observed = np.flatnonzero(~np.isnan(counts))
    if len(observed) < 2:
        raise CrimecastError("Holding counts out needs at least two of them. Load more periods.")
    size = max(1, round(HELD_OUT_SHARE * len(observed)))
    mask = np.zeros(counts.shape, bool)
    mask.flat[np.random.default_rng([seed, index]).choice(observed, size, replace=False)] = True
    return mask


def hide(counts: Floats, mask: Mask) -> Floats:
    return np.where(mask, np.nan, counts)


def score_fit(fit: TopicFit, counts: Floats, mask: Mask) -> TopicScore:
    """Score a fit made on `hide(counts, mask)`. With an empty mask only WAIC is a number."""
    observed = ~np.isnan(counts)
    held_out, training = mask & observed, ~mask & observed
    density, variance = _pointwise(fit.expected_draws, counts)
    return TopicScore(
        heldout_loglik=_mean(density[held_out]),
        waic=float((density - variance)[training].sum()),
        waic_unreliable_share=_mean(variance[training] > WAIC_VARIANCE_LIMIT),
        mae=_mean(np.abs(fit.expected_counts - counts)[held_out]),
    )


def score_prediction(mean: Floats, counts: Floats, mask: Mask) -> TopicScore:
    """Score a point prediction as a Poisson mean. It has no posterior, so no WAIC."""
    held_out = mask & ~np.isnan(counts)
    log_likelihood = _poisson_log_chance(counts[held_out], mean[held_out])
    return TopicScore(_mean(log_likelihood), np.nan, np.nan, _mean(np.abs(mean - counts)[held_out]))


def month_by_region(counts: Floats) -> Floats:
    """A period effect times a region effect, fitted to the observed cells as Poisson."""
    observed, filled = ~np.isnan(counts), np.nan_to_num(counts)
    # Half a crime of prior keeps means positive, and gives unobserved rows and columns the average.
    overall = (filled.sum() + 0.5) / max(1, observed.sum())
    periods = np.ones(len(counts))
    for _ in range(20):
        regions = (filled.sum(axis=0) + 0.5) / (periods @ observed + 0.5 / overall)
        periods = (filled.sum(axis=1) + 0.5) / (observed @ regions + 0.5)
    return np.outer(periods, regions)


def drift(counts: Floats) -> Floats:
    """`month_by_region` times each region's observed-to-expected ratio in nearby periods."""
    base = month_by_region(counts)
    nearby_counts = _exponential_sum(np.nan_to_num(counts))
    nearby_expected = _exponential_sum(np.where(np.isnan(counts), 0, base))
    return base * (nearby_counts + 0.5) / (nearby_expected + 0.5)


BASELINES: dict[str, Callable[[Floats], Floats]] = {
    "month-by-region": month_by_region,
    "drift": drift,
}


def _exponential_sum(table: Floats) -> Floats:
    feedback = [1, -np.exp(-1 / DRIFT_PERIODS)]
    forward = lfilter([1], feedback, table, axis=0)
    return forward + lfilter([1], feedback, table[::-1], axis=0)[::-1] - table


def _pointwise(mean_draws: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each cell's log mean probability, and the variance of its log probability, over draws."""
    density, variance = np.empty(counts.shape), np.empty(counts.shape)
    for period, row in enumerate(np.nan_to_num(counts)):
        log_chance = _poisson_log_chance(row, mean_draws[:, period].astype(float))
        density[period] = logsumexp(log_chance, axis=0) - np.log(len(mean_draws))
        variance[period] = log_chance.var(axis=0)
    return density, variance


def _poisson_log_chance(counts: Floats, means: Floats) -> Floats:
    return xlogy(counts, means) - means - gammaln(counts + 1)


def _mean(values: Floats | Mask) -> float:
    return float(values.mean()) if values.size else np.nan
