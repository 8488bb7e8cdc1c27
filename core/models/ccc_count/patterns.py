"""How each region and type departs from the city along a few shared columns, such as weekends.

One series says little about that, so its estimate is shrunk toward a prediction made from the
other types in its region and from its neighbours. How far is learned from the data.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.calendar_terms import SEASON
from crimecast.models.ccc_count.history import History, ratio
from crimecast.models.ccc_count.pools import Pools
from crimecast.models.ccc_count.spread import fit_variance

SPREADS = np.geomspace(0.003, 0.6, 20)
SMALLEST_FACTOR = 0.1
USUAL_HINT, HINT_SD = 0.3, 0.4  # the prior on how much a related series' pattern carries over
TRAIT_SCALE = 0.5
TYPE_WIDTH = 0.25
MOST_TRAITS = 6
SHIFT_SDS, YEARLY_DRIFT = 2.5, 0.005  # the second is a variance of the log share
MOST_CELLS = 200_000  # for judging overdispersion


@dataclass(frozen=True)
class Pattern:
    group: str
    effects: Floats  # (crime_type, region, column)
    columns: Floats  # (period, column)

    def factors(self, periods: Ints | slice) -> Floats:
        """(crime_type, region, period) multipliers of the rate."""
        factors = self.effects @ self.columns[periods].T
        factors += 1
        return np.maximum(factors, SMALLEST_FACTOR, out=factors)


def fit_patterns(
    history: History, counts: Floats, exposure: Floats, active: Ints, pools: Pools
) -> list[Pattern]:
    """Each series' own weekdays and seasons, from the active regions' fitted periods."""
    fitted, year = history.fitted, history.per_year
    terms = [term for term in history.calendar.local if fitted >= term.years_needed * year]
    if not terms or fitted < 14:
        return []
    mean = np.empty_like(exposure)
    for own, crimes, city in zip(mean, counts, exposure, strict=True):
        own[:] = city * ratio(_year_around(crimes, year), _year_around(city, year))
    recent = np.s_[:, :, -max(MOST_CELLS // counts[:, :, 0].size, 3) :]
    variances = fit_variance(counts[recent], mean[recent], np.zeros_like(mean[recent]))
    clustering, drift = np.array(variances, np.float32)[:, :, None, None]
    worth = 1 / (1 + clustering + drift * mean.mean(axis=2, keepdims=True))
    errors, information = counts - mean, mean
    errors *= worth  # in place, since these are the largest arrays of a fit
    information *= worth
    for own_errors, own_information, crimes, city in zip(
        errors, information, counts, exposure, strict=True
    ):
        steadiness = _steadiness(crimes, city, year)
        own_errors *= steadiness
        own_information *= steadiness

    columns = _orthogonal(np.hstack([term.columns for term in terms]), fitted)
    ends = np.cumsum([term.columns.shape[1] for term in terms])
    traits = _traits(counts, pools)
    parts: dict[str, list[tuple[Floats, Floats]]] = {}
    for term, own in zip(terms, np.split(columns, ends[:-1], axis=1), strict=True):
        scores, amounts = evidence(errors, information, own[:fitted])
        noise = 1.0
        if term.group == SEASON:
            noise = _season_noise(errors, information, own[:fitted], year)
        effects = np.zeros((*history.counts.shape[:2], own.shape[1]), np.float32)
        effects[:, active] = shrink(scores / noise, amounts / noise, pools, term.prior_sd, traits)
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


def shrink(
    scores: Floats, information: Floats, pools: Pools, prior_sd: float, traits: Floats | None = None
) -> Floats:
    """Posterior mean effects, from (crime_type, region, column) evidence.

    Regions with like (trait, region) `traits`, such as their mix of crimes, may be alike in this.
    """
    # In units of each type's own spread, so that types with strong and weak patterns can be pooled.
    unit = _spreads(scores, information, prior_sd)
    scores, information = scores * unit, information * unit**2
    related = zip(pools.of(scores)[1:], pools.of(information)[1:], strict=True)
    hints = [score / (np.maximum(amount, 0) + 1) for score, amount in related]
    centre = [USUAL_HINT] * len(hints)
    for trait in [] if traits is None else traits:
        for column in np.eye(scores.shape[2], dtype=np.float32):
            hints.append(np.broadcast_to(np.outer(trait, column) * TRAIT_SCALE, scores.shape))
            centre.append(0.0)
    expected = np.zeros_like(scores)
    if hints:
        worth = 1 / (1 + information / 2)
        design = np.reshape(hints, (len(hints), -1))
        gram = (design * (worth * information).ravel()) @ design.T + np.eye(len(hints)) / HINT_SD**2
        moments = design @ (worth * scores).ravel() + np.array(centre) / HINT_SD**2
        expected += (np.linalg.solve(gram, moments) @ design).reshape(scores.shape)
    residuals = scores - information * expected
    left = _spreads(residuals / unit, information / unit**2, prior_sd) / unit
    return unit * (expected + residuals / (information + left**-2))


def _spreads(scores: Floats, information: Floats, prior_sd: float) -> Floats:
    """(crime_type, 1, 1): the posterior mean of the effects' spread, itself shrunk across types."""
    squares = scores**2
    gains = [
        (squares / (information + spread**-2) - np.log1p(information * spread**2)).sum(axis=(1, 2))
        for spread in SPREADS.tolist()
    ]
    likelihood = np.transpose(gains).astype(float) / 2

    def posterior_mean(log_likelihood: Floats, centre: Floats | float, width: float) -> Floats:
        log_posterior = log_likelihood - (np.log(SPREADS / centre) / width) ** 2 / 2
        return softmax(log_posterior, axis=-1) @ SPREADS

    common = posterior_mean(likelihood.sum(axis=0), prior_sd, 1.0)
    return posterior_mean(likelihood, common, TYPE_WIDTH).astype(np.float32)[:, None, None]


