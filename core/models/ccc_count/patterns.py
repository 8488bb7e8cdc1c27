"""How each region and type departs from the city along a few shared columns, such as weekends.

One series says little about that, so its estimate is shrunk toward a prediction made from the
other types in its region and from its neighbours. How far is learned from the data.
"""

from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.calendar_terms import SEASON
from crimecast.models.ccc_count.history import History, ratio
from crimecast.models.ccc_count.pools import Pools
from crimecast.models.ccc_count.spread import fit_variance

SPREADS = np.geomspace(0.003, 0.6, 14)
SMALLEST_FACTOR = 0.1
MOST_CELLS = 200_000  # for judging overdispersion


@dataclass(frozen=True)
class Pattern:
    group: str
    effects: Floats  # (crime_type, region, column)
    columns: Floats  # (period, column)

    def factors(self, periods: Ints | slice) -> Floats:
        """(crime_type, region, period) multipliers of the rate."""
        return np.maximum(1 + self.effects @ self.columns[periods].T, SMALLEST_FACTOR)


def fit_patterns(
    history: History, counts: Floats, exposure: Floats, active: Ints, pools: Pools
) -> list[Pattern]:
    """Each series' own weekdays and seasons, from the active regions' fitted periods."""
    fitted, year = history.fitted, history.per_year
    # One year cannot tell a region's season from its drift.
    terms = [term for term in history.calendar.local if term.group != SEASON or fitted >= 2 * year]
    if not terms or fitted < 14:
        return []
    mean = exposure * ratio(_year_around(counts, year), _year_around(exposure, year))
    recent = np.s_[:, :, -max(MOST_CELLS // counts[:, :, 0].size, 3) :]
    variances = fit_variance(counts[recent], mean[recent], np.zeros_like(mean[recent]))
    clustering, drift = np.array(variances, np.float32)[:, :, None, None]
    worth = 1 / (1 + clustering + drift * mean.mean(axis=2, keepdims=True))
    errors, information = worth * (counts - mean), worth * mean

    columns = _orthogonal(np.hstack([term.columns for term in terms]), fitted)
    ends = np.cumsum([term.columns.shape[1] for term in terms])
    parts: dict[str, list[tuple[Floats, Floats]]] = {}
    for term, own in zip(terms, np.split(columns, ends[:-1], axis=1), strict=True):
        scores, amounts = evidence(errors, information, own[:fitted])
        noise = _between_years(errors, information, own, year) if term.group == SEASON else 1.0
        effects = np.zeros((*history.counts.shape[:2], own.shape[1]), np.float32)
        effects[:, active] = shrink(scores / noise, amounts / noise, pools, term.prior_sd)
        parts.setdefault(term.group, []).append((effects, own))
    return [
        Pattern(group, *(np.concatenate(each, axis=-1) for each in zip(*pairs, strict=True)))
        for group, pairs in parts.items()
    ]


def evidence(errors: Floats, information: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """Each series' score and information for (period, column) columns, about its own level."""
    moments = information @ columns
    centre = ratio(moments, information.sum(axis=-1, keepdims=True))
    scores = errors @ columns - centre * errors.sum(axis=-1, keepdims=True)
    return scores, np.maximum(information @ columns**2 - centre * moments, 0)


def shrink(scores: Floats, information: Floats, pools: Pools, prior_sd: float) -> Floats:
    """Posterior mean effects, from (crime_type, region, column) evidence."""
    spread = _spread(scores, information, prior_sd)
    related = zip(pools.of(scores)[1:], pools.of(information)[1:], strict=True)
    hints = [score / (np.maximum(amount, 0) + spread**-2) for score, amount in related]
    expected = np.zeros_like(scores)
    if hints:
        worth = 1 / (1 + spread**2 * information)
        design = np.reshape(hints, (len(hints), -1))
        prior = 0.4**-2
        gram = (design * (worth * information).ravel()) @ design.T + prior * np.eye(len(hints))
        weights = np.linalg.solve(gram, design @ (worth * scores).ravel() + prior * 0.3)
        expected += (np.clip(weights, 0, 2) @ design).reshape(scores.shape)
    residuals = scores - information * expected
    return expected + residuals / (information + _spread(residuals, information, prior_sd) ** -2)


def _spread(scores: Floats, information: Floats, prior_sd: float) -> float:
    """The posterior mean of the effects' standard deviation."""
    squares, amounts = scores.ravel() ** 2, information.ravel()
    log_posterior = -(np.log(SPREADS / prior_sd) ** 2) / 2
    for index, spread in enumerate(SPREADS.tolist()):
        gains = squares / (amounts + spread**-2) - np.log1p(amounts * spread**2)
        log_posterior[index] += gains.sum(dtype=float) / 2
    posterior = np.exp(log_posterior - log_posterior.max())
    return float(posterior @ SPREADS / posterior.sum())


def _between_years(errors: Floats, information: Floats, columns: Floats, year: int) -> float:
    """How many times more the yearly estimates differ than independent periods would make them."""
    years = [slice(end - year, end) for end in range(errors.shape[2], year - 1, -year)]
    by_year = [evidence(errors[..., one], information[..., one], columns[one]) for one in years]
    scores, amounts = np.stack(by_year, axis=1)
    away = scores - amounts * ratio(scores.sum(axis=0), amounts.sum(axis=0))
    expected = amounts * (1 - ratio(amounts, amounts.sum(axis=0)))
    return max(float(ratio((away**2).sum(), expected.sum())), 0.5)


def _year_around(values: Floats, year: int) -> Floats:
    """Sums over the whole year that is most nearly centred on each period."""
    periods = values.shape[2]
    if periods <= year:
        return values.sum(axis=2, keepdims=True)
    running = np.zeros((*values.shape[:2], periods + 1), np.float32)
    np.cumsum(values, axis=2, out=running[:, :, 1:])
    starts = np.clip(np.arange(periods) - year // 2, 0, periods - year)
    return (running[:, :, year:] - running[:, :, :-year])[:, :, starts]


def _orthogonal(columns: Floats, fitted: int) -> Floats:
    """Strip from each column what the earlier ones explain, so that each can be fitted alone."""
    columns = columns - columns[:fitted].mean(axis=0)
    gram = columns[:fitted].T @ columns[:fitted] + np.eye(columns.shape[1]) / 10
    lower = np.linalg.cholesky(gram)
    return np.linalg.solve(lower / np.diag(lower), columns.T).T.astype(np.float32)
