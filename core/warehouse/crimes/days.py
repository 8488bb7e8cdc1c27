"""Days as whole numbers, and runs of them."""

from datetime import date, timedelta

import numpy as np
from numpy.typing import ArrayLike

from crimecast.arrays import Ints, Mask
from crimecast.periods import Calendar

EPOCH = date(1970, 1, 1)
BEGINNING = (date(1000, 1, 1) - EPOCH).days  # before any covered day
MONTHS = Calendar("month")


def to_day(day: date) -> int:
    return (day - EPOCH).days


def to_date(day: int) -> date:
    return EPOCH + timedelta(days=int(day))


def to_dates(days: ArrayLike) -> np.ndarray:
    """In a form that pandas and DuckDB both take."""
    return (np.asarray(days, dtype=np.int64) * 86_400).astype("datetime64[s]")


def period_of(calendar: Calendar, days: ArrayLike) -> Ints:
    return calendar.number(np.asarray(days, dtype=np.int64))


def first_day(calendar: Calendar, periods: ArrayLike) -> Ints:
    return calendar.first_day(periods).astype(np.int64)


def period_start(calendar: Calendar, days: ArrayLike) -> Ints:
    return first_day(calendar, period_of(calendar, days))


def quarter_start(calendar: Calendar, days: ArrayLike) -> Ints:
    """The first day of the first period that begins in the same quarter as each day's period.

    Counts are rebuilt a quarter at a time, so no period may straddle two.
    """
    quarter = first_day(MONTHS, period_of(MONTHS, period_start(calendar, days)) // 3 * 3)
    return first_day(calendar, period_of(calendar, quarter - 1) + 1)


def runs(flags: Mask) -> list[tuple[int, int]]:
    """Each unbroken run of true values, as [start, stop)."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def span(start: int, stop: int) -> str:
    """[start, stop) for people, who expect the last day to be included."""
    return str(to_date(start)) if stop - start == 1 else f"{to_date(start)} to {to_date(stop - 1)}"
