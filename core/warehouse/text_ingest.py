"""Load what is new from every source of articles."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd

from crimecast.config.connectors import Guardian
from crimecast.config.texts import TextFile
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.articles import article_batch, read_article_file
from crimecast.sources.crime_files import file_digest, list_files
from crimecast.sql import query
from crimecast.warehouse.article_fetching import guardian_windows
from crimecast.warehouse.articles import loaded_files, store_articles, text_ledger, use_only
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.word_counts import store_word_counts, tally


@dataclass(frozen=True)
class TextLoad:
    ledger: pd.DataFrame  # the rows of ingest.csv
    notes: list[str]
    failures: list[str]  # one for each source that could not be read to its end
    has_uncounted: bool  # some texts wait for their words to be counted


def ingest_texts(
    project: Project, until: date | None = None, refetch: tuple[date, date] | None = None
) -> TextLoad:
    """The dates are for connectors. A source that fails keeps what it had, and stops no other."""
    notes: list[str] = []
    failures: list[str] = []
    with open_warehouse(project) as connection:
        use_only(connection, [_entry(settings) for settings in project.config.texts])
        loaded = loaded_files(connection)
    for settings in project.config.texts:
        with _reported(_entry(settings), failures):
            if isinstance(settings, Guardian):
                _fetch_guardian(project, settings, until, refetch)
                continue
            for source, path in _files(project, settings):
                with _reported(source, failures):
                    notes += _load_file(project, settings, source, path, loaded)
    with open_warehouse(project) as connection:
        ledger = text_ledger(connection)
        has_uncounted = bool(connection.execute(query("texts/any_uncounted")).fetchall())
    notes += [
        f"{row.source}: {row.rows_dropped:,} of {row.rows_read:,} articles have no date or no "
        "text, and are left out."
        for row in ledger.itertuples()
        if row.rows_dropped
    ]
    return TextLoad(ledger, notes, failures, has_uncounted)


@contextmanager
def _reported(source: str, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except CrimecastError as error:
        failures.append(f"The articles from {source} are not up to date. {error}")


def _entry(settings: TextFile | Guardian) -> str:
    return settings.name if isinstance(settings, Guardian) else settings.path


def _files(project: Project, settings: TextFile) -> list[tuple[str, Path]]:
    """Each file, under the name that ingest.csv gives it."""
    root = project.resolve(settings.path)
    if not root.exists():
        raise CrimecastError(f"{root} does not exist. Correct `path` under [[texts]].")
    return [
        ((Path(settings.path) / path.relative_to(root)).as_posix(), path)
        for path in list_files(root)
    ]


def _load_file(
    project: Project, settings: TextFile, source: str, path: Path, loaded: set[tuple[str, str, str]]
) -> tuple[str, ...]:
    timezone = project.config.timezone
    digest = file_digest(path, settings, timezone)
    if (source, settings.path, digest) in loaded:
        return ()
    batch = read_article_file(path, settings, timezone)
    with open_warehouse(project) as connection:
        store_articles(connection, batch, source, settings.path, digest)
    return batch.notes


def _fetch_guardian(
    project: Project, settings: Guardian, until: date | None, refetch: tuple[date, date] | None
) -> None:
    for window in guardian_windows(project, settings, until, refetch):
        rows = window.articles.rename(columns={"headline": "title", "body": "text"})
        local = pd.to_datetime(rows["published_at"], utc=True).dt.tz_convert(
            project.config.timezone
        )
        batch = article_batch(rows.assign(date=local.dt.tz_localize(None).dt.normalize()))
        counts = tally(batch.articles)
        if not settings.keep_bodies:  # never written, as a deleted value can linger in the file
            batch = replace(batch, articles=batch.articles.assign(body=None))
        with open_warehouse(project) as connection:
            store_articles(connection, batch, settings.name, settings.name, digest=None)
            store_word_counts(connection, batch.articles, counts)
