"""What every crime connector offers: a cheap stamp, a survey of its windows, and their rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Protocol

import numpy as np

from crimecast.config.connectors import EARLIEST_DAY, FeedSettings
from crimecast.periods import Calendar
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.http import HttpClient

DAY = timedelta(days=1)
MONTHS = Calendar("month")

# An edge of a feed with less than this share of its usual rows is stray or still filling in.
_THIN_SHARE = 1 / 3
_NEIGHBOURS = 7


@dataclass(frozen=True)
class Window:
    """Days that the feed has reached, `[start, end)`, fetched and committed together."""

    start: date
    end: date
    signature: str = ""  # differs when the server shows that the rows have changed
    whole: bool = False  # cannot be cut at a day
    file: str = ""  # for a feed of files, which one
    lacks_late_reports: bool = False  # a later stretch of the feed is not being published
    strays: int = 0  # the feed's rows that are undated, or dated before or between its windows

    @property
    def key(self) -> str:
        return self.file or self.start.isoformat()


@dataclass(frozen=True)
class Survey:
    windows: list[Window]  # in the order to load them
    notes: tuple[str, ...] = ()


class Feed(Protocol):
    http: HttpClient

    def stamp(self) -> str:
        """Something that changes whenever the feed does. Called first."""

    def survey(self, start: date, end: date) -> Survey:
        """The windows within `[start, end)`. Called before any fetch."""

    def fetch(self, window: Window) -> CrimeBatch:
        """All of a window's rows as a frame, or an error: never some of them."""


def wanted_days(settings: FeedSettings, today: date) -> tuple[date, date]:
    """The `[start, end)` that a source asks for. Today is not over, so it is never part of it."""
    return settings.start or EARLIEST_DAY, min(settings.end + DAY, today) if settings.end else today


def months(start: date, end: date) -> Iterator[tuple[date, date]]:
    """Cut `[start, end)` where each month begins."""
    while start < end:
        following = min(MONTHS.shift(start, 1), end)
        yield start, following
        start = following


def reached(rows_by_date: Mapping[date, int]) -> tuple[date, date] | None:
    """The first and last date that a feed has really filled, leaving out strays and stubs.

    Stricter than with a file: a feed that dwindles has stalled, and is asked again next time.
    """
    dates = sorted(day for day, rows in rows_by_date.items() if rows)
    if not dates:
        return None
    numbers = np.array([day.toordinal() for day in dates])
    rows = np.array([rows_by_date[day] for day in dates])
    first = _thin_edge(numbers, rows)
    last = len(dates) - 1 - _thin_edge(-numbers[::-1], rows[::-1])
    return dates[min(first, last)], dates[last]


def _thin_edge(numbers: np.ndarray, rows: np.ndarray) -> int:
    """How many of the leading dates are too thin, or too far from the rest, to be believed."""
    # The nearest two years set the usual level, since crime may halve over decades. Weighting by
    # rows stops a long trickle from passing as usual; the cap stops one dump from doing so.
    near = rows[:730]
    weights = np.minimum(near, np.quantile(near, 0.9))
    usual = np.quantile(near, 0.5, weights=weights, method="inverted_cdf")
    steps = np.diff(numbers)
    full = rows >= _THIN_SHARE * usual
    if len(steps) > _NEIGHBOURS:
        longest_lull = _NEIGHBOURS * np.quantile(steps, 0.9)
        full[:-1] &= steps <= longest_lull
    return int(np.argmax(full))
