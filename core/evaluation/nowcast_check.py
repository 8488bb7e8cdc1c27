"""Rehearse the nowcast on the last periods, so that its intervals carry the errors seen there.

The model's own intervals take counts to be Poisson around a mix of levels that it has already seen.
Real counts stray further, and further still as the last count recedes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from crimecast.arrays import Floats, Ints
from crimecast.evaluation import distribution
from crimecast.evaluation.topic_trials import Trial
from crimecast.models import topics

LEVELS = {name: distribution.QUANTILES[name] for name in ("q025", "q10", "q50", "q90", "q975")}
REHEARSALS = 4
REHEARSAL_SWEEPS = 150
_FEWEST_TRAINING_PERIODS = 4
_SHORTEST_REHEARSAL, _LONGEST_REHEARSAL = 2, 4  # periods


@dataclass(frozen=True)
class Rehearsal:
    estimate: topics.Nowcast
    observed: Floats  # (period, area)
    last_counts: Floats  # (area,) the last known before it


@dataclass(frozen=True)
class NowcastCheck:
    sentence: str
    periods: int = 0
    mae: float = np.nan
    mae_last_count: float = np.nan
    base_dispersion: float = 0.0
    dispersion_per_period: float = 0.0


def rehearsal_periods(article_periods: Ints, periods: int, most: int = REHEARSALS) -> list[range]:
    """Adjoining stretches at the end of a fit, the latest first, each with text before it."""
    length = int(np.clip(periods // 10, _SHORTEST_REHEARSAL, _LONGEST_REHEARSAL))
    earliest = max(_FEWEST_TRAINING_PERIODS, article_periods.min() + 1)
    starts = range(periods - length, earliest - 1, -length)[:most]
    return [range(start, start + length) for start in starts]


def rehearse(trial: Trial, periods: range) -> Rehearsal:
    """Nowcast those periods from one short chain that has seen nothing of them."""
    assert trial.word_counts is not None and trial.article_periods is not None
    dated, known = trial.article_periods, trial.counts[: periods.start]
    is_earlier, is_read = dated < periods.start, dated < periods.stop
    word_counts = trial.word_counts[:, np.unique(trial.word_counts[is_earlier].indices)]
    sweeps = min(REHEARSAL_SWEEPS, trial.settings.last_sweep)
    settings = replace(trial.settings, iterations=sweeps, chains=1)
    fit = topics.fit(word_counts[is_earlier], dated[is_earlier], known, settings)
    estimate = topics.nowcast(
        fit,
        word_counts[is_read],
        dated[is_read],
        periods.stop,
        tuple(LEVELS.values()),
        settings.seed,
    )
    last_known = np.where(np.isnan(known), 0, np.arange(len(known))[:, None]).max(axis=0)
    last_counts = known[last_known, np.arange(known.shape[1])]
    return Rehearsal(estimate, trial.counts[estimate.periods], last_counts)


def check_nowcasts(rehearsals: Sequence[Rehearsal]) -> NowcastCheck:
    cells = np.concatenate([np.empty((4, 0)), *map(_cells, rehearsals)], axis=1)
    lead, mean, observed, last_count = cells[:, ~np.isnan(cells).any(axis=0)]
    if not len(lead):
        return NowcastCheck(
            "The fit is too short to test its nowcast, so the intervals may be too narrow."
        )
    # A negative binomial's squared error, over its mean, is 1 + dispersion × mean on average.
    design = np.column_stack([mean, mean * lead])
    base, per_period = nnls(design, (observed - mean) ** 2 / mean - 1)[0]
    periods = sum(np.isfinite(each.observed).any(axis=1).sum() for each in rehearsals)
    mae, mae_last_count = np.abs(observed - mean).mean(), np.abs(observed - last_count).mean()
    sentence = (
        f"On {periods} held-out periods the nowcast was off by {mae:,.1f} crimes an area, "
        f"{'less' if mae < mae_last_count else 'no less'} than the {mae_last_count:,.1f} of "
        "repeating the last count. Its intervals allow for those errors."
    )
    return NowcastCheck(
        sentence, int(periods), *map(float, (mae, mae_last_count, base, per_period))
    )


def widened_quantiles(
    estimate: topics.Nowcast, base_dispersion: float, dispersion_per_period: float
) -> Ints:
    """(level, period, area): each of LEVELS, moved outward wherever the rehearsals call for it."""
    dispersion = base_dispersion + dispersion_per_period * _leads(estimate)
    columns = [list(distribution.QUANTILES).index(name) for name in LEVELS]
    seen = np.moveaxis(distribution.quantiles(estimate.mean, dispersion)[..., columns], -1, 0)
    side = np.sign(np.array(list(LEVELS.values())) - 0.5)[:, None, None]
    return np.where(side * (seen - estimate.quantiles) > 0, seen, estimate.quantiles)


def _leads(estimate: topics.Nowcast) -> Ints:
    """(period, 1): how many periods after the last count."""
    return np.arange(1, len(estimate.periods) + 1)[:, None]


def _cells(rehearsal: Rehearsal) -> Floats:
    estimate = rehearsal.estimate
    parts = _leads(estimate), estimate.mean, rehearsal.observed, rehearsal.last_counts
    return np.reshape(np.broadcast_arrays(*parts), (len(parts), -1))
