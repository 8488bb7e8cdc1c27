"""A Poisson regression of one series on the calendar, which learns how far to shrink each term."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from crimecast.arrays import Floats
from crimecast.models.ccc_count.calendar_terms import Term

ROUNDS = 7
OUTLIER_SDS = 3.0
GROSS_SDS = 6.0  # an error beyond this counts for less the larger it is
FIRST_ROUNDS = 4
PRIOR_COLUMNS = 4.0  # a term's prior spread counts as this many well-measured columns


@dataclass(frozen=True)
class CalendarFit:
    effects: Floats  # (column,) on the log rate, for the terms' columns in order
    covariance: Floats  # (column, column)
    prior_variance: Floats  # (column,) as learned
    weights: Floats  # (period,) below 1 for overdispersion and for outliers


def fit_calendar(counts: Floats, exposure: Floats, terms: list[Term]) -> CalendarFit:
    """Newton steps, alternating with MacKay's update of each term's prior variance.

    The terms must include a constant. Periods with no exposure are ignored.
    """
    seen = exposure > 0
    design = np.hstack([term.columns[: len(counts)] for term in terms])[seen]
    counts, exposure = counts[seen], exposure[seen]
    term_of = np.repeat(np.arange(len(terms)), [term.columns.shape[1] for term in terms])
    first_guess = np.array([term.prior_sd**2 for term in terms])
    variance, dispersion = first_guess, 0.003
    effects = np.zeros(design.shape[1])
    flat = exposure * (counts.sum() + 0.5) / exposure.sum()
    for round_number in range(ROUNDS):
        mean = flat * np.exp(design @ effects)
        weights = 1 / (1 + dispersion * mean)
        # One more in the variance keeps a lone event of a rare type from being an outlier.
        surprise = np.abs(counts - mean) / np.sqrt(mean / weights + 1)
        weights /= np.maximum(surprise / OUTLIER_SDS, 1)
        if round_number >= FIRST_ROUNDS:  # by now the calendar has explained the peaks that recur
            weights /= np.maximum(surprise / GROSS_SDS, 1) ** 2
        prior_variance = variance[term_of]
        scaled = design * np.sqrt(weights * mean)[:, None]
        factor = cho_factor(scaled.T @ scaled + np.diag(1 / prior_variance), check_finite=False)
        covariance = cho_solve(factor, np.eye(len(effects)), check_finite=False)
        step = covariance @ (design.T @ (weights * (counts - mean)) - effects / prior_variance)
        effects = effects + step / max(1.0, np.abs(design @ step).max() / 1.5)
        if 0 < round_number < ROUNDS - 2:
            measured = 1 - np.diag(covariance) / prior_variance
            squares = np.bincount(term_of, effects**2, len(terms)) + PRIOR_COLUMNS * first_guess
            variance = squares / (np.bincount(term_of, measured, len(terms)) + PRIOR_COLUMNS)
            dispersion = _dispersion(counts, mean, dispersion, measured.sum())
    all_weights = np.zeros(len(seen))
    all_weights[seen] = weights
    return CalendarFit(effects, covariance, prior_variance, all_weights)


def _dispersion(counts: Floats, mean: Floats, current: float, columns_used: float) -> float:
    """One scoring step for the variance beyond Poisson, with outliers capped."""
    variance = mean * (1 + current * mean)
    squares = np.minimum((counts - mean) ** 2, OUTLIER_SDS**2 * (variance + 1))
    squares *= len(counts) / max(len(counts) - columns_used, 1)
    information = (mean**2 / variance) ** 2
    excess = information @ ((squares - mean) / mean**2)
    return float(np.clip(excess / information.sum(), 1e-4, 2))
