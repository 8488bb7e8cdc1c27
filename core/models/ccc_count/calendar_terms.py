"""What the calendar says about each period: weekdays, holidays, days of the month and seasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints
from crimecast.tensors.panel import Panel

WEEKDAY, HOLIDAYS, DAY_OF_MONTH, SEASON = "weekday", "holidays", "day of month", "season"
DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class Term:
    """Columns whose effects on the log rate share one prior spread."""

    group: str  # its name in explanations
    prior_sd: float  # where the search for the spread starts, and stays if the data are silent
    columns: Floats  # (period, column)
    years_needed: int = 0  # of history, before it is fitted


@dataclass(frozen=True)
class CalendarTerms:
    days: Floats  # (period,) the length of each
    city: tuple[Term, ...]
    local: tuple[Term, ...]  # the few along which one region may differ from the city


def calendar_terms(panel: Panel, periods: Ints, fitted: int) -> CalendarTerms:
    """Terms for consecutive `periods`. A week or month gets the average of its days.

    Holidays get an effect of their own if they fell in the first `fitted` periods.
    """
    edges = panel.dates(np.append(periods, periods[-1] + 1))
    starts = (edges - edges[0]).astype(int)
    lengths = np.diff(starts)
    days = pd.DatetimeIndex(np.arange(edges[0], edges[-1]))

    def term(group: str, prior_sd: float, *daily: np.ndarray, years_needed: int = 0) -> Term:
        sums = np.add.reduceat(np.column_stack(daily).astype(float), starts[:-1])
        return Term(group, prior_sd, sums / lengths[:, None], years_needed)

    around = np.arange(edges[0] - 1, edges[-1] + 1).tolist()
    names_around = np.array([panel.holidays.get(day, "") for day in around])
    names, is_holiday = names_around[1:-1], names_around != ""
    weekday, day, month = (each.to_numpy() for each in (days.day_of_week, days.day, days.month))
    day_off = is_holiday[1:-1] & (weekday < 5)
    new_year = (month == 1) & (day == 1)
    year_angle = 2 * np.pi * days.to_numpy("datetime64[D]").astype(int) / DAYS_PER_YEAR
    period = panel.calendar.period

    city = [
        term(SEASON, 0.06, _waves(year_angle, 1)),
        term(SEASON, 0.02, _waves(year_angle, 2, 3)),
        term(SEASON, 0.01, _waves(year_angle, 4, 5, 6)),
        term(HOLIDAYS, 0.08, day_off, is_holiday[1:-1]),
    ]
    from_midwinter = 2 * np.pi * (days.day_of_year.to_numpy() - 20) / DAYS_PER_YEAR
    local = [
        term(SEASON, 0.03, np.cos(from_midwinter), years_needed=1),
        term(SEASON, 0.02, np.sin(from_midwinter), _waves(year_angle, 2), years_needed=2),
    ]
    if period != "week":
        city.append(term(WEEKDAY, 0.08, weekday[:, None] == np.arange(7)))
    if period == "month":
        local.append(term(SEASON, 0.01, _waves(year_angle, 3, 4, 5), years_needed=2))
    else:
        seen = np.setdiff1d(names[: starts[fitted]], [""])
        year_end = np.where(month == 12, day - 32, np.where(month == 1, day - 1, 99))
        city += [
            term(HOLIDAYS, 0.08, names[:, None] == seen),
            term(HOLIDAYS, 0.03, is_holiday[:-2], is_holiday[2:]),
            term(HOLIDAYS, 0.08, year_end[:, None] == np.arange(-9, 2)),
            term(HOLIDAYS, 0.05, (year_end >= -8) & (year_end <= 1)),
            # Crimes of unknown date are heaped on the first of the month, and of the year.
            term(HOLIDAYS, 0.4, new_year),
            term(DAY_OF_MONTH, 0.15, day == 1),
            term(DAY_OF_MONTH, 0.03, day == 15, day % 5 == 0, day == 31),
            term(DAY_OF_MONTH, 0.01, _waves(2 * np.pi * day / 31, 1, 2)),
        ]
    if period == "day":
        weekend = np.where(day_off, 0.5, np.array([0, 0, 0, 0.1, 0.3, 1, 0.9])[weekday])
        summer_weekends = (weekend - 0.33) * np.cos(from_midwinter)
        city.append(term(WEEKDAY, 0.02, summer_weekends))
        local += [
            term(WEEKDAY, 0.1, 2 * weekend),
            term(WEEKDAY, 0.015, np.sin(2 * np.pi * (weekday - 2) / 7), weekday == 4),
            term(WEEKDAY, 0.015, 2 * (weekday[:, None] == [0, 1, 2])),
            term(DAY_OF_MONTH, 0.03, (day == 1) * 4.0),
        ]
    return CalendarTerms(lengths.astype(float), tuple(city), tuple(local))


def _waves(angle: Floats, *harmonics: int) -> Floats:
    angles = np.outer(angle, harmonics)
    return np.hstack([np.cos(angles), np.sin(angles)])