def _traits(counts: Floats, pools: Pools) -> Floats:
    """(trait, region): how busy each is, and its share of each of the commonest types."""
    crimes = counts.sum(axis=2)
    busy = crimes.sum(axis=0)
    traits = [np.log1p(busy)]
    if pools.cross_type:
        usual = crimes.sum(axis=1, keepdims=True) / busy.sum()
        mix = (crimes + 10 * usual) / (busy + 10)
        traits += list(np.log(mix[np.argsort(-usual[:, 0])[:MOST_TRAITS]]))
    centred = np.array(traits) - np.average(traits, axis=1, weights=busy)[:, None]
    return centred / np.sqrt(np.average(centred**2, axis=1, weights=busy) + 1e-4)[:, None]


def _season_noise(errors: Floats, information: Floats, columns: Floats, year: int) -> float:
    """How many times noisier a region's drift makes the evidence of its season."""
    if len(columns) < 2 * year:
        # With no second year to compare, take all that is a quarter of a year out of step as drift.
        scores, amounts = evidence(errors, information, np.roll(columns, year // 4, axis=0))
        return max(float(ratio((scores**2).sum(), amounts.sum())), 1.0)
    years = [slice(end - year, end) for end in range(errors.shape[2], year - 1, -year)]
    by_year = [evidence(errors[..., one], information[..., one], columns[one]) for one in years]
    scores, amounts = np.stack(by_year, axis=1)
    away = scores - amounts * ratio(scores.sum(axis=0), amounts.sum(axis=0))
    expected = amounts * (1 - ratio(amounts, amounts.sum(axis=0)))
    return max(float(ratio((away**2).sum(), expected.sum())), 0.5)


def _steadiness(counts: Floats, exposure: Floats, year: int) -> Floats:
    """(region, period) weights, near 0 around a shift in a region's share, which is no season.

    A shift shows as a quarter unlike the same quarter a year before.
    """
    periods, quarter = counts.shape[1], year // 4
    quarters = periods // quarter
    if quarters <= 4:
        return np.ones((1, 1), np.float32)
    first = periods - quarters * quarter
    crimes, city = (
        each[:, first:].reshape(len(each), quarters, quarter).sum(axis=2)
        for each in (counts, exposure)
    )
    share = ratio(crimes[:, 4:] + crimes[:, :-4], city[:, 4:] + city[:, :-4])
    later, earlier = share * city[:, 4:] + 1, share * city[:, :-4] + 1
    change = np.log((crimes[:, 4:] + 1) / later * earlier / (crimes[:, :-4] + 1))
    surprise = change**2 / (1 / later + 1 / earlier + YEARLY_DRIFT)
    weights = 1 / np.maximum(surprise / SHIFT_SDS**2, 1) ** 2
    # Each quarter lies in the middle of two of the years that were compared.
    own = (np.arange(periods) - first) // quarter
    before, after = (weights[:, np.clip(own - back, 0, quarters - 5)] for back in (3, 2))
    return np.minimum(before, after)


def _year_around(values: Floats, year: int) -> Floats:
    """(region, period) sums over the whole year that is most nearly centred on each period."""
    periods = values.shape[1]
    if periods <= year:
        return values.sum(axis=1, keepdims=True)
    running = np.pad(np.cumsum(values, axis=1), ((0, 0), (1, 0)))
    starts = np.clip(np.arange(periods) - year // 2, 0, periods - year)
    return (running[:, year:] - running[:, :-year])[:, starts]


def _orthogonal(columns: Floats, fitted: int) -> Floats:
    """Strip from each column what the earlier ones explain, so that each can be fitted alone."""
    columns = columns - columns[:fitted].mean(axis=0)
    gram = columns[:fitted].T @ columns[:fitted] + np.eye(columns.shape[1]) / 10
    lower = np.linalg.cholesky(gram)
    return np.linalg.solve(lower / np.diag(lower), columns.T).T.astype(np.float32)
