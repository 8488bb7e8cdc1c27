"""Load what is new from every source."""

from collections.abc import Callable
from datetime import date

from prefect import flow

from crimecast.errors import CrimecastError
from crimecast.flows.lifecycle import recorded_run
from crimecast.flows.tokenize import ingest_articles
from crimecast.tasks.ingest import Window, count_crimes, fetch, load_features, write_ledger
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span


@flow(name="ingest", flow_run_name="ingest")
def ingest(project: str) -> Run:
    """Load what is new from every source."""
    with recorded_run(project, "ingest") as run:
        ingest_sources(run)
    return run


def ingest_sources(
    run: Run,
    until: date | None = None,
    refetch: Window | None = None,
    check: Callable[[Span], object] | None = None,
) -> None:
    """The first part of every flow. If `check` refuses the counts, no file is loaded."""
    config = run.project.config
    if not config.sources:
        raise CrimecastError("The project has no crime source. Add one: `crimecast run FILE`.")
    until = until or config.today()
    if any(source.kind != "file" for source in config.sources):
        fetch(run, until, refetch)
    ledgers = {"crimes": count_crimes(run, check)}
    ledgers["features"] = load_features(run, until, refetch)
    ledgers["articles"] = ingest_articles(run, until, refetch)
    write_ledger(run, ledgers)
