"""What became of every row, and what to know about the data."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from crimecast.report.briefing.tables import read
from crimecast.sources.database import Connection
from crimecast.warehouse import accounts
from crimecast.warehouse.runs import Run

_DATES_MEAN = {
    "occurred": "Crimes are dated by when they occurred.",
    "reported": "Crimes are dated by when they were reported.",
    "mixed": "Some sources date crimes by when they occurred, and others by when reported.",
    "unstated": "The sources do not say whether dates mean when crimes occurred or were reported.",
}


@dataclass(frozen=True)
class Quality:
    sources: pd.DataFrame
    drop_reasons: pd.DataFrame
    findings: pd.DataFrame
    revisions: pd.DataFrame
    dates_mean: str
    notes: list[str]


def read_quality(connection: Connection, run: Run) -> Quality:
    sources = read(connection, "sources", run_id=run.run_id)
    shorten = without_folders(sources["source"])
    findings = accounts.findings(connection)
    for table, column in ((sources, "source"), (findings, "source"), (findings, "message")):
        table[column] = table[column].map(shorten, na_action="ignore")
    return Quality(
        sources=sources,
        drop_reasons=accounts.drop_reasons(connection),
        findings=findings,
        revisions=read(connection, "revisions", run_id=run.run_id),
        dates_mean=_DATES_MEAN[read(connection, "settings")["dates_mean"].iloc[0]],
        notes=[shorten(note) for note in run.notes],
    )


def without_folders(sources: Iterable[str]) -> Callable[[str], str]:
    """A briefing is sent to others, who need not see where the analyst keeps the files."""
    paths = (re.search(r"(?:^| )((?:[A-Za-z]:|~|\.\.)?/.*)", source) for source in sources)
    folders = {f"{PurePosixPath(path[1]).parent}/" for path in paths if path} - {"//"}
    pattern = re.compile("|".join(map(re.escape, sorted(folders, key=len, reverse=True))))
    return lambda text: pattern.sub("", text)
