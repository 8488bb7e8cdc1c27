"""Store topic fits, and find the last one again."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sql import query


@dataclass(frozen=True)
class StoredFit:
    """What gives a saved fit's arrays their meaning."""

    run_id: str
    calendar: Calendar
    first_date: date
    last_date: date  # the first day of its last period with counts
    vocabulary: list[str]
    areas: list[str]
    base_dispersion: float  # of its nowcast's errors on held-out periods
    dispersion_per_period: float


def last_fit(connection: Connection) -> StoredFit | None:
    rows = connection.execute(query("topics/last_fit")).fetchall()
    if not rows:
        return None
    [(run_id, period, week_start, *details)] = rows
    return StoredFit(run_id, Calendar(period, week_start), *details)


def fit_path(project: Project, run_id: str) -> Path:
    """A fit's posterior draws are too bulky for the warehouse, and only its nowcast needs them."""
    return project.internal("topics") / f"{run_id}.npz"


def earlier_profiles(connection: Connection, *, of_words: bool) -> pd.DataFrame:
    """The last comparable fit's topics: a row for each id, and a column for each word or area."""
    name = "topics/earlier_words" if of_words else "topics/earlier_areas"
    cells = connection.execute(query(name)).df()
    return cells.pivot(index="topic_id", columns="item", values="weight").fillna(0.0)


def next_topic_id(connection: Connection) -> int:
    [(topic_id,)] = connection.execute(query("topics/next_id")).fetchall()
    return topic_id


def append_tables(connection: Connection, run_id: str, tables: dict[str, pd.DataFrame]) -> None:
    """Add each frame's rows, under that run, to the table of its name."""
    for name, rows in tables.items():
        if len(rows):
            connection.append(name, rows.assign(run_id=run_id), by_name=True)
