"""Query one layer of an ArcGIS FeatureServer."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import count
from typing import Any

from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError
from crimecast.sources.http import HttpClient, ServiceError, TryAgain

Feature = dict[str, Any]

_EMPTY_PAGES_ALLOWED = 20
_TEXT_TYPES = ("esriFieldTypeString", "esriFieldTypeGUID", "esriFieldTypeGlobalID")


class Layer:
    def __init__(self, http: HttpClient, url: str) -> None:
        self._http, self._url = http, url.removesuffix("/query")

    @cached_property
    def about(self) -> dict[str, Any]:
        about = self._http.json(self._url, {"f": "json"}, check=self._check)
        if not about.get("fields"):
            raise CrimecastError(
                f"{self._url} is not a layer. The address should end with the layer's number, "
                "as in .../FeatureServer/0."
            )
        return about

    def field(self, name: str) -> dict[str, Any]:
        """The layer's description of a field. Only names from it are ever put in a query."""
        fields = {field["name"].lower(): field for field in self.about["fields"]}
        if name.lower() not in fields:
            known = [field["name"] for field in fields.values()]
            raise CrimecastError(
                f"{self._http.service} has no field '{name}'; it may have been renamed. "
                f"{suggestion(name, known)} Correct it in crimecast.toml."
            )
        return fields[name.lower()]

    def between(self, name: str, start: date, end: date) -> str:
        field = self.field(name)
        literal = {
            "esriFieldTypeDate": "TIMESTAMP '{} 00:00:00'",
            "esriFieldTypeDateOnly": "DATE '{}'",
        }.get(field["type"])
        if literal is None:
            raise CrimecastError(
                f"{self._http.service}: '{name}' is not a date field, but {field['type']}. Name "
                "another in `columns`, or export the layer and add it as a file."
            )
        column = field["name"]
        return f"{column} >= {literal.format(start)} AND {column} < {literal.format(end)}"

    def one_of(self, name: str, values: Sequence[str]) -> str:
        field = self.field(name)
        if field["type"] in _TEXT_TYPES:
            values = ["'" + value.replace("'", "''") + "'" for value in values]
        elif not all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value) for value in values):
            raise CrimecastError(
                f"{self._http.service}: '{name}' holds numbers, so `only` must list numbers for it."
            )
        return f"{field['name']} IN ({', '.join(values)})"

    def count(self, where: str) -> int:
        return self._query("count", where=where, returnCountOnly="true")["count"]

    def features(self, where: str, fields: Sequence[str], *, points: bool) -> list[Feature]:
        """Each feature once, with only the fields named."""
        key = self._object_id
        options: dict[str, Any] = {
            "outFields": ",".join(dict.fromkeys([key, *fields])),
            "returnGeometry": str(points).lower(),
            "outSR": 4326,
        }
        pages = self.about.get("advancedQueryCapabilities", {}).get("supportsPagination")
        features = self._by_offset(where, options) if pages else self._by_ids(where, options)
        by_id: dict[int, Feature] = {}
        for feature in features:
            if by_id.setdefault(feature["attributes"][key], feature) is not feature:
                break  # the pages have slipped, or the server ignores offsets: totals will differ
        return list(by_id.values())

    @cached_property
    def _object_id(self) -> str:
        ids = (field["name"] for field in self.about["fields"] if field["type"].endswith("OID"))
        return self.about.get("objectIdField") or next(ids, "OBJECTID")

    @property
    def _page_rows(self) -> int:
        return self.about.get("maxRecordCount") or 500

    def _by_offset(self, where: str, options: dict[str, Any]) -> Iterator[Feature]:
        offset, empty_pages = 0, count()
        options = options | {"orderByFields": self._object_id, "resultRecordCount": self._page_rows}
        while True:
            page = self._query("features", where=where, resultOffset=offset, **options)
            yield from page["features"]
            offset += len(page["features"])  # a short page proves nothing; only the flag does
            if not page.get("exceededTransferLimit"):
                return
            if not page["features"] and next(empty_pages) == _EMPTY_PAGES_ALLOWED:
                return

    def _by_ids(self, where: str, options: dict[str, Any]) -> Iterator[Feature]:
        key, size = self._object_id, self._page_rows
        listed = self._query("objectIds", where=where, returnIdsOnly="true")
        wanted = sorted(listed["objectIds"] or [])
        while ids := wanted[:size]:
            in_range = f"{where} AND {key} >= {ids[0]:d} AND {key} <= {ids[-1]:d}"
            features = self._query("features", where=in_range, **options)["features"]
            if len(features) < len(ids):
                size = len(features)  # the server's real cap
            else:
                yield from features
                wanted = wanted[size:]

    def _query(self, answer: str, **form: str | int) -> dict[str, Any]:
        def check(reply: Any) -> None:
            self._check(reply)
            if answer not in reply:
                raise TryAgain(f"its reply has no '{answer}'")

        return self._http.json(f"{self._url}/query", form=form | {"f": "json"}, check=check)

    def _check(self, reply: Any) -> None:
        """ArcGIS reports its errors inside a 200."""
        if not isinstance(reply, dict):
            raise TryAgain("its reply is not from ArcGIS")
        if not (error := reply.get("error")):
            return
        code = error.get("code")
        problem = f"error {code}: {error.get('message')} {error.get('details') or ''}".strip()
        if code in self._http.retry_statuses:
            raise TryAgain(problem, code)
        fix = "`token_env` and its token" if code in (498, 499) else "this source's settings"
        raise ServiceError(f"{self._http.service} answered {problem} Check {fix}.", code)
