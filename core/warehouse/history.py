"""What was known at a past time, and what has been revised since.

Both recount the loads made by then under today's settings, so that the answers compare with
today's counts. A time with no zone is UTC.
"""

from datetime import UTC, datetime

import pandas as pd

from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.changes import recount
from crimecast.warehouse.crimes.days import BEGINNING, to_date
from crimecast.warehouse.crimes.plan import Plan, make_plan
from crimecast.warehouse.crimes.source_names import counting_sources, latest_loads
from crimecast.warehouse.crimes.tally import Tally, tally

_KEYS = ["date", "region", "crime_type"]


def known_at(connection: Connection, project: Project, time: datetime) -> Tally | None:
    """The counts and coverage as the loads made by then give them; None before any load."""
    plan = _plan_at(connection, project, _in_utc(time))
    return None if plan is None else tally(connection, plan, BEGINNING)


def revisions_since(connection: Connection, project: Project, time: datetime) -> pd.DataFrame:
    """Each count that was known then and has changed: `previous`, `current` and `change`.

    Call it after `rebuild_counts`.
    """
    time = _in_utc(time)
    is_unchanged = latest_loads(connection, time) == latest_loads(connection)
    plan = None if is_unchanged else _plan_at(connection, project, time)
    if plan is None:
        return pd.DataFrame(columns=[*_KEYS, "previous", "current", "change"])
    since, earlier, _ = recount(connection, plan)
    connection.register("earlier_counts", earlier.counts)
    connection.register("earlier_coverage", earlier.coverage)
    revisions = connection.execute(query("crimes/revisions"), {"since": to_date(since)}).df()
    connection.unregister("earlier_counts")
    connection.unregister("earlier_coverage")
    return revisions


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def _plan_at(connection: Connection, project: Project, time: datetime) -> Plan | None:
    if not counting_sources(connection, project.config, time):
        return None
    return make_plan(connection, project, time)
