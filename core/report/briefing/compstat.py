"""The CompStat table: three recent spans, each against the same span a year before."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from crimecast.evaluation.joint import ALL_TYPES
from crimecast.periods import Calendar
from crimecast.report.briefing.tables import last_day, read, types_that_fit
from crimecast.sources.database import Connection

Days = tuple[date, date]  # the first and the last
_DAY, _WEEK, _52_WEEKS = timedelta(days=1), timedelta(weeks=1), timedelta(weeks=52)


@dataclass(frozen=True)
class Comparison:
    name: str
    now: Days
    last_year: Days


@dataclass(frozen=True)
class CompStat:
    comparisons: list[Comparison]
    # One row per comparison (by position), area (null for the city) and type (or ALL_TYPES):
    # `current`, `previous`, `change`, and `partial` for a total that has to leave crimes out.
    table: pd.DataFrame
    crime_types: list[str]  # the busiest first
    types_by_area: int  # how many of them each area has rows for
    cells_in_boundaries: bool

    def city(self, comparison: int) -> pd.DataFrame:
        """The city's rows, by type."""
        rows = self.table[self.table["area"].isna() & (self.table["comparison"] == comparison)]
        return rows.set_index("crime_type")


def comparisons(calendar: Calendar, as_of: date) -> list[Comparison]:
    """All three end together, with the last whole week or month up to the as-of period."""
    end = last_day(calendar, as_of)
    if calendar.period == "month":
        starts = {"Month": as_of, "Quarter": calendar.shift(as_of, -2)}
        starts["Year to date"] = date(end.year, 1, 1)
        earlier_end = last_day(calendar, calendar.shift(as_of, -12))
        return [
            Comparison(name, (start, end), (calendar.shift(start, -12), earlier_end))
            for name, start in starts.items()
        ]

    def by_weekday(name: str, start: date) -> Comparison:
        return Comparison(name, (start, end), (start - _52_WEEKS, end - _52_WEEKS))

    weeks = Calendar("week", calendar.week_start)
    end = weeks.shift(end + _DAY) - _DAY
    recent = [by_weekday("Week", end + _DAY - _WEEK), by_weekday("28 days", end + _DAY - 4 * _WEEK)]
    if calendar.period == "week":  # the year's weeks are those that begin in it
        new_year = date(as_of.year, 1, 1)
        return [*recent, by_weekday("Year to date", weeks.shift(new_year - _DAY, 1))]
    same_date = (pd.Timestamp(end) - pd.DateOffset(years=1)).date()
    this_year, last_year = (date(end.year, 1, 1), end), (date(end.year - 1, 1, 1), same_date)
    return [*recent, Comparison("Year to date", this_year, last_year)]


def read_compstat(connection: Connection, calendar: Calendar, as_of: date) -> CompStat:
    compared = comparisons(calendar, as_of)
    spans = [days for each in compared for days in (each.now, each.last_year)]
    starts, ends = [first for first, _ in spans], [last + _DAY for _, last in spans]
    counted = read(connection, "compstat", starts=starts, ends=ends)
    cells = _side_by_side(counted)
    groupings: tuple[list[str], ...] = (["name", "crime_type"], ["name"], ["crime_type"], [])
    table = pd.concat([_totals(cells, keys) for keys in groupings], ignore_index=True)
    table = table.rename(columns={"name": "area"}).fillna({"crime_type": ALL_TYPES})
    table = table.drop_duplicates(["comparison", "area", "crime_type"], keep="last")
    if table["area"].nunique() < 2:  # the one area is the city
        table = table[table["area"].isna()]
    sizes = cells.groupby("crime_type")["all_now"].sum().drop(ALL_TYPES, errors="ignore")
    crime_types = sizes.sort_values(ascending=False, kind="stable").index.tolist()
    by_area = types_that_fit(table["area"].nunique())
    table = table[table["area"].isna() | ~table["crime_type"].isin(crime_types[by_area:])]
    table = table.assign(change=table["current"] - table["previous"])
    gathered = bool(read(connection, "cells_in_boundaries").iat[0, 0])
    return CompStat(compared, table, crime_types, by_area, gathered)


def natural_order(name: str) -> tuple[bool, str]:
    """Precinct 9 before 10."""
    return name != "", name.zfill(12) if name.isdigit() else name.casefold()


def _side_by_side(counted: pd.DataFrame) -> pd.DataFrame:
    """One row per comparison, area and type. What no source covers is NaN."""
    counted["comparison"], is_last_year = np.divmod(counted["span"], 2)
    keys = ["comparison", "area", "name", "crime_type"]
    now, then = (counted[is_last_year == each].drop(columns="span") for each in (0, 1))
    pairs = now.merge(then, "outer", keys, suffixes=("", "_then"))
    is_now, is_then = pairs["covered"].eq(True), pairs["covered_then"].eq(True)
    return pairs[keys].assign(
        all_now=pairs["crimes"],
        all_then=pairs["crimes_then"],
        covered_now=pairs["crimes"].where(is_now),
        covered_then=pairs["crimes_then"].where(is_then),
        paired_now=pairs["crimes"].where(is_now & is_then),
        paired_then=pairs["crimes_then"].where(is_now & is_then),
    )


def _totals(cells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """A total compares only the parts that both years cover, and only if they are most of it."""
    sums = cells.groupby(["comparison", *keys]).sum(numeric_only=True, min_count=1)
    compares = sums["paired_now"] >= sums["all_now"] / 2
    alone = sums["covered_now"].where(sums["covered_now"] >= sums["all_now"] / 2)
    current = sums["paired_now"].where(compares, alone)
    previous = sums["paired_then"].where(compares)
    partial = (current < sums["all_now"]) | (previous < sums["all_then"])
    return pd.DataFrame(
        {"current": current, "previous": previous, "partial": partial}
    ).reset_index()
