"""Puts the city's outlook and the regions' shares together, into forecasts and explanations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import exprel
from threadpoolctl import threadpool_limits

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.errors import ShortHistoryError
from crimecast.models.ccc_count.calendar_terms import calendar_terms
from crimecast.models.ccc_count.city import City, CityOutlook
from crimecast.models.ccc_count.history import History
from crimecast.models.ccc_count.schedule import Refit, observed_periods, plan
from crimecast.models.ccc_count.settings import TIME_SCALES, Settings
from crimecast.models.ccc_count.shares import ShareOutlook, Shares
from crimecast.models.forecast import Forecast, Shocks
from crimecast.tensors.panel import Panel

MINIMUM_PERIODS = 3
DEFAULTS = Settings()

# The matrices are small, and handing them to more threads takes several times as long.
_on_one_thread = threadpool_limits.wrap(limits=1, user_api="blas")
SMALLEST_MEAN = 1e-9


@dataclass(frozen=True)
class Explanation(ReadOnlyArrays):
    """Arrays are (horizon, region, crime_type), in crimes. Together they sum to the mean."""

    long_run_rate: Floats
    added: dict[str, Floats]  # by group of predictors; negative where it lowered the forecast


@dataclass(frozen=True)
class _Piece:
    """The forecast from one origin for the types that were fitted together."""

    position: int
    crime_types: list[int]
    city: CityOutlook
    city_correlation: Floats
    shares: ShareOutlook
    converged: bool

    @property
    def long_run(self) -> Floats:
        return np.maximum(self.shares.long_run * self.city.long_run[:, None], SMALLEST_MEAN)

    @property
    def log_effects(self) -> list[tuple[str, Floats]]:
        of_city = [(group, effect[:, None]) for group, effect in self.city.log_effects.items()]
        return of_city + list(self.shares.log_effects.items())


@_on_one_thread
def forecast(
    panel: Panel, origins: Ints, horizons: Ints, settings: Settings = DEFAULTS
) -> Forecast:
    """Forecast each horizon from each origin. Both ascend."""
    origins, horizons = np.asarray(origins), np.asarray(horizons)
    mean = _without_crimes(panel, origins, horizons)
    dispersion = np.ones_like(mean)
    regions, _, types = panel.counts.shape
    city_passing, city_lasting, passing, lasting = np.zeros((4, *mean.shape[:2], types))
    city_correlation, local_correlation = np.tile(np.eye(types), (2, len(origins), 1, 1))
    district_correlation = np.zeros((len(origins), types))
    rate_error = np.zeros((len(origins), regions, types))
    converged = True
    for piece in _pieces(panel, origins, horizons, settings):
        at, own, city, shares = piece.position, piece.crime_types, piece.city, piece.shares
        expected = piece.long_run * np.exp(sum(effect for _, effect in piece.log_effects))
        mean[at][..., own] = expected
        city_passing[at][:, own], city_lasting[at][:, own] = city.passing, city.lasting
        lasting[at][:, own] = shares.drift * shares.lasting_share[:, None]
        passing[at][:, own] = shares.drift - lasting[at][:, own]
        rate_error[at][:, own] = shares.rate_error
        by_type = (city.passing + city.lasting + shares.drift)[:, None]
        clusters = shares.clustering[:, None] / expected
        dispersion[at][..., own] = by_type + shares.rate_error + clusters
        city_correlation[at][np.ix_(own, own)] = piece.city_correlation
        between_types = np.maximum(np.eye(len(own)), shares.next_period.type_correlation)
        local_correlation[at][np.ix_(own, own)] = between_types
        district_correlation[at][own] = shares.next_period.district_correlation
        converged &= piece.converged
    shocks = Shocks(
        city_passing,
        city_lasting,
        city_correlation,
        passing,
        lasting,
        local_correlation,
        district_correlation,
        rate_error,
    )
    notes = _notes(panel, int(origins[-1]), settings, converged)
    return Forecast(origins, horizons, mean, dispersion, notes, shocks)


@_on_one_thread
def explain(
    panel: Panel, origin: int, horizons: Ints, settings: Settings = DEFAULTS
) -> Explanation:
    """Split the forecast from one origin into its long-run rate and what each group added.

    The groups multiply the rate, so each is given a part of the change in proportion to its log.
    """
    origins, horizons = np.array([origin]), np.asarray(horizons)
    long_run = _without_crimes(panel, origins, horizons)[0]
    added: dict[str, Floats] = defaultdict(lambda: np.zeros_like(long_run))
    for piece in _pieces(panel, origins, horizons, settings):
        long_run[..., piece.crime_types] = piece.long_run
        per_log = piece.long_run * exprel(sum(effect for _, effect in piece.log_effects))
        for group, effect in piece.log_effects:
            added[group][..., piece.crime_types] += per_log * effect
    return Explanation(long_run, dict(added))


def _pieces(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Iterator[_Piece]:
    for refit, served in plan(panel, origins, TIME_SCALES[panel.calendar.period]).items():
        # A forecast across missing periods is one from the last observed period, further ahead.
        lasts = [last - refit.start for _, last in served]
        reaches = [horizons + origins[position] - last for position, last in served]
        furthest = max(last + int(reach[-1]) for last, reach in zip(lasts, reaches, strict=True))
        history = _history(panel, refit, lasts[-1], furthest, settings)
        city = City(history)
        shares = Shares(history, np.unique(lasts), np.unique(reaches))
        converged = all(anchor.weights.converged for anchor in shares.anchors)
        for (position, _), last, reach in zip(served, lasts, reaches, strict=True):
            outlooks = (*city.outlook(last, reach), shares.outlook(last, reach))
            yield _Piece(position, list(refit.crime_types), *outlooks, converged)


def _history(panel: Panel, refit: Refit, last: int, furthest: int, settings: Settings) -> History:
    """`last` and `furthest` count from the start of the fit."""
    read = slice(refit.start, refit.start + last + 1)
    counts = np.array([panel.counts[:, read, each] for each in refit.crime_types], np.float32)
    observed = ~np.isnan(counts)
    counts[~observed] = 0
    fitted = refit.end - refit.start + 1
    return History(
        counts,
        observed,
        fitted,
        calendar_terms(panel, refit.start + np.arange(furthest + 1), fitted),
        tuple(
            replace(each, values=each.values[:, read]) if each.values.shape[1] > 1 else each
            for each in panel.features
        ),
        panel.regions,
        panel.calendar.periods_per_year,
        TIME_SCALES[panel.calendar.period],
        settings,
    )


def _without_crimes(panel: Panel, origins: Ints, horizons: Ints) -> Floats:
    """The forecast for a type that has had no crime: next to none, and less the longer it lasts."""
    observed = observed_periods(panel, int(origins[-1]))
    known = int(observed[: max(origins[0] + 1, 0)].any(axis=1).sum())
    if known < MINIMUM_PERIODS:
        raise ShortHistoryError(
            f"ccc-count needs counts for at least {MINIMUM_PERIODS} {panel.calendar.period}s, "
            f"and has {known} up to {panel.dates(int(origins[0]))}. "
            "Start from a later date, or load earlier data."
        )
    rates = 0.01 / (np.cumsum(observed, axis=0)[origins] + 1)
    shape = (len(origins), len(horizons), len(panel.counts), len(panel.crime_types))
    return np.broadcast_to(rates[:, None, None], shape).copy()


def _notes(panel: Panel, origin: int, settings: Settings, converged: bool) -> tuple[str, ...]:
    notes = []
    if settings.spatial and panel.regions.centres_km is None and len(panel.counts) > 1:
        notes.append(
            "The regions have no geometry, so ccc-count shares nothing between neighbours."
        )
    covered = observed_periods(panel, origin).T
    if uncovered := [name for k, name in enumerate(panel.crime_types) if not covered[k].any()]:
        notes.append(
            f"There are no counts yet of {', '.join(uncovered)}, so those forecasts mean nothing."
        )
    if not converged:
        notes.append("ccc-count's regional weights had not settled when its search stopped.")
    return tuple(notes)
