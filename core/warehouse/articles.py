"""Store articles, and account for every row of their sources."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from crimecast.sources.articles import ArticleBatch
from crimecast.sources.database import Connection
from crimecast.sql import query


@contextmanager
def as_table(connection: Connection, name: str, frame: pd.DataFrame) -> Iterator[None]:
    """Let the block's queries read a frame under that name."""
    connection.register(name, frame)
    yield
    connection.unregister(name)


def store_articles(
    connection: Connection, batch: ArticleBatch, source: str, setting: str, digest: str | None
) -> None:
    """Store a whole file, which has a digest, or one window from a connector, which has none."""
    named = {"source": source}
    with as_table(connection, "arrivals", batch.articles.reset_index(names="position")):
        replaced = "texts/remove_replaced_by_file" if digest else "texts/remove_refetched"
        connection.execute(query(replaced), named)
        [(load_number,)] = connection.execute(query("texts/next_load")).fetchall()
        connection.execute(query("texts/add_articles"), named | {"load_number": load_number})
        connection.execute(query("texts/add_texts"))
    load = {"setting": setting, "digest": digest, "rows_dropped": batch.rows_dropped}
    connection.execute(query("texts/record_source"), named | load | {"load_number": load_number})


def use_only(connection: Connection, settings: list[str]) -> None:
    """Articles from any other [[texts]] entry are kept, but no longer read."""
    connection.execute(query("texts/use_only"), {"settings": settings})


def loaded_files(connection: Connection) -> set[tuple[str, str, str]]:
    """The source, setting and digest of each."""
    return set(connection.execute(query("texts/loaded_files")).fetchall())


def text_ledger(connection: Connection) -> pd.DataFrame:
    return connection.execute(query("texts/ledger")).df()


def has_articles(connection: Connection) -> bool:
    return bool(connection.execute(query("texts/any_article")).fetchall())
