"""The regression that CCC fits: X[N,T,M] and Y[N,T,K] on a window that ends at an origin.

X for period t holds what was known in period t − horizon, and the calendar of t itself. Scales
come from the year up to the origin, so the cost does not grow with the length of the history.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from crimecast.arrays import Floats, Ints, Mask, ReadOnlyArrays
from crimecast.periods import Weekday
from crimecast.tensors.panel import Feature, Panel

RECENT_PERIODS = {"day": 28, "week": 4, "month": 3}
MOST_DETAILED_TYPES = 8  # with more, only the long-run means are kept type by type


@dataclass(frozen=True)
class Design(ReadOnlyArrays):
    """Scaled values: a feature is (raw − centre) / scale, and a count is raw / its type's scale.

    A `proportional` feature is then multiplied by its region's `level`, since a holiday or a hot
    day adds a share of a region's crime, not the same number everywhere.
    """

    crime_types: tuple[str, ...]
    feature_names: tuple[str, ...]
    periods: Ints  # (period,) in the panel; the last is the origin
    features: Floats  # (region, period, feature)
    counts: Floats  # (region, period, crime_type), NaN where missing
    target_features: Floats  # (region, feature), for the period to forecast
    feature_centres: Floats  # (feature,)
    feature_scales: Floats  # (feature,)
    count_scales: Floats  # (crime_type,)
    proportional: Mask  # (feature,)
    level: Floats  # (region,) the long-run rate of all types, scaled to a mean square of 1


class _Column(NamedTuple):
    name: str
    values: Floats  # broadcasts to (region, period)
    scale: float = 1.0
    centre: float = 0.0


def type_groups(panel: Panel) -> list[list[int]]:
    """The types that may be fitted together. Each police-discovered type stands alone."""
    apart = [name in panel.police_discovered for name in panel.crime_types]
    together = [index for index, alone in enumerate(apart) if not alone]
    groups = [together, *([index] for index, alone in enumerate(apart) if alone)]
    return [group for group in groups if group]


class History:
    """What was known of some crime types at an origin. It serves every horizon up to `longest`."""

    def __init__(
        self, panel: Panel, types: list[int], origin: int, window: int, longest: int
    ) -> None:
        self.panel, self.origin, self.window = panel, origin, window
        self.crime_types = tuple(panel.crime_types[index] for index in types)
        self.year = panel.calendar.periods_per_year
        self.first = max(origin - window - longest - self.year + 2, 0)
        # Periods come first here, so that the running sums add whole rows.
        wanted = slice(None) if len(types) == len(panel.crime_types) else types
        known = panel.counts[:, self.first : origin + 1, wanted].transpose(1, 0, 2)
        self.counts = np.ascontiguousarray(known, dtype=np.float64)
        observed = ~np.isnan(self.counts)
        is_whole = observed.all()
        self._sums = _running(self.counts if is_whole else np.where(observed, self.counts, 0.0))
        self._seen = _running(observed[:, :1, :1] if is_whole else observed)
        self.long_run = self._long_run(np.array([origin]))[0]  # (region, crime_type)
        self.count_scales = _root_mean_square(self.counts[-self.year :])
        self._lengths = {"last period": 1, "recent mean": RECENT_PERIODS[panel.calendar.period]}
        self._detailed = len(types) <= MOST_DETAILED_TYPES
        self._scales = {name: self._scale(length) for name, length in self._lengths.items()}
        self._moments = [self._centre_and_spread(feature) for feature in panel.features]

    def design(self, horizon: int) -> Design:
        """The window leaves out periods with no counts, and those too early to have features."""
        periods = np.arange(max(self.origin - self.window + 1, horizon), self.origin + 1)
        counted = ~np.isnan(self.counts[periods - self.first]).all(axis=(1, 2))
        periods = periods[counted | (periods == self.origin)]
        targets = np.append(periods, self.origin + horizon)
        sources = targets - horizon
        plain = [_Column("intercept", np.ones((1, 1))), *self._past_counts(sources)]
        calendar = [_Column(*term) for term in calendar_terms(self.panel, targets).items()]
        columns = [*plain, *calendar, *self._urban_features(sources)]
        level = self.long_run.sum(axis=1, keepdims=True)
        level /= _root_mean_square(level[None])
        features = np.empty((len(level), len(targets), len(columns)))
        for index, column in enumerate(columns):
            scaled = (column.values - column.centre) / column.scale
            features[..., index] = scaled if index < len(plain) else level * scaled
        return Design(
            crime_types=self.crime_types,
            feature_names=tuple(column.name for column in columns),
            periods=periods,
            features=features[:, :-1],
            counts=self.counts[periods - self.first].transpose(1, 0, 2) / self.count_scales,
            target_features=features[:, -1],
            feature_centres=np.array([column.centre for column in columns]),
            feature_scales=np.array([column.scale for column in columns]),
            count_scales=self.count_scales,
            proportional=np.arange(len(columns)) >= len(plain),
            level=level[:, 0],
        )

    def _past_counts(self, sources: Ints) -> Iterator[_Column]:
        long_run = self._long_run(sources)
        scales = _root_mean_square(self.long_run[None])
        for index, name in enumerate(self.crime_types):
            yield _Column(f"long-run mean: {name}", long_run[..., index].T, scales[index])
        for label, length in self._lengths.items():
            means = self._mean(sources, length)
            means = self._by_type_or_total(np.where(np.isnan(means), long_run, means))
            for index, name in enumerate(self.crime_types if self._detailed else ["all types"]):
                yield _Column(f"{label}: {name}", means[..., index].T, self._scales[label][index])

    def _urban_features(self, sources: Ints) -> Iterator[_Column]:
        """A missing value becomes the feature's mean, and is marked in a column of its own.

        Scales grow with the number of features, so that the ridge holds many of them back as
        firmly as they need: a few weeks cannot tell forty effects from noise.
        """
        pairs = zip(self.panel.features, self._moments, strict=True)
        usable = [(feature, centre, spread) for feature, (centre, spread) in pairs if spread > 0]
        for feature, centre, spread in usable:
            changes = feature.values.shape[1] > 1
            values = feature.values[:, sources if changes else [0]].astype(np.float64)
            missing = ~np.isfinite(values)
            yield _Column(
                feature.name, np.where(missing, centre, values), spread * len(usable), centre
            )
            if missing.any():
                yield _Column(f"{feature.name} is missing", missing.astype(np.float64), len(usable))

    def _centre_and_spread(self, feature: Feature) -> tuple[float, float]:
        """The spread is zero for a feature that was unknown or constant all year."""
        values = feature.values[:, : self.origin + 1][:, -self.year :]
        values = values[np.isfinite(values)].astype(np.float64)
        if values.size == 0 or values.min() == values.max():
            return 0.0, 0.0
        return float(values.mean()), float(values.std())

    def _mean(self, lasts: Ints, length: int) -> Floats:
        """(last, region, crime_type) over the covered periods of the `length` up to each last."""
        ends = lasts + 1 - self.first
        starts = (ends - length).clip(0)
        with np.errstate(invalid="ignore"):
            return (self._sums[ends] - self._sums[starts]) / (self._seen[ends] - self._seen[starts])

    def _long_run(self, lasts: Ints) -> Floats:
        """A series with no counts that year takes its mean at the origin, or else its type's."""
        means = self._mean(lasts, self.year)
        if np.isnan(means).any():
            latest = self._mean(np.array([self.origin]), self.year)
            typical = np.ma.masked_invalid(latest).mean(axis=1).filled(0.0)
            means = np.where(np.isnan(means), np.where(np.isnan(latest), typical, latest), means)
        return means

    def _scale(self, length: int) -> Floats:
        """Of the means over consecutive stretches of `length` periods that make up the year."""
        if length == 1:
            return _root_mean_square(self._by_type_or_total(self.counts[-self.year :]))
        lasts = np.arange(self.origin, max(self.origin - self.year, -1), -length)
        return _root_mean_square(self._by_type_or_total(self._mean(lasts, length)))

    def _by_type_or_total(self, values: Floats) -> Floats:
        if self._detailed:
            return values
        return np.where(np.isnan(values), self.long_run, values).sum(axis=-1, keepdims=True)


