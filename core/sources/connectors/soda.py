"""Query any Socrata dataset, through SODA 2.1 or 3."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any

from crimecast.errors import CrimecastError
from crimecast.sources.http import HttpClient, ServiceError
from crimecast.sources.keys import Key, scrub

PAGE_ROWS = 50_000
MAX_PAGES = 1000

Row = dict[str, Any]  # numbers arrive as text, and null fields are left out


def name(field: str) -> str:
    """A field's name, quoted so that it can be nothing else."""
    if not re.fullmatch(r"[\w:@]+", field, re.ASCII):
        raise CrimecastError(
            f"'{field}' is not a Socrata field name. Use the API field name from the dataset's "
            "page, such as `primary_type`."
        )
    return f"`{field.lower()}`"


def text(value: str) -> str:
    """A value as an SQL text literal."""
    return "'" + value.replace("'", "''") + "'"


def between(field: str, start: date, end: date) -> str:
    """The condition for `[start, end)`. Floating timestamps are on the city's wall clock."""
    return f"{name(field)} >= '{start}T00:00:00' AND {name(field)} < '{end}T00:00:00'"


def soda_http(service: str, token_env: str, api: str = "2.1") -> HttpClient:
    """A connection for `Dataset`. Only SODA 3 insists on a token."""
    key = Key(token_env, header="X-App-Token", required=api == "3")
    return HttpClient(service, key, calls_per_second=10, timeout_seconds=600)


@dataclass(frozen=True)
class Dataset:
    http: HttpClient
    url: str  # the portal's
    id: str
    api: str = "2.1"

    def rows(
        self, select: Sequence[str], where: str = "", group: Sequence[str] = ()
    ) -> Iterator[Row]:
        """Every row of a query, page by page. Build its parts with `name`, `text` and `between`."""
        clauses = {
            "select": ", ".join(select),
            "where": where,
            "group": ", ".join(group),
            "order": ", ".join(group) or ":id",  # unordered pages skip and repeat rows
        }
        for page in count():
            rows = self._page(clauses, page)
            yield from rows
            if len(rows) < PAGE_ROWS:
                return
            if page == MAX_PAGES:
                raise ServiceError(
                    f"Dataset {self.id} has more than {MAX_PAGES * PAGE_ROWS:,} rows for one "
                    "query. Narrow the source's dates or types."
                )

    def summary(self, select: Sequence[str], where: str = "") -> Row:
        """The one row of a query that only aggregates."""
        rows = self._page({"select": ", ".join(select), "where": where}, 0)
        if len(rows) != 1:
            raise ServiceError(f"Dataset {self.id} sent {len(rows)} rows for a total. Try later.")
        return rows[0]

    def count(self, where: str = "") -> int:
        return int(self.summary(["count(*) AS n"], where)["n"])

    def _page(self, clauses: dict[str, str], page: int) -> list[Row]:
        clauses = {word: clause for word, clause in clauses.items() if clause}
        portal = self.url.rstrip("/")
        if self.api == "3":
            words = {"select": "SELECT", "where": "WHERE", "group": "GROUP BY", "order": "ORDER BY"}
            body = {
                "query": " ".join(f"{words[word]} {clause}" for word, clause in clauses.items()),
                "page": {"pageNumber": page + 1, "pageSize": PAGE_ROWS},
                "includeSynthetic": False,
            }
            reply = self.http.json(f"{portal}/api/v3/views/{self.id}/query.json", body=body)
        else:
            params = {f"${word}": clause for word, clause in clauses.items()}
            paging = {"$limit": str(PAGE_ROWS), "$offset": str(page * PAGE_ROWS)}
            reply = self.http.json(f"{portal}/resource/{self.id}.json", params | paging)
        if not isinstance(reply, list):
            raise ServiceError(
                f"{self.http.service} sent no rows for dataset {self.id}, but "
                f"{scrub(str(reply))[:300]}. "
                "Check the source's settings, or try again later."
            )
        return reply
