"""The published forecast, by city and region, beside the counts that led up to it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from crimecast.arrays import Floats
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.periods import Calendar, Dates
from crimecast.report.briefing.tables import dense_counts, last_day, read, types_that_fit
from crimecast.report.page.formats import plural
from crimecast.sources.database import Connection
from crimecast.warehouse.span import Span

_CITY_PERIODS = {"day": 56, "week": 52, "month": 36}
_REGION_STEPS = {"day": 52, "week": 52, "month": 24}


@dataclass(frozen=True)
class View:
    """A span that the forecast is mapped for."""

    horizon: int
    periods: int
    first_day: date
    last_day: date
    name: str

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["horizon"] == self.horizon) & (table["periods"] == self.periods)]


@dataclass(frozen=True)
class History:
    dates: Dates  # on which each step begins
    periods_per_step: int
    counts: Floats  # (region, type, step); NaN where missing


@dataclass(frozen=True)
class Outlook:
    model: str
    views: list[View]  # the one to lead with comes first
    regions: pd.DataFrame  # those that are forecast
    crime_types: list[str]  # the busiest first
    mapped_types: list[str]
    city: pd.DataFrame
    by_region: pd.DataFrame
    explanations: pd.DataFrame
    city_history: History  # of one region, the sum of those forecast; ALL_TYPES comes first
    history: History


def read_outlook(connection: Connection, run_id: str, span: Span, as_of: date) -> Outlook:
    calendar = span.calendar
    city = _one_total(read(connection, "city_forecast", run_id=run_id))
    by_region = _one_total(read(connection, "region_forecast", run_id=run_id))
    regions = read(connection, "regions")
    regions = regions[regions["region"].isin(by_region["region"].unique())].reset_index(drop=True)
    sizes = city[city["crime_type"] != ALL_TYPES].groupby("crime_type")["mean"].sum()
    crime_types = sizes.sort_values(ascending=False, kind="stable").index.tolist() or [ALL_TYPES]
    mapped = crime_types[: types_that_fit(len(regions))]

    step = 7 if calendar.period == "day" else 1
    city_edges = _edges(span, as_of, _CITY_PERIODS[calendar.period], 1)
    edges = _edges(span, as_of, _REGION_STEPS[calendar.period], step)
    counts = read(
        connection,
        "counts",
        start_date=min(edges[0], city_edges[0]).item(),
        end_date=edges[-1].item(),
    )
    known = counts, read(connection, "coverage"), regions["region"].tolist(), crime_types
    recent = dense_counts(*known, city_edges)
    in_city = [total(recent.reshape(-1, recent.shape[2]))[None], total(recent)]
    return Outlook(
        model=city["model"].iloc[0],
        views=_views(by_region, calendar, as_of),
        regions=regions,
        crime_types=crime_types,
        mapped_types=mapped,
        city=city,
        by_region=by_region,
        explanations=read(connection, "explanations", run_id=run_id, crime_types=mapped),
        city_history=History(city_edges[:-1], 1, np.concatenate(in_city)[None]),
        history=History(edges[:-1], step, dense_counts(*known, edges)),
    )


def _one_total(table: pd.DataFrame) -> pd.DataFrame:
    """The data may have a type of their own called ALL_TYPES. The true total is no smaller."""
    keys = table.columns.intersection(["horizon", "periods", "region", "crime_type"])
    return table.sort_values("mean", kind="stable").drop_duplicates(keys, keep="last").sort_index()


def total(counts: Floats) -> Floats:
    """Sum the first axis, but leave out a step that lacks parts which usually hold 1% of it.

    Parts that are missing for every step, such as a type no longer recorded, do not count.
    """
    known = ~np.isnan(counts)
    usual = np.nansum(counts, axis=-1, keepdims=True) / np.maximum(known.sum(-1, keepdims=True), 1)
    enough = known.any(axis=0) & ((usual * ~known).sum(axis=0) <= 0.01 * usual.sum(axis=0))
    return np.where(enough, np.nansum(counts, axis=0), np.nan)


def _edges(span: Span, as_of: date, steps: int, periods_per_step: int) -> Dates:
    """They end with the as-of period, and begin no earlier than the counts do."""
    end = int(span.calendar.number(as_of)) + 1
    steps = min(steps, (end - int(span.calendar.number(span.first))) // periods_per_step)
    return span.calendar.first_day(end + periods_per_step * np.arange(-steps, 1))


def _views(by_region: pd.DataFrame, calendar: Calendar, as_of: date) -> list[View]:
    def view(horizon: int, periods: int) -> View:
        length = plural(periods, calendar.period) if periods > 1 else calendar.period
        name = f"Next {length}" if horizon == 1 else f"{calendar.period.title()} {horizon} ahead"
        last = last_day(calendar, calendar.shift(as_of, horizon + periods - 1))
        return View(horizon, periods, calendar.shift(as_of, horizon), last, name)

    spans = by_region[["horizon", "periods"]].drop_duplicates().to_numpy().tolist()
    return sorted((view(*each) for each in spans), key=lambda each: each.periods == 1)
