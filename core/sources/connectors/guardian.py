"""Articles from the Guardian's Open Platform, oldest first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any

import pandas as pd

from crimecast.config.connectors import Guardian
from crimecast.errors import CrimecastError
from crimecast.sources.connectors.feed import DAY, months
from crimecast.sources.http import HttpClient, ServiceError, TryAgain
from crimecast.sources.keys import Key

PAGE_ARTICLES = 50  # the documented maximum


class QuotaSpent(CrimecastError):
    """No more calls may be made today. What came before it is whole."""

    def __init__(self, source: str) -> None:
        super().__init__(
            f"{source}: today's calls to the Guardian are used up. The next run will go on from "
            "where this one stopped."
        )


@dataclass(frozen=True)
class ArticleWindow:
    """One page of articles. With the pages before it, it completes every day before `end`."""

    start: date
    end: date
    articles: pd.DataFrame  # id, published_at (UTC), headline, body, url


def article_windows(
    settings: Guardian, start: date, end: date, spend_call: Callable[[], None]
) -> Iterator[ArticleWindow]:
    """The articles of `[start, end)`. Asking by month keeps far short of the limit on paging."""
    key = Key(settings.key_env, parameter="api-key")
    with HttpClient(settings.name, key, settings.calls_per_second, before_call=spend_call) as http:
        for first, following in months(start, end):
            while first < following:
                for window in _pages(http, settings, first, following):
                    yield window
                    first = window.end


def _pages(http: HttpClient, settings: Guardian, start: date, end: date) -> Iterator[ArticleWindow]:
    """Stops early if the total changes, since the pages have then shifted."""
    search = {"tag": settings.tag, "section": settings.section, "q": settings.query}
    params: dict[str, str | int] = {
        **{name: text for name, text in search.items() if text},
        "type": "article",
        "from-date": start.isoformat(),
        "to-date": (end - DAY).isoformat(),
        "order-by": "oldest",
        "page-size": PAGE_ARTICLES,
        "show-fields": "headline,bodyText",
    }
    total = None
    for page in count(1):
        try:
            reply = http.json(f"{settings.url}/search", params | {"page": page}, check=_check)
        except ServiceError as error:
            if error.status == 429:
                raise QuotaSpent(settings.name) from None
            raise
        answer = reply["response"]
        if total not in (None, answer["total"]):
            return
        total, articles = answer["total"], _articles(answer["results"])
        if page >= answer["pages"]:
            yield ArticleWindow(start, end, articles)
            return
        complete = min(max(start, articles["published_at"].max().date()), end - DAY)
        yield ArticleWindow(start, complete, articles)
        start = complete


def _check(reply: Any) -> None:
    try:
        answer = reply["response"]
        results, size = answer["results"], answer["pageSize"]
        expected = max(0, min(size, answer["total"] - (answer["currentPage"] - 1) * size))
    except (KeyError, TypeError):
        raise TryAgain(f"it sent no results, but {reply}") from None
    if len(results) < expected:
        raise TryAgain(f"it sent {len(results)} of a page's {expected} articles")
    if results and not any("bodyText" in result.get("fields", {}) for result in results):
        raise TryAgain("it sent articles without their text, which your key may not allow")


def _articles(results: list[dict[str, Any]]) -> pd.DataFrame:
    rows = [
        (
            result["id"],
            result["webPublicationDate"],
            result.get("fields", {}).get("headline") or result["webTitle"],
            result.get("fields", {}).get("bodyText", ""),
            result["webUrl"],
        )
        for result in results
    ]
    articles = pd.DataFrame(
        rows, columns=["id", "published_at", "headline", "body", "url"], dtype=str
    )
    articles["published_at"] = pd.to_datetime(articles["published_at"], format="ISO8601", utc=True)
    return articles.drop_duplicates("id")
