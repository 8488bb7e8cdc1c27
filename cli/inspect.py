"""`status` and `sql`. They read the snapshot, so they never wait for a run or hold one up."""

import csv
import io
import sys
from collections.abc import Iterable
from pathlib import Path

import duckdb

from crimecast.cli.terminal import show
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.report.csv_files import as_text
from crimecast.sql import query
from crimecast.warehouse.connection import open_snapshot
from crimecast.warehouse.freshness import freshness
from crimecast.warehouse.span import read_span

_ROWS_AT_A_TIME = 10_000


def print_status(folder: Path) -> None:
    project = Project.at(folder)
    config = project.config
    show(f"{config.name or project.folder.name}{' (simulated)' if config.simulated else ''}")
    if not project.snapshot_path.exists():
        show("Nothing is loaded yet. Run `crimecast run` or `crimecast ingest`.")
        return
    with open_snapshot(project) as connection:

        def lines(name: str, layout: str) -> list[str]:
            return [layout.format(*row) for row in connection.execute(query(name)).fetchall()]

        span = read_span(connection)
        show(f"Counts by {span.calendar.period}, {span.first} to {span.last}.")
        if span.provisional_periods:
            show(f"Those after {span.last_settled} are provisional.")
        feeds = freshness(connection, project, config.today())
        _section("Sources", lines("runs/sources", "{}: {} to {}"))
        if feeds:
            _section("Feeds", [("STALE: " if each.stale else "") + each.message for each in feeds])
        _section("Gaps", lines("runs/gaps", "{} to {}"))
        _section("Data quality", lines("runs/findings", "{}"))
        _section("Recent runs", lines("runs/recent", "{2:%Y-%m-%d %H:%M} UTC  {1:<9} {0}"))


def print_query(folder: Path, text: str) -> None:
    with open_snapshot(Project.at(folder), enable_external_access=False) as connection:
        try:
            if not connection.extract_statements(text):
                raise CrimecastError('The query is empty. Try `crimecast sql "show tables"`.')
            if sys.stdout.isatty():
                if (table := connection.sql(text)) is not None:
                    table.show(max_rows=100)
                return
            rows = connection.execute(text)
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")  # like every other CSV that it writes
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(column[0] for column in rows.description or [])
            while batch := rows.fetchmany(_ROWS_AT_A_TIME):
                writer.writerows(map(as_text, row) for row in batch)
            sys.stdout.flush()
        except duckdb.Error as error:
            raise CrimecastError(
                f"{error}\nQueries are read-only, and `show tables` lists what there is."
            ) from None


def _section(title: str, lines: Iterable[str]) -> None:
    show("", title, *(f"  {line}" for line in list(lines) or ["none"]))
