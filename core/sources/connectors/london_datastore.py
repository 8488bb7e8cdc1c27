"""The Metropolitan Police's monthly tables of counts, from the London Datastore."""

import hashlib
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from crimecast.config.connectors import LondonDatastore
from crimecast.config.files import CrimeFile
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.connectors.feed import DAY, MONTHS, Survey, Window
from crimecast.sources.crime_files import file_digest, read_crime_file
from crimecast.sources.database import connect
from crimecast.sources.http import HttpClient, ServiceError

Resource = dict[str, Any]

_IDENTITY = ("url", "check_hash", "check_size", "check_timestamp")


class LondonDatastoreFeed:
    def __init__(self, settings: LondonDatastore, downloads: Path) -> None:
        self.settings, self._downloads = settings, downloads
        self.http = HttpClient(settings.name, calls_per_second=2)

    def stamp(self) -> str:
        return " ".join(map(_version, self._files.values()))

    def survey(self, start: date, end: date) -> Survey:
        # Only a file can say which months it holds, so each window stands for all those wanted.
        windows, signature = [], f"{self.settings.start} {self.settings.end} "
        for name, resource in self._files.items():
            signature += _version(resource)  # a new historical file must not outrank the recent one
            windows.append(Window(MONTHS.shift(start), end, signature, whole=True, file=name))
        return Survey(windows)

    def fetch(self, window: Window) -> CrimeBatch:
        resource = self._files[window.file]
        size = str(resource.get("check_size"))
        # Every release is kept: the historical file rolls forward, and drops its oldest years.
        path = self.http.download(
            urljoin(self.settings.url, resource["url"]),
            self._downloads / f"{self.settings.level}-{window.file}-{_version(resource)}.csv",
            size=int(size) if size.isdecimal() else None,
        )
        with connect() as connection:
            file = CrimeFile(path=str(path))
            digest = file_digest(path, file, "Europe/London")
            batch = read_crime_file(
                connection, path, self.settings.name, digest, file, "Europe/London"
            )
            if (batch.layout, batch.grain) != ("counts", "month"):
                raise ServiceError(
                    f"{self.settings.name}: '{resource['title']}' is no longer a table of monthly "
                    f"counts. It is saved as {path}."
                )
            rows = connection.table(str(batch.rows)).df()
        days = rows["occurred_on"].dt.date
        first = max(window.start, days.min())
        following = MONTHS.shift(min(window.end - DAY, days.max()), 1)
        following = max(first, following)
        return replace(
            batch,
            digest=hashlib.sha256(
                f"{batch.digest}{window.signature}{first}{following}".encode()
            ).hexdigest(),
            rows=rows[(days >= first) & (days < following)],
            window=(first, following),
            notes=batch.notes + self._short_of_label(resource, days.max()),
        )

    def _short_of_label(self, resource: Resource, last_month: date) -> tuple[str, ...]:
        listed = str(resource.get("temporal_coverage_to"))[:7]
        if not listed[:4].isdecimal() or listed <= f"{last_month:%Y-%m}":
            return ()
        return (
            f"{self.settings.name}: '{resource['title']}' is listed as running to {listed}, but "
            f"ends with {last_month:%Y-%m}.",
        )

    @cached_property
    def _files(self) -> dict[str, Resource]:
        """The newest historical file, if any, then the newest recent one. Titles repeat."""
        reply = self.http.json(f"{self.settings.url}/api/dataset/{self.settings.dataset}")
        listed = reply.get("resources") or {} if isinstance(reply, dict) else {}
        newest = {}
        for resource in sorted(listed.values() if isinstance(listed, dict) else listed, key=_age):
            title = str(resource.get("title")).lower()
            is_csv = str(resource.get("format") or "csv").lower() == "csv"
            if self.settings.level in title and is_csv and resource.get("url"):
                newest["historical" if "historic" in title else "recent"] = resource
        if "recent" not in newest:
            raise ServiceError(
                f"{self.settings.name}: dataset {self.settings.dataset} lists no recent "
                f"{self.settings.level} file. Check `dataset` in crimecast.toml, or download the "
                "table by hand and add it with `crimecast run FILE`."
            )
        return dict(sorted(newest.items()))


def _age(resource: Resource) -> tuple[str, str]:
    return resource.get("temporal_coverage_to") or "", resource.get("check_timestamp") or ""


def _version(resource: Resource) -> str:
    return hashlib.sha256(str([resource.get(key) for key in _IDENTITY]).encode()).hexdigest()[:12]
