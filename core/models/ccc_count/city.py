"""The city's count of each crime type: the total of all types, times each type's share of it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from crimecast.arrays import Floats, Ints, Mask
from crimecast.models.ccc_count.calendar_fit import fit_calendar
from crimecast.models.ccc_count.calendar_terms import SEASON, Term
from crimecast.models.ccc_count.features import Candidate, changes, choose_effects
from crimecast.models.ccc_count.history import History, covered_total, decayed_sums, ratio
from crimecast.models.ccc_count.level_filter import follow_level

CITY_TREND = "city trend"
SILENCE_CRIMES = 20  # a run of zeros where this many were usual is no accident
SHARE_SPREAD = 0.6  # a type's share follows the calendar less than the total does


@dataclass(frozen=True)
class CityOutlook:
    """Arrays are (horizon,) for one series, and (horizon, crime_type) for the city."""

    long_run: Floats
    log_effects: dict[str, Floats]  # by the group that explanations name
    passing: Floats  # variances of the log rate
    lasting: Floats

    @property
    def mean(self) -> Floats:
        return self.long_run * np.exp(sum(self.log_effects.values()))


class Series:
    """One count series per unit of exposure: calendar effects, a moving level, and features."""

    def __init__(
        self,
        history: History,
        counts: Floats,
        exposure: Floats,
        candidates: list[Candidate],
        spread: float = 1.0,
    ) -> None:
        self.history, self.candidates = history, candidates
        self.counts = counts = np.where(exposure > 0, counts, 0.0)
        fitted, scales = history.fitted, history.scales
        terms = [
            Term(term.group, term.prior_sd * spread, term.columns - term.columns[:fitted].mean(0))
            for term in history.calendar.city
        ]
        recording = exposure[:fitted] * ~_silences(counts[:fitted], history.per_year)
        fit = fit_calendar(counts[:fitted], recording, terms + _level_terms(history))
        self.design = np.hstack([term.columns for term in terms])
        groups = np.repeat([term.group for term in terms], [t.columns.shape[1] for t in terms])
        effects = fit.effects[: len(groups)]
        self.covariance = fit.covariance[: len(groups), : len(groups)]
        self.seasonal = groups == SEASON
        self.calendar = {
            str(group): self.design @ (effects * (groups == group)) for group in np.unique(groups)
        }
        self.exposure = exposure * np.exp(self.design @ effects)[: len(counts)]
        self.levels = follow_level(counts, self.exposure, history)
        both = np.stack([counts, self.exposure])
        sums = decayed_sums(both, (scales.long_run_half_life,), np.arange(len(counts)))[0]
        self.long_run = np.maximum(ratio(sums[0], sums[1]), 1e-12)
        self._feature_effects: dict[int, Floats] = {}

    def outlook(self, origin: int, horizons: Ints) -> CityOutlook:
        targets = origin + horizons
        log_rate, lasting = self.levels.outlook(origin, horizons)
        log_effects: dict[str, Floats] = defaultdict(lambda: np.zeros(len(horizons)))
        log_effects |= {group: effect[targets] for group, effect in self.calendar.items()}
        log_effects[CITY_TREND] = log_rate - np.log(self.long_run[origin])
        noise = np.full(len(horizons), self.levels.noise_variance)
        if self.candidates:
            effects = np.array([self.feature_effects(int(horizon)) for horizon in horizons])
            noise = np.maximum(noise - (effects**2).sum(axis=1), noise / 4)
            for index in np.flatnonzero(effects.any(axis=0)):
                candidate = self.candidates[index]
                log_effects[candidate.group] += effects[:, index] * candidate.values[0, origin]
        # The level has absorbed any error in the season at the origin, but not its change since.
        season = (self.design[targets] - self.design[origin]) * self.seasonal
        rest = self.design[targets] * ~self.seasonal
        return CityOutlook(
            np.full(len(horizons), self.long_run[origin], float),
            dict(log_effects),
            noise + ((rest @ self.covariance) * rest).sum(axis=1),
            lasting + ((season @ self.covariance) * season).sum(axis=1),
        )

    def feature_effects(self, horizon: int) -> Floats:
        """What the features at the origin have said about the error at this horizon."""
        if horizon not in self._feature_effects:
            origins = np.arange(2, self.history.fitted - horizon)
            mean = self.exposure[origins + horizon] * np.exp(self.levels.log_rate(origins, horizon))
            self._feature_effects[horizon] = choose_effects(
                self.counts[origins + horizon],
                mean,
                self.levels.noise_variance,
                np.array([candidate.values[0, origins] for candidate in self.candidates]),
                horizon,
            )
        return self._feature_effects[horizon]


class City:
    def __init__(self, history: History) -> None:
        self.days = history.calendar.days
        fitted, candidates = history.fitted, changes(history)
        by_type = zip(history.counts, history.observed, strict=True)
        counts, coverage = np.stack([covered_total(*each, fitted) for each in by_type], axis=1)
        days = self.days[: counts.shape[1]]
        self.total: Series | None = None
        exposure, spread = days, 1.0
        if history.settings.cross_type and len(counts) > 1:
            total, total_coverage = covered_total(counts, coverage, fitted)
            self.total = Series(history, total, total_coverage * days, candidates)
            exposure, spread = ratio(total, total_coverage), SHARE_SPREAD
        self.types = [
            Series(history, own, covered * exposure, candidates, spread)
            for own, covered in zip(counts, coverage, strict=True)
        ]

    def outlook(self, origin: int, horizons: Ints) -> tuple[CityOutlook, Floats]:
        """The outlook for each type, and the correlation between the types' errors."""
        parts = [series.outlook(origin, horizons) for series in self.types]
        groups = sorted({group for part in parts for group in part.log_effects})
        nothing = np.zeros(len(horizons))
        types = CityOutlook(
            np.column_stack([part.long_run for part in parts]),
            {
                group: np.column_stack([part.log_effects.get(group, nothing) for part in parts])
                for group in groups
            },
            np.column_stack([part.passing for part in parts]),
            np.column_stack([part.lasting for part in parts]),
        )
        days = self.days[origin + horizons, None]
        if self.total is None:
            in_periods = CityOutlook(
                types.long_run * days, types.log_effects, types.passing, types.lasting
            )
            return in_periods, np.eye(len(parts))
        total = self.total.outlook(origin, horizons)
        log_effects = dict(types.log_effects)
        for group, effect in total.log_effects.items():
            log_effects[group] = log_effects.get(group, np.zeros(len(parts))) + effect[:, None]
        log_effects[CITY_TREND] -= np.log(types.mean.sum(axis=1, keepdims=True))
        whole = CityOutlook(
            types.long_run * total.long_run[:, None] * days,
            log_effects,
            types.passing + total.passing[:, None],
            types.lasting + total.lasting[:, None],
        )
        return whole, self._correlation(self.total, origin)

    def _correlation(self, total: Series, origin: int) -> Floats:
        """The total's errors are common to all types. Their shares' errors must cancel."""
        variances = [series.levels.next_variance(origin) for series in (total, *self.types)]
        own = np.array(variances[1:])
        shares = np.array([series.long_run[origin] for series in self.types], float)
        centring = np.eye(len(own)) - shares / shares.sum()
        cancelling = (centring * own) @ centring.T
        rescale = np.sqrt(own / np.diag(cancelling))
        covariance = variances[0] + cancelling * np.outer(rescale, rescale)
        return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))


def _silences(counts: Floats, per_year: int) -> Mask:
    """Runs of zeros too long for chance or a weekend, as when a type is not in use."""
    shortest = max(SILENCE_CRIMES * len(counts) / (counts.sum() + 1), per_year / 52)
    width = int(shortest) // 2 * 2 + 1
    return np.asarray(maximum_filter1d(minimum_filter1d(counts == 0, width), width))


def _level_terms(history: History) -> list[Term]:
    """A constant, a slope and a random walk, so that drift is not taken for a season."""
    periods = np.arange(history.fitted)[:, None]
    step = history.scales.knot_every
    ramps = np.clip((periods - np.arange(0, history.fitted - 1, step)) / step, 0, 1)
    return [
        Term("level", 3.0, np.ones((history.fitted, 1))),
        Term("level", 0.03, (periods - periods.mean()) / history.per_year),
        Term("level", 0.05 * np.sqrt(step / history.per_year), ramps - ramps.mean(axis=0)),
    ]
