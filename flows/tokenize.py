"""Load articles and turn them into word counts."""

from datetime import date

import pandas as pd
from prefect import flow

from crimecast.project import Project
from crimecast.tasks.texts import load_texts, tokenize_texts
from crimecast.warehouse.runs import Run


@flow(name="tokenize", flow_run_name="tokenize new articles")
def tokenize(project: str) -> int:
    """Count the words of each article that is new or edited. Returns how many there were."""
    return tokenize_texts(Project.at(project))


def ingest_articles(run: Run, until: date, refetch: tuple[date, date] | None) -> pd.DataFrame:
    """Returns the rows for ingest.csv. A source that fails becomes a note, and the run goes on."""
    load = load_texts(run.project, until, refetch)
    run.note(*load.notes, *load.failures)
    if load.has_uncounted:
        tokenize(str(run.project.folder))
    return load.ledger
