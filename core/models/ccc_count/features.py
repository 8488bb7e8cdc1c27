"""Turns the panel's features into candidate predictors, and tests which have earned a place."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.history import History, decayed_sums, ratio

FALSE_ENTRY_RATE = 0.01  # the chance that any of a set of useless candidates passes
MOST_CHOSEN = 8
BLOCKS = 40


@dataclass(frozen=True)
class Candidate:
    group: str
    values: Floats  # (region or 1, period or 1), in standard deviations; 0 where missing


def standardise(values: Floats, known: Floats) -> Floats | None:
    """Scale `values` by the part of them that is `known`. None if that part does not vary."""
    present = known[np.isfinite(known)]
    if len(present) < 3 or present.min() == present.max():
        return None
    scores = (values - present.mean()) / present.std()
    return np.clip(np.where(np.isfinite(scores), scores, 0), -4, 4).astype(np.float32)


def changes(history: History, regions: Ints | None = None) -> list[Candidate]:
    """How each feature stands against its own past: the counts already tell what is usual.

    With `regions`, the regional features, scaled over those regions. Without, the city-wide ones.
    """
    candidates = []
    periods = np.arange(history.counts.shape[2])
    half_lives = (history.scales.recent_half_lives[1], history.scales.long_run_half_life)
    for feature in history.features:
        if feature.values.shape[1] == 1 or (len(feature.values) == 1) != (regions is None):
            continue
        rows = slice(None) if regions is None else regions
        present = np.isfinite(feature.values)
        scores = standardise(feature.values, feature.values[rows, : history.fitted])
        if scores is None:
            continue
        sums, weights = (decayed_sums(each, half_lives, periods) for each in (scores, present))
        for usual in ratio(sums, weights):
            change = np.where(present, scores - usual, np.nan)
            scaled = standardise(change, change[rows, : history.fitted])
            if scaled is not None:
                candidates.append(Candidate(feature.group, scaled))
    return candidates


def strength(scores: Floats, horizon: int, tests: int) -> Floats:
    """A t statistic for (..., period) scores, over its threshold: above 1 is a real effect.

    Scores are summed in blocks first, since those of neighbouring periods move together.
    """
    blocks = min(BLOCKS, scores.shape[-1] // (2 * horizon))
    if blocks < 5:
        return np.zeros(scores.shape[:-1])
    sums = np.add.reduceat(scores, np.arange(blocks) * scores.shape[-1] // blocks, axis=-1)
    statistic = ratio(np.abs(sums.mean(axis=-1)), sums.std(axis=-1, ddof=1) / np.sqrt(blocks))
    return statistic / -stdtrit(blocks - 1, FALSE_ENTRY_RATE / 2 / tests)


def choose_effects(
    counts: Floats, mean: Floats, noise: float, columns: Floats, horizon: int
) -> Floats:
    """Effects on one series' log rate of (candidate, period) columns; 0 for all not chosen."""
    chosen: list[int] = []
    effects = np.zeros(len(columns))
    weights = 1 / (1 + noise * mean)
    errors = residuals = weights * (np.minimum(counts, 3 * mean + 6) - mean)
    while len(chosen) < min(MOST_CHOSEN, len(columns)):
        strengths = strength(columns * residuals, horizon, len(columns))
        strengths[chosen] = 0
        if strengths.max() <= 1:
            break
        chosen.append(int(strengths.argmax()))
        weighted = columns[chosen] * (weights * mean)
        information = weighted @ columns[chosen].T + np.eye(len(chosen)) / 0.3**2
        effects[chosen] = np.linalg.solve(information, columns[chosen] @ errors)
        residuals = errors - effects[chosen] @ weighted
    return effects
