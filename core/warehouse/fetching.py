"""Bring the warehouse up to date with every crime connector, a window at a time."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd
from filelock import FileLock

from crimecast.config.connectors import FeedSettings
from crimecast.errors import CrimecastError
from crimecast.progress import Progress, silent
from crimecast.project import Project
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.connectors.catalogue import open_feed
from crimecast.sources.connectors.feed import DAY, Feed, Window, wanted_days
from crimecast.sources.http import ServiceError
from crimecast.sql import query
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.loads import load_batch

# These change how or when rows are fetched, never which.
_INCIDENTAL_SETTINGS = {
    *("provisional_days", "priority", "stale_after_days", "look_back_days"),
    *("start", "end", "api", "token_env"),
}
# Revisions are small. A window of this many crimes that loses half of them is a broken feed.
_CRIMES_TO_JUDGE_A_FALL = 100


class _Held(NamedTuple):
    start: date
    end: date
    settings: str
    signature: str
    stamp: str
    crimes: int


def fetch_crimes(
    project: Project,
    until: date | None = None,
    refetch: tuple[date, date] | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Load what is new or changed, up to and including `until`, and return notes for the user.

    Windows that overlap `refetch`, a backfill's `[start, end)`, are fetched whether or not they
    seem changed. Call it outside the warehouse's lock, and rebuild the counts afterwards.
    """
    sources = [source for source in project.config.sources if isinstance(source, FeedSettings)]
    for name, uses in Counter(source.name for source in sources).items():
        if uses > 1:
            raise CrimecastError(f"Two sources are called '{name}'. Give each its own `name`.")
    notes: list[str] = []
    for source in sources:
        # One fetch at a time, or a slow one could load its older rows over a later one's.
        with FileLock(project.internal("locks") / "fetch.lock"):
            feed = open_feed(project, source)
            with feed.http:
                notes += _Fetch(project, source, feed, until, refetch).run(progress)
    return notes


@dataclass
class _Fetch:
    project: Project
    source: FeedSettings
    feed: Feed
    until: date | None
    refetch: tuple[date, date] | None

    def __post_init__(self) -> None:
        rows_settings = self.source.model_dump_json(exclude=_INCIDENTAL_SETTINGS)
        self._settings = _digest(rows_settings, self.project.config.timezone)
        self._name = {"source": self.source.name}

    def run(self, progress: Progress) -> list[str]:
        stamp = _digest(self._settings, self.source.start, self.source.end, self.feed.stamp())
        with open_warehouse(self.project) as connection:
            unchanged = connection.execute(query("fetching/feed"), self._name | {"stamp": stamp})
            if (notes := unchanged.fetchall()) and not self.refetch:
                return notes[0][0]
            connection.execute(query("fetching/forget_feed"), self._name)
            rows = connection.execute(query("fetching/windows"), self._name).fetchall()
        held = {key: _Held(*row) for key, *row in rows}

        today = self.project.config.today()
        survey = self.feed.survey(*wanted_days(self.source, today))
        offered = self._without_eroded_day(survey.windows, held)
        wanted = self._until(offered)
        last = max((window.end for window in offered), default=today)
        look_back_from = last - timedelta(days=self.source.look_back_days)
        due = [
            window
            for window in wanted
            if self._is_due(window, held.get(window.key), stamp, window.end > look_back_from)
        ]
        for done, window in enumerate(due, start=1):
            self._load(window, held.get(window.key), stamp)
            progress(done, len(due))
        if wanted == offered:
            with open_warehouse(self.project) as connection:
                state = {"stamp": stamp, "notes": list(survey.notes)}
                connection.execute(query("fetching/record_feed"), self._name | state)
        return list(survey.notes)

    def _without_eroded_day(self, windows: list[Window], held: dict[str, _Held]) -> list[Window]:
        """A feed of the last so many days has usually lost the morning of its first."""
        if not windows or windows[0].whole or windows[0].start == self.source.start:
            return windows
        first = windows[0]
        if not any(old.start < first.start < old.end for old in held.values()):
            return windows
        rest = replace(first, start=first.start + DAY)
        return [rest, *windows[1:]] if rest.start < rest.end else windows[1:]

    def _until(self, windows: list[Window]) -> list[Window]:
        if self.until is None:
            return windows
        return [
            window if window.whole else replace(window, end=min(window.end, self.until + DAY))
            for window in windows
            if window.start <= self.until
        ]

    def _is_due(self, window: Window, held: _Held | None, stamp: str, recent: bool) -> bool:
        if held is None or held.settings != self._settings or self._is_backfilled(window):
            return True
        if not window.whole and window.end > held.end:
            return True
        if window.lacks_late_reports:
            return False  # what we hold was fetched while they could still be had
        return held.signature != _digest(window.signature, window.strays) or (
            recent and held.stamp != stamp
        )

    def _is_backfilled(self, window: Window) -> bool:
        return bool(
            self.refetch and self.refetch[0] < window.end and window.start < self.refetch[1]
        )

    def _load(self, window: Window, held: _Held | None, stamp: str) -> None:
        batch = self.feed.fetch(window)
        start, end = batch.window or (window.start, window.end)
        crimes = _crimes(batch)
        if held and held.settings == self._settings and not self._is_backfilled(window):
            self._refuse_collapse(held, start, end, crimes)
        state = {
            "key": window.key,
            "start": start,
            "end": end,
            "settings": self._settings,
            "signature": _digest(window.signature, window.strays),
            "stamp": stamp,
            "crimes": crimes,
        }
        with open_warehouse(self.project) as connection:
            if start < end:
                load_batch(connection, _with_strays(batch, window.strays))
            connection.execute(query("fetching/record_window"), self._name | state)

    def _refuse_collapse(self, held: _Held, start: date, end: date, crimes: int) -> None:
        """A portal that is reloading agrees with its own totals, so only the past shows it up."""
        held_days = (held.end - held.start).days
        expected = held.crimes * min((end - start).days, held_days) / max(held_days, 1)
        if expected >= _CRIMES_TO_JUDGE_A_FALL and crimes < expected / 2:
            raise ServiceError(
                f"{self.source.name} now has {crimes:,} crimes from {start} to {end - DAY}, where "
                f"it had about {expected:,.0f}. The earlier rows were kept. Run again later; if "
                f"the fall is real, accept it with `crimecast backfill --from {start} --to "
                f"{end - DAY}`."
            )


def _with_strays(batch: CrimeBatch, strays: int) -> CrimeBatch:
    """An empty row stands for each one that was not fetched, so that the ledger counts it."""
    if not strays:
        return batch
    assert isinstance(batch.rows, pd.DataFrame)
    unfetched = batch.rows[:0].reindex(range(strays)).assign(drop_reason="no date, or a stray one")
    rows = pd.concat([batch.rows, unfetched], ignore_index=True)
    return replace(batch, rows=rows, digest=_digest(batch.digest, strays))


def _crimes(batch: CrimeBatch) -> int:
    assert isinstance(batch.rows, pd.DataFrame)
    return int(batch.rows["count"].sum())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
