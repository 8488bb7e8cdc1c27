"""How far ahead to forecast, and which periods to tune and score on."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from crimecast.arrays import Ints
from crimecast.config.forecasts import Forecasts
from crimecast.errors import CrimecastError, ShortHistoryError
from crimecast.periods import Calendar, Period
from crimecast.tensors.panel import Panel
from crimecast.warehouse.span import Span


@dataclass(frozen=True)
class Lengths:
    """In periods."""

    min_history: int
    horizon: int
    max_horizon: int
    scored_horizons: tuple[int, ...]
    validation: int  # the periods that parameters are chosen on
    recent_test: int  # the periods that a run tests itself on
    bootstrap_block: int


LENGTHS: dict[Period, Lengths] = {
    "day": Lengths(14, 28, 92, (1, 7), validation=7, recent_test=56, bootstrap_block=7),
    "week": Lengths(4, 13, 52, (1, 4), validation=6, recent_test=26, bootstrap_block=4),
    "month": Lengths(4, 12, 12, (1, 3), validation=6, recent_test=12, bootstrap_block=3),
}


def scored_horizons(period: Period, settings: Forecasts, asked: list[int] | None) -> list[int]:
    horizons = sorted(set(asked or settings.scored_horizons or LENGTHS[period].scored_horizons))
    for horizon in horizons:
        _check_horizon(period, horizon)
    return horizons


def published_horizons(span: Span, settings: Forecasts) -> list[int]:
    """Every period to the configured horizon, counted from the last one that has any data."""
    period = span.calendar.period
    furthest = settings.horizon or LENGTHS[period].horizon
    _check_horizon(period, furthest)
    furthest = min(furthest + span.provisional_periods, LENGTHS[period].max_horizon)
    return sorted({*range(1, furthest + 1), *scored_horizons(period, settings, None)})


def first_origin(span: Span) -> date:
    return span.calendar.shift(span.first, LENGTHS[span.calendar.period].min_history - 1)


def require_forward(first_day: date, last_day: date) -> None:
    if first_day > last_day:
        raise CrimecastError(f"The range runs backwards, from {first_day} to {last_day}.")


def require_history(span: Span, origin: date) -> None:
    calendar, needed = span.calendar, LENGTHS[span.calendar.period].min_history
    known = max(int(calendar.number(origin) - calendar.number(span.first)) + 1, 0)
    if known < needed:
        raise ShortHistoryError(
            f"The history is too short: a forecast needs {needed} {calendar.period}s up to its "
            f"origin, and there are {known} up to {origin} (the counts run from {span.first} to "
            f"{span.last}). Add earlier data, or forecast from {first_origin(span)} or later."
        )


def require_backtest_history(span: Span, first_target: date, horizon: int) -> None:
    calendar = span.calendar
    earliest = calendar.shift(first_origin(span), horizon)
    if first_target < earliest:
        fix = f"use --from {earliest} or later" if earliest <= span.last_settled else "shorten them"
        raise ShortHistoryError(
            f"The history is too short: a forecast needs {LENGTHS[calendar.period].min_history} "
            f"{calendar.period}s up to its origin, and the counts run from {span.first} to "
            f"{span.last}. With horizons up to {horizon}, {fix}, or add earlier data."
        )


def backtest_targets(span: Span, first_day: date, last_day: date) -> tuple[date, date]:
    """The first and last settled period of a range whose ends are both included."""
    require_forward(first_day, last_day)
    first = span.calendar.shift(first_day)
    last = min(span.calendar.shift(last_day), span.last_settled)
    if first > last or last < span.first:
        raise CrimecastError(
            f"No settled period lies between {first_day} and {last_day}. The counts run from "
            f"{span.first} to {span.last_settled}."
        )
    return first, last


def recent_test(span: Span, origin: date, horizons: list[int]) -> tuple[date, date] | None:
    """The first and last period that a run tests itself on; None when history is too short.

    For days it ends with the last whole week, so that a week's runs share one test and tuning.
    """
    calendar, lengths = span.calendar, LENGTHS[span.calendar.period]
    last = origin
    if calendar.period == "day":
        weeks = Calendar("week", calendar.week_start)
        last = calendar.shift(weeks.shift(calendar.shift(origin, 1)), -1)
    history = int(calendar.number(last) - calendar.number(span.first)) + 1
    spare = history - lengths.min_history - max(horizons) + 1
    periods = min(lengths.recent_test, history // 3, spare)
    return (calendar.shift(last, 1 - periods), last) if periods > 0 else None


def validation_targets(period: Period, first_origin: int, horizon: int) -> Ints:
    """The last periods known at the first origin, as far back as leaves a history to fit on."""
    lengths = LENGTHS[period]
    earliest = max(first_origin + 1 - lengths.validation, lengths.min_history - 1 + horizon)
    return np.arange(earliest, first_origin + 1)


def with_history(panel: Panel, origin: int) -> Panel | None:
    """The series with enough counts by `origin` to tell a surge; None if none has any after it.

    The rest become missing. Otherwise a new source's first week would be one long alert.
    """
    known = np.count_nonzero(~np.isnan(panel.counts[:, : origin + 1]), axis=1, keepdims=True)
    counts = np.where(known >= LENGTHS[panel.calendar.period].min_history, panel.counts, np.nan)
    return None if np.isnan(counts[:, origin + 1 :]).all() else replace(panel, counts=counts)


def _check_horizon(period: Period, horizon: int) -> None:
    furthest = LENGTHS[period].max_horizon
    if not 1 <= horizon <= furthest:
        raise CrimecastError(f"Horizons run from 1 to {furthest} {period}s, so {horizon} is out.")
