"""Rank-normalised split R-hat and bulk effective sample size (Vehtari and others, 2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.special import ndtri
from scipy.stats import rankdata

from crimecast.arrays import Floats
from crimecast.models.topics.chain import Chain

RHAT_LIMIT = 1.05
LOG_LIKELIHOOD_RHAT_LIMIT = 1.1
FEWEST_DRAWS = 8
MOST_CELLS_CHECKED = 5000


@dataclass(frozen=True)
class Convergence:
    converged: bool
    rhat: float  # 99th percentile over the expected counts
    rhat_loglik: float
    ess: float  # median over the expected counts
    ess_low: float  # their 1st percentile
    ess_loglik: float


def convergence(chains: Sequence[Chain]) -> Convergence:
    """Judge on the expected counts and their log likelihood, which ignore the topics' order."""
    if len(chains[0].record.expected_counts.kept) < FEWEST_DRAWS:
        return Convergence(False, np.nan, np.nan, np.nan, np.nan, np.nan)
    cells = chains[0].record.expected_total.size
    checked = np.sort(np.random.default_rng(0).permutation(cells)[:MOST_CELLS_CHECKED])
    records = [chain.record for chain in chains]
    means = np.array([[draw.ravel()[checked] for draw in r.expected_counts.kept] for r in records])
    log_likelihood = np.array([record.log_likelihood.kept for record in records])
    draws = np.concatenate([means.transpose(2, 0, 1), log_likelihood[None]])
    # Each two-step chain conditions on its own first step, so it can only be compared with itself.
    groups = len(chains) if chains[0].settings.model == "two-step" else 1
    figures = np.array([rhat_and_ess(group) for group in np.split(draws, groups, axis=1)])
    rhat, ess = figures[:, 0], figures[:, 1].sum(axis=0)
    count_rhat, likelihood_rhat = float(np.quantile(rhat[:, :-1], 0.99)), float(rhat[:, -1].max())
    return Convergence(
        converged=count_rhat < RHAT_LIMIT and likelihood_rhat < LOG_LIKELIHOOD_RHAT_LIMIT,
        rhat=count_rhat,
        rhat_loglik=likelihood_rhat,
        ess=float(np.median(ess[:-1])),
        ess_low=float(np.quantile(ess[:-1], 0.01)),
        ess_loglik=float(ess[-1]),
    )


def rhat_and_ess(draws: Floats) -> tuple[Floats, Floats]:
    """For draws of shape (quantity, chain, draw). A quantity that never moves gets NaN."""
    half = draws.shape[2] // 2
    rhat, ess = np.empty(len(draws)), np.empty(len(draws))
    for start in range(0, len(draws), 256):
        block = slice(start, start + 256)
        halves = np.concatenate([draws[block, :, :half], draws[block, :, -half:]], axis=1)
        bulk = _normal_scores(halves)
        tails = _normal_scores(np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True)))
        with np.errstate(divide="ignore", invalid="ignore"):
            rhat[block], ess[block] = np.maximum(_rhat(bulk), _rhat(tails)), _ess(bulk)
    return rhat, ess


def _normal_scores(draws: Floats) -> Floats:
    size = draws[0].size
    # Tied ranks are averaged, so every rank is a whole number of halves.
    scores = ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4))
    ranks = rankdata(draws.reshape(len(draws), size), axis=1)
    return scores[(2 * ranks).astype(int) - 2].reshape(draws.shape)


def _variances(draws: Floats) -> tuple[Floats, Floats]:
    """Within chains, and overall."""
    length = draws.shape[2]
    within = draws.var(axis=2, ddof=1).mean(axis=1)
    return within, within * (length - 1) / length + draws.mean(axis=2).var(axis=1, ddof=1)


def _rhat(draws: Floats) -> Floats:
    within, overall = _variances(draws)
    return np.sqrt(overall / within)


def _ess(draws: Floats) -> Floats:
    """Geyer's initial monotone sequence over the chains' pooled autocorrelations."""
    _, chains, length = draws.shape
    padded = fft.next_fast_len(2 * length, real=True)
    spectrum = np.abs(fft.rfft(draws - draws.mean(axis=2, keepdims=True), padded)) ** 2
    autocovariance = fft.irfft(spectrum.mean(axis=1), padded)[:, :length] / length
    within, overall = _variances(draws)
    correlation = 1 - (within[:, None] - autocovariance) / overall[:, None]
    correlation[:, 0] = 1
    pairs = correlation[:, 0 : length - 1 : 2] + correlation[:, 1:length:2]
    time = 2 * np.minimum.accumulate(pairs, axis=1).clip(0).sum(axis=1) - 1
    return chains * length / np.maximum(time, 1 / np.log10(chains * length))
