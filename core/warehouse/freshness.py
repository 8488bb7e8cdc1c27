"""How far each crime connector has got, and whether that is recent enough to forecast from."""

from dataclasses import dataclass
from datetime import date

from crimecast.config.connectors import FeedSettings
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sql import query


class StaleFeedError(CrimecastError):
    """A crime feed has stopped, so a forecast would pass off old days as the latest."""


@dataclass(frozen=True)
class Freshness:
    source: str
    last_day: date | None  # the last that it covers
    days_behind: int | None
    stale_after_days: int
    stale: bool

    @property
    def message(self) -> str:
        if self.last_day is None:
            return f"{self.source} has given no crimes yet."
        limit = f", past its limit of {self.stale_after_days}" if self.stale else ""
        return f"{self.source} ends on {self.last_day}, {self.days_behind} days back{limit}."


def freshness(connection: Connection, project: Project, today: date) -> list[Freshness]:
    """One entry for each connector, as the counts were last built. Files never go stale."""
    last_days = dict(connection.execute(query("fetching/last_days")).fetchall())
    return [
        _judge(source, last_days.get(source.name), today)
        for source in project.config.sources
        if isinstance(source, FeedSettings)
    ]


def refuse_stale(connection: Connection, project: Project, today: date) -> None:
    """Call before forecasting, with the run's as-of date when it has one."""
    if stale := [feed.message for feed in freshness(connection, project, today) if feed.stale]:
        raise StaleFeedError(
            f"No forecast was made, because the crime data is stale. {' '.join(stale)} Check "
            "whether the publisher has paused or moved the dataset. To forecast from the old data "
            "anyway, pass --as-of with its last day. If the feed is always this late, as a "
            "quarterly one is, raise its `stale_after_days` in crimecast.toml."
        )


def _judge(source: FeedSettings, last_day: date | None, today: date) -> Freshness:
    limit = source.stale_after_days
    if last_day is None:
        return Freshness(source.name, None, None, limit, stale=True)
    wanted_until = min(today, source.end or today)
    days_behind = max(0, (today - last_day).days)
    return Freshness(
        source.name, last_day, days_behind, limit, (wanted_until - last_day).days > limit
    )