def calendar_terms(panel: Panel, periods: Ints) -> dict[str, Floats]:
    starts, ends = panel.dates(periods), panel.dates(periods + 1)
    days = (ends - starts).astype(np.float64)
    holidays = np.array(sorted(panel.holidays), dtype="datetime64[D]")
    terms = {"holidays": (holidays.searchsorted(ends) - holidays.searchsorted(starts)) / days}
    if panel.calendar.period == "day":
        weekdays = np.array([day.weekday() for day in starts.tolist()])
        return terms | {name: 1.0 * (weekdays == at) for at, name in enumerate(get_args(Weekday))}
    angle = 2 * np.pi * (starts - starts.astype("datetime64[Y]")).astype(np.float64) / 365.25
    terms |= {"season (sine)": np.sin(angle), "season (cosine)": np.cos(angle)}
    if panel.calendar.period == "month":
        terms["length of month"] = days / panel.calendar.days_per_period - 1
    return terms


def _running(values: np.ndarray) -> Floats:
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    for period, row in enumerate(values):  # np.cumsum walks down each column, several times slower
        np.add(sums[period], row, out=sums[period + 1])
    return sums


def _root_mean_square(values: Floats) -> Floats:
    """For each entry of the last axis, ignoring NaN; 1 where there is nothing to measure."""
    missing = np.isnan(values)
    if missing.any():
        values = np.where(missing, 0.0, values)
    squares = np.einsum("prk,prk->rk", values, values).sum(axis=0)
    known = values[..., 0].size - missing.sum(axis=0, dtype=np.int32).sum(axis=0)
    return np.where(squares > 0, np.sqrt(squares / known.clip(1)), 1.0)
