"""Add a panel up into the coarser table of periods by areas that the topic model fits."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.config.section import suggestion
from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.periods import Calendar, Dates, Period
from crimecast.tensors.panel import Panel, Regions

_MOST_BLOCKS = 100  # of a grid whose cells have no districts


@dataclass(frozen=True)
class AreaCounts(ReadOnlyArrays):
    calendar: Calendar
    start: date  # the first day of period 0
    areas: tuple[str, ...]
    area_of_region: dict[str, str]
    counts: Floats  # (period, area); NaN unless the whole of both is covered

    @property
    def end(self) -> date:
        """The day after the last period."""
        return self.calendar.shift(self.start, len(self.counts))

    @property
    def last_date(self) -> date:
        """The first day of the last period."""
        return self.calendar.shift(self.end, -1)

    def index(self, days: Dates | date) -> Ints:
        return self.calendar.number(days) - self.calendar.number(self.start)

    def dates(self) -> Dates:
        return self.calendar.between(self.start, self.end)

    def between(self, first_day: date, last_day: date) -> "AreaCounts":
        """From the first to the last period with a count, among those that hold these days."""
        counted = np.flatnonzero(np.isfinite(self.counts).any(axis=1))
        counted = counted[(counted >= self.index(first_day)) & (counted <= self.index(last_day))]
        first, stop = (counted[0], counted[-1] + 1) if len(counted) else (0, 0)
        start = self.calendar.shift(self.start, int(first))
        return replace(self, start=start, counts=self.counts[first:stop])

    def by(self, period: Period) -> "AreaCounts":
        """In longer periods. One that lacks any of its days is missing, not low."""
        if period == self.calendar.period:
            return self
        if self.calendar.period != "day":
            raise CrimecastError(
                f"The counts are by {self.calendar.period}, so topics cannot be by {period}. "
                "Remove `period` under [topics] in crimecast.toml."
            )
        calendar = replace(self.calendar, period=period)
        firsts = calendar.between(self.start, self.end)
        start, end = firsts[0].item(), calendar.shift(firsts[-1].item(), 1)
        margins = ((self.start - start).days, (end - self.end).days)
        days = np.pad(self.counts, (margins, (0, 0)), constant_values=np.nan)
        counts = np.add.reduceat(days, (firsts - firsts[0]).astype(int))
        return replace(self, calendar=calendar, start=start, counts=counts)


def named_type(panel: Panel, label: str | None) -> str | None:
    """The crime type that the user means, as the data spell it."""
    if label is None:
        return None
    for crime_type in panel.crime_types:
        if crime_type.casefold() == label.strip().casefold():
            return crime_type
    hint = suggestion(label, list(panel.crime_types))
    raise CrimecastError(f"The data have no crime type '{label}'. {hint}")


def steady_types(panel: Panel, first_day: date, last_day: date) -> list[str]:
    """The types with the fullest coverage of those days. A total of others would have holes."""
    span = panel.counts[:, max(panel.index(first_day), 0) : max(panel.index(last_day) + 1, 0)]
    covered = np.asarray(np.isfinite(span).any(axis=0))  # (period, type)
    fullest = covered[:, covered.sum(axis=0).argmax()]
    return [
        name for name, has in zip(panel.crime_types, covered.T, strict=True) if has[fullest].all()
    ]


def area_counts(panel: Panel, crime_types: list[str], settings: Topics) -> AreaCounts:
    """The total of those types, in the panel's own periods."""
    names = _area_names(panel.regions) if settings.areas == "districts" else panel.regions.names
    area, areas = pd.factorize(np.array(names, dtype=object), sort=True)
    counts = np.zeros((len(areas), panel.periods))
    for crime_type in crime_types:
        np.add.at(counts, area, panel.counts[:, :, panel.crime_types.index(crime_type)])
    area_of_region = dict(zip(panel.regions.names, names, strict=True))
    return AreaCounts(panel.calendar, panel.start, tuple(areas), area_of_region, counts.T)


def _area_names(regions: Regions) -> tuple[str, ...]:
    if regions.districts is not None and len(set(regions.districts)) > 1:
        pairs = zip(regions.districts, regions.names, strict=True)
        return tuple(district or name for district, name in pairs)
    if regions.grid_km is None or regions.centres_km is None or len(regions.names) <= _MOST_BLOCKS:
        return regions.names
    cells = np.rint((regions.centres_km - regions.centres_km.min(axis=0)) / regions.grid_km)
    side = 2
    while len(np.unique(cells // side, axis=0)) > _MOST_BLOCKS:
        side += 1
    return tuple(f"block {east:.0f}E {north:.0f}N" for east, north in cells // side)
