"""Decides which fit serves each origin, from nothing but the counts up to that origin."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Ints, Mask
from crimecast.models.ccc_count.settings import TimeScales
from crimecast.tensors.panel import Panel

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Refit:
    crime_types: tuple[int, ...]  # those that are forecast together
    start: int  # the first period read
    end: int  # the last period learned from


def plan(panel: Panel, origins: Ints, scales: TimeScales) -> dict[Refit, list[tuple[int, int]]]:
    """The origins that each fit serves: their position, and their last observed period.

    A type with no crime in the window is in no fit.
    """
    reported = [
        k for k, name in enumerate(panel.crime_types) if name not in panel.police_discovered
    ]
    families = [reported] + [[k] for k in range(len(panel.crime_types)) if k not in reported]
    observed = observed_periods(panel, int(origins[-1]))
    first_number = int(panel.calendar.number(panel.start))
    served = defaultdict(list)
    for family in filter(None, families):
        seen = np.flatnonzero(observed[:, family].any(axis=1))
        by_date = defaultdict(list)
        for position, known in enumerate(np.searchsorted(seen, origins, side="right")):
            if known:
                last = int(seen[known - 1])
                by_date[last - (first_number + last + 1) % scales.refit_every].append(
                    (position, last)
                )
        for date, members in by_date.items():
            start = int(seen[np.searchsorted(seen, date - scales.window + 1)])
            counts = panel.counts[:, start : members[-1][1] + 1][:, :, family]
            first_crime, first_seen = (_first(each, start) for each in (counts > 0, counts >= 0))
            for position, last in members:
                struck = first_crime <= last
                live = struck.any(axis=0)
                if live.any():
                    # A series that has just begun cannot wait for the date: it is refitted at once,
                    # and again whenever its age doubles.
                    begun = first_seen[struck.any(axis=1)][:, live]
                    newest = max(begun[begun <= last].max(), first_crime.min(axis=0)[live].max())
                    age = min(2 ** int(np.log2(last - newest + 1)), scales.refit_every)
                    types = tuple(np.array(family)[live].tolist())
                    refit = Refit(types, start, max(date, int(newest) + age - 1))
                    served[refit].append((position, last))
    return served


def observed_periods(panel: Panel, last: int) -> Mask:
    """(period, crime_type): whether any region has a count."""
    return np.asarray(~np.isnan(np.fmax.reduce(panel.counts[:, : last + 1], axis=0)))


def _first(happened: Mask, start: int) -> Ints:
    return np.where(happened.any(axis=1), start + happened.argmax(axis=1), NEVER)
