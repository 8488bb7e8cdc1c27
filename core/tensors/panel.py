"""The counts and features of a city as arrays: all that a forecaster may see."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
from scipy.spatial.distance import cdist

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.periods import Calendar, Dates


@dataclass(frozen=True)
class Regions(ReadOnlyArrays):
    names: tuple[str, ...]
    centres_km: Floats | None = None  # (region, 2), east and north; None without geometry
    areas_km2: Floats | None = None  # (region,)
    districts: tuple[str, ...] | None = None  # the larger named area that each lies in
    grid_km: float | None = None  # the side of a cell, when the regions are a grid

    def distances_km(self) -> Floats | None:
        """(region, region), between centres."""
        if self.centres_km is None:
            return None
        return cdist(self.centres_km, self.centres_km)


@dataclass(frozen=True)
class Feature(ReadOnlyArrays):
    """One predictor besides the crime counts.

    `values[n, t]` is the latest value published by the end of period t, so the source's delay is
    already applied. It is NaN where missing. A city-wide feature has one row, and one that never
    changes has one column.
    """

    name: str
    group: str  # the family that explanations name, such as "weather"
    values: Floats  # (region or 1, period or 1)


@dataclass(frozen=True)
class Panel(ReadOnlyArrays):
    calendar: Calendar
    start: date  # the first day of period 0
    regions: Regions
    crime_types: tuple[str, ...]
    counts: Floats  # (region, period, crime_type); NaN where no source covers it
    features: tuple[Feature, ...] = ()
    holidays: dict[date, str] = field(default_factory=dict)  # known ahead, so past the counts too
    # Types that record where officers went. They are forecast, but predict no other type.
    police_discovered: frozenset[str] = frozenset()

    @property
    def periods(self) -> int:
        return self.counts.shape[1]

    def dates(self, periods: Ints | int | None = None) -> Dates:
        """The first day of each period, by default of all. Periods may lie past the counts."""
        indices = np.arange(self.periods) if periods is None else periods
        return self.calendar.first_day(self.calendar.number(self.start) + indices)

    def index(self, day: date) -> int:
        """The period that holds `day`."""
        return int(self.calendar.number(day) - self.calendar.number(self.start))

    def until(self, origin: int) -> "Panel":
        """What was known at the end of period `origin`."""
        known = slice(origin + 1)
        features = tuple(replace(each, values=each.values[:, known]) for each in self.features)
        return replace(self, counts=self.counts[:, known], features=features)
