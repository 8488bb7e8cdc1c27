"""Bring each kind of source into the warehouse."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date

import pandas as pd

from crimecast.report.csv_files import write_csv
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.tasks.progress import progress_bar
from crimecast.tasks.step import step
from crimecast.warehouse import accounts
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.features import ingest_features
from crimecast.warehouse.fetching import fetch_crimes
from crimecast.warehouse.freshness import refuse_stale
from crimecast.warehouse.history import revisions_since
from crimecast.warehouse.results import append
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span, read_span

Window = tuple[date, date]  # [start, end)

LEDGER_COLUMNS = ["source", "rows_read", "rows_loaded", "rows_duplicate", "rows_dropped"]


@step("fetch crimes to {until}")
def fetch(run: Run, until: date, refetch: Window | None) -> None:
    with progress_bar("Fetching crimes") as progress:
        run.note(*fetch_crimes(run.project, until, refetch, progress))


@step("load crime files and count")
def count_crimes(run: Run, check: Callable[[Span], object] | None) -> pd.DataFrame:
    """Load the files and rebuild the counts, all or nothing; `check` may still refuse them."""
    with progress_bar("Counting crimes"), open_warehouse(run.project) as connection:
        run.note(*load_files(connection, run.project))
        rebuild_counts(connection, run.project)
        if check:
            check(read_span(connection))
        run.note(*accounts.notes(connection))
        write_csv(accounts.counts_table(connection), run.folder / "counts.csv")
        write_csv(connection.sql(query("runs/coverage")), run.folder / "coverage.csv")
        _record_revisions(connection, run)
        return accounts.ledger(connection)


def _record_revisions(connection: Connection, run: Run) -> None:
    [(since,)] = connection.execute(query("runs/previous")).fetchall()
    revisions = revisions_since(connection, run.project, since) if since else pd.DataFrame()
    if len(revisions):
        append(connection, "run_revisions", revisions, run_id=run.run_id)
        write_csv(revisions, run.folder / "revisions.csv")
        run.note(
            f"{len(revisions):,} counts were revised since {since:%Y-%m-%d}: see revisions.csv."
        )


@step("check that the feeds are fresh")
def check_feeds(run: Run, as_of: date | None) -> None:
    with open_warehouse(run.project) as connection:
        refuse_stale(connection, run.project, as_of or run.project.config.today())


@step("load features to {until}")
def load_features(run: Run, until: date, refetch: Window | None) -> pd.DataFrame:
    with progress_bar("Loading features"):
        loads = ingest_features(run.project, until, refetch)
    for load in loads:
        run.note(*load.notes)
        if load.error:
            run.note(
                f"{load.source} failed, and the run went on without its latest data: {load.error}"
            )
    return pd.DataFrame(map(asdict, loads), columns=LEDGER_COLUMNS)


@step("account for every row")
def write_ledger(run: Run, ledgers: dict[str, pd.DataFrame]) -> None:
    """`ledgers` is by what the sources hold: crimes, features or articles."""
    parts = [ledger.assign(holds=holds) for holds, ledger in ledgers.items() if len(ledger)]
    ledger = pd.concat(parts, ignore_index=True).convert_dtypes()
    write_csv(ledger, run.folder / "ingest.csv")
    with open_warehouse(run.project) as connection:
        append(connection, "run_ledgers", ledger, run_id=run.run_id)
    crimes = ledgers["crimes"][LEDGER_COLUMNS[1:]].sum()
    run.summary.append(
        f"Crime rows: {crimes['rows_read']:,} read, {crimes['rows_loaded']:,} loaded, "
        f"{crimes['rows_duplicate']:,} duplicate, {crimes['rows_dropped']:,} dropped."
    )
