"""Read dated articles from a table, in the one shape that the warehouse takes."""

import hashlib
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from crimecast.config.texts import TextFile, TextRole
from crimecast.errors import CrimecastError
from crimecast.sources.database import connect
from crimecast.sources.tables import Day, Field, Table, Text, open_table

# For each role, the names that its column goes by, the likeliest first.
_NAMES: dict[TextRole, str] = {
    "date": "date, published, published at, published on, publication date, date published, "
    "publish date, published date, pub date, web publication date, datetime, timestamp, "
    "created at, created, posted, month",
    "text": "text, body, body text, full text, article text, article body, content, story, "
    "article, summary, abstract, description, snippet",
    "title": "title, headline, web title, heading, subject",
    "id": "id, article id, doc id, document id, guid, uuid",
    "url": "url, web url, link",
}
_WORDS_OF_PROSE = 8  # a column of an unknown name holds the text if its cells average this many


@dataclass(frozen=True)
class ArticleBatch:
    articles: pd.DataFrame  # article_id, published_on, title, url, body and text_id
    rows_dropped: int  # with no date or no text
    notes: tuple[str, ...] = ()


def read_article_file(path: Path, settings: TextFile, timezone: str) -> ArticleBatch:
    with connect() as connection, open_table(connection, path, settings) as table:
        columns = _columns(table, settings)
        wanted: dict[str, Field] = {role: Text(name) for role, name in columns.items()}
        loaded = table.load({**wanted, "date": Day(columns["date"], timezone=timezone)})
        return article_batch(connection.table(loaded).df(), tuple(table.notes))


def article_batch(rows: pd.DataFrame, notes: tuple[str, ...] = ()) -> ArticleBatch:
    """From a frame with a column for each role that it has. Nothing else in it is kept."""
    texts = rows.reindex(columns=["id", "title", "url", "text"]).astype("str")
    texts = texts.apply(lambda column: column.str.strip()).replace("", np.nan).astype("str")
    articles = pd.DataFrame(
        {
            "article_id": texts["id"].fillna(texts["url"]),
            "published_on": rows["date"],
            "title": texts["title"].str.replace(r"\s+", " ", regex=True),
            "url": texts["url"].where(texts["url"].str.match("https?://", case=False)),
            "body": texts["text"].fillna(texts["title"]),
        }
    ).dropna(subset=["published_on", "body"], ignore_index=True)
    articles["text_id"] = np.array([_text_id(body) for body in articles["body"]], dtype=np.int64)
    return ArticleBatch(articles, len(rows) - len(articles), notes)


def _text_id(body: str) -> int:
    """Equal for texts that differ only in spacing, letter case or how accents are encoded."""
    plain = " ".join(unicodedata.normalize("NFKC", body).lower().split())
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest(), signed=True)


def _columns(table: Table, settings: TextFile) -> dict[TextRole, str]:
    columns = {role: table.require(name) for role, name in settings.columns.items()}
    for role, names in _NAMES.items():
        found = table.find(*names.split(", "))
        if found is not None and found not in columns.values():
            columns.setdefault(role, found)

    unused = [name for name in table.columns if name not in columns.values()]
    if "date" not in columns:
        dated = [name for name in unused if "date" in name.lower() or "publish" in name.lower()]
        if len(dated) != 1:
            raise _unrecognised("date", table)
        columns["date"] = dated[0]
    if "text" not in columns:
        prose = [name for name in unused if _mean_words(table.sample[name]) >= _WORDS_OF_PROSE]
        if len(prose) == 1:
            columns["text"] = prose[0]
        elif prose or "title" not in columns:
            raise _unrecognised("text", table)
    return columns


def _mean_words(cells: list[str | None]) -> float:
    return sum(len(cell.split()) for cell in cells if cell) / max(len(cells), 1)


def _unrecognised(role: TextRole, table: Table) -> CrimecastError:
    return CrimecastError(
        f"Cannot tell which column of {table.name} holds each article's {role}. Its columns are: "
        f'{", ".join(table.columns)}. Name it under [[texts]]: columns = {{ {role} = "..." }}.'
    )
