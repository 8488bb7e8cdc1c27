"""What was counted, what became of every row, and what to know about the data."""

import json
from itertools import groupby

import pandas as pd
from duckdb import DuckDBPyRelation

from crimecast.sources.database import Connection
from crimecast.sql import query

_NOTES_OF_A_KIND = 4


def ledger(connection: Connection) -> pd.DataFrame:
    """The rows of ingest.csv."""
    return connection.execute(query("crimes/ledger")).df()


def drop_reasons(connection: Connection) -> pd.DataFrame:
    return connection.execute(query("crimes/drop_reasons")).df()


def counts_table(connection: Connection) -> DuckDBPyRelation:
    """The rows of counts.csv, which can be millions and so stay in DuckDB."""
    return connection.sql(query("crimes/counts_csv"))


def findings(connection: Connection) -> pd.DataFrame:
    return connection.execute(query("crimes/findings")).df()


def notes(connection: Connection) -> list[str]:
    """The findings as sentences for the terminal, with only the first few of each kind."""
    sentences = []
    found = connection.execute(query("crimes/findings")).fetchall()
    for kind, group in groupby(found, key=lambda finding: finding[0]):
        if kind == "pile-up":
            sentences += _pile_up_note([json.loads(figures) for *_, figures in group])
            continue
        messages = [message for _, _, message, _ in group]
        sentences += messages[:_NOTES_OF_A_KIND]
        if (more := len(messages) - _NOTES_OF_A_KIND) > 0:
            sentences.append(f"The table `findings` has {more:,} more of the kind '{kind}'.")
    return sentences


def _pile_up_note(pile_ups: list[dict]) -> list[str]:
    """Only when they change the counts."""
    if not pile_ups[0]["kept_out"]:
        return []
    return [
        f"Single points with an outsized share of the crimes, such as station houses: "
        f"{len(pile_ups):,}. On this fine grid their crimes count as unlocated."
    ]
