"""Count the words of each text once."""

import numpy as np
import pandas as pd

from crimecast.progress import Progress, silent
from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sources.tokens import count_words
from crimecast.sql import query
from crimecast.warehouse.articles import as_table
from crimecast.warehouse.connection import open_warehouse

_CHARACTERS_AT_ONCE = 10_000_000  # bounds the memory, and the work that a killed run loses


def count_new_texts(project: Project, progress: Progress = silent) -> int:
    """Returns how many there were. The warehouse is free for others while words are counted."""
    with open_warehouse(project) as connection:
        waiting = connection.execute(
            query("texts/uncounted"), {"characters": _CHARACTERS_AT_ONCE}
        ).fetchall()
    for done, (text_ids,) in enumerate(waiting, start=1):
        with open_warehouse(project) as connection:
            texts = connection.execute(query("texts/bodies"), {"text_ids": text_ids}).df()
        counts = tally(texts)
        with open_warehouse(project) as connection:
            store_word_counts(connection, texts, counts)
        progress(done, len(waiting))
    return sum(len(text_ids) for (text_ids,) in waiting)


def tally(texts: pd.DataFrame) -> pd.DataFrame:
    """From text_id and body, one row per distinct text and word."""
    distinct = texts.drop_duplicates("text_id")
    counters = [count_words(body) for body in distinct["body"]]
    return pd.DataFrame(
        {
            "text_id": np.repeat(distinct["text_id"].to_numpy(), [len(each) for each in counters]),
            "word": pd.Series([word for each in counters for word in each], dtype=object),
            "count": np.array([count for each in counters for count in each.values()], np.int32),
        }
    )


def store_word_counts(connection: Connection, texts: pd.DataFrame, counts: pd.DataFrame) -> None:
    """Texts that another command counted meanwhile are left as they are."""
    with as_table(connection, "tallies", counts):
        connection.execute(query("texts/add_word_counts"))
    connection.execute(query("texts/mark_counted"), {"text_ids": texts["text_id"].tolist()})
