"""Store a batch of crimes as a load, which is never changed afterwards."""

from datetime import UTC, date, datetime, timedelta
from typing import get_args

import numpy as np

from crimecast.errors import CrimecastError
from crimecast.periods import Calendar, Weekday
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import first_day, period_of, to_date, to_day
from crimecast.warehouse.crimes.dense_run import dense_run
from crimecast.warehouse.crimes.extent import Disc

_CREDIBLE = (to_day(date(1901, 1, 1)), to_day(date(2200, 1, 1)))


def is_loaded(
    connection: Connection, source: str, digest: str, window: tuple[date, date] | None = None
) -> bool:
    """Whether this content is what the source already stands at."""
    start, end = window or (None, None)
    parameters = {"source": source, "digest": digest, "start": start, "end": end}
    return bool(connection.execute(query("crimes/is_current"), parameters).fetchall())


def load_batch(connection: Connection, batch: CrimeBatch, content: str | None = None) -> bool:
    """Store the batch, unless it is stored already. `rebuild_counts` then counts it.

    An earlier load of the same `content` was a misreading of it, and is replaced whole.
    """
    if is_loaded(connection, batch.source, batch.digest, batch.window):
        return False
    if isinstance(batch.rows, str):
        connection.execute(f"create or replace temp view batch_rows as from {batch.rows}")
    else:
        connection.register("batch_rows", batch.rows)
    connection.execute(query("crimes/stage_rows"))
    _store(connection, batch, content)
    connection.execute(query("crimes/drop_staging"))
    connection.execute("drop view batch_rows")
    return True


def _store(connection: Connection, batch: CrimeBatch, content: str | None) -> None:
    source = {"source": batch.source}
    [(load_id, seen_before)] = connection.execute(query("crimes/next_load"), source).fetchall()
    load = {"load_id": load_id}
    connection.execute(query("crimes/stage_days"), load)
    start, end = batch.window or _dense_window(connection, batch)
    window = {"start": start, "last": end - timedelta(days=1)}
    connection.execute(query("crimes/stage_labels"), window)
    connection.execute(query("crimes/stage_stored_form"))
    if seen_before:
        connection.execute(query("crimes/reuse_unchanged_days"), source)
    connection.execute(query("crimes/store_labels"))
    connection.execute(query("crimes/store_load_labels"), load)
    connection.execute(query("crimes/store_rows"), load)
    connection.execute(query("crimes/store_days"), load)
    points = connection.execute(query("crimes/earliest_points"), {"start": start}).fetchnumpy()
    disc = Disc.around(points["lat"], points["lon"]) if len(points["lat"]) else None
    details = {
        "digest": batch.digest,
        "content": content,
        "loaded_at": datetime.now(UTC).replace(tzinfo=None),
        "grain": batch.grain,
        "layout": batch.layout,
        "dates_mean": batch.dates_mean,
        "vouched": batch.window is not None,
        "start": start,
        "end": end,
        "centre_lat": disc and disc.lat,
        "centre_lon": disc and disc.lon,
        "reach_km": disc and disc.reach_km,
        "points_seen": len(points["lat"]),
        "notes": list(batch.notes),
    }
    connection.execute(query("crimes/store_load"), load | source | details)


def _dense_window(connection: Connection, batch: CrimeBatch) -> tuple[date, date]:
    days, rows = _credible_days(connection, "crimes/staged_rows_by_day")
    if not len(days):
        drops = connection.execute(query("crimes/staged_drops")).fetchall()
        why = ", ".join(f"{reason}: {count:,}" for reason, count in drops)
        raise CrimecastError(
            f"{batch.source} has no rows that can be counted ({why or 'no credible dates'}). "
            "Check its date and count columns."
        )
    weekday = get_args(Weekday)[to_date(days[rows.argmax()]).weekday()]
    calendar = Calendar(batch.grain, weekday)
    periods, position = np.unique(period_of(calendar, days), return_inverse=True)
    run = dense_run(periods, np.bincount(position, rows).astype(int), calendar.days_per_period)
    start, stop = first_day(calendar, run).tolist()
    if batch.grain == "day" and np.count_nonzero(days < start) >= 3:
        # An export chosen by report date trails old offences, and is whole from its first report.
        reported, reports = _credible_days(connection, "crimes/staged_reports_by_day")
        if reports.sum() > 0.9 * rows.sum():
            first_report, _ = dense_run(reported, reports, 1)
            if start < first_report < stop and rows[days < first_report].sum() < rows.sum() / 3:
                start = first_report
    return to_date(start), to_date(stop)


def _credible_days(connection: Connection, query_name: str) -> tuple[np.ndarray, np.ndarray]:
    found = connection.execute(query(query_name)).fetchnumpy()
    credible = (found["day"] >= _CREDIBLE[0]) & (found["day"] < _CREDIBLE[1])
    return found["day"][credible], found["rows"][credible]
