"""The one shape in which every source of features hands its data to the warehouse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import pandas as pd
from shapely import Geometry

Window = tuple[date, date]  # [start, end)
Measure = Literal["count", "level"]  # counts add up, and are zero where absent; levels average
Grain = Literal["day", "week", "month", "quarter", "year"]

GRAINS: dict[Grain, pd.DateOffset] = {
    "day": pd.DateOffset(days=1),
    "week": pd.DateOffset(days=7),
    "month": pd.DateOffset(months=1),
    "quarter": pd.DateOffset(months=3),
    "year": pd.DateOffset(years=1),
}
POLICE_DISCOVERED = "police-discovered complaints"  # the feature that needs the user's consent

# The allow-list: nothing else in a source is ever stored.
_COLUMNS = {
    "feature": "str",
    "date": "datetime64[s]",
    "lat": "float64",
    "lon": "float64",
    "area": "str",
    "zone": "str",
    "value": "float64",
    "source_rows": "int64",  # how many of the source's rows this one accounts for in the ledger
}


@dataclass
class Observations:
    """What one file, or one month of a service, holds."""

    # Fixed by the source or a file's header, never by the values: later data must not change it.
    features: tuple[str, ...]
    rows: pd.DataFrame  # columns left out are null
    rows_read: int
    measure: Measure = "count"
    regional: bool = True
    grain: Grain | None = "day"  # None for what has no dates
    coverage: list[Window] = field(default_factory=list)
    rows_repeated: int = 0
    zones: Mapping[str, Geometry | str] = field(default_factory=dict)  # outlines, or area names
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.rows = self.rows.reindex(columns=list(_COLUMNS)).astype(_COLUMNS)


@dataclass(frozen=True)
class Part:
    """A file, or a month of a service. It is read only if the warehouse lacks it."""

    name: str
    digest: str  # of the content and the settings that read it
    read: Callable[[], Observations | None]  # None when it is not yet published
    window: Window | None = None  # of a service's part, so that a backfill can fetch it again
    fetched_until: date | None = None  # set to have it fetched again on any later day
