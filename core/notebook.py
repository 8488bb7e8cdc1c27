"""A project's results as DataFrames: `crimecast.open_project(folder)`.

Each call opens the snapshot read-only and closes it again, so a notebook never blocks a run and
always sees the last one that finished.
"""

from datetime import date, datetime
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from crimecast.errors import CrimecastError
from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.report.briefing.tables import dense_counts, read
from crimecast.sources.database import Connection
from crimecast.warehouse import history
from crimecast.warehouse.connection import open_snapshot
from crimecast.warehouse.crimes.tally import Tally
from crimecast.warehouse.results import forecasts_of_run
from crimecast.warehouse.span import read_span

MOST_COUNTS = 50_000_000
When = str | date | datetime
_SCORE_TABLES = {None: "scores", "type": "scores_by_type", "region": "scores_by_region"}


class Results:
    """A method that takes `run_id` reads the last `run` without one. `runs()` lists the ids."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = Project.at(folder).folder
        self.runs()  # a wrong folder fails here, and not at the first question

    def __repr__(self) -> str:
        return f"crimecast.open_project({str(self._folder)!r})"

    def runs(self) -> pd.DataFrame:
        """Every finished command, the newest first."""
        return self._read("runs")

    def regions(self) -> pd.DataFrame:
        """Each region's label, district, area and shape, which is GeoJSON text."""
        return self._read("regions")

    def counts(
        self, start: When | None = None, end: When | None = None, *, known_at: When | None = None
    ) -> pd.DataFrame:
        """One row for every period from `start` to `end` inclusive, region and type.

        `count` is 0 where a source covers the period and has no crime, and <NA> where none covers
        it. `known_at` gives the counts as they stood at that time, which is UTC unless it has a
        zone. Without it, `provisional` marks the periods that are still filling in.
        """
        project = Project.at(self._folder)
        with open_snapshot(project) as connection:
            span = read_span(connection)
            calendar = span.calendar
            first = calendar.shift(_day(start)) if start else date.min
            stop = calendar.shift(_day(end), 1) if end else date.max
            if known_at is None:
                counts = read(connection, "counts", start_date=first, end_date=stop)
                coverage = read(connection, "coverage")
            else:
                past = _known_at(connection, project, known_at)
                counts, coverage = past.counts, past.coverage
        first = first if start else coverage["start_date"].min().date()
        stop = stop if end else coverage["end_date"].max().date()
        table = _every_cell(counts, coverage, calendar, first, stop)
        if known_at is None:
            settled, last = pd.Timestamp(span.last_settled), pd.Timestamp(span.last)
            table["provisional"] = table["date"].between(settled, last, inclusive="right")
        return table

    def forecasts(self, run_id: str | None = None) -> pd.DataFrame:
        """The rows of forecasts.csv, with `observed` filled in as counts have settled since."""
        with open_snapshot(Project.at(self._folder)) as connection:
            return forecasts_of_run(connection, _run_id(connection, run_id)).df()

    def totals(self, run_id: str | None = None) -> pd.DataFrame:
        """The published forecast summed over areas, types and spans, with joint intervals."""
        return self._of_run("totals", run_id)

    def scores(
        self, run_id: str | None = None, *, by: Literal["type", "region"] | None = None
    ) -> pd.DataFrame:
        """Each model's scores by horizon. `kind` tells backtests from issued forecasts."""
        if by not in _SCORE_TABLES:
            raise CrimecastError(f"Scores go by 'type' or 'region', not by {by!r}.")
        return self._of_run(_SCORE_TABLES[by], run_id)

    def alerts(self, run_id: str | None = None) -> pd.DataFrame:
        """Every count that was tested for a surge. `alert` marks those that were raised."""
        return self._of_run("alerts", run_id)

    def revisions(self, run_id: str | None = None) -> pd.DataFrame:
        """The counts that had changed since the briefing before."""
        return self._of_run("revisions", run_id)

    def topics(self) -> pd.DataFrame:
        """The latest fit's topics, with their words and the share of crime associated with each."""
        return self._read("topics")

    def topic_timelines(self) -> pd.DataFrame:
        """Each topic's share of all topics in each period, with a 95% interval."""
        return self._read("topic_timelines")

    def _read(self, name: str) -> pd.DataFrame:
        with open_snapshot(Project.at(self._folder)) as connection:
            return read(connection, name)

    def _of_run(self, name: str, run_id: str | None) -> pd.DataFrame:
        with open_snapshot(Project.at(self._folder)) as connection:
            return read(connection, name, run_id=_run_id(connection, run_id))


def _run_id(connection: Connection, wanted: str | None) -> str:
    runs = read(connection, "runs")
    found = runs.loc[runs["run_id"] == wanted if wanted else runs["command"] == "run", "run_id"]
    if found.empty:
        problem = f"There is no run '{wanted}'." if wanted else "No `crimecast run` has finished."
        raise CrimecastError(f"{problem} Pass a `run_id` that `runs()` lists.")
    return found.iloc[0]


def _known_at(connection: Connection, project: Project, when: When) -> Tally:
    past = history.known_at(connection, project, _moment(when).to_pydatetime())
    if past is None:
        raise CrimecastError(f"No crimes had been loaded by {when}. `runs()` has the runs' times.")
    return past


def _moment(when: When) -> pd.Timestamp:
    try:
        return pd.to_datetime(when, format="ISO8601")
    except ValueError:
        raise CrimecastError(f"Write {when!r} as an ISO date, such as 2024-03-31.") from None


def _day(when: When) -> date:
    return _moment(when).date()


def _every_cell(
    counts: pd.DataFrame, coverage: pd.DataFrame, calendar: Calendar, first: date, stop: date
) -> pd.DataFrame:
    regions, crime_types = (sorted(set(coverage[name])) for name in ("region", "crime_type"))
    dates = calendar.between(first, stop)
    if (size := len(dates) * len(regions) * len(crime_types)) > MOST_COUNTS:
        raise CrimecastError(
            f"That is {size:,} counts, over the limit of {MOST_COUNTS:,}. Ask for a shorter "
            "range with `start` and `end`."
        )
    edges = np.append(dates, np.datetime64(stop, "D"))
    dense = dense_counts(counts, coverage, regions, crime_types, edges)
    axes = {"date": dates.astype("datetime64[us]"), "region": regions, "crime_type": crime_types}
    table = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    return table.assign(count=pd.array(np.moveaxis(dense, 2, 0).ravel(), dtype="Int64"))
