"""The one shape in which every crime source hands its rows to the warehouse."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

# The allow-list: nothing else in a source is ever stored. All are present, and any may be null.
COLUMNS = {
    "occurred_on": "date",  # local; a month's first day when only the month is known
    "reported_on": "date",
    "crime_type": "varchar",  # the broadest category, trimmed, in the source's own letter case
    "area": "varchar",  # the named place: a precinct, borough or ward
    "area_code": "varchar",  # keeps apart places that share a name
    "lat": "double",  # WGS84, as given: the warehouse decides which points are stray
    "lon": "double",
    "incident_id": "varchar",  # only when the source declares a unique id; never guessed
    "count": "bigint",  # 1 for an incident; a table's zeros are rows too
    "drop_reason": "varchar",  # why the row cannot be counted, such as "no date"
}


@dataclass(frozen=True)
class CrimeBatch:
    """A whole file, or one window of dates from a connector."""

    source: str  # what ingest.csv calls it; unique among a project's sources
    digest: str  # of the content and the settings that read it; an equal one is not loaded again
    rows: pd.DataFrame | str  # COLUMNS, as a frame or a temporary table's name
    grain: Literal["day", "week", "month"] = "day"  # the finest period that the dates support
    # A table of counts has a row for each cell, and a blank one has the reason "blank count".
    layout: Literal["incidents", "counts"] = "incidents"
    # [start, end) when the source vouches for it. Otherwise the dense run of the dates.
    window: tuple[date, date] | None = None
    dates_mean: Literal["occurred", "reported"] = "occurred"
    notes: tuple[str, ...] = ()  # what the reader wants the user to know
