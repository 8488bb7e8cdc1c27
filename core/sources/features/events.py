"""Total a source's events by day and site. No single row leaves the scratch database."""

from collections.abc import Mapping, Sequence

from crimecast.config.features import Source
from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.features.coverage import covered_days
from crimecast.sources.features.observations import Observations, Window
from crimecast.sources.tables import Field, Table
from crimecast.sql import query

LATITUDES = ("latitude", "lat")
LONGITUDES = ("longitude", "lon", "lng", "long")
MAX_TOTALS = 15_000_000  # of one file; New York's 311 has about 3 million a year
_DECIMALS = 3  # of a degree: about 100 m


def require(table: Table, meaning: str, *names: str) -> str:
    if column := table.find(*names):
        return column
    raise CrimecastError(
        f"{table.name} has no column for the {meaning}. Name one of its columns '{names[0]}'."
    )


def month_first(settings: Source) -> Source:
    """For the layouts of American agencies, whose order of day and month is known."""
    return settings.model_copy(update={"date_order": settings.date_order or "mdy"})


def load_raw(table: Table, fields: Mapping[str, Field], absent: Sequence[str] = ()) -> int:
    """Load the table `raw`, with nulls for the `absent` that are not fields. Gives its length."""
    nulls = [f"null::varchar as {name}" for name in absent if name not in fields]
    loaded = table.load(fields, then=f"select {', '.join(['*', *nulls])} from typed")
    table.connection.execute(f"alter table {loaded} rename to raw")
    return len(table.connection.table("raw"))


def total_events(
    connection: Connection, features: Sequence[str], rows_read: int, vouched: Window | None = None
) -> Observations:
    """Total the view `events`. `vouched` is the window that a service answered for."""
    rows = connection.execute(
        query("features/total_events"), {"decimals": _DECIMALS, "limit": MAX_TOTALS + 1}
    ).df()
    if len(rows) > MAX_TOTALS:
        raise CrimecastError(
            f"One file has events on more than {MAX_TOTALS:,} pairs of day and place, which is the "
            "limit. Save it as files of a year each, and name their folder."
        )
    by_day = rows[rows["source_rows"] > 0].groupby("date")["value"].sum()
    coverage = covered_days(by_day[by_day > 0], vouched)
    return Observations(tuple(features), rows, rows_read, coverage=coverage)
