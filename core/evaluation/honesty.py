"""Does the text really say anything about the counts?

A joint fit cannot answer that: its timelines bend to the counts whatever the articles say. Here
timelines come from the text alone, and are asked to predict whole blocks of hidden periods.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import linalg, stats
from scipy.special import softmax

from crimecast.arrays import Floats, Ints, Mask
from crimecast.models import topics
from crimecast.models.topics.chain import one_blas_thread
from crimecast.models.topics.data import checked_counts, checked_text

ASSOCIATED, NO_GAIN, TOO_LITTLE_DATA = "associated", "no gain", "too little data"

FEWEST_PERIODS = 24  # with both articles and counts
MOST_PERIODS = 400  # the latest are used
TEXT_SWEEPS = 300
MOST_FEATURES = 40
BLOCKS, FOLDS = 12, 6
SHIFTS = 39
SIGNIFICANCE = 0.05
SMALLEST_GAIN = 0.02

# Variances relative to the noise. Each fold chooses among them on its own training periods.
WALK_VARIANCES = (0.0, 0.03, 0.3, 3.0, 30.0)
SEASON_VARIANCES = (0.0, 0.3, 3.0, 30.0)
TEXT_VARIANCES = np.concatenate([[0.0], np.logspace(-2, 3, 11)])


@dataclass(frozen=True)
class Honesty:
    verdict: str
    sentence: str
    periods: int  # with both articles and counts
    mae_with_text: float = np.nan
    mae_without_text: float = np.nan
    mae_shifted_text: float = np.nan  # the median over shifts
    gain: float = np.nan  # the share of the error without text that the text removes
    gain_p_value: float = np.nan  # one-sided, paired over blocks
    shift_p_value: float = np.nan  # the true dates' rank among the shifted ones


def check_honesty(
    word_counts: Any, article_periods: Any, counts: Any, settings: topics.Settings, season: int = 12
) -> Honesty:
    """`season` is the number of periods after which the calendar repeats: 12, 52 or 7."""
    counts = checked_counts(counts)
    matrix, article_periods = checked_text(word_counts, article_periods, len(counts))
    has_text = np.isin(np.arange(len(counts)), article_periods[np.diff(matrix.indptr) > 0])
    periods = np.flatnonzero(has_text & ~np.isnan(counts).all(axis=1))[-MOST_PERIODS:]
    if len(periods) < FEWEST_PERIODS:
        return Honesty(
            TOO_LITTLE_DATA,
            f"There is too little data to say whether the news is associated with crime: "
            f"{len(periods)} periods have both articles and counts, and the check needs "
            f"{FEWEST_PERIODS}.",
            len(periods),
        )
    sweeps = min(TEXT_SWEEPS, settings.last_sweep)
    text_only = replace(settings, model="joint", iterations=sweeps, chains=1)
    data = topics.prepare(matrix, article_periods, np.full((len(counts), 1), np.nan), text_only)
    draws = topics.run_chains(data, text_only)[0].record.log_activity.stacked()
    timelines = softmax(draws, axis=2).mean(axis=0, dtype=float)
    with one_blas_thread():
        return check_timelines(timelines[periods], counts[periods], periods, season)


def check_timelines(timelines: Floats, counts: Floats, periods: Ints, season: int) -> Honesty:
    """The check itself, for timelines that never saw the counts. Rows are the given periods."""
    versions = _true_and_shifted(_leading_components(timelines), periods, season)
    blocks = np.arange(len(periods)) * BLOCKS // len(periods)
    errors = np.empty((1 + len(versions), *counts.shape))  # no text, the text, each shift
    for fold in range(FOLDS):
        hidden = blocks % FOLDS == fold
        predictions = _predict(counts[~hidden], hidden, versions, periods, season)
        errors[:, hidden] = np.abs(predictions - counts[hidden])
    mae = np.nanmean(errors, axis=(1, 2))
    without_text, with_text, shifted = mae[0], mae[1], mae[2:]
    block_gains = np.bincount(blocks, np.nansum(errors[0] - errors[1], axis=1))
    spread = stats.sem(block_gains)
    gain_p_value = stats.t.sf(block_gains.mean() / spread, BLOCKS - 1) if spread > 0 else 1.0
    shift_p_value = (1 + (shifted <= with_text).sum()) / (1 + len(shifted))
    gain = 1 - with_text / without_text if without_text > 1e-9 else 0.0
    verdict, sentence = _judge(gain, gain_p_value, shift_p_value)
    figures = with_text, without_text, np.median(shifted), gain, gain_p_value, shift_p_value
    return Honesty(verdict, sentence, len(periods), *map(float, figures))


def _judge(gain: float, gain_p_value: float, shift_p_value: float) -> tuple[str, str]:
    if gain < SMALLEST_GAIN:
        reason = "periods that were held out were predicted about as well or better without it"
    elif gain_p_value > SIGNIFICANCE:
        reason = f"its {gain:.0%} lower error on held-out periods could be chance"
    elif shift_p_value > SIGNIFICANCE:
        reason = "the same articles moved to other dates predicted held-out periods about as well"
    else:
        return ASSOCIATED, (
            f"The news topics are associated with crime: they cut the error on held-out periods by "
            f"{gain:.0%}, and beat the same articles moved to other dates. "
            "This does not show that either causes the other."
        )
    return NO_GAIN, (
        f"The text gave no gain: {reason}. "
        "These topics describe the news, but are not shown to be associated with crime."
    )


def _leading_components(timelines: Floats) -> Floats:
    left, sizes, _ = linalg.svd(timelines - timelines.mean(axis=0), full_matrices=False)
    components = (left * sizes)[:, :MOST_FEATURES]
    return components / max(np.sqrt((components**2).sum(axis=1).mean()), 1e-9)


def _true_and_shifted(features: Floats, periods: Ints, season: int) -> list[Floats]:
    """The features, then copies that keep their trend and season while the rest moves in time."""
    length = len(periods)
    calendar = [np.ones(length), periods - periods.mean()]
    if np.ptp(periods) + 1 >= 2 * season:
        for harmonic in range(1, min(season // 2, 6) + 1):
            angle = 2 * np.pi * harmonic * (periods % season) / season
            calendar += [np.cos(angle), np.sin(angle)]
    design = np.column_stack(calendar)
    regular = design @ np.linalg.lstsq(design, features, rcond=1e-8)[0]
    # Mirrored, the series wraps round without a jump that would handicap the shifted copies.
    looped = np.concatenate([features - regular, (features - regular)[::-1]])
    margin = max(2, length // BLOCKS)
    shifts = np.unique(np.linspace(margin, 2 * length - margin, SHIFTS).astype(int))
    return [features] + [regular + np.roll(looped, shift, axis=0)[:length] for shift in shifts]


def _predict(
    training_counts: Floats, hidden: Mask, versions: list[Floats], periods: Ints, season: int
) -> Floats:
    """(1 + version, hidden period, region): Gaussian-process predictions, first without text.

    Without text a region has a level, a trend, a random walk and a season. Text adds a ridge
    regression on its features.
    """
    filled = _fill_gaps(training_counts, periods[~hidden])
    level = filled.mean(axis=0)
    scale = np.sqrt(level + 1)
    response = (filled - level) / scale
    covariance = max(
        (_covariance(periods, season, *pair) for pair in product(WALK_VARIANCES, SEASON_VARIANCES)),
        key=lambda candidate: _evidence(candidate[~hidden][:, ~hidden], response),
    )
    factor = linalg.cholesky(covariance[~hidden][:, ~hidden], lower=True)
    whitened = linalg.solve_triangular(factor, response, lower=True)
    bridge = linalg.solve_triangular(factor, covariance[~hidden][:, hidden], lower=True).T
    predictions = [bridge @ whitened]
    for features in versions:
        design = linalg.solve_triangular(factor, features[~hidden], lower=True)
        unforeseen = features[hidden] - bridge @ design
        predictions.append(predictions[0] + unforeseen @ _ridge(design, whitened))
    return (level + scale * np.array(predictions)).clip(0)


def _fill_gaps(counts: Floats, periods: Ints) -> Floats:
    """Interpolate missing training cells. A region with none gets zeros in every version."""
    filled = np.zeros(counts.shape)
    for region, column in enumerate(counts.T):
        known = ~np.isnan(column)
        if known.any():
            filled[:, region] = np.interp(periods, periods[known], column[known])
    return filled


def _covariance(periods: Ints, season: int, walk: float, seasonal: float) -> Floats:
    elapsed = periods - periods[0]
    centred = (elapsed - elapsed.mean()) / elapsed.std()
    phase = np.sin(np.pi * np.subtract.outer(periods, periods) / season)
    return (
        np.eye(len(periods))
        + 1000
        + 10 * np.outer(centred, centred)
        + walk * np.minimum.outer(elapsed, elapsed)
        + seasonal * np.exp(-4 * phase**2)
    )


def _evidence(covariance: Floats, response: Floats) -> float:
    """Log marginal likelihood a region, with the noise variance at its best value."""
    factor = linalg.cholesky(covariance, lower=True)
    residual = (linalg.solve_triangular(factor, response, lower=True) ** 2).sum()
    return -len(response) / 2 * np.log(residual + 1e-12) - np.log(np.diag(factor)).sum()


def _ridge(design: Floats, response: Floats) -> Floats:
    """Coefficients under whichever text variance the training periods make likeliest."""
    left, sizes, right = linalg.svd(design, full_matrices=False)
    projected = left.T @ response
    signal = np.outer(TEXT_VARIANCES, sizes**2)
    residual = (response**2).sum() - (signal / (1 + signal)) @ (projected**2).sum(axis=1)
    cost = len(response) * np.log(residual.clip(1e-12)) + np.log1p(signal).sum(axis=1)
    variance = TEXT_VARIANCES[cost.argmin()]
    return right.T @ ((variance * sizes / (1 + variance * sizes**2))[:, None] * projected)
