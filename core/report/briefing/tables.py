"""Read the tables that every part of the briefing shares."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crimecast.periods import Calendar, Dates
from crimecast.sources.database import Connection
from crimecast.sql import query

# Places times types in a table or map. Past it, the rarest types count only in the totals.
_MOST_SERIES = 16_000


def types_that_fit(places: int) -> int:
    return max(_MOST_SERIES // max(places, 1) - 1, 1)


def read(connection: Connection, name: str, **parameters: Any) -> pd.DataFrame:
    return connection.execute(query(f"report/{name}"), parameters).df()


def last_day(calendar: Calendar, period: date) -> date:
    return calendar.shift(period, 1) - timedelta(days=1)


def positions(labels: Sequence[Any] | pd.Index, column: pd.Series) -> NDArray[np.intp]:
    """Where each value of `column` stands in `labels`, or -1."""
    return pd.Index(labels).get_indexer(column)


def dense_counts(
    counts: pd.DataFrame,
    coverage: pd.DataFrame,
    regions: Sequence[str],
    crime_types: Sequence[str],
    edges: Dates,
) -> NDArray[np.float64]:
    """(region, type, step): the crimes between each edge and the next, NaN unless all covered."""
    shape = len(regions), len(crime_types), len(edges)

    def place(table: pd.DataFrame, step: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray]:
        at = positions(regions, table["region"]), positions(crime_types, table["crime_type"]), step
        known = np.min(at, axis=0) >= 0
        return np.ravel_multi_index([each[known] for each in at], shape), known

    def step(column: pd.Series, side: Any) -> NDArray[np.intp]:
        return np.searchsorted(edges, column.to_numpy("datetime64[D]"), side)

    first, stop = step(coverage["start_date"], "left"), step(coverage["end_date"], "right") - 1
    whole = first < stop
    changes = np.zeros(shape, np.int8)
    np.add.at(changes.ravel(), place(coverage[whole], first[whole])[0], 1)
    np.add.at(changes.ravel(), place(coverage[whole], stop[whole])[0], -1)

    cells, known = place(counts, step(counts["date"], "right") - 1)
    sums = np.bincount(cells, counts["count"].to_numpy(float)[known], minlength=changes.size)
    covered = np.cumsum(changes, axis=2, dtype=np.int8) > 0
    return np.where(covered, sums.reshape(shape), np.nan)[..., :-1]
