"""Fetch the Guardian's articles from where the last run stopped, within the day's quota."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from crimecast.config.connectors import Guardian
from crimecast.project import Project
from crimecast.sources.connectors.feed import DAY
from crimecast.sources.connectors.guardian import ArticleWindow, QuotaSpent, article_windows
from crimecast.sql import query
from crimecast.warehouse.connection import open_warehouse


def guardian_windows(
    project: Project,
    settings: Guardian,
    until: date | None,
    refetch: tuple[date, date] | None = None,
) -> Iterator[ArticleWindow]:
    """New articles up to and including `until`, or else all those of a backfill's range.

    Iterate outside the warehouse's lock, and store each window by article id before asking for
    the next: asking moves the cursor. Raises QuotaSpent when the day's calls run out.
    """
    end = min(until + DAY, _today()) if until else _today()
    search = settings.model_dump_json(include={"name", "start", "tag", "section", "query"})
    if refetch:
        backfill = f"{search} {refetch[0]} {refetch[1]}"  # a cursor of its own, so that it resumes
        first = max(refetch[0], settings.start)
        yield from _resume(project, settings, backfill, first, min(refetch[1], end))
        with open_warehouse(project) as connection:
            connection.execute(query("fetching/forget_article_cursor"), {"search": backfill})
    else:
        yield from _resume(project, settings, search, settings.start, end)


def _resume(
    project: Project, settings: Guardian, search: str, start: date, end: date
) -> Iterator[ArticleWindow]:
    def spend_call() -> None:
        today = {"key_variable": settings.key_env, "day": _today()}
        with open_warehouse(project) as connection:
            [(calls,)] = connection.execute(query("fetching/count_call"), today).fetchall()
            if calls > settings.calls_per_day:
                raise QuotaSpent(settings.name)

    with open_warehouse(project) as connection:
        cursor = connection.execute(query("fetching/article_cursor"), {"search": search}).fetchall()
    for window in article_windows(settings, cursor[0][0] if cursor else start, end, spend_call):
        yield window
        with open_warehouse(project) as connection:
            moved = {"search": search, "next_day": window.end}
            connection.execute(query("fetching/move_article_cursor"), moved)


def _today() -> date:
    return datetime.now(UTC).date()
